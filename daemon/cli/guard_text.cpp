#include "daemon/cli/guard_text.hpp"

#include <map>

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"

namespace soden {

namespace {

std::string state_in_words(const Json& guard) {
  static const std::map<std::string, std::string> sentences{
      {"open", "is open: every member can read it"},
      {"awaiting_vote", "will be guarded once the members allow guarded lists"},
      {"guarding", "is being guarded"},
      {"guarded", "is guarded"},
      {"rotating", "is moving to a new key"},
      {"opening", "is being opened"}};
  std::string text = "This lender's list " + sentences.at(text_at(guard, "state"));
  if (const Json& progress = guard.at("progress"); !progress.is_null() && count_at(progress, "total") > 0)
    text += fmt::format(" ({}, {})", text_at(progress, "phase"),
                        percent(count_at(progress, "done"), count_at(progress, "total")));
  return text + ".\n";
}

std::string count_or_dash(const Json& count) {
  return count.is_null() ? "-" : grouped(count.get<std::uint64_t>());
}

}  // namespace

std::string signals_in_words(const Json& status) {
  if (!flag_at(status, "on")) return "This lender takes no part in signals.\n";
  if (status.at("key").is_null()) return "This lender takes part in signals.\n";
  std::string text =
      fmt::format("This lender takes part in signals: {} applied, and {} borrowing{}.\n",
                  counted(count_at(status, "applied"), "identifier"), grouped(count_at(status, "borrowing")),
                  flag_at(status, "follows_book") ? ", which follows the watched book" : "");
  std::vector<std::vector<std::string>> rows{
      {"SIGNALS OF", "APPLIED", "BORROWING", "WE HAVE LEFT", "ASKED US TODAY", "ITS QUOTA"}};
  for (const Json& lender : status.at("lenders")) {
    const Json& gives = lender.at("gives");
    const Json& takes = lender.at("takes");
    rows.push_back({text_at(lender, "name"), grouped(count_at(gives, "applied")),
                    grouped(count_at(gives, "borrowing")), count_or_dash(gives.at("left")),
                    grouped(count_at(takes, "asked")), grouped(count_at(takes, "quota")),
                    lender.at("trouble").is_null() ? "" : text_at(lender, "trouble")});
  }
  return text + (rows.size() > 1 ? '\n' + tabulated(rows) : "No other member does yet.\n");
}

std::string guard_in_words(const Json& guard) {
  std::vector<std::vector<std::string>> askers{
      {"ASKS US", "DAILY QUOTA", "ASKED TODAY", "REFUSED", "GRANTED", "LEFT"}};
  for (const Json& asker : guard.at("askers")) {
    auto& row = askers.emplace_back(std::vector{text_at(asker, "name")});
    for (const char* key : {"quota", "asked", "refused", "granted", "left"})
      row.push_back(grouped(count_at(asker, key)));
  }
  std::vector<std::vector<std::string>> lists{{"WE ASK", "DAILY QUOTA", "LEFT", "BOOK COVERED"}};
  for (const Json& list : guard.at("lists")) {
    const Json& trouble = list.at("trouble");
    lists.push_back({text_at(list, "name"), count_or_dash(list.at("quota")), count_or_dash(list.at("left")),
                     percent(count_at(list, "covered"), count_at(list, "watched")),
                     !flag_at(list, "reachable") ? "unreachable"
                     : trouble.is_null()         ? ""
                                                 : trouble.get<std::string>()});
  }
  std::string text = state_in_words(guard);
  for (const auto* table : {&askers, &lists}) {
    if (table->size() > 1) text += '\n' + tabulated(*table);
  }
  return text;
}

}  // namespace soden
