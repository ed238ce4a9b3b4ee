#pragma once

#include <cstdint>
#include <string>

#include "keys/error.hpp"

namespace soden {

/// How many listings a part of a checkpoint has, if they fit an update.
inline constexpr std::size_t usual_rows_per_part = 1 << 17;

/// What one member may make this node hold or do. A feed past a limit stalls, with a warning, and harms no
/// other; nothing is dropped.
struct Limits {
  std::uint64_t listings = 100'000'000;
  /// Sustained; a burst may be a hundred seconds' worth.
  std::uint32_t updates_per_second = 5'000;

  /// An honest feed holds its list at most three times over, counting a checkpoint under way.
  [[nodiscard]] std::uint64_t feed_bytes() const { return listings * 48 + (64 << 20); }
  [[nodiscard]] Error too_many_listings() const {
    return {"limit_exceeded", "the list would pass the limit of " + std::to_string(listings) + " listings",
            "if that is expected, raise `limits.listings` in soden.toml at every member"};
  }
};

}  // namespace soden
