#include "daemon/store/block.hpp"

#include <algorithm>

#include "daemon/store/interpolation.hpp"
#include "filter/key.hpp"

namespace soden {
namespace {

namespace endian = boost::endian;

// The header is a checksum, and then these.
constexpr std::size_t first_key_at = 8;
constexpr std::size_t size_at = 16;
constexpr std::size_t width_at = 20;

constexpr std::size_t key_bytes = sizeof(std::uint64_t);
constexpr std::size_t end_bytes = sizeof(std::uint16_t);

/// It depends on the block's place, so a page that the disk wrote to the wrong one does not pass.
std::uint64_t checksum_of(ByteView block, Table table, std::uint64_t last_key) {
  return filter::Key{last_key + table.index}.mark(text_of(block.subspan(first_key_at)));
}

[[noreturn]] void refuse_block() { throw_damaged("a block of listings is not as it was written"); }

}  // namespace

Block::Block(Snapshot::Row stored) : bytes_{stored.value}, last_{stored.key} {
  if (bytes_.size() < header_bytes) refuse_block();
  first_ = endian::load_little_u64(&bytes_[first_key_at]);
  size_ = endian::load_little_u32(&bytes_[size_at]);
  width_ = endian::load_little_u32(&bytes_[width_at]);
  const std::size_t values_at = header_bytes + size_ * (key_bytes + (width_ == varied ? end_bytes : 0));
  if (values_at > bytes_.size()) refuse_block();
  values_ = bytes_.subspan(values_at);
  if (width_ != varied && values_.size() != size_ * width_) refuse_block();
}

void Block::verify(Table table) const {
  if (endian::load_little_u64(bytes_.data()) != checksum_of(bytes_, table, last_)) refuse_block();
}

ByteView Block::varied_value(std::size_t index) const {
  const auto end_of = [&](std::size_t row) -> std::size_t {
    return endian::load_little_u16(&bytes_[header_bytes + size_ * key_bytes + row * end_bytes]);
  };
  const std::size_t start = index == 0 ? 0 : end_of(index - 1);
  const std::size_t end = end_of(index);
  if (start > end || end > values_.size()) refuse_block();
  return values_.subspan(start, end - start);
}

std::size_t Block::lower_bound(std::uint64_t sought) const {
  return lower_bound_near(guess(sought), size_, sought, [this](std::size_t index) { return key(index); });
}

std::optional<ByteView> Block::find(std::uint64_t sought) const {
  const std::size_t index = lower_bound(sought);
  return index < size_ && key(index) == sought ? std::optional{value(index)} : std::nullopt;
}

void RowQueue::push(std::uint64_t key, ByteView value) {
  keys_.push_back(key);
  values_.insert(values_.end(), value.begin(), value.end());
  starts_.push_back(values_.size());
}

void RowQueue::pop(std::size_t count) {
  const auto drop_front = [](auto& items, std::size_t some) {
    items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(some));
  };
  const std::size_t bytes = starts_[count];
  drop_front(keys_, count);
  drop_front(starts_, count);
  drop_front(values_, bytes);
  for (std::size_t& start : starts_) start -= bytes;
}

RowQueue::Fit RowQueue::fit(std::size_t first) const {
  Fit most;
  bool is_varied = false;
  for (std::size_t rows = 1; first + rows <= size(); ++rows) {
    is_varied |= length(first + rows - 1) != length(first);
    const std::size_t bytes = Block::header_bytes + rows * (key_bytes + (is_varied ? end_bytes : 0)) +
                              starts_[first + rows] - starts_[first];
    if (rows > 1 && bytes > Block::usual_bytes) break;
    most = {rows, bytes};
  }
  return most;
}

void RowQueue::encode(std::size_t first, std::size_t count, Table table, std::uint64_t first_key,
                      std::uint64_t last_key, Bytes& out) const {
  const std::size_t width = count == 0 ? 0 : length(first);
  bool is_varied = false;
  for (std::size_t row = first; row < first + count; ++row) is_varied |= length(row) != width;

  const std::size_t ends_at = Block::header_bytes + count * key_bytes;
  out.resize(ends_at + (is_varied ? count * end_bytes : 0));
  endian::store_little_u64(&out[first_key_at], first_key);
  endian::store_little_u32(&out[size_at], static_cast<std::uint32_t>(count));
  endian::store_little_u32(&out[width_at], is_varied ? Block::varied : static_cast<std::uint32_t>(width));
  for (std::size_t row = 0; row < count; ++row) {
    endian::store_little_u64(&out[Block::header_bytes + row * key_bytes], keys_[first + row]);
    if (is_varied)
      endian::store_little_u16(&out[ends_at + row * end_bytes],
                               static_cast<std::uint16_t>(starts_[first + row + 1] - starts_[first]));
  }
  out.insert(out.end(), values_.data() + starts_[first], values_.data() + starts_[first + count]);
  endian::store_little_u64(out.data(), checksum_of(out, table, last_key));
}

}  // namespace soden
