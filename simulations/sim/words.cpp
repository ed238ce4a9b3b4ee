#include "simulations/sim/words.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"

namespace soden::sim {
namespace {

std::string three_digits(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

bool fault_takes(const Fault& fault, std::string_view key) {
  using enum Fault::Kind;
  const Fault::Kind kind = fault.kind;
  if (key == "nodes")
    return kind != leap && kind != join && kind != rotate_data_key && kind != rotate_mark_key &&
           kind != no_show;
  if (key == "lasts") return fault.is_lasting();
  if (key == "offset") return kind == skew || kind == leap;
  if (key == "count") return kind == import || kind == join || kind == sweep;
  return key == "at" || key == "kind";
}

std::string duration_text(Duration duration) {
  using Suffix = std::pair<Duration, char>;
  for (const auto& [unit, letter] : {Suffix{24h, 'd'}, Suffix{1h, 'h'}, Suffix{1min, 'm'}}) {
    if (duration != 0s && duration % unit == 0s) return fmt::format("{}{}", duration / unit, letter);
  }
  if (duration != 0s && std::chrono::abs(duration) < 1s) return fmt::format("{}ms", duration.count());
  return fmt::format("{}s", std::chrono::duration<double>{duration}.count());
}

std::string delay_text(double milliseconds) {
  if (std::isnan(milliseconds)) return "-";
  if (std::isinf(milliseconds)) return "never";
  return milliseconds < 999.5 ? three_digits(milliseconds) + " ms" : three_digits(milliseconds / 1000) + " s";
}

std::string bytes_text(double bytes) {
  for (const char* unit : {" B", " kB", " MB"}) {
    if (bytes < 999.5) return three_digits(bytes) + unit;
    bytes /= 1000;
  }
  return three_digits(bytes) + " GB";
}

std::string ratio_text(double ratio) { return std::isnan(ratio) ? "-" : fmt::format("{:.2f}", ratio); }

std::string nodes_text(std::vector<std::size_t> nodes) {
  std::ranges::sort(nodes);
  std::string text;
  for (std::size_t first = 0, last = 0; first < nodes.size(); first = ++last) {
    while (last + 1 < nodes.size() && nodes[last + 1] <= nodes[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", nodes[first] + 1);
    if (nodes[last] != nodes[first]) text += fmt::format("-{}", nodes[last] + 1);
  }
  return text;
}

std::string fault_text(const Fault& fault) {
  std::string text{fault.name()};
  if (fault_takes(fault, "count")) {
    text += " of " + counted(fault.count, fault.kind == Fault::Kind::join    ? "node"
                                          : fault.kind == Fault::Kind::sweep ? "number"
                                                                             : "listing");
  }
  if (fault_takes(fault, "offset")) text += " by " + duration_text(fault.offset);
  if (fault_takes(fault, "nodes")) {
    text += (fault.nodes.size() == 1 ? " at lender" : " at lenders ") + nodes_text(fault.nodes);
  }
  if (fault_takes(fault, "lasts")) text += " for " + duration_text(fault.lasts);
  return text;
}

std::vector<std::string> setup_lines(const Scenario& scenario) {
  const LinkModel& link = scenario.link;
  const std::string outbound =
      scenario.outbound_only == 0 ? "" : fmt::format(" ({} outbound-only)", scenario.outbound_only);
  const std::string guarded = scenario.guarded == 0 ? "" : fmt::format(", {} guarded", scenario.guarded);
  return {fmt::format("{}{}{}, {} topology, {} protocol, {} mode with epsilon {}",
                      counted(scenario.nodes, "node"), outbound, guarded, word_for(scenario.topology),
                      word_for(scenario.protocol), word_for(scenario.freshness.mode),
                      duration_text(scenario.freshness.epsilon)),
          fmt::format("Links of {} plus up to {}, {:g} Mbit/s, {:g}% loss", duration_text(link.latency),
                      duration_text(link.jitter), link.bytes_per_second / 125'000, link.loss * 100),
          fmt::format("Seed {}: {} of {:g} writes and {:g} checks a second", scenario.seed,
                      duration_text(scenario.duration), scenario.workload.writes_per_second,
                      scenario.workload.checks_per_second)};
}

std::string outcome_text(const Result& result) {
  if (!result.violations.empty())
    return "FAILED with " + counted(result.violations.size(), "violation") + ".";
  if (!result.converged) return "FAILED to converge.";
  if (result.converged_after == 0s) return "Converged by the end of the workload, with no violation.";
  return fmt::format("Converged {} after the workload ended, with no violation.",
                     duration_text(result.converged_after.value_or(0s)));
}

}  // namespace soden::sim
