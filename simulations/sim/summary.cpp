#include "simulations/sim/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

/// From 0.
std::size_t nearest_rank(std::size_t size, double percent) {
  const auto rank = static_cast<std::size_t>(std::ceil(percent * static_cast<double>(size) / 100));
  return std::clamp<std::size_t>(rank, 1, size) - 1;
}

double copies_of(std::uint64_t all, std::uint64_t duplicates) {
  return all == duplicates ? no_figure : static_cast<double>(all) / static_cast<double>(all - duplicates);
}

std::string size_text(std::uint64_t bytes) { return bytes_text(static_cast<double>(bytes)); }

Json fault_json(const Fault& fault) {
  Json object{{"at_ms", fault.at.count()}, {"kind", fault.name()}};
  if (fault_takes(fault, "nodes")) {
    Json& numbers = object["nodes"] = Json::array();
    for (const std::size_t index : fault.nodes) numbers.push_back(index + 1);
  }
  if (fault_takes(fault, "lasts")) object["lasts_ms"] = fault.lasts.count();
  if (fault_takes(fault, "offset")) object["offset_ms"] = fault.offset.count();
  if (fault_takes(fault, "count")) object["count"] = fault.count;
  return object;
}

}  // namespace

Sample::Sample(std::vector<double> values) : sorted_{std::move(values)} { std::ranges::sort(sorted_); }

double Sample::percentile(double percent) const {
  return empty() ? no_figure : sorted_[nearest_rank(sorted_.size(), percent)];
}

double Sample::largest_finite() const {
  const auto end = std::ranges::lower_bound(sorted_, forever);
  return end == sorted_.begin() ? 0 : *std::prev(end);
}

double Sample::share_within(double limit) const {
  return static_cast<double>(std::ranges::upper_bound(sorted_, limit) - sorted_.begin()) /
         static_cast<double>(sorted_.size());
}

double time_to_reach(const Result::Spread& spread, double percent) {
  if (spread.audience == 0) return no_figure;
  const std::size_t rank = nearest_rank(spread.audience, percent);
  if (rank >= spread.delays.size()) return forever;
  return spread.delays[rank];
}

Sample times_to_reach(const Result& result, double percent) {
  std::vector<double> times;
  for (const Result::Spread& spread : result.spreads) {
    if (spread.audience != 0) times.push_back(time_to_reach(spread, percent));
  }
  return Sample{std::move(times)};
}

Sample delivery_times(const Result& result) {
  std::vector<double> times;
  for (const Result::Spread& spread : result.spreads) {
    const std::size_t end = times.size() + spread.audience;
    times.insert(times.end(), spread.delays.begin(), spread.delays.end());
    times.resize(end, forever);
  }
  return Sample{std::move(times)};
}

Totals::Totals(const Result& result) {
  for (const Result::Node& node : result.nodes) {
    traffic.bytes_sent += node.bytes_sent;
    traffic.bytes_received += node.bytes_received;
    traffic.updates_received += node.updates_received;
    traffic.duplicates += node.duplicates;
    traffic.update_bytes_received += node.update_bytes_received;
    traffic.duplicate_bytes += node.duplicate_bytes;
    most_bytes_sent = std::max(most_bytes_sent, node.bytes_sent);
  }
  for (const Result::Verdicts& second : result.verdicts) {
    verdicts.clear += second.clear;
    verdicts.listed += second.listed;
    verdicts.unknown += second.unknown;
    verdicts.late_clear += second.late_clear;
  }
}

double copies(const Result::Node& node) { return copies_of(node.updates_received, node.duplicates); }

double copies_by_bytes(const Result::Node& node) {
  return copies_of(node.update_bytes_received, node.duplicate_bytes);
}

Table spread_table(const Result& result) {
  Table table{{"Time for a change to reach", "median", "p90", "p99", "worst"}};
  const auto add = [&](const char* whom, const Sample& times) {
    auto& row = table.emplace_back(1, whom);
    for (const double percent : {50, 90, 99, 100}) row.push_back(delay_text(times.percentile(percent)));
  };
  add("a given member", delivery_times(result));
  add("half of the members", times_to_reach(result, 50));
  add("99% of the members", times_to_reach(result, 99));
  add("every member", times_to_reach(result, 100));
  return table;
}

