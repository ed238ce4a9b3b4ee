#pragma once

#include "daemon/core/config_publisher.hpp"

namespace soden {

/// Applies `[retention]`, a commit at a time. Only the writer's thread calls it.
class Trimmer {
 public:
  Trimmer(const Store& store, Recorder& recorder, const ConfigPublisher& config, const TimeSource& time)
      : store_{store}, recorder_{recorder}, config_{config}, time_{time} {}

  /// Cheap when nothing is due. Throws Error if the store refuses.
  void tend() {
    const auto config = config_.current();
    const auto interval = config->retention.interval();
    const WallTime now = time_.wall();
    if (!interval || !config->keys) return;
    if (config->retention == applied_ && std::chrono::abs(now - applied_at_) < *interval) return;
    // While there is a backlog, the age that it is trimmed to stands still, so that the work ends.
    const WallTime as_of = std::min(began_.value_or(now), now);
    const risk::Overdue overdue{*store_.read(), *config->keys, config->retention, as_of};
    began_ = overdue.empty() ? std::nullopt : std::optional{as_of};
    if (began_) return recorder_.commit([&](Transaction& store) { overdue.trim(store, *config->keys, now); });
    applied_ = config->retention;
    applied_at_ = now;
  }

 private:
  const Store& store_;
  Recorder& recorder_;
  const ConfigPublisher& config_;
  const TimeSource& time_;
  risk::Retention applied_;
  WallTime applied_at_;
  std::optional<WallTime> began_;
};

}  // namespace soden
