#include "daemon/services/policy.hpp"

#include "daemon/services/check.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {
namespace {

/// Gives `take` each application as it could have been judged on its day.
void read_applications(const Node& node, FileIntake& file,
                       const std::function<void(Day day, bool repaid, const Matches& matches)>& take) {
  if (const auto doubt = doubt_of(node, {}))
    throw Error{"not_ready", "listings may be missing, so nothing can be learned",
                std::string{explain(*doubt)}};
  const std::string own_lender = node.decision_config()->own_lender;
  file.read([&](const Row& row) {
    require_at_most(file.report().rows, max_file_applications, "applications");
    Found found = node.finder().find({&row.person, 1}, *row.applied);
    take(*row.applied, *row.repaid, risk::as_of(*row.applied, std::move(found.matches[0]), own_lender));
  });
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

std::vector<std::string> policy_warnings(Node& node) {
  std::vector<std::string> warnings;
  const auto config = node.decision_config();
  if (const risk::Threshold& review = config->policy.review; review.of.empty() && !review.score)
    warnings.emplace_back(
        "the policy has no `review`, so it allows every listed person whom it does not deny");
  node.run([&](Role& role) { role.config().warn(warnings); });
  return warnings;
}

risk::Model train(Node& node, FileIntake& file, const risk::Actor& actor) {
  risk::Model::Learner learner;
  read_applications(node, file, [&](Day day, bool repaid, const Matches& matches) {
    learner.add(risk::traits_of(matches, {}, day), repaid);
  });
  risk::Model model = learner.fit(node.now());
  node.require_own_node();
  node.run([&](Role& role) {
    role.recorder().record({actor, "train", {{"applications", model.counts().at("all").all()}}},
                           [&](Transaction& store) { model.save(store); });
    role.config().revise();
  });
  return model;
}

risk::Evaluation evaluate(const Node& node, FileIntake& file) {
  const auto config = node.decision_config();
  risk::Evaluator evaluator{config->policy};
  read_applications(node, file, std::bind_front(&risk::Evaluator::add, &evaluator));
  return evaluator.finish();
}

}  // namespace soden::service
