#pragma once

#include <optional>
#include <span>
#include <string>

#include "simulations/sim/settings.hpp"

namespace soden::sim {

/// The defaults, then the TOML file if there is one, then the flags. Faults come out in order of time.
/// Throws Error `bad_scenario`, naming the file and line or the flag at fault.
[[nodiscard]] Scenario load_scenario(const std::optional<std::string>& file,
                                     std::span<const Override> overrides);

}  // namespace soden::sim
