#include "daemon/store/packed_table.hpp"

#include <algorithm>

namespace soden {
namespace {

constexpr std::uint64_t greatest_key = UINT64_MAX;

/// Blocks emptier than this take in their neighbours' rows, so a table's size follows its rows whatever has
/// come and gone. A full block that gains a row then makes four of three.
constexpr double least_fill = 0.7;
constexpr int max_neighbours = 3;

/// Packs the rows of consecutive keys into blocks: full ones, and then a few of equal size.
class BlockWriter {
 public:
  BlockWriter(Transaction& beneath, Table blocks, std::uint64_t first_key)
      : beneath_{beneath}, blocks_{blocks}, next_key_{first_key} {}

  /// Writes what no later row can affect.
  void write_full_blocks() {
    constexpr std::size_t blocks_kept = 4;
    if (rows.full_blocks() < 2 * blocks_kept) return;
    std::size_t first = 0;
    for (std::size_t left = rows.full_blocks() - blocks_kept; left > 0; --left) {
      const std::size_t count = rows.fit(first).rows;
      if (first + count == rows.size()) break;
      write(first, count, rows.key(first + count - 1));
      first += count;
    }
    rows.pop(first);
  }

  [[nodiscard]] bool would_fill_its_blocks() const {
    const auto [blocks, bytes] = needs();
    return blocks > 0 &&
           static_cast<double>(bytes) >= least_fill * static_cast<double>(blocks * Block::usual_bytes);
  }

  void finish(std::uint64_t last_key) {
    // Only the last block of a table can be empty, and not if it is also the first.
    if (rows.size() == 0 && next_key_ != 0) write(0, 0, last_key);
    std::size_t blocks = needs().first;
    for (std::size_t first = 0; first < rows.size(); blocks = std::max<std::size_t>(blocks - 1, 1)) {
      const std::size_t count = std::min(rows.fit(first).rows, (rows.size() - first + blocks - 1) / blocks);
      write(first, count, first + count == rows.size() ? last_key : rows.key(first + count - 1));
      first += count;
    }
  }

  RowQueue rows;

 private:
  /// In blocks, and in bytes.
  [[nodiscard]] std::pair<std::size_t, std::size_t> needs() const {
    std::pair<std::size_t, std::size_t> total;
    for (std::size_t first = 0; first < rows.size(); ++total.first) {
      const RowQueue::Fit fit = rows.fit(first);
      first += fit.rows;
      total.second += fit.bytes;
    }
    return total;
  }

  void write(std::size_t first, std::size_t count, std::uint64_t last_key) {
    rows.encode(first, count, blocks_, std::exchange(next_key_, last_key + 1), last_key, encoded_);
    beneath_.put(blocks_, last_key, encoded_);
  }

  Transaction& beneath_;
  Table blocks_;
  std::uint64_t next_key_;
  Bytes encoded_;
};

}  // namespace

Block PackedTable::block_of(std::uint64_t key) {
  const bool is_latest = latest_ && latest_->covers(key);
  if (is_latest && is_in_hand_) return *latest_;
  const auto stored = beneath_.seek(blocks_, key);
  const Block block = stored ? Block{*stored} : Block{};
  if (stored && !is_latest) block.verify(blocks_);
  if (stored ? !block.covers(key) : beneath_.seek(blocks_, 0).has_value())
    throw_damaged("a block of listings is missing");
  latest_ = block;
  is_in_hand_ = true;
  return block;
}

PackedTable::Edits PackedTable::edits_from(std::uint64_t key) const {
  if (edits_.empty() || edits_.back().key < key) return {};
  return {std::ranges::lower_bound(edits_, key, {}, &Edit::key), edits_.end()};
}

std::optional<ByteView> PackedTable::value_of(const Edit& edit) const {
  return edit.length ? std::optional{ByteView{edit_values_}.subspan(edit.start, *edit.length)} : std::nullopt;
}

std::optional<ByteView> PackedTable::get(std::uint64_t key) {
  const Edits edits = edits_from(key);
  if (!edits.empty() && edits.front().key == key) return value_of(edits.front());
  const Block block = block_of(key);
  // A table that is filled in order has a last block whose range is far wider than its rows.
  return block.size() == 0 || key > block.key(block.size() - 1) ? std::nullopt : block.find(key);
}

template <class Visit>
bool PackedTable::merge(const Block& block, std::size_t index, Edits& edits, const Visit& visit) const {
  for (; !edits.empty() && edits.front().key <= block.last_key(); edits = edits.subspan(1)) {
    const Edit& edit = edits.front();
    for (; index < block.size() && block.key(index) <= edit.key; ++index) {
      if (block.key(index) != edit.key && !visit(block.key(index), block.value(index))) return false;
    }
    if (const auto value = value_of(edit); value && !visit(edit.key, *value)) return false;
  }
  for (; index < block.size(); ++index) {
    if (!visit(block.key(index), block.value(index))) return false;
  }
  return true;
}

void PackedTable::scan(std::uint64_t first, std::uint64_t last, const Snapshot::Visitor& visit) {
  const auto visit_within = [&](std::uint64_t key, ByteView value) {
    return key <= last && visit(key, value);
  };
  for (Edits edits = edits_from(first); first <= last;) {
    const Block block = block_of(first);
    if (!merge(block, block.lower_bound(first), edits, visit_within) || block.last_key() == greatest_key)
      return;
    first = block.last_key() + 1;
  }
}

void PackedTable::edit(Transaction& beneath, std::uint64_t key, std::optional<ByteView> value) {
  if (!edits_.empty() && key <= edits_.back().key) flush(beneath);
  edits_.push_back({key, edit_values_.size()});
  if (!value) return;
  edits_.back().length = static_cast<std::uint32_t>(value->size());
  edit_values_.insert(edit_values_.end(), value->begin(), value->end());
}

void PackedTable::flush(Transaction& beneath) {
  for (Edits edits = edits_; !edits.empty();) rewrite_some(beneath, edits);
  edits_.clear();
  edit_values_.clear();
}

void PackedTable::rewrite_some(Transaction& beneath, Edits& edits) {
  Block block = block_of(edits.front().key);
  BlockWriter writer{beneath, blocks_, block.first_key()};
  std::uint64_t last_key = 0;
  for (int neighbours = 0;;) {
    merge(block, 0, edits, [&](std::uint64_t key, ByteView value) {
      writer.rows.push(key, value);
      return true;
    });
    last_key = block.last_key();
    latest_.reset();
    beneath.erase(blocks_, last_key);
    writer.write_full_blocks();
    if (last_key == greatest_key) break;
    block = block_of(last_key + 1);
    if (!edits.empty() && block.covers(edits.front().key)) {
      neighbours = 0;
    } else if (writer.would_fill_its_blocks() || neighbours++ == max_neighbours) {
      break;
    }
  }
  writer.finish(last_key);
  let_go();
}

}  // namespace soden
