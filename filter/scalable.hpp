#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "filter/key.hpp"
#include "filter/words.hpp"

namespace soden::filter {

/// Hash functions of the H3 family: each multiplies a mark's bits by a random binary matrix. Row r gives bit
/// r of the result, so an array twice as long takes one more row, and one product serves arrays of every
/// size.
class H3 {
 public:
  /// The matrices follow from the key alone.
  H3(unsigned hashes, Key key);
  /// All 64 rows of each function. `products` must have one place for each.
  void hash(std::uint64_t mark, std::span<std::uint64_t> products) const noexcept;

 private:
  /// For each byte of a mark and each of its values, the XOR of that byte's columns in each matrix.
  std::vector<std::uint64_t> sums_;
};

/// How a ScalableFilter starts and grows. The defaults of the last two fields give the published filter.
struct Growth {
  std::uint64_t first_positions = 1024;  ///< A power of two, from 64 to 2^48.
  std::uint64_t first_capacity = 64;  ///< The marks after which the first layer is full: 1 to its positions.
  unsigned hashes = 8;                ///< From 1 to 64.
  /// If false, layers are all of one size: the "dynamic" filter, whose errors and query time grow linearly.
  bool doubling = true;
  /// Each layer takes only so many marks that its error rate is this much of the one before: from 0.5 to 1.
  /// Below 1, the whole filter's rate stays under the first layer's divided by 1 - `tightening`.
  double tightening = 1;

  [[nodiscard]] std::uint64_t positions(std::size_t layer) const noexcept;
  [[nodiscard]] std::uint64_t capacity(std::size_t layer) const noexcept;
  /// The memory that a filter takes when it holds `items` marks.
  [[nodiscard]] std::uint64_t bytes_for(std::uint64_t items) const noexcept;
  bool operator==(const Growth&) const = default;
};

/// Growth that stays within `target_rate` at any size. Throws std::invalid_argument for a rate out of range.
[[nodiscard]] Growth growth_for(double target_rate);

/// Xie Kun's scalable Bloom filter, for a stream whose size is unknown and which cannot be read twice. Marks
/// go into the newest layer; when that is full, one twice as long is added. Queries try every layer, so their
/// time is logarithmic in the size. Never a false no.
class ScalableFilter {
 public:
  struct Layer {
    std::uint64_t rank = 0;   ///< Its place in the growth, from 0, which fixes its size and capacity.
    std::uint64_t items = 0;  ///< The marks put in it.
    Words words;
    bool operator==(const Layer&) const = default;
  };

  /// One empty layer. Throws std::invalid_argument for growth out of range.
  explicit ScalableFilter(Growth growth, Key key = {});
  /// Adopts what `layers` and `is_combination` gave. Throws std::invalid_argument if they do not fit.
  ScalableFilter(Growth growth, Key key, std::vector<Layer> layers, bool combination);

  /// A mark that the filter already claims takes no room, so repeats do not make it grow. Throws
  /// std::bad_alloc.
  void add(std::uint64_t mark) { add({&mark, 1}); }
  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept;
  /// The same as one call for each mark, but overlapping their cache misses. The spans must have one size.
  void add(std::span<const std::uint64_t> marks);
  void may_contain(std::span<const std::uint64_t> marks, std::span<bool> answers) const noexcept;

  /// Holds the marks of both. ORing full layers would multiply the error rate, so they are kept side by side,
  /// and the rate is at most the sum of the two. Merging a filter again changes nothing. Throws Mismatch.
  void merge(const ScalableFilter& other);
  /// Says yes just when both filters did. It takes a layer for each pair of theirs, so it suits small
  /// filters: throws Mismatch past `max_intersection_bytes`, and for different growth or keys.
  void intersect(const ScalableFilter& other);
  static constexpr std::uint64_t max_intersection_bytes = std::uint64_t{1} << 30;

  /// Whether it came from `merge` or `intersect`, after which its layers no longer count each mark once.
  [[nodiscard]] bool is_combination() const noexcept { return combination_; }
  [[nodiscard]] const Growth& growth() const noexcept { return growth_; }
  [[nodiscard]] Key key() const noexcept { return key_; }
  /// In order of rank.
  [[nodiscard]] const std::vector<Layer>& layers() const noexcept { return layers_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept;

 private:
  struct Group;

  void append_layer(std::uint64_t rank);
  void absorb(const Layer& layer);

  Growth growth_;
  Key key_;
  H3 h3_;
  std::vector<Layer> layers_;
  bool combination_ = false;
};

/// Throws Mismatch, naming the first difference.
void require_same(const Growth& first, const Growth& second);

}  // namespace soden::filter
