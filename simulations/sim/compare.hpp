#pragma once

#include <string>
#include <vector>

#include "simulations/sim/page_file.hpp"
#include "simulations/sim/summary.hpp"

namespace soden::sim {

/// What `soden-sim compare` measured.
struct Comparison {
  /// One protocol at one size.
  struct Row {
    std::size_t nodes = 0;
    Protocol protocol = Protocol::soden;
    std::size_t updates = 0;
    /// Over the small updates, the time until 99% of the other nodes held one.
    double median_ms = no_figure;
    double p99_ms = no_figure;
    double small_copies = no_figure;
    /// Sent by the average node, heartbeats and all, while small updates flow.
    double bytes_per_second = no_figure;
    double bulk_copies = no_figure;
  };
  /// Bytes a second sent when nobody writes.
  struct Idle {
    std::size_t nodes = 0;
    double mean = no_figure;
    double busiest = no_figure;
  };

  std::uint64_t seed = 0;
  std::size_t import_size = 0;
  /// By size, and then by protocol.
  std::vector<Row> rows;
  Idle idle;
  /// A line for each run that broke a promise or did not converge.
  std::vector<std::string> failures;
};

[[nodiscard]] std::string comparison_text(const Comparison& comparison);
[[nodiscard]] Json comparison_json(const Comparison& comparison);
[[nodiscard]] Page comparison_page(const Comparison& comparison);

}  // namespace soden::sim
