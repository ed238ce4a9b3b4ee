#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "filter/geometry.hpp"
#include "filter/key.hpp"
#include "filter/merged.hpp"
#include "filter/placement.hpp"
#include "filter/sliced.hpp"
#include "filter/words.hpp"

namespace soden::filter {

/// A Mergeable Counting Bloom Filter: a multiset of marks that may answer a false yes, and never a false no.
///
/// Marks must be evenly spread 64-bit hashes. The top bits choose the block, so sorted marks stream through
/// memory, and all 64 choose the positions within it. Each position has a four-bit counter, stored as bit
/// planes. Queries read only the OR of the planes, which is kept apart: one cache line a query.
///
/// One thread may change the filter while any number call `may_contain` and `prefetch`, with no lock. A mark
/// that is in throughout a query is found, and a query that sees a change also sees all that the writer did
/// before it. `count` and `saturated` belong to the writer's thread.
class Mcbf {
 public:
  /// A counter that reaches this has lost count, and stays put for good. That can only add false positives.
  static constexpr unsigned max_count = 15;

  /// Empty. Throws std::invalid_argument for a geometry out of range.
  explicit Mcbf(Geometry geometry, Key key = {});
  /// Adopts what `words` gave. Throws std::invalid_argument if they do not fit the geometry.
  Mcbf(Geometry geometry, Key key, Words words);

  void add(std::uint64_t mark) noexcept;
  /// Undoes one `add`. Removing a mark that is not in may make the filter lose others.
  void remove(std::uint64_t mark) noexcept;
  /// The same as one call for each mark, and several times faster. Any order works; sorted is fastest.
  void add(std::span<const std::uint64_t> marks) noexcept;
  void remove(std::span<const std::uint64_t> marks) noexcept;

  /// Adds every mark of `other`, which must not change meanwhile. Since counters are summed, the marks of
  /// either can still be removed. `merge_by_maximum` is the merge that ignores repeats. Throws Mismatch.
  void merge(const Mcbf& other);
  /// The counter-wise difference, which undoes `merge`. If `other` holds marks that this does not, it may
  /// make the filter lose others, as `remove` may. Throws Mismatch.
  void subtract(const Mcbf& other);

  /// For a mark that is not in, true with the probability that `false_positive_rate` gives.
  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept {
    return Placement{mark}.is_set_in(occupied()[block_of(mark)], geometry_.probes);
  }

  /// Answers for each mark, overlapping their cache misses. The spans must have one size.
  void may_contain(std::span<const std::uint64_t> marks, std::span<bool> answers) const noexcept;

  /// Starts to load what a query for `mark` will read: for batches that span several filters.
  [[gnu::always_inline]] void prefetch(std::uint64_t mark) const noexcept {
    __builtin_prefetch(&occupied()[block_of(mark)]);
  }

  /// The least of the mark's counters: no less than the times that it is in, unless `max_count`.
  [[nodiscard]] unsigned count(std::uint64_t mark) const noexcept;
  /// How many counters are stuck at `max_count`. Reads them all.
  [[nodiscard]] std::size_t saturated() const noexcept;

  [[nodiscard]] Geometry geometry() const noexcept { return geometry_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return geometry_.blocks * bytes_per_block; }
  [[nodiscard]] Key key() const noexcept { return key_; }
  /// The counters of positions 64 * `index` onwards.
  [[nodiscard]] CounterWord counter_word(std::size_t index) const noexcept;
  /// The OR array, and then each block's four planes, least significant first.
  [[nodiscard]] const Words& words() const noexcept { return words_; }
  bool operator==(const Mcbf&) const = default;

 private:
  friend class Merged<Mcbf>;
  static constexpr unsigned planes = 4;

  using Line = detail::Line;
  using Placement = detail::Placement;
  /// Least significant plane first.
  struct Counters {
    Line plane[planes];
  };
  static constexpr std::size_t bytes_per_block = sizeof(Line) + sizeof(Counters);

  struct Writer;

  void raise_to(const Mcbf& other);

  [[nodiscard]] std::size_t block_of(std::uint64_t mark) const noexcept {
    return below(mark, geometry_.blocks);
  }
  [[nodiscard]] Line* occupied() const noexcept { return reinterpret_cast<Line*>(words_.data()); }
  [[nodiscard]] Counters* counters() const noexcept {
    return reinterpret_cast<Counters*>(occupied() + geometry_.blocks);
  }

  Geometry geometry_;
  Words words_;
  Key key_;
};

/// Throws Mismatch, naming the first difference in key or geometry.
void require_same(const Mcbf& first, const Mcbf& second);

}  // namespace soden::filter
