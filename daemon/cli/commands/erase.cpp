#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {
namespace {

std::string erased_in_words(const Json& counts) {
  return fmt::format(
      "{} of this lender's, {}, {}, {}, {}, {}, {}, and the person's part in {}",
      counted(count_at(counts, "listings"), "listing"), counted(count_at(counts, "allowances"), "allowance"),
      counted(count_at(counts, "watched"), "watched identifier"),
      counted(count_at(counts, "signals"), "signal"), counted(count_at(counts, "events"), "event"),
      counted(count_at(counts, "disputes"), "dispute"), counted(count_at(counts, "checks"), "recorded check"),
      counted(count_at(counts, "audit_records"), "audit record"));
}

int erase(const Arguments& arguments) {
  Json body = with_forwarded(person_of(arguments), arguments);
  const bool dry_run = arguments.has("dry_run");
  Remote remote{arguments};
  if (!dry_run && !arguments.yes) {
    Json trial = body;
    trial["dry_run"] = true;
    confirm(arguments,
            fmt::format("This erases, for good, {}.",
                        erased_in_words(remote.post("/v1/erase", trial).at("erased"))),
            "Go on?");
  }
  body["yes"] = true;
  const Json result = remote.post("/v1/erase", body);
  std::string text = fmt::format("{} {}.\n\nWhat {}:", dry_run ? "This would erase" : "Erased",
                                 erased_in_words(result.at("erased")), dry_run ? "would remain" : "remains");
  for (const Json& remainder : result.at("remains"))
    text += fmt::format("\n- {}", text_at(remainder, "text"));
  print_result(arguments, result, text);
  return 0;
}

const Command erase_command{
    Heading::deciding, "erase", "Withdraw a person's listings, erase their records, and say what remains",
    erase, [](Syntax syntax) {
      syntax.identifiers().forward_flag("dry_run", "Only say what would go, and what would remain");
    }};

}  // namespace

}  // namespace soden::command
