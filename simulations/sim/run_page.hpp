#pragma once

#include "simulations/engine/run.hpp"
#include "simulations/sim/page_file.hpp"

namespace soden::sim {

[[nodiscard]] Page run_page(const Scenario& scenario, const Result& result);

}  // namespace soden::sim
