#pragma once

#include <cstdint>

#include "filter/merged.hpp"
#include "filter/shape.hpp"
#include "filter/sliced.hpp"
#include "filter/words.hpp"

namespace soden::filter {

/// The classic counting filter, with four-bit counters: a multiset of marks. It is an Mcbf without the blocks
/// and the OR array, so it is smaller, takes any number of hashes, and misses the cache once for each.
class CountingFilter {
 public:
  /// A counter that reaches this has lost count, and stays put for good. That can only add false positives.
  static constexpr unsigned max_count = 15;

  /// Empty. Throws std::invalid_argument for a shape out of range.
  explicit CountingFilter(Shape shape);
  /// Adopts what `words` gave. Throws std::invalid_argument if they do not fit the shape.
  CountingFilter(Shape shape, Words words);

  void add(std::uint64_t mark) noexcept;
  /// Undoes one `add`. Removing a mark that is not in may make the filter lose others.
  void remove(std::uint64_t mark) noexcept;

  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept { return count(mark) > 0; }
  /// The least of the mark's counters: no less than the times that it is in, unless `max_count`.
  [[nodiscard]] unsigned count(std::uint64_t mark) const noexcept;
  /// How many counters are stuck at `max_count`. Reads them all.
  [[nodiscard]] std::size_t saturated() const noexcept;

  /// Sums the counters, so the marks of either can still be removed. Throws Mismatch.
  void merge(const CountingFilter& other);
  /// The counter-wise difference, which undoes `merge`. If `other` holds marks that this does not, it may
  /// make the filter lose others, as `remove` may. Throws Mismatch.
  void subtract(const CountingFilter& other);

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] Key key() const noexcept { return shape_.key; }
  /// The counters of positions 64 * `index` onwards.
  [[nodiscard]] CounterWord counter_word(std::size_t index) const noexcept {
    const std::uint64_t* const plane = &words_[planes * index];
    return {plane[0], plane[1], plane[2], plane[3]};
  }
  /// Each `counter_word` in turn, least significant plane first.
  [[nodiscard]] const Words& words() const noexcept { return words_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return words_.view().size_bytes(); }
  bool operator==(const CountingFilter&) const = default;

 private:
  friend class Merged<CountingFilter>;
  static constexpr std::size_t planes = 4;

  void raise_to(const CountingFilter& other);
  void combine(const CountingFilter& other, CounterWord (*operation)(const CounterWord&, const CounterWord&));
  template <Step step>
  void move(std::uint64_t mark) noexcept;
  void store(std::size_t index, const CounterWord& counters) noexcept;

  Shape shape_;
  Words words_;
};

}  // namespace soden::filter
