#pragma once

#include <span>
#include <vector>

#include "daemon/replica/guarding.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/store/spill.hpp"

// A guarded mark costs its lender a multiplication, and cannot be turned back into an open one. So the lender
// keeps an index from each open mark that it has listed to the guarded ones. With it the nightly file costs
// an evaluation for each new row only, and a change of key needs no identifiers. It never leaves the node,
// but for backups.

namespace soden {

struct OpenMark {
  Mark mark = 0;
  std::uint8_t epoch = 0;

  auto operator<=>(const OpenMark&) const = default;
};

/// A row of the index.
struct IndexEntry {
  Day written;
  std::uint8_t epoch = 0;
  std::vector<std::pair<ListKeyId, Mark>> marks;

  /// Throws Error `store_damaged` if `row` cannot be one.
  void read(ByteView row);
  [[nodiscard]] Bytes to_row() const;
};

/// The guarded marks of some open ones, under each of this lender's keys: from the index where it has them,
/// and otherwise evaluated. Those that are `missing` are numbered from 0.
class OwnMarks {
 public:
  /// `open` ascends, with no repeats.
  OwnMarks(ListKeys keys, SpillVector<OpenMark> open, Snapshot& store);

  [[nodiscard]] std::size_t missing() const { return missing_.size(); }
  /// Evaluates up to `count` of those. Threads may do so at once, for ranges that do not overlap.
  void evaluate(std::size_t first, std::size_t count);
  /// Puts some that have been evaluated into the index.
  void save(Transaction& store, std::size_t first, std::size_t count, Day today) const;

  [[nodiscard]] const ListKeys& keys() const { return keys_; }
  [[nodiscard]] const SpillVector<OpenMark>& open() const { return open_; }
  /// The place of a mark in `open`, if it is there.
  [[nodiscard]] std::optional<std::size_t> find(Mark open) const;
  /// One for each of `keys().held`.
  [[nodiscard]] std::span<const Mark> guarded(std::size_t place) const {
    return std::span{guarded_}.subspan(place * keys_.held.size(), keys_.held.size());
  }
  /// The mark of a new listing.
  [[nodiscard]] Mark target(std::size_t place) const {
    return keys_.guard_epoch ? guarded(place).back() : open_[place].mark;
  }

 private:
  [[nodiscard]] std::span<const std::uint32_t> some_missing(std::size_t first, std::size_t count) const;

  ListKeys keys_;
  SpillVector<OpenMark> open_;
  /// 0 where it is missing.
  SpillVector<Mark> guarded_;
  SpillVector<std::uint32_t> missing_;
  /// Where the marks with each value of their top bits start. Marks are uniform, so each has a few.
  SpillVector<std::uint32_t> starts_;
  int shift_;
};

}  // namespace soden
