#pragma once

// How scenarios and reports spell things.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "simulations/engine/run.hpp"

namespace soden::sim {

// Each is in the order of its enum.
inline constexpr std::array<std::string_view, 4> topology_names{"open", "ring", "line", "star"};
inline constexpr std::array<std::string_view, 5> protocol_names{"soden", "no_labels", "labels_only",
                                                                "flooding", "timed"};
inline constexpr std::array<std::string_view, 2> mode_names{"async", "sync"};

[[nodiscard]] inline std::string_view word_for(Topology topology) {
  return topology_names.at(static_cast<std::size_t>(topology));
}
[[nodiscard]] inline std::string_view word_for(Protocol protocol) {
  return protocol_names.at(static_cast<std::size_t>(protocol));
}
[[nodiscard]] inline std::string_view word_for(Mode mode) {
  return mode_names.at(static_cast<std::size_t>(mode));
}

/// Whether a fault of this kind uses `key`, which is one of `at`, `kind`, `nodes`, `lasts`, `offset` and
/// `count`.
[[nodiscard]] bool fault_takes(const Fault& fault, std::string_view key);

/// Exact, and as a scenario would have it: "50ms", "1.5s", "2m", "-1d".
[[nodiscard]] std::string duration_text(Duration duration);
/// A measured time, to three digits: "153 ms", "20.4 s". Infinity is "never", and NaN is "-".
[[nodiscard]] std::string delay_text(double milliseconds);
/// To three digits, in powers of 1,000: "812 B", "1.25 MB".
[[nodiscard]] std::string bytes_text(double bytes);
/// "1.07". NaN is "-".
[[nodiscard]] std::string ratio_text(double ratio);
/// Indexes from 0 as numbers from 1: "1-3, 7".
[[nodiscard]] std::string nodes_text(std::vector<std::size_t> nodes);
/// All but when it begins: "skew by -1d at lenders 1-3 for 10s".
[[nodiscard]] std::string fault_text(const Fault& fault);
/// The network and workload, in a few short lines.
[[nodiscard]] std::vector<std::string> setup_lines(const Scenario& scenario);
/// Whether and when it converged, in one sentence.
[[nodiscard]] std::string outcome_text(const Result& result);

}  // namespace soden::sim
