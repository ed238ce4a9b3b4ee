#include "daemon/core/config_publisher.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/risk/sources.hpp"
#include "daemon/risk/watchlist.hpp"

namespace soden {

risk::AuditEntry audit_entry_of_policy(const risk::Policy& policy, bool audit_checks,
                                       const risk::Actor& actor) {
  return {actor,
          "policy",
          {{"policy", policy.id()}, {"text", policy.text}, {"audit_checks", audit_checks ? "on" : "off"}}};
}

ConfigPublisher::ConfigPublisher(const Replica& replica, Recorder& recorder, const PublicKey& lender,
                                 const Settings& settings, risk::Policy policy)
    : replica_{replica},
      recorder_{recorder},
      lender_{lender},
      current_{std::make_shared<const DecisionConfig>(DecisionConfig{std::move(policy)})} {
  revise([&](DecisionConfig& first) { first.take_from(settings); });
  // A node starts even on a full disk.
  recorder_.record_later(audit_entry_of_policy(current_->policy, current_->audit_checks, "node"));
}

void ConfigPublisher::revise(const std::function<void(DecisionConfig&)>& change) {
  DecisionConfig next = *current_;
  if (change) change(next);
  const auto store = replica_.store().read();
  next.model = risk::Model::load(*store);
  next.tokens = load_tokens(*store);
  next.has_allowances = has_rows(*store, table::allowed);
  next.keys = recorder_.vault();
  if (const Member* own = replica_.roster().find(lender_)) next.own_lender = own->name;
  next.surges = next.surge_rule.holds ? risk::surge::all(*store) : std::vector<risk::Surge>{};
  std::erase_if(next.surges, [&](const risk::Surge& surge) {
    const Member* lender = replica_.roster().find(surge.lender);
    return lender == nullptr || lender->key() == lender_;
  });
  recorder_.surge_rule = next.surge_rule;
  std::atomic_store(&current_, std::make_shared<const DecisionConfig>(std::move(next)));
}

void ConfigPublisher::catch_up() {
  if (std::exchange(recorder_.surges_have_changed, false) || (!current_->keys && recorder_.vault())) revise();
}

void ConfigPublisher::warn(std::vector<Phrase>& warnings) const {
  const Roster& roster = replica_.roster();
  if (roster.empty()) return;
  const risk::Policy& policy = current_->policy;
  for (const auto& [lender, weight] : policy.weights) {
    const Member* member = roster.find_named(lender);
    if (member != nullptr && member->name == lender) continue;
    warnings.push_back(
        phrase("weight_of_stranger",
               "the policy gives a weight to {}, who is no member; correct the name in soden.toml, and "
               "run `soden policy reload`",
               lender));
  }
  for (const std::string& name : policy.added_categories) {
    const auto category = std::ranges::find(roster.categories(), name, &Category::name);
    if (category != roster.categories().end() && !category->is_protective) continue;
    warnings.push_back(phrase(
        "idle_category", "no rule holds for the category {}, since {}; correct the policy in soden.toml",
        name, category == roster.categories().end() ? "the members have not added it" : "it is protective"));
  }
  const Member* own = roster.find(lender_);
  const bool has_signals = own != nullptr && replica_.lender_state(own->id).guarding.signals.is_on;
  for (const risk::Rule& rule : policy.rules) {
    if (rule.is_about_signals() && own != nullptr && !has_signals) {
      warnings.push_back(phrase(
          "rule_without_signals",
          "the rule {} never holds, since this lender takes no part in signals; run `soden signals on`",
          rule.name));
    }
  }
  for (const risk::Rule& rule : policy.rules) {
    if (rule.sort != risk::Rule::Sort::risk || current_->model) continue;
    warnings.push_back(phrase(
        "rule_without_score",
        "the rule {} never holds, since no score has been learned; run `soden policy train`", rule.name));
  }
  const auto watched = risk::watchlist::state(*replica_.store().read());
  if (watched.identifiers > 0 && watched.oldest_epoch < roster.open_marking().epoch) {
    warnings.push_back(phrase(
        "book_under_old_key",
        "borrowers are watched under an older mark key, so new listings of them are missed; run `soden watch "
        "--replace` again"));
  }
  if (const std::uint64_t dropped = recorder_.entries_dropped(); dropped > 0) {
    warnings.push_back(
        phrase("checks_unaudited",
               "{} checks are missing from the audit chain, since the disk is full or too slow", dropped));
  }
}

void ConfigPublisher::warn_of_lists(std::vector<Phrase>& warnings, WallTime now) const {
  if (!current_->keys) return;
  const auto store = replica_.store().read();
  for (const auto& [name, source] : risk::load_sources(*store, *current_->keys)) {
    if (!source.is_overdue(now)) continue;
    warnings.push_back(
        phrase("import_overdue",
               "the import of the source {} is overdue, with none since {:.16}Z; see why its job has stopped",
               name, format_time(source.last_import.value_or(source.saved))));
  }
  for (const risk::Surge& surge : risk::surge::all(*store)) {
    const Member* lender = replica_.roster().find(surge.lender);
    if (lender == nullptr || surge.has_lapsed(current_->surge_rule, now)) continue;
    const bool is_own = lender->key() == lender_;
    warnings.push_back(
        phrase("surge",
               "the list of {0} had a surge: {1} listings were added to {2} since {3:.16}Z{4}; {5}, and "
               "if they are right run `soden accept {0}`",
               lender->name, surge.listings, surge.before, format_time(surge.since),
               current_->surge_rule.holds && !is_own ? ", and give at most `review`" : "",
               is_own ? "`soden undo` reverses a wrong import" : "ask its operator"));
  }
}

}  // namespace soden
