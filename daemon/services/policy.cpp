#include "daemon/services/policy.hpp"

#include "daemon/services/asking.hpp"
#include "daemon/services/check.hpp"
#include "daemon/services/limits.hpp"
#include "daemon/services/signals.hpp"

namespace soden::service {
namespace {

struct Application {
  Day day;
  bool repaid = false;
  std::optional<double> amount;
  risk::SignalCounts signals;
};

/// Gives `take` each application as it could have been judged on its day.
void read_applications(Node& node, FileIntake& file,
                       const std::function<void(const Application&, const Matches&)>& take) {
  if (const auto doubt = doubt_of(node, {}))
    throw Error{"not_ready", "listings may be missing, so nothing can be learned",
                std::string{explain(*doubt)}};
  const std::string own_lender = node.decision_config()->own_lender;
  const PastSignals past{node};
  constexpr std::size_t applications_per_inquiry = 2000;
  std::vector<Person> people;
  std::vector<Application> outcomes;
  const auto flush = [&] {
    const auto inquiry = answered(node, begin_inquiry(node, people, true));
    for (std::size_t index = 0; index < people.size(); ++index) {
      const Day applied = outcomes[index].day;
      Found found = node.finder().find({&people[index], 1}, applied);
      for (const Unasked& unasked : unasked_in(found, node, inquiry.get())) {
        if (unasked.lender != own_lender) throw unasked_error(unasked);
      }
      take(outcomes[index], risk::as_of(applied, std::move(found.matches[0]), own_lender));
    }
    people.clear();
    outcomes.clear();
  };
  file.read([&](const Row& row) {
    require_at_most(file.report().rows, max_file_applications, "applications");
    people.push_back(row.person);
    outcomes.push_back({*row.applied, *row.repaid, row.amount, past.on(*row.applied, row.person)});
    if (people.size() == applications_per_inquiry) flush();
  });
  flush();
}

}  // namespace

void reload_policy(Node& node, const Settings& fresh, const risk::Actor& actor) {
  node.run([&](Role& role) {
    const auto config = node.decision_config();
    const risk::Policy& policy = node.settings().follow ? config->policy : fresh.policy;
    risk::AuditEntry entry = audit_entry_of_policy(policy, fresh.audit_checks, actor);
    config->keys ? role.recorder().record(std::move(entry)) : node.record_later(std::move(entry));
    role.config().revise([&](DecisionConfig& next) {
      next.policy = policy;
      next.take_from(fresh);
    });
  });
}

std::vector<Phrase> policy_warnings(Node& node) {
  std::vector<Phrase> warnings;
  const auto config = node.decision_config();
  if (const risk::Threshold& review = config->policy.review; review.of.empty() && !review.score)
    warnings.push_back(phrase(
        "no_review", "the policy has no `review`, so it allows every listed person whom it does not deny"));
  node.run([&](Role& role) { role.config().warn(warnings); });
  return warnings;
}

risk::Model train(Node& node, FileIntake& file, bool dry_run, const risk::Actor& actor) {
  risk::Model::Learner learner;
  read_applications(node, file, [&](const Application& one, const Matches& matches) {
    learner.add(risk::traits_of(matches, {}, one.day, one.signals), one.repaid);
  });
  risk::Model model = learner.fit(node.now());
  if (dry_run) return model;
  node.require_own_node();
  node.run([&](Role& role) {
    role.recorder().record({actor, "train", {{"applications", model.counts().at("all").all()}}},
                           [&](Transaction& store) { model.save(store); });
    role.config().revise();
  });
  return model;
}

risk::Evaluation evaluate(Node& node, FileIntake& file) {
  const auto config = node.decision_config();
  risk::Evaluator evaluator{config->policy};
  read_applications(node, file, [&](const Application& one, const Matches& matches) {
    evaluator.add(one.day, one.repaid, matches, one.signals);
  });
  return evaluator.finish();
}

risk::Contributions evaluate_by_lender(Node& node, FileIntake& file) {
  risk::Contributions worth;
  read_applications(node, file, [&](const Application& one, const Matches& matches) {
    worth.add(one.day, one.repaid, one.amount, matches);
  });
  if (worth.all.unpaid == 0 || worth.all.repaid == 0) {
    throw Error{
        "too_few_outcomes",
        phrase("outcomes_alike", "the file needs both loans that were repaid and loans that were not"),
        "give all of a period's loans that are old enough to have failed"};
  }
  const auto state = node.sync_state();
  for (const LenderSyncState& lender : state->lenders) {
    if (lender.name != node.decision_config()->own_lender && !lender.muted)
      worth.lenders.try_emplace(lender.name);
  }
  return worth;
}

void undo_training(Node& node, const risk::Actor& actor) {
  node.require_own_node();
  node.run([&](Role& role) {
    role.recorder().record({actor, "train_undo"}, risk::Model::restore_earlier);
    role.config().revise();
  });
}

}  // namespace soden::service
