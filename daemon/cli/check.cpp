#include <fmt/format.h>

#include "daemon/cli/commands.hpp"
#include "daemon/cli/console.hpp"
#include "daemon/cli/remote.hpp"

namespace soden::command {

int check(const Arguments& arguments) {
  Json body = person_of(arguments);
  body.update(freshness_of(arguments));
  const Json answer = Remote{arguments}.post("/v1/check", body);

  const std::string& verdict = text_at(answer, "verdict");
  std::string text = verdict;
  if (verdict == "listed") text += " by " + counted(count_at(answer, "lenders"), "lender");
  if (verdict == "unknown") text += ": " + text_at(answer, "explanation");
  std::vector<std::vector<std::string>> rows;
  for (const Json& match : answer.at("matches")) {
    rows.push_back({"", text_at(match, "lender"), text_at(match, "kind"), text_at(match, "category"),
                    fmt::format("{} to {}", text_at(match, "listed"), text_at(match, "expires"))});
    if (flag_at(match, "same_person")) rows.back().emplace_back("same person");
    if (flag_at(match, "disputed")) rows.back().emplace_back("disputed");
  }
  print_result(arguments, answer, text + '\n' + tabulated(rows));
  if (!answer.at("stale").empty())
    note(arguments, "Stale, so their latest changes may be missing: " + joined(answer.at("stale")));
  return verdict == "clear" ? 0 : verdict == "listed" ? 1 : 3;
}

}  // namespace soden::command
