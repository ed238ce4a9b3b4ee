#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "filter/mcbf.hpp"

namespace soden::filter {

/// A set that is safe to remove from. No counting filter can tell a mark that was added from a false
/// positive, and removing the latter erases others. So this keeps the sorted marks behind an Mcbf, at 8 bytes
/// each, and touches counters only for those that really come or go.
///
/// The marks also confirm each hit, and let it grow and combine with filters of any size. A change copies
/// them all, so make changes in batches. Changes throw std::bad_alloc, and then change nothing.
class RemovableFilter {
 public:
  /// Empty, with room for `capacity` marks before it first grows. `target_rate` is how often the Mcbf may
  /// send an absent mark on to be searched for. Throws std::invalid_argument for a rate or a size out of
  /// range.
  explicit RemovableFilter(double target_rate, std::uint64_t capacity = 0, Key key = {});
  /// Adopts what the accessors gave.
  RemovableFilter(double target_rate, Mcbf front, Words marks);

  /// Each returns how many marks came or went. Repeats, and marks that need no change, are ignored.
  std::size_t add(std::vector<std::uint64_t> marks);
  std::size_t remove(std::vector<std::uint64_t> marks);

  /// Exact for marks. An absent entry has the mark of another with chance size / 2^64.
  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept;

  /// Exactly the union or the intersection, and still safe to remove from. Throw Mismatch for different keys.
  void merge(const RemovableFilter& other);
  void intersect(const RemovableFilter& other);
  /// How many marks are in both. Throws Mismatch for different keys.
  [[nodiscard]] std::size_t shared_with(const RemovableFilter& other) const;

  [[nodiscard]] std::size_t size() const noexcept { return marks_.size(); }
  [[nodiscard]] double target_rate() const noexcept { return target_rate_; }
  [[nodiscard]] const Mcbf& front() const noexcept { return front_; }
  /// Ascending.
  [[nodiscard]] const Words& marks() const noexcept { return marks_; }
  [[nodiscard]] Key key() const noexcept { return front_.key(); }
  [[nodiscard]] std::size_t memory_bytes() const noexcept {
    return front_.memory_bytes() + marks_.view().size_bytes();
  }

 private:
  /// Those of `marks` that are in, or those that are not: ascending, and each once.
  [[nodiscard]] std::vector<std::uint64_t> sift(std::vector<std::uint64_t> marks, bool in) const;

  double target_rate_;
  Mcbf front_;
  Words marks_;
};

}  // namespace soden::filter
