#pragma once

// The published claims about Bloom filters, measured with soden's filter library. Nothing is timed, so the
// findings follow from the seed and the size alone.

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "simulations/experiments/findings.hpp"

namespace soden::experiments {

struct Trial {
  static constexpr std::uint64_t quick_divisor = 50;

  std::uint64_t seed = 1;
  bool quick = false;
  /// Told how many steps are done, and of how many.
  std::function<void(std::size_t, std::size_t)> progress;

  /// Entries, queries and positions shrink together, so a quick trial has the same rates, with more noise.
  [[nodiscard]] std::uint64_t scaled(std::uint64_t full) const { return quick ? full / quick_divisor : full; }
};

struct Experiment {
  std::string_view name;
  std::string_view title;
  /// Whose claim it tests.
  std::string_view source;
  /// Its weight in a progress bar.
  unsigned cost;
  Findings (*run)(const Trial&);
};

[[nodiscard]] std::span<const Experiment> all_experiments();

[[nodiscard]] Findings measure_rates(const Trial& trial);
[[nodiscard]] Findings measure_capacity(const Trial& trial);
[[nodiscard]] Findings measure_overflow(const Trial& trial);
[[nodiscard]] Findings measure_deletion(const Trial& trial);
[[nodiscard]] Findings measure_basket(const Trial& trial);
[[nodiscard]] Findings measure_scalable(const Trial& trial);
[[nodiscard]] Findings measure_combined(const Trial& trial);
[[nodiscard]] Findings measure_algebra(const Trial& trial);
[[nodiscard]] Findings measure_distance(const Trial& trial);
[[nodiscard]] Findings measure_resending(const Trial& trial);

}  // namespace soden::experiments
