#include <fmt/format.h>

#include "daemon/cli/client/changes.hpp"
#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {
namespace {

int add(const Arguments& arguments) {
  if (!arguments.file.empty()) return upload_by_hand(arguments, "/v1/listings/file");
  const Json body = with_forwarded(person_of(arguments), arguments);
  const Json result = Remote{arguments}.post("/v1/listings", body);
  std::string text = fmt::format("{} added, {} changed, {} unchanged.", count_at(result, "added"),
                                 count_at(result, "changed"), count_at(result, "unchanged"));
  if (result.contains("shared"))
    text +=
        fmt::format("\nShared: {} {}.", counted(count_at(result, "shared"), "identifier"), shared_in_words);
  return report_change(arguments, result, text);
}

const Command add_command{
    Heading::lists, "add", "List a person", add, [](Syntax syntax) {
      syntax.forward("category", "NAME", "late, default, fraud, or one added by vote (default: default)")
          .forward("listed", "YYYY-MM-DD", "The day listed (default: today)")
          .forward("expires", "YYYY-MM-DD", "The last day on which it counts (default: five years on)")
          .forward("amount", "N", "What is owed, in whole units; only its band is kept")
          .forward("days_past_due", "N", "Only its band is kept")
          .forward("settled", "YYYY-MM-DD", "The day on which it was paid, late")
          .waiting()
          .optional_file("--file", "List a file's rows, as if each were added by hand")
          .identifiers()
          .uploading();
    }};

}  // namespace
}  // namespace soden::command
