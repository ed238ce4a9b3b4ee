#pragma once

#include <deque>
#include <map>

#include "daemon/guard/workers.hpp"
#include "simulations/engine/scheduler.hpp"

namespace soden::sim {

/// A host's workers, on virtual time. The work is real, and takes as long as its curve multiplications would.
/// Each urgency has the cores to itself, which is true only of live checks.
class Processor final : public Workers {
 public:
  static constexpr unsigned cores = 2;
  /// With its share of the hashing and the additions around it.
  static constexpr Instant multiplication_time{75};

  /// `on_writer` runs what it is given as a step of the node.
  Processor(Scheduler& scheduler, std::function<void(const Work&)> on_writer)
      : scheduler_{scheduler}, on_writer_{std::move(on_writer)} {}

  void run(Urgency urgency, Work work, Then then) override;
  [[nodiscard]] unsigned width() const override { return cores; }
  /// The process has died: nothing that it began is finished.
  void clear() { pools_.clear(); }

 private:
  struct Pool {
    std::deque<std::pair<Work, Then>> waiting;
    std::map<std::uint64_t, Then> running;
  };

  void dispatch(Urgency urgency);

  Scheduler& scheduler_;
  std::function<void(const Work&)> on_writer_;
  std::map<Urgency, Pool> pools_;
  std::uint64_t started_ = 0;
};

}  // namespace soden::sim
