#pragma once

#include <map>
#include <unordered_set>
#include <vector>

#include "simulations/engine/host.hpp"
#include "simulations/engine/run.hpp"

namespace soden::sim {

/// Measures how writes spread, and how often each node is sent the same update.
class Meter {
 public:
  explicit Meter(const Scheduler& scheduler) : scheduler_{scheduler} {}

  /// Call when `writer` has just acknowledged a change.
  void on_write(const Host& writer, std::size_t listings, Duration at);
  /// Call after `host` has handled the frame.
  void on_received(const Host& host, const Frame& frame);

  /// A node that died in a commit may hold more than it was seen to take.
  void on_start(const Host& host);

  /// Fills in the counts of updates.
  void report(const Host& host, Result::Node& node) const;
  [[nodiscard]] const std::vector<Result::Spread>& spreads() const { return spreads_; }

 private:
  struct Tracked {
    std::size_t spread = 0;
    Head head;
    Instant at{};
    MemberId newest_member = 0;
  };
  struct Arrivals {
    Result::Node counts;
    std::unordered_set<std::size_t> seen;
    /// By lender: how many of its tracked writes have been accounted for.
    std::map<MemberId, std::size_t> done;
  };

  void note_arrivals(const Host& host, MemberId lender);

  const Scheduler& scheduler_;
  std::vector<Result::Spread> spreads_;
  std::map<MemberId, std::vector<Tracked>> tracked_;
  std::map<std::size_t, Arrivals> by_site_;
};

}  // namespace soden::sim
