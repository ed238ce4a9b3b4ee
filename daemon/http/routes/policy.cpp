#include "daemon/services/policy.hpp"

#include <cmath>

#include "daemon/http/api.hpp"
#include "daemon/http/upload.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/report/membership.hpp"

namespace soden {
namespace {

Json describe_outcomes(const risk::Model::Count& count) {
  return {{"applications", count.all()}, {"unpaid", count.unpaid}};
}

Json describe_model(const risk::Model& model) {
  Json traits = Json::object();
  for (const auto& [trait, count] : model.counts()) traits[trait] = describe_outcomes(count);
  return {{"trained", format_time(model.trained())}, {"traits", std::move(traits)}};
}

Json describe_rules(const risk::Policy& policy) {
  Json rules = Json::array();
  for (const risk::Rule& rule : policy.rules)
    put_phrase(rules.emplace_back(Json{{"name", rule.name}, {"points", rule.points}}), "reason",
               reason_of(rule));
  return rules;
}

Json describe_threshold(const risk::Threshold& threshold, const risk::Policy& policy) {
  Json shown{{"of", Json::array()},
             {"any", threshold.any},
             {"score", threshold.score ? Json(*threshold.score) : Json{}}};
  for (const std::size_t rule : threshold.of) shown["of"].push_back(policy.rules.at(rule).name);
  return shown;
}

Json describe_policy(Node& node, std::vector<Phrase> warnings) {
  const auto config = node.decision_config();
  std::ranges::move(service::policy_warnings(node), std::back_inserter(warnings));
  Json shown{{"id", config->policy.id()},
             {"text", config->policy.text},
             {"audit_checks", config->audit_checks},
             {"model", config->model ? describe_model(*config->model) : Json{}},
             {"rules", describe_rules(config->policy)},
             {"deny", describe_threshold(config->policy.deny, config->policy)},
             {"review", describe_threshold(config->policy.review, config->policy)},
             {"on_unknown", name_of(config->policy.on_unknown)},
             {"weights", config->policy.weights}};
  put_phrases(shown, "warnings", warnings);
  return shown;
}

/// Null where there is nothing to divide by.
Json share_of(std::uint64_t some, std::uint64_t all) {
  return all == 0 ? Json{}
                  : Json(std::round(1e4 * static_cast<double>(some) / static_cast<double>(all)) / 1e4);
}

Json describe_evaluation(const risk::Evaluation& evaluation) {
  Json trials = Json::array();
  for (const auto& [method, threshold, flagged] : evaluation.trials) {
    Json shown = threshold;
    if (method == "blacklist") shown = static_cast<int>(threshold);
    if (method == "rules") shown = name_of(static_cast<risk::Decision>(static_cast<int>(threshold)));
    trials.push_back({{"method", method},
                      {"threshold", std::move(shown)},
                      {"flagged", flagged.all()},
                      {"unpaid", flagged.unpaid},
                      {"precision", share_of(flagged.unpaid, flagged.all())},
                      {"recall", share_of(flagged.unpaid, evaluation.held_out.unpaid)}});
  }
  return {{"learned_from", describe_outcomes(evaluation.learned_from)},
          {"held_out", describe_outcomes(evaluation.held_out)},
          {"held_out_from", format_day(evaluation.held_out_from)},
          {"trials", std::move(trials)}};
}

Json describe_loans(const risk::Loans& loans, bool has_amounts) {
  Json shown{
      {"flagged", loans.all()}, {"unpaid", loans.unpaid}, {"precision", share_of(loans.unpaid, loans.all())}};
  if (has_amounts) shown.update({{"saved", loans.unpaid_amount}, {"refused", loans.repaid_amount}});
  return shown;
}

Json describe_contributions(const risk::Contributions& worth) {
  Json lenders = Json::array();
  for (const auto& [name, lender] : worth.lenders) {
    const auto weight = worth.suggested_weight(lender);
    lenders.emplace_back(describe_loans(lender.flagged, worth.has_amounts))
        .update({{"name", name},
                 {"recall", share_of(lender.flagged.unpaid, worth.all.unpaid)},
                 {"alone", describe_loans(lender.alone, worth.has_amounts)},
                 {"suggested_weight", weight ? Json(*weight) : Json{}}});
  }
  return {{"applications", worth.all.all()},
          {"unpaid", worth.all.unpaid},
          {"together", describe_loans(worth.flagged, worth.has_amounts)},
          {"lenders", std::move(lenders)}};
}

Json tell_policy(const Call& call) { return describe_policy(call->node(), {}); }

Json reload_policy(const Call& call) {
  Fields{call->body()}.finish("an empty body, since the policy is read from soden.toml");
  return describe_policy(call->node(), call->api().reload(call->actor()));
}

void train_score(const Call& call) {
  Upload upload{call, Content::applications};
  upload.run([call, dry_run = upload.fields.flag("dry_run")](service::FileIntake& file) {
    Json summary{{"model", describe_model(service::train(call->node(), file, dry_run, call->actor()))}};
    if (dry_run) summary["dry_run"] = true;
    call->reply(reply_of(with_report(file, std::move(summary))));
  });
}

Json undo_training(const Call& call) {
  Fields{call->body()}.finish("an empty body");
  service::undo_training(call->node(), call->actor());
  return describe_policy(call->node(), {});
}

Json evaluate_by_lender(Node& node, service::FileIntake& file, bool wants_page) {
  const risk::Contributions worth = service::evaluate_by_lender(node, file);
  Json summary = describe_contributions(worth);
  if (wants_page)
    summary["html"] = report::membership_page(worth, node.decision_config()->own_lender, node.today());
  return summary;
}

void evaluate_policy(const Call& call) {
  Upload upload{call, Content::applications};
  const bool by_lender = upload.fields.flag("by_lender");
  const bool wants_page = upload.fields.flag("html");
  if (wants_page && !by_lender) refuse_request("only the evaluation by lender has a page", "add by_lender");
  if (by_lender) upload.options.content = Content::loans;
  upload.run([call, by_lender, wants_page](service::FileIntake& file) {
    Node& node = call->node();
    call->reply(reply_of(with_report(file, by_lender ? evaluate_by_lender(node, file, wants_page)
                                                     : describe_evaluation(service::evaluate(node, file)))));
  });
}

const Routes policy_routes{
    {"GET", "/v1/policy", Scope::status, "The policy in force", on(Lane::short_calls, tell_policy)},
    {"POST", "/v1/policy/reload", Scope::policy, "Read the policy and the certificate again",
     on(Lane::short_calls, reload_policy)},
    {"POST", "/v1/policy/train", Scope::policy, "Learn a risk score from past applications", train_score,
     takes_file},
    {"POST", "/v1/policy/undo", Scope::policy, "Put back the score from before the last training",
     on(Lane::short_calls, undo_training)},
    {"POST", "/v1/policy/evaluate", Scope::policy,
     "Precision and recall on rows held out, or each member's worth", evaluate_policy, takes_file},
};

}  // namespace
}  // namespace soden
