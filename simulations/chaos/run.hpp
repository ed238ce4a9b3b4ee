#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace soden::chaos {

struct Plan {
  std::uint64_t seed = 1;
  std::chrono::duration<double> length = std::chrono::minutes{10};
  /// Loses one acknowledged write on purpose, which the run must report.
  bool sabotage = false;
};

/// Runs faults under load until the time is up or something is wrong; then heals, and audits every node.
/// Returns whether every promise held. Needs the sandbox. Throws if it is interrupted, or cannot be set up.
[[nodiscard]] bool run(const Plan& plan, const std::atomic<bool>& interrupted);

}  // namespace soden::chaos
