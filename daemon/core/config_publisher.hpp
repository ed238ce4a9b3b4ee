#pragma once

#include <memory>

#include "daemon/config/settings.hpp"
#include "daemon/core/decision_config.hpp"
#include "daemon/core/recorder.hpp"

namespace soden {

/// Keeps the DecisionConfig that checks read in step with the store. Only the writer's thread calls it,
/// except for `current`.
class ConfigPublisher {
 public:
  /// `lender` is the key of the lender's own node.
  ConfigPublisher(const Replica& replica, Recorder& recorder, const PublicKey& lender,
                  const Settings& settings, risk::Policy policy);

  [[nodiscard]] std::shared_ptr<const DecisionConfig> current() const { return std::atomic_load(&current_); }
  /// Publishes a copy, with the change and with the score, tokens and allowances that the store now has.
  void revise(const std::function<void(DecisionConfig&)>& change = {});
  /// Call it when the node may have been admitted, or a surge may have begun or ended.
  void catch_up();
  void warn(std::vector<Phrase>& warnings) const;
  /// The same for sources that are overdue, and lists that have leapt.
  void warn_of_lists(std::vector<Phrase>& warnings, WallTime now) const;

 private:
  const Replica& replica_;
  Recorder& recorder_;
  PublicKey lender_;
  std::shared_ptr<const DecisionConfig> current_;
};

[[nodiscard]] risk::AuditEntry audit_entry_of_policy(const risk::Policy& policy, bool audit_checks,
                                                     const risk::Actor& actor);

}  // namespace soden
