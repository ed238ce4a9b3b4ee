#pragma once

#include <optional>
#include <string>

#include "daemon/config/settings.hpp"
#include "daemon/core/tokens.hpp"
#include "daemon/risk/guards.hpp"
#include "daemon/risk/model.hpp"
#include "daemon/risk/policy.hpp"
#include "daemon/risk/surge.hpp"
#include "daemon/risk/vault.hpp"
#include "keys/error.hpp"

namespace soden {

/// What this lender has decided about answers, at one moment. Immutable once published, so any thread may
/// read it.
struct DecisionConfig {
  risk::Policy policy;
  std::optional<risk::Model> model;
  bool audit_checks = false;
  risk::Retention retention;
  risk::NoticeTemplates notice;
  std::optional<risk::Guards> guards;
  risk::SurgeRule surge_rule;
  /// The other lenders' surges, if they are held. The store has their listings, and learns of one first.
  std::vector<risk::Surge> surges;
  bool has_allowances = false;
  std::string own_lender;
  Tokens tokens;
  /// Empty until the node has been admitted.
  std::optional<risk::Vault> keys;

  /// Takes what `soden policy reload` does, but for the policy itself.
  void take_from(const Settings& settings) {
    audit_checks = settings.audit_checks;
    retention = settings.retention;
    notice = settings.notice;
    guards = settings.guards;
    surge_rule = {settings.surge.value_or(risk::usual_surge_percent), settings.surge || settings.follow,
                  !settings.follow};
  }

  [[nodiscard]] const risk::Vault& vault() const {
    if (keys) return *keys;
    throw Error{"not_ready", phrase("not_admitted", "this node has not been admitted to a consortium yet"),
                "see `soden status`"};
  }
};

}  // namespace soden
