#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "filter/key.hpp"

namespace soden::filter {

/// Counting filters merged by the maximum of each counter. Merging the same entries again changes nothing,
/// and entries that the parties share cannot overflow a counter.
///
/// The price is that a counter no longer says how many entries need it: removing one party's entry would
/// erase another's. So this type has no `remove`, and does not convert to a type that has.
/// `Filter` is Mcbf, CountingFilter or MergeCbf.
template <typename Filter>
class Merged {
 public:
  explicit Merged(Filter first) : filter_{std::move(first)} {}

  /// Throws Mismatch.
  void merge(const Filter& other) { filter_.raise_to(other); }
  void merge(const Merged& other) { merge(other.filter_); }
  void add(std::uint64_t mark) noexcept { filter_.add(mark); }

  /// True for every mark of every party.
  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept { return filter_.may_contain(mark); }
  [[nodiscard]] unsigned count(std::uint64_t mark) const noexcept { return filter_.count(mark); }
  [[nodiscard]] std::size_t saturated() const noexcept { return filter_.saturated(); }

  [[nodiscard]] Key key() const noexcept { return filter_.key(); }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return filter_.memory_bytes(); }
  bool operator==(const Merged&) const = default;

  /// For saving and measuring. Removing from a copy of it loses entries.
  [[nodiscard]] const Filter& unsafe_counters() const noexcept { return filter_; }

 private:
  Filter filter_;
};

/// Throws Mismatch.
template <typename Filter>
[[nodiscard]] Merged<Filter> merge_by_maximum(Filter first, const Filter& second) {
  Merged<Filter> merged{std::move(first)};
  merged.merge(second);
  return merged;
}

}  // namespace soden::filter
