#pragma once

// How several commands show the same things.

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"

namespace soden {

using Rows = std::vector<std::vector<std::string>>;

/// A line for each, indented.
inline std::string matches_in_words(const Json& matches) {
  Rows rows;
  for (const Json& match : matches) {
    rows.push_back({"", text_at(match, "lender"), text_at(match, "kind"), text_at(match, "category"),
                    fmt::format("{} to {}", text_at(match, "listed"), text_at(match, "expires"))});
    if (match.value("same_person", false)) rows.back().emplace_back("same person");
    if (match.contains("shared")) rows.back().emplace_back("listed with many national IDs");
    if (flag_at(match, "disputed")) rows.back().emplace_back("disputed");
    if (match.contains("surge")) rows.back().emplace_back("in a surge");
    if (match.contains("allowed_until")) rows.back().emplace_back("allowed");
  }
  return tabulated(rows);
}

inline std::string allowances_in_words(const Json& allowances) {
  Rows rows{{"ID", "KIND", "SINCE", "UNTIL", "BY", "REASON"}};
  for (const Json& one : allowances) {
    rows.push_back({text_at(one, "id"), text_at(one, "kind"),
                    one.at("since").is_null() ? "" : text_at(one, "since").substr(0, 10),
                    text_at(one, "expires") + (flag_at(one, "expired") ? " (expired)" : ""),
                    text_at(one, "by"), text_at(one, "reason")});
  }
  return tabulated(rows);
}

inline std::string disputes_in_words(const Json& disputes) {
  Rows rows{{"ID", "LENDER", "STATE", "AGE", "ABOUT", "REASON"}};
  for (const Json& one : disputes) {
    std::string about = joined(one.at("kinds"));
    if (count_at(one, "listings") > one.at("kinds").size())
      about += " (" + counted(count_at(one, "listings"), "listing") + ")";
    if (one.contains("lines"))
      about += one["lines"].empty() ? ", not in the file" : ", line " + joined(one["lines"]);
    const std::string& reply = text_at(one, "reply");
    rows.push_back({text_at(one, "id"),
                    (one.at("direction") == "sent" ? "to " : "from ") + text_at(one, "lender"),
                    text_at(one, "state"), span_in_words(one.at("age_seconds")), about,
                    text_at(one, "reason") + (reply.empty() ? "" : " Reply: " + reply)});
  }
  return tabulated(rows);
}

/// One line, with its end.
inline std::string event_in_words(const Json& event) {
  if (event.at("type") == "surge") {
    return fmt::format("{}  {:.19}Z  surge by {}: {} added to {}\n", count_at(event, "cursor"),
                       text_at(event, "time"), text_at(event, "lender"),
                       counted(count_at(event, "added"), "listing"), grouped(count_at(event, "before")));
  }
  return fmt::format("{}  {:.19}Z  {}  {} {} by {}: {}{}\n", count_at(event, "cursor"),
                     text_at(event, "time"), text_at(event, "reference"), text_at(event, "kind"),
                     text_at(event, "type"), text_at(event, "lender"), text_at(event, "category"),
                     flag_at(event, "disputed") ? ", disputed" : "");
}

}  // namespace soden
