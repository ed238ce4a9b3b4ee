#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "simulations/engine/scenario.hpp"

namespace soden::sim {

/// Times count from time zero, and counters start there.
struct Result {
  struct Violation {
    Duration at{};
    std::string what;
  };
  struct Node {
    std::string name;
    /// It was a member when the run ended.
    bool member = true;
    std::size_t links = 0;
    /// Until the end of `duration`. Frames, with what TLS, TCP and IP would add.
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;
    /// Until the end of the run. Bodies of other lenders' updates that arrived, and how many of them had
    /// arrived before; and the same in bytes.
    std::uint64_t updates_received = 0;
    std::uint64_t duplicates = 0;
    std::uint64_t update_bytes_received = 0;
    std::uint64_t duplicate_bytes = 0;
    std::uint64_t listings = 0;
    std::string content_hash;
  };
  /// One acknowledged change, and how it spread.
  struct Spread {
    Duration at{};
    std::size_t writer = 0;
    /// 1, or an import's size.
    std::size_t listings = 1;
    /// How many other members there were.
    std::size_t audience = 0;
    /// How long after `at` each of them held it, ascending, in milliseconds. Shorter if some never did.
    std::vector<double> delays;
  };
  /// The answers given in one second.
  struct Verdicts {
    std::uint64_t clear = 0;
    std::uint64_t listed = 0;
    std::uint64_t unknown = 0;
    /// Among `clear`: some lender had by then listed the person, and the news had not arrived.
    std::uint64_t late_clear = 0;
  };

  /// The members agreed, on all that was acknowledged, within `patience` of healing.
  bool converged = false;
  std::optional<Duration> converged_after;
  /// Broken promises, a failure to converge among them. A run stops soon after the first.
  std::vector<Violation> violations;

  /// The rare situations that the run reached, by name.
  std::set<std::string> situations;

  std::vector<Node> nodes;
  std::vector<Spread> spreads;
  std::vector<Verdicts> verdicts;
  /// How long each check took that had to ask listers, in milliseconds.
  std::vector<double> check_times;
  std::uint64_t writes_acknowledged = 0;
  std::uint64_t writes_refused = 0;
  std::uint64_t events = 0;
};

struct Observer {
  /// Called now and then with the share of the run that is done.
  std::function<void(double)> progress;
  /// Given each node's log lines and each step of the workload and timeline.
  std::function<void(Duration at, const std::string& who, const std::string& line)> trace;
};

/// Equal scenarios give equal results. It runs on the calling thread, and runs on different threads share
/// nothing.
[[nodiscard]] Result run(const Scenario& scenario, const Observer& observer = {});

/// A small consortium, with a schedule of faults drawn from the seed.
[[nodiscard]] Scenario random_scenario(std::uint64_t seed);
/// The same one, in which some lists are guarded, or become so, and have faults of their own.
[[nodiscard]] Scenario random_guarded_scenario(std::uint64_t seed);
/// Adds recorded checks and erasures to either.
void add_records(Scenario& scenario);
/// Adds signals with faults of their own, a fourth category, and facts.
void add_signals(Scenario& scenario);

}  // namespace soden::sim
