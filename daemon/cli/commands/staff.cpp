#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"

namespace soden::command {
namespace {

int staff_add(const Arguments& arguments) {
  const Json person =
      Remote{arguments}.post("/v1/staff", with_forwarded({{"name", arguments.subject}}, arguments));
  print_result(arguments, person, text_at(person, "token"));
  note(arguments,
       fmt::format("This is the token of {}, {}. It is not shown again. Commands take it from SODEN_TOKEN.",
                   text_at(person, "name"), text_at(person, "role")));
  return 0;
}

int staff_list(const Arguments& arguments) {
  const Json result = Remote{arguments}.get("/v1/staff");
  Rows rows{{"NAME", "ROLE", "SINCE", "EXPIRES"}};
  for (const Json& person : result.at("staff")) {
    rows.push_back({text_at(person, "name"), text_at(person, "role"),
                    text_at(person, "created").substr(0, 10), expiry_in_words(person)});
  }
  print_result(arguments, result, rows.size() > 1 ? tabulated(rows) : "There are no staff.");
  return 0;
}

int staff_remove(const Arguments& arguments) {
  print_result(arguments, Remote{arguments}.post("/v1/staff/remove", {{"name", arguments.subject}}),
               fmt::format("The token of {} no longer works.", arguments.subject));
  return 0;
}

const Command staff_command{
    Heading::access, "staff", "Give people roles, under which the audit chain names them", nullptr,
    [](Syntax syntax) {
      constexpr const char* name = "The person's name";
      syntax.command("add", "Print a new token for a person", staff_add)
          .subject("NAME", name)
          .forward("role", "analyst|risk_manager|operator|auditor", "What they may do")
          .required()
          .forward("expires", "DAY|TIME",
                   "Their last day, or how long it lasts, like 90d (default: for good)");
      syntax.command("list", "Show the staff and their roles", staff_list);
      syntax.command("remove", "End a person's access", staff_remove).subject("NAME", name);
    }};

}  // namespace

}  // namespace soden::command
