#pragma once

#include <string>

#include "daemon/json/json.hpp"

namespace soden {

/// The state of this lender's list, who has asked how much of it, and what it has left with the others.
[[nodiscard]] std::string guard_in_words(const Json& guard);
/// The same for signals.
[[nodiscard]] std::string signals_in_words(const Json& status);

}  // namespace soden