Table node_table(const Result& result) {
  Table table{{"Node", "links", "sent", "received", "updates", "duplicates", "listings", "content hash"}};
  for (const Result::Node& node : result.nodes) {
    table.push_back({node.name, grouped(node.links), size_text(node.bytes_sent),
                     size_text(node.bytes_received), grouped(node.updates_received), grouped(node.duplicates),
                     grouped(node.listings), node.member ? node.content_hash.substr(0, 12) : "not a member"});
  }
  return table;
}

std::vector<std::string> total_lines(const Result& result) {
  const Totals totals{result};
  const Result::Verdicts& answers = totals.verdicts;
  std::vector lines{
      fmt::format("Writes: {} acknowledged, {} refused", grouped(result.writes_acknowledged),
                  grouped(result.writes_refused)),
      fmt::format("Answers: {} listed, {} unknown, {} clear, of which {} late", grouped(answers.listed),
                  grouped(answers.unknown), grouped(answers.clear), grouped(answers.late_clear)),
      fmt::format("Traffic: {} sent by the average node, {} by the busiest",
                  size_text(totals.traffic.bytes_sent / std::max<std::size_t>(result.nodes.size(), 1)),
                  size_text(totals.most_bytes_sent)),
      fmt::format("Copies of an update at each node: {}", ratio_text(copies(totals.traffic)))};
  if (const Sample times{result.check_times}; !times.empty()) {
    lines.push_back(fmt::format("Checks that asked listers: {} at the median, {} at p99",
                                delay_text(times.percentile(50)), delay_text(times.percentile(99))));
  }
  return lines;
}

std::string timeline_text(const Scenario& scenario, const Result& result) {
  std::multimap<Duration, std::string> events;
  for (const Fault& fault : scenario.faults) events.emplace(fault.at, fault_text(fault));
  for (const auto& [at, what] : result.violations) events.emplace(at, "VIOLATION: " + what);
  std::string text;
  for (const auto& [at, what] : events) {
    text += fmt::format("{:9.3f}s  {}\n", std::chrono::duration<double>{at}.count(), what);
  }
  return text;
}

Json figure_json(double figure) {
  return std::isfinite(figure) ? Json(std::round(figure * 1000) / 1000) : Json();
}

Json scenario_json(const Scenario& scenario) {
  const LinkModel& link = scenario.link;
  const Workload& workload = scenario.workload;
  Json faults = Json::array();
  for (const Fault& fault : scenario.faults) faults.push_back(fault_json(fault));
  return {{"name", scenario.name},
          {"description", scenario.description},
          {"seed", scenario.seed},
          {"nodes", scenario.nodes},
          {"outbound_only", scenario.outbound_only},
          {"guarded", scenario.guarded},
          {"signals", scenario.signals},
          {"categories", scenario.categories},
          {"quota", scenario.quota ? Json(*scenario.quota) : Json()},
          {"topology", word_for(scenario.topology)},
          {"protocol", word_for(scenario.protocol)},
          {"mode", word_for(scenario.freshness.mode)},
          {"epsilon_ms", scenario.freshness.epsilon.count()},
          {"warm_up_ms", scenario.warm_up.count()},
          {"duration_ms", scenario.duration.count()},
          {"patience_ms", scenario.patience.count()},
          {"link",
           {{"latency_ms", link.latency.count()},
            {"jitter_ms", link.jitter.count()},
            {"bytes_per_second", link.bytes_per_second},
            {"loss", link.loss}}},
          {"workload",
           {{"writes_per_second", workload.writes_per_second},
            {"checks_per_second", workload.checks_per_second},
            {"signals_per_second", workload.signals_per_second},
            {"withdrawals", workload.withdrawals},
            {"nightly", workload.nightly},
            {"mistakes", workload.mistakes},
            {"short_lived", workload.short_lived},
            {"people", workload.people},
            {"people_per_check", workload.people_per_check},
            {"listings", workload.listings},
            {"references", workload.references},
            {"writers", workload.writers}}},
          {"tuning",
           {{"chords", scenario.tuning.chords},
            {"graft_delay_ms", scenario.tuning.graft_delay.count()},
            {"max_push_bytes", scenario.tuning.max_push_bytes}}},
          {"faults", std::move(faults)}};
}

Json violations_json(const Result& result) {
  Json list = Json::array();
  for (const auto& [at, what] : result.violations) list.push_back({{"at_ms", at.count()}, {"what", what}});
  return list;
}

}  // namespace soden::sim
