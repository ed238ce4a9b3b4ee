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
  std::string text = answer_in_words(answer);
  if (answer.contains("check_id")) text += "Recorded as check " + text_at(answer, "check_id");
  print_result(arguments, answer, text);
  if (!answer.at("stale").empty())
    note(arguments, "Stale, so their latest changes may be missing: " + joined(answer.at("stale")));
  note_unasked(arguments, answer);
  if (arguments.has("applied") && !answer.value("/signals/published"_json_pointer, false)) {
    note(arguments, answer.contains("signals")
                        ? "The application may not have been published; see `soden status`."
                        : "The application was not published, since this lender takes no part in signals.");
  }
  return verdict == "clear" ? 0 : verdict == "listed" ? 1 : 3;
}

const Command check_command{
    Heading::lists, "check", "Check a person; exits 0 if clear, 1 if listed, 3 if unknown", check,
    [](Syntax syntax) {
      syntax.identifiers()
          .freshness()
          .forward_flag("skip_invalid",
                        "Go on without an identifier that cannot be read, and never say clear")
          .forward_flag("applied", "Also signal to other lenders that this person applied here")
          .forward("reference", "TEXT",
                   "Your reference for the application; the answer is then recorded, for `explain`");
    }};

}  // namespace
}  // namespace soden::command
