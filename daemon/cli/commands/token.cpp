#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/records_text.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {
namespace {

int token_create(const Arguments& arguments) {
  const Json token = Remote{arguments}.post("/v1/tokens", with_forwarded(Json::object(), arguments));
  print_result(arguments, token, text_at(token, "token"));
  note(arguments, fmt::format("This is the token {}, of scope {}. It is not shown again.",
                              text_at(token, "name"), text_at(token, "scope")));
  return 0;
}

int token_list(const Arguments& arguments) {
  const Json result = Remote{arguments}.get("/v1/tokens");
  std::vector<std::vector<std::string>> rows{{"NAME", "SCOPE", "CREATED", "EXPIRES"}};
  for (const Json& token : result.at("tokens"))
    rows.push_back({text_at(token, "name"), text_at(token, "scope"), text_at(token, "created").substr(0, 10),
                    expiry_in_words(token)});
  print_result(arguments, result, rows.size() > 1 ? tabulated(rows) : "There are no tokens.");
  return 0;
}

int token_revoke(const Arguments& arguments) {
  print_result(arguments, Remote{arguments}.post("/v1/tokens/revoke", {{"name", arguments.subject}}),
               fmt::format("The token {} no longer works.", arguments.subject));
  return 0;
}

const Command token_command{
    Heading::access, "token", "Create, list and revoke the tokens that apps use over TCP", nullptr,
    [](Syntax syntax) {
      syntax.command("create", "Print a new token", token_create)
          .forward("scope", "check|write|admin|...",
                   "What it may do. Finer scopes, such as events, can be joined by commas")
          .required()
          .forward("name", "NAME", "What the audit chain calls it")
          .forward("expires", "DAY|TIME", "Its last day, or how long it lasts, like 90d (default: for good)");
      syntax.command("list", "Show the tokens' names and scopes", token_list);
      syntax.command("revoke", "Make a token stop working", token_revoke).subject("NAME", "Its name");
    }};

}  // namespace
}  // namespace soden::command
