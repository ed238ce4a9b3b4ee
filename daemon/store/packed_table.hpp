#pragma once

#include <vector>

#include "daemon/store/block.hpp"

namespace soden {

/// One table of blocks as a table of rows, within one snapshot or transaction of the store beneath.
///
/// The blocks' ranges cover every key once, unless there are none. So one that has been lost shows as a gap,
/// and every block is verified before it is believed: both throw Error `store_damaged`.
class PackedTable {
 public:
  PackedTable(Snapshot& beneath, Table table) : beneath_{beneath}, blocks_{table.inner()} {}

  [[nodiscard]] std::optional<ByteView> get(std::uint64_t key);
  void scan(std::uint64_t first, std::uint64_t last, const Snapshot::Visitor& visit);

  /// With no value it erases. Edits wait in memory for as long as they ascend, so that a run of them writes
  /// each block once. `beneath` must be the one that it was made with.
  void edit(Transaction& beneath, std::uint64_t key, std::optional<ByteView> value);
  void flush(Transaction& beneath);
  /// Call it after any write to the transaction beneath, which may have moved the block in hand.
  void let_go() { is_in_hand_ = false; }

 private:
  struct Edit {
    std::uint64_t key = 0;
    std::size_t start = 0;
    /// Empty for an erasure.
    std::optional<std::uint32_t> length;
  };
  using Edits = std::span<const Edit>;

  [[nodiscard]] Block block_of(std::uint64_t key);
  [[nodiscard]] Edits edits_from(std::uint64_t key) const;
  [[nodiscard]] std::optional<ByteView> value_of(const Edit& edit) const;
  /// Visits the block's rows from `index` on as `edits` leave them, and takes those edits off the front.
  /// False if the visitor stopped it.
  template <class Visit>
  bool merge(const Block& block, std::size_t index, Edits& edits, const Visit& visit) const;
  /// Rewrites the block of the first edit, and as many after it as have edits or are needed to fill it.
  void rewrite_some(Transaction& beneath, Edits& edits);

  Snapshot& beneath_;
  Table blocks_;
  /// The block last read, if it has been verified and not rewritten since.
  std::optional<Block> latest_;
  bool is_in_hand_ = false;
  std::vector<Edit> edits_;
  Bytes edit_values_;
};

}  // namespace soden
