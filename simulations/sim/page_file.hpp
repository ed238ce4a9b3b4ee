#pragma once

#include "daemon/report/chart.hpp"
#include "daemon/report/page.hpp"
#include "simulations/sim/summary.hpp"

namespace soden::sim {

using namespace report;

/// For before a long run. Throws Error `file_unwritable`, and leaves an existing file as it is.
void check_writable(const std::string& path);
void save_page(const std::string& path, const Page& page);

}  // namespace soden::sim
