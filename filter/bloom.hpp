#pragma once

#include <cstdint>
#include <span>

#include "filter/shape.hpp"
#include "filter/words.hpp"

namespace soden::filter {

/// Whether a bit array has a one at the first `hashes` positions of a mark.
[[nodiscard]] inline bool all_set(const Words& bits, const Shape& shape, std::uint64_t mark,
                                  unsigned hashes) noexcept {
  for (unsigned hash = 0; hash < hashes; ++hash) {
    const std::uint64_t position = shape.position(mark, hash);
    if ((bits[position / 64] & bit_of(position)) == 0) return false;
  }
  return true;
}

/// The classic Bloom filter: a set of marks that may answer a false yes, and never a false no. The smallest
/// filter here, for a set whose size is known and from which nothing is removed.
///
/// Like every filter but Mcbf, it may be read by many threads or changed by one, but not both at once.
class BloomFilter {
 public:
  /// Empty. Throws std::invalid_argument for a shape out of range.
  explicit BloomFilter(Shape shape);
  /// Adopts what `words` gave. Throws std::invalid_argument if they do not fit the shape.
  BloomFilter(Shape shape, Words words);

  void add(std::uint64_t mark) noexcept { add(mark, shape_.hashes); }
  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept {
    return may_contain(mark, shape_.hashes);
  }

  /// The same as one call for each mark, but overlapping their cache misses. The spans must have one size.
  void add(std::span<const std::uint64_t> marks) noexcept;
  void may_contain(std::span<const std::uint64_t> marks, std::span<bool> answers) const noexcept;

  /// With only the first `hashes` hashes. A mark is sure to be found only with no more than it was added
  /// with.
  void add(std::uint64_t mark, unsigned hashes) noexcept {
    for (unsigned hash = 0; hash < hashes; ++hash) {
      const std::uint64_t position = shape_.position(mark, hash);
      words_[position / 64] |= bit_of(position);
    }
  }
  [[nodiscard]] bool may_contain(std::uint64_t mark, unsigned hashes) const noexcept {
    return all_set(words_, shape_, mark, hashes);
  }

  /// OR: becomes exactly the filter of the union. Throws Mismatch.
  void merge(const BloomFilter& other);
  /// AND: holds the whole intersection. It says yes just when both filters did, which is more often than a
  /// filter built from the intersection would. Throws Mismatch.
  void intersect(const BloomFilter& other);

  [[nodiscard]] const Shape& shape() const noexcept { return shape_; }
  [[nodiscard]] Key key() const noexcept { return shape_.key; }
  /// Position p is bit p % 64 of word p / 64.
  [[nodiscard]] const Words& words() const noexcept { return words_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return words_.view().size_bytes(); }
  bool operator==(const BloomFilter&) const = default;

 private:
  Shape shape_;
  Words words_;
};

}  // namespace soden::filter
