#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "simulations/engine/run.hpp"

namespace soden::sim {

/// What is left of a job once its work is done. It returns whether to go on.
using Sequel = std::function<bool()>;

/// Does `work` for 0 to `count` - 1 on `threads` threads, and calls their sequels on this thread, in order,
/// so that nothing they print depends on scheduling. `tick` is called here too, ten times a second or more.
/// An exception from any of the three comes out of this call, once the work in hand has ended.
void run_jobs(std::uint64_t count, std::size_t threads, const std::function<Sequel(std::uint64_t)>& work,
              const std::function<void()>& tick);

/// As `run`, but an exception that escapes a node becomes a violation.
[[nodiscard]] Result run_caught(const Scenario& scenario, const Observer& observer = {});

/// For `Observer::trace`: writes to standard error.
void print_trace(Duration at, const std::string& who, const std::string& line);

}  // namespace soden::sim
