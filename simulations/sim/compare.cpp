#include "simulations/sim/compare.hpp"

#include <atomic>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"
#include "simulations/sim/command_line.hpp"
#include "simulations/sim/jobs.hpp"
#include "simulations/sim/words.hpp"

namespace soden::sim {
namespace {

struct Trial {
  Scenario scenario;
  std::function<void(const Result&)> record;
};

Scenario quiet_scenario(std::string name, std::size_t nodes, Protocol protocol, std::uint64_t seed) {
  return {.name = std::move(name),
          .seed = seed,
          .nodes = nodes,
          .link = {.latency = 50ms},
          .protocol = protocol,
          .workload = {.writes_per_second = 0, .withdrawals = 0, .people = 100'000, .checks_per_second = 0}};
}

double per_second(std::uint64_t bytes, Duration duration) {
  return static_cast<double>(bytes) / std::chrono::duration<double>{duration}.count();
}

Trial small_updates_trial(Comparison::Row& row, std::uint64_t seed) {
  Scenario scenario = quiet_scenario("small updates", row.nodes, row.protocol, seed);
  scenario.workload.writes_per_second = 5;
  // Work grows with the square of the nodes, so large consortiums get a short run.
  const Duration duration = scenario.duration = row.nodes > 200 ? 6s : 20s;
  return {std::move(scenario), [&row, duration](const Result& result) {
            const Sample times = times_to_reach(result, 99);
            const Totals totals{result};
            row.updates = result.spreads.size();
            row.median_ms = times.percentile(50);
            row.p99_ms = times.percentile(99);
            row.small_copies = copies(totals.traffic);
            row.bytes_per_second = per_second(totals.traffic.bytes_sent / row.nodes, duration);
          }};
}

Trial bulk_import_trial(Comparison::Row& row, std::uint64_t seed, std::size_t listings) {
  Scenario scenario = quiet_scenario("bulk import", row.nodes, row.protocol, seed);
  scenario.faults.push_back({.kind = Fault::Kind::import, .nodes = {0}, .count = listings});
  scenario.duration = 3s;
  return {std::move(scenario),
          [&row](const Result& result) { row.bulk_copies = copies_by_bytes(Totals{result}.traffic); }};
}

Trial idle_trial(Comparison::Idle& idle, std::uint64_t seed) {
  Scenario scenario = quiet_scenario("idle", idle.nodes, Protocol::soden, seed);
  // Heartbeats are a minute apart at most, so this takes in several rounds.
  const Duration duration = scenario.duration = 4min;
  return {std::move(scenario), [&idle, duration](const Result& result) {
            const Totals totals{result};
            idle.mean = per_second(totals.traffic.bytes_sent / idle.nodes, duration);
            idle.busiest = per_second(totals.most_bytes_sent, duration);
          }};
}

/// Returns a line for each that failed.
std::vector<std::string> run_trials(const std::vector<Trial>& trials, std::size_t threads) {
  const auto cost = [](const Trial& trial) -> std::uint64_t {
    return 100 * trial.scenario.nodes * trial.scenario.nodes;
  };
  std::uint64_t total = 0;
  for (const Trial& trial : trials) total += cost(trial);
  std::vector<std::atomic<std::uint64_t>> progress(trials.size());
  std::vector<std::string> failures;

  const auto work = [&](std::uint64_t job) -> Sequel {
    const Trial& trial = trials[job];
    const auto advance = [&](double share) {
      progress[job] = static_cast<std::uint64_t>(share * static_cast<double>(cost(trial)));
    };
    Result outcome = run_caught(trial.scenario, {.progress = advance});
    advance(1);
    return [&trial, &failures, result = std::move(outcome)] {
      if (passed(result)) {
        trial.record(result);
      } else {
        failures.push_back(
            fmt::format("{}, {} at {} nodes: {}", trial.scenario.name, word_for(trial.scenario.protocol),
                        trial.scenario.nodes,
                        result.violations.empty() ? outcome_text(result) : result.violations[0].what));
      }
      return true;
    };
  };
  ProgressBar bar;
  run_jobs(trials.size(), threads, work, [&] {
    std::uint64_t done = 0;
    for (const auto& part : progress) done += part;
    bar.show("comparing", done, total);
  });
  return failures;
}

}  // namespace

int compare_command(const CommandLine& line) {
  if (line.html) check_writable(*line.html);
  Comparison comparison{
      .seed = line.seed, .import_size = line.import_size, .idle = {.nodes = line.idle_nodes}};
  for (const std::size_t nodes : line.sizes) {
    using enum Protocol;
    for (const Protocol protocol : {flooding, timed, labels_only, no_labels, soden}) {
      comparison.rows.push_back({.nodes = nodes, .protocol = protocol});
    }
  }
  std::vector<Trial> trials{idle_trial(comparison.idle, line.seed)};
  for (Comparison::Row& row : comparison.rows) {
    trials.push_back(small_updates_trial(row, line.seed));
    // All of them pull an import in the same way, so the slowest sizes measure it once.
    if (row.nodes <= 200 || row.protocol == Protocol::soden) {
      trials.push_back(bulk_import_trial(row, line.seed, line.import_size));
    }
  }
  comparison.failures = run_trials(trials, line.jobs);

  if (line.html) save_page(*line.html, comparison_page(comparison));
  print(line.json ? dump(comparison_json(comparison)) + '\n' : comparison_text(comparison));
  return comparison.failures.empty() ? 0 : 1;
}

}  // namespace soden::sim
