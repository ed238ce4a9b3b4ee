#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"

namespace soden::command {
namespace {

int check(const Arguments& arguments) {
  Json body = person_of(arguments);
  body.update(freshness_of(arguments));
  const Json answer = Remote{arguments}.post("/v1/check", body);

  const std::string& verdict = text_at(answer, "verdict");
  std::string text = verdict;
  if (verdict == "listed") text += " by " + counted(count_at(answer, "lenders"), "lender");
  if (verdict == "unknown") text += ": " + text_at(answer, "explanation");
  text += '\n' + matches_in_words(answer.at("matches"));
  if (verdict != "clear" || answer.at("decision") != "allow") {
    text += fmt::format("Decision: {}, score {}", text_at(answer, "decision"), dump(answer.at("score")));
    if (answer.contains("risk"))
      text += fmt::format(", learned risk {:.0f}%", 100 * answer["risk"].get<double>());
    for (const Json& reason : answer.at("reasons")) text += "\n  " + reason.get<std::string>();
  }
  print_result(arguments, answer, text);
  if (!answer.at("stale").empty())
    note(arguments, "Stale, so their latest changes may be missing: " + joined(answer.at("stale")));
  note_unasked(arguments, answer);
  return verdict == "clear" ? 0 : verdict == "listed" ? 1 : 3;
}

const Command check_command{
    Heading::lists, "check", "Check a person; exits 0 if clear, 1 if listed, 3 if unknown", check,
    [](Syntax syntax) {
      syntax.identifiers().freshness().forward_flag(
          "skip_invalid", "Go on without an identifier that cannot be read, and never say clear");
    }};

}  // namespace
}  // namespace soden::command
