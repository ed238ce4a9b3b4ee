#pragma once

#include <cstdint>

#include "filter/geometry.hpp"

namespace soden::filter {

/// The lowest rate that can be asked for. Rounding would swamp one far below it.
inline constexpr double min_false_positive_rate = 1e-10;

/// Throws std::invalid_argument unless the rate is from `min_false_positive_rate` to below 1.
void validate_rate(double target_rate);

/// The chance that a filter of `items` distinct random marks claims to hold another. It is exact for the
/// blocked layout, and so above the classic formula: some blocks get more than their share of marks.
/// Throws std::invalid_argument for a geometry out of range.
[[nodiscard]] double false_positive_rate(Geometry geometry, std::uint64_t items);

/// The fewest blocks that hold `items` within `target_rate`, with the best probes for that many. Takes
/// microseconds. Throws std::invalid_argument unless the rate is from `min_false_positive_rate` to below 1
/// and some geometry is large enough.
[[nodiscard]] Geometry geometry_for(std::uint64_t items, double target_rate);

}  // namespace soden::filter
