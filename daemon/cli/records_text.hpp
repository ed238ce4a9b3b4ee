#pragma once

// How several commands show the same things.

#include <fmt/format.h>

#include "daemon/cli/terminal.hpp"

namespace soden {

using Rows = std::vector<std::vector<std::string>>;

inline std::string band_in_words(const Json& band) {
  return grouped(count_at(band, "from")) +
         (band.at("to").is_null() ? " or more" : " to " + grouped(count_at(band, "to")));
}

/// A line for each, indented.
inline std::string matches_in_words(const Json& matches) {
  Rows rows;
  for (const Json& match : matches) {
    rows.push_back({"", text_at(match, "lender"), text_at(match, "kind"), text_at(match, "category"),
                    fmt::format("{} to {}", text_at(match, "listed"), text_at(match, "expires"))});
    if (match.value("same_person", false)) rows.back().emplace_back("same person");
    if (match.contains("amount")) rows.back().push_back("amount " + band_in_words(match["amount"]));
    if (match.contains("days_past_due"))
      rows.back().push_back(band_in_words(match["days_past_due"]) + " days past due");
    if (match.contains("settled")) rows.back().push_back("settled " + text_at(match, "settled"));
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
    if (!one.value("references", Json::array()).empty()) about += " (" + joined(one["references"]) + ')';
    const std::string& reply = text_at(one, "reply");
    rows.push_back({text_at(one, "id"),
                    (one.at("direction") == "sent" ? "to " : "from ") + text_at(one, "lender"),
                    text_at(one, "state"), span_in_words(one.at("age_seconds")), about,
                    text_at(one, "reason") + (reply.empty() ? "" : " Reply: " + reply)});
  }
  return tabulated(rows);
}

/// Of a token or a member of staff.
inline std::string expiry_in_words(const Json& token) {
  return token.contains("expires") ? fmt::format("{:.16}Z", text_at(token, "expires")) : "never";
}

/// What an event says, without its cursor and time.
inline std::string gist_of_event(const Json& event) {
  const std::string& type = text_at(event, "type");
  const std::string& lender = text_at(event, "lender");
  if (type == "surge")
    return fmt::format("surge by {}: {} added to {}", lender, counted(count_at(event, "added"), "listing"),
                       grouped(count_at(event, "before")));
  if (type.starts_with("dispute_")) {
    return fmt::format("dispute {} {} {}: {}", text_at(event, "dispute"),
                       event.at("direction") == "sent" ? "to" : "from", lender, text_at(event, "state"));
  }
  if (type == "import_overdue")
    return fmt::format("the import of {} is overdue, with none since {:.16}Z", text_at(event, "source"),
                       text_at(event, "since"));
  if (type == "quota_low") {
    return fmt::format(
        "{} of {} left in {}", grouped(count_at(event, "left")), grouped(count_at(event, "quota")),
        event.at("side") == "ours" ? "our quota with " + lender : "the quota of " + lender + " with us");
  }
  if (type == "member_removed")
    return fmt::format("{} is no longer a member: {} gone", lender,
                       counted(count_at(event, "listings"), "listing"));
  return fmt::format("{}  {} {} by {}: {}{}{}", text_at(event, "reference"), text_at(event, "kind"), type,
                     lender, text_at(event, "category"), flag_at(event, "disputed") ? ", disputed" : "",
                     event.value("same_person", false) ? ", same person" : "");
}

/// One line, with its end.
inline std::string event_in_words(const Json& event) {
  return fmt::format("{}  {:.19}Z  {}\n", count_at(event, "cursor"), text_at(event, "time"),
                     gist_of_event(event));
}

/// Of an answer, as lines.
inline std::string signal_counts_in_words(const Json& signals) {
  const Json& applied = signals.at("applied");
  std::string text =
      fmt::format("Applied to {} in 30 days", counted(count_at(applied, "lenders"), "other lender"));
  if (count_at(applied, "lenders") > 0)
    text += fmt::format(": {} in the last hour, {} in the last day, {} in the last week",
                        count_at(applied, "hour"), count_at(applied, "day"), count_at(applied, "week"));
  text += fmt::format(". Borrowing from {}.\n", count_at(signals, "borrowing"));
  for (const Json& lender : signals.at("unasked"))
    text += fmt::format("The signals of {} may be missing ({}).\n", text_at(lender, "lender"),
                        text_at(lender, "why"));
  return text;
}

/// An answer to a check, as lines.
inline std::string answer_in_words(const Json& answer) {
  const std::string& verdict = text_at(answer, "verdict");
  std::string text = verdict;
  if (verdict == "listed") text += " by " + counted(count_at(answer, "lenders"), "lender");
  if (verdict == "unknown") text += ": " + text_at(answer, "explanation");
  text += '\n' + matches_in_words(answer.at("matches"));
  if (answer.contains("signals")) text += signal_counts_in_words(answer["signals"]);
  if (verdict == "clear" && answer.at("decision") == "allow") return text;
  text += fmt::format("Decision: {}, score {}", text_at(answer, "decision"), dump(answer.at("score")));
  if (answer.contains("risk"))
    text += fmt::format(", learned risk {:.0f}%", 100 * answer["risk"].get<double>());
  for (const Json& reason : answer.at("reasons")) text += "\n  " + reason.get<std::string>();
  return text + '\n';
}

}  // namespace soden
