#pragma once

#include "daemon/json/json.hpp"
#include "daemon/services/screening.hpp"
#include "daemon/tables/left_off.hpp"

// The JSON of a file's rows, which the daemon and `soden screen` both write.
namespace soden {

[[nodiscard]] Json json_of(const LeftOff& left_off);
/// Its columns.
[[nodiscard]] Json json_of(const Layout& layout);

/// A screened row's answer. `checked` is that of its check, and is not used if the row is invalid.
[[nodiscard]] Json screened_answer(const service::Screening::Outcome& outcome, Json checked);

}  // namespace soden
