#pragma once

#include <string>
#include <string_view>

#include "keys/time.hpp"

namespace soden {

/// As "2026-03-14".
[[nodiscard]] std::string format_day(Day day);

/// As "2026-03-14T09:26:53.589Z".
[[nodiscard]] std::string format_time(WallTime time);

/// Reads exactly YYYY-MM-DD, from `first_day` to `last_day`. Throws Error `invalid_date`.
[[nodiscard]] Day parse_iso_day(std::string_view text);

}  // namespace soden
