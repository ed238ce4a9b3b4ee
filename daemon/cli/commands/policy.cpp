#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/client/upload.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/runtime/new_file.hpp"

namespace soden::command {
namespace {

std::string report_file;

std::string outcomes_in_words(const Json& count) {
  return fmt::format("{}, {} not repaid", counted(count_at(count, "applications"), "application"),
                     grouped(count_at(count, "unpaid")));
}

std::string model_in_words(const Json& model) {
  std::vector<std::vector<std::string>> rows{{"APPLICANTS", "NUMBER", "NOT REPAID"}};
  const auto show = [&](const std::string& trait, const Json& count) {
    const std::uint64_t all = count_at(count, "applications");
    rows.push_back({trait, grouped(all), percent(count_at(count, "unpaid"), all)});
  };
  const Json& traits = model.at("traits");
  for (const char* total : {"all", "listed"}) show(total, traits.at(total));
  for (const auto& trait : traits.items()) {
    if (trait.key() != "all" && trait.key() != "listed") show("  " + trait.key(), trait.value());
  }
  return tabulated(rows);
}

int policy_show(const Arguments& arguments) {
  const Json policy = Remote{arguments}.get("/v1/policy");
  std::string text = fmt::format("# Policy {}\n{}", text_at(policy, "id"), text_at(policy, "text"));
  if (const Json& model = policy.at("model"); !model.is_null()) {
    text += fmt::format("\n# The score was learned on {:.10}, from {}.\n", text_at(model, "trained"),
                        outcomes_in_words(model.at("traits").at("all")));
  }
  print_result(arguments, policy, text);
  if (!policy.at("warnings").empty()) note(arguments, warnings_in(policy));
  return 0;
}

int policy_reload(const Arguments& arguments) {
  const Json policy = Remote{arguments}.post("/v1/policy/reload", Json::object());
  print_result(arguments, policy,
               fmt::format("Policy {} is in force. Checks are {}recorded.", text_at(policy, "id"),
                           flag_at(policy, "audit_checks") ? "" : "not "));
  if (!policy.at("warnings").empty()) note(arguments, warnings_in(policy));
  return 0;
}

int policy_train(const Arguments& arguments) {
  const Json result = upload_file(arguments, "/v1/policy/train");
  print_result(
      arguments, result,
      model_in_words(result.at("model")) +
          (arguments.has("dry_run")
               ? "\nThis was a dry run, so the score in force is as it was."
               : "\nAnswers now give a `risk` for those whom another lender lists. A rule with `min_risk` "
                 "acts on it."));
  return 0;
}

int policy_undo(const Arguments& arguments) {
  const Json policy = Remote{arguments}.post("/v1/policy/undo", Json::object());
  const Json& model = policy.at("model");
  print_result(arguments, policy,
               model.is_null() ? "There is no learned score again."
                               : fmt::format("The score that was learned on {:.10} is in force again.",
                                             text_at(model, "trained")));
  if (!policy.at("warnings").empty()) note(arguments, warnings_in(policy));
  return 0;
}

std::string contributions_in_words(const Json& result) {
  const bool has_amounts = result.at("together").contains("saved");
  std::vector<std::vector<std::string>> rows{
      {"LENDER", "FLAGGED", "NOT REPAID", "PRECISION", "CAUGHT ALONE"}};
  if (has_amounts) rows[0].insert(rows[0].end(), {"SAVED", "GOOD REFUSED"});
  const auto add_row = [&](const std::string& name, const Json& loans) {
    const std::uint64_t flagged = count_at(loans, "flagged");
    rows.push_back({name, grouped(flagged), grouped(count_at(loans, "unpaid")),
                    percent(count_at(loans, "unpaid"), flagged),
                    loans.contains("alone") ? grouped(count_at(loans["alone"], "unpaid")) : "-"});
    for (const char* sum : {"saved", "refused"}) {
      if (has_amounts) rows.back().push_back(grouped(std::llround(loans.at(sum).get<double>())));
    }
  };
  std::string weights;
  for (const Json& lender : result.at("lenders")) {
    add_row(text_at(lender, "name"), lender);
    if (const Json& weight = lender.at("suggested_weight"); !weight.is_null())
      weights += fmt::format("{} = {}\n", dump(lender["name"]), weight.get<double>());
  }
  add_row("together", result["together"]);
  return fmt::format("{} ({}).\n\n{}\n{}", outcomes_in_words(result),
                     percent(count_at(result, "unpaid"), count_at(result, "applications")), tabulated(rows),
                     weights.empty() ? "No member flagged enough to suggest its weight."
                                     : "Suggested, for soden.toml:\n[policy.weights]\n" + weights);
}

int evaluate_by_lender(Arguments arguments) {
  std::optional<NewFile> page;
  if (!report_file.empty()) {
    if (arguments.file != "-" && InputFile{arguments.file}.is_same_file(report_file))
      throw Error{"usage", "--html names the file that is being read", "name another"};
    page.emplace(report_file);
    arguments.forwarded.push_back({"html"});
  }
  Json result = upload_file(arguments, "/v1/policy/evaluate");
  if (page) {
    page->write(text_at(result, "html"));
    page->commit();
    result.erase("html");
  }
  print_result(arguments, result, contributions_in_words(result));
  if (page) note(arguments, fmt::format("The report is in {}.", report_file));
  return 0;
}

int policy_evaluate(const Arguments& arguments) {
  if (arguments.has("by_lender")) return evaluate_by_lender(arguments);
  if (!report_file.empty())
    throw Error{"usage", "only the evaluation by lender has a report", "add --by-lender"};
  const Json result = upload_file(arguments, "/v1/policy/evaluate");
  std::vector<std::vector<std::string>> rows{{"METHOD", "THRESHOLD", "FLAGGED", "PRECISION", "RECALL"}};
  for (const Json& trial : result.at("trials")) {
    const std::string& method = text_at(trial, "method");
    const Json& threshold = trial.at("threshold");
    const std::uint64_t unpaid = count_at(trial, "unpaid");
    rows.push_back({method,
                    method == "blacklist" ? counted(threshold, "lender")
                    : method == "rules"   ? threshold.get<std::string>()
                                          : "risk " + dump(threshold),
                    grouped(count_at(trial, "flagged")), percent(unpaid, count_at(trial, "flagged")),
                    percent(unpaid, count_at(result.at("held_out"), "unpaid"))});
  }
  print_result(arguments, result,
               fmt::format("Learned from {}.\nHeld out, from {}: {}.\n\n{}",
                           outcomes_in_words(result.at("learned_from")), text_at(result, "held_out_from"),
                           outcomes_in_words(result.at("held_out")), tabulated(rows)));
  return 0;
}

const Command policy_command{
    Heading::deciding, "policy", "Show, reload, train and evaluate how matches become decisions", nullptr,
    [](Syntax syntax) {
      constexpr const char* applications = "Past applications: identifiers, a date, and repaid or not";
      syntax.command("show", "Print the policy in force, and the learned score", policy_show);
      syntax.command("reload", "Take the policy, guards, retention and notice from soden.toml again",
                     policy_reload);
      syntax.command("train", "Learn a risk score from past outcomes", policy_train)
          .file(applications)
          .forward_flag("dry_run", "Show the score, and keep the one in force")
          .taking_rows();
      syntax.command("undo", "Put back the score from before the last train", policy_undo);
      syntax.command("evaluate", "Give precision and recall on rows held out", policy_evaluate)
          .file(applications)
          .forward_flag("by_lender", "Instead, show what each member's list was worth, and suggest weights")
          .option("--html", "FILE", report_file, "With --by-lender, also write a report with plots")
          .taking_rows();
    }};

}  // namespace
}  // namespace soden::command
