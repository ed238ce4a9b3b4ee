#pragma once

#include <cstdint>

namespace soden {

/// What one member may make this node hold or do. A feed past a limit stalls, with a warning, and harms no
/// other; nothing is dropped.
struct Limits {
  std::uint64_t listings = 100'000'000;
  /// Sustained; a burst may be a hundred seconds' worth.
  std::uint32_t updates_per_second = 5'000;

  /// An honest feed holds its list at most three times over, counting a checkpoint under way.
  [[nodiscard]] std::uint64_t feed_bytes() const { return listings * 48 + (64 << 20); }
};

}  // namespace soden
