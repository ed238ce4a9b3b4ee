#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/client/upload.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {
namespace {

int report_watching(const Arguments& arguments, const Json& result, const std::string& change) {
  const std::string what =
      result.contains("new")
          ? fmt::format("{} added, {} removed", counted(count_at(result, "new"), "identifier"),
                        grouped(count_at(result, "dropped")))
          : counted(count_at(result, change), "identifier") + ' ' + change;
  print_result(arguments, result,
               fmt::format("{}; {} watched in all.", what, grouped(count_at(result, "watched"))));
  return 0;
}

int watch(const Arguments& arguments) {
  if (arguments.file.empty() == arguments.identifiers.empty() ||
      arguments.file.empty() != arguments.has("reference")) {
    throw Error{"usage", "the borrowers are not given in one way",
                "give a FILE, or --reference and one borrower's identifiers"};
  }
  if (!arguments.file.empty())
    return report_watching(arguments, upload_file(arguments, "/v1/watch/file"), "added");
  const Json body = with_forwarded(person_of(arguments), arguments);
  return report_watching(arguments, Remote{arguments}.post("/v1/watch", body), "added");
}

int unwatch(const Arguments& arguments) {
  const bool is_whole_borrower = arguments.has("reference") && arguments.identifiers.empty();
  const Json body = with_forwarded(is_whole_borrower ? Json::object() : person_of(arguments), arguments);
  return report_watching(arguments, Remote{arguments}.post("/v1/watch/remove", body), "removed");
}

const Command watch_command{
    Heading::deciding, "watch", "Register borrowers, to hear when another lender lists one", watch,
    [](Syntax syntax) {
      syntax.optional_file("FILE", "Their identifiers, with a `reference` column; - is standard input")
          .forward("reference", "TEXT", "Your reference for one borrower, in place of a file")
          .identifiers()
          .with_file()
          .forward_flag("replace", "Also stop watching those that the file no longer has")
          .taking_rows();
    }};
const Command unwatch_command{
    Heading::deciding, "unwatch", "Stop watching identifiers, or a borrower", unwatch, [](Syntax syntax) {
      syntax
          .forward("reference", "TEXT",
                   "Only for the borrower with this reference; alone, all of its identifiers")
          .identifiers();
    }};

}  // namespace
}  // namespace soden::command
