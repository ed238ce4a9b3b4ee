#pragma once

#include <cstdint>

#include "filter/key.hpp"

namespace soden::filter {

/// The geometry and key of a classic, unblocked filter: each hash of a mark may fall on any position.
struct Shape {
  static constexpr std::uint64_t max_positions = std::uint64_t{1} << 48;
  static constexpr unsigned max_hashes = 64;

  std::uint64_t positions = 64;  ///< From 1 to `max_positions`.
  unsigned hashes = 1;           ///< From 1 to `max_hashes`.
  Key key;

  /// Each hash is mixed afresh, so that even small filters keep to the textbook rate, as double hashing
  /// would not.
  [[nodiscard]] std::uint64_t position(std::uint64_t mark, unsigned hash) const noexcept {
    return below(draw(mark, hash), positions);
  }
  /// The textbook (1 - e^(-kn/m))^k, for `items` distinct marks.
  [[nodiscard]] double false_positive_rate(std::uint64_t items) const noexcept;
  bool operator==(const Shape&) const = default;

  /// Returns itself, or throws std::invalid_argument if a field is out of range.
  [[nodiscard]] Shape validated() const;
};

/// The textbook size: -n ln p / (ln 2)^2 positions, rounded down, and the nearest number of hashes to
/// (m/n) ln 2. Throws std::invalid_argument for a rate or a size out of range.
[[nodiscard]] Shape shape_for(std::uint64_t items, double target_rate, Key key = {});

/// Throws Mismatch, naming the first difference.
void require_same(const Shape& first, const Shape& second);

}  // namespace soden::filter
