#pragma once

#include <cstdint>

#include "filter/bloom.hpp"
#include "filter/merged.hpp"

namespace soden::filter {

/// The original mergeCBF of Liu, Xu, Tian and Zhang (IEEE Access, 2021). In place of counters it has several
/// bit arrays, and their OR, `orBarr`, which is all that queries read. Each position takes the arrays in a
/// pseudo-random order of its own, which every party with the same shape shares.
///
/// `merge_by_maximum` ORs the arrays pairwise. Mcbf does the same job in less memory, and can also merge in
/// a way that allows removal.
class MergeCbf {
 public:
  static constexpr unsigned max_arrays = 64;

  /// Empty. Throws std::invalid_argument for a shape out of range, or unless there are 1 to 64 arrays.
  MergeCbf(Shape shape, unsigned arrays);
  /// Adopts what `words` and `or_barr` gave. Throws std::invalid_argument if they do not fit the shape.
  MergeCbf(Shape shape, unsigned arrays, Words words, Words or_barr);

  /// Sets the first free array at each of the mark's positions: "virtual-Cuckoo" scheduling. Returns how many
  /// positions had none free. The mark is found even so, but once any has overflowed, `remove` may lose
  /// marks.
  unsigned add(std::uint64_t mark) noexcept;
  /// Clears the last array set at each position. Removing a mark that is not in may lose others.
  void remove(std::uint64_t mark) noexcept;

  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept;
  /// The fewest arrays set at any of the mark's positions.
  [[nodiscard]] unsigned count(std::uint64_t mark) const noexcept;
  /// How many positions have no free array. Reads them all.
  [[nodiscard]] std::size_t saturated() const noexcept;

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] Key key() const noexcept { return shape_.key; }
  [[nodiscard]] unsigned arrays() const noexcept { return arrays_; }
  /// The arrays, interleaved so that a position's bits lie together: word w of array a is at w * arrays + a.
  [[nodiscard]] const Words& words() const noexcept { return words_; }
  /// The very bits of a BloomFilter with the same shape and marks.
  [[nodiscard]] const Words& or_barr() const noexcept { return or_barr_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept {
    return words_.view().size_bytes() + or_barr_.view().size_bytes();
  }
  bool operator==(const MergeCbf&) const = default;

 private:
  friend class Merged<MergeCbf>;

  void raise_to(const MergeCbf& other);
  [[nodiscard]] unsigned arrays_set(std::uint64_t position) const noexcept;
  /// The word that holds `position` in the array that comes at `turn` in its order.
  [[nodiscard]] std::uint64_t& scheduled(std::uint64_t position, unsigned turn) noexcept;

  Shape shape_;
  unsigned arrays_;
  Words words_;
  Words or_barr_;
};

}  // namespace soden::filter
