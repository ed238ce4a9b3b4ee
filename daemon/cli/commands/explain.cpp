#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"
#include "daemon/config/config.hpp"

namespace soden::command {
namespace {

bool prints_template = false;

Json check_query(const Arguments& arguments) {
  if (arguments.subject.empty() != arguments.has("reference"))
    throw Error{"usage", "the check is not named in one way", "give its ID, or --reference"};
  return with_forwarded(arguments.subject.empty() ? Json::object() : Json{{"check_id", arguments.subject}},
                        arguments);
}

std::string check_in_words(const Json& check) {
  std::string text =
      fmt::format("Check {} of {}, at {:.19}Z by {}\nAsked about: {}\n{}", text_at(check, "check_id"),
                  text_at(check, "reference"), text_at(check, "time"), text_at(check, "by"),
                  joined(check.at("kinds")), answer_in_words(check));
  if (!check.at("stale").empty()) text += "Stale: " + joined(check["stale"]) + '\n';
  for (const Json& list : check.at("unasked"))
    text += fmt::format("Not asked: {} ({})\n", text_at(list, "lender"), text_at(list, "why"));
  return text + fmt::format("Policy {}; audit record {}\n", text_at(check.at("policy"), "id"),
                            count_at(check, "audit_record"));
}

int explain(const Arguments& arguments) {
  const Json query = check_query(arguments);
  const Json result = Remote{arguments}.post("/v1/explain", query);
  std::vector<std::string> parts;
  std::map<std::string, std::string> policies;
  for (const Json& check : result.at("checks")) {
    parts.push_back(check_in_words(check));
    policies[text_at(check.at("policy"), "id")] = text_at(check.at("policy"), "text");
  }
  for (const auto& [id, text] : policies) parts.push_back(fmt::format("# Policy {}\n{}", id, text));
  print_result(arguments, result, fmt::to_string(fmt::join(parts, "\n")));
  return 0;
}

int notice(const Arguments& arguments) {
  if (prints_template) {
    print_result(arguments, {{"template", default_notice}}, default_notice);
    return 0;
  }
  const Json query = check_query(arguments);
  const Json result = Remote{arguments}.post("/v1/notice", query);
  std::vector<std::string> texts;
  for (const char* language : {"vi", "en"}) {
    if (result.at("notice").contains(language)) texts.push_back(result["notice"][language]);
  }
  print_result(arguments, result, fmt::to_string(fmt::join(texts, "\n")));
  return 0;
}

const Command explain_command{
    Heading::deciding, "explain", "Show a recorded check as it was answered, with its policy", explain,
    [](Syntax syntax) {
      syntax.optional_subject("ID", "The check_id of its answer")
          .forward("reference", "TEXT", "Show the checks with this reference instead");
    }};

const Command notice_command{
    Heading::deciding, "notice", "Write the customer's notice of a recorded check", notice,
    [](Syntax syntax) {
      syntax.optional_subject("ID", "The check_id of its answer")
          .forward("reference", "TEXT", "Take the newest check with this reference instead")
          .forward("language", "vi|en", "Only this one (default: both)")
          .forward_flag("name_lenders", "Say which lenders made the listings")
          .flag("--template", prints_template, "Print the default wording, to add to soden.toml and edit");
    }};

}  // namespace

}  // namespace soden::command
