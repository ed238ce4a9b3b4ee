#include <fmt/format.h>

#include "daemon/cli/commands.hpp"
#include "daemon/cli/console.hpp"
#include "daemon/cli/remote.hpp"

namespace soden::command {
namespace {

std::string age_in_words(const Json& age_seconds) {
  if (age_seconds.is_null()) return "never";
  const auto seconds = static_cast<std::uint64_t>(std::max(age_seconds.get<double>(), 0.0));
  if (seconds < 120) return fmt::format("{}s ago", seconds);
  if (seconds < 7200) return fmt::format("{}m ago", seconds / 60);
  if (seconds < 172'800) return fmt::format("{}h ago", seconds / 3600);
  return fmt::format("{}d ago", seconds / 86'400);
}

std::vector<std::string> lender_row(const Json& lender) {
  std::vector<std::string> row{text_at(lender, "name"), grouped(count_at(lender, "listings")),
                               std::to_string(count_at(lender, "seq"))};
  if (flag_at(lender, "self")) {
    row.insert(row.end(), {"this node", "-", "-"});
  } else {
    row.insert(row.end(),
               {flag_at(lender, "connected") ? "linked" : "no link", age_in_words(lender.at("age_seconds")),
                flag_at(lender, "holds_latest") ? "yes" : "not yet"});
  }
  Json remarks = Json::array();
  for (const char* remark : {"stale", "partial", "muted"}) {
    if (flag_at(lender, remark)) remarks.push_back(remark);
  }
  row.push_back(joined(remarks));
  return row;
}

}  // namespace

int status(const Arguments& arguments) {
  const Json report = Remote{arguments}.get("/v1/status");
  std::string text = text_at(report, "name") + " has not been admitted yet.\n";
  if (!report.at("lenders").empty()) {
    std::vector<std::vector<std::string>> rows{
        {"LENDER", "LISTINGS", "CLOCK", "LINK", "HEARD", "HOLDS OUR LATEST"}};
    for (const Json& lender : report.at("lenders")) rows.push_back(lender_row(lender));
    text = fmt::format("{} in {}: {}, content hash {:.16}\n\n{}", text_at(report, "name"),
                       text_at(report, "consortium"), counted(count_at(report, "listings"), "listing"),
                       text_at(report, "content_hash"), tabulated(rows));
  }
  std::string remarks;
  if (!report.at("proposals").empty()) {
    remarks += fmt::format("{}: see `soden member list`.\n",
                           counted(report.at("proposals").size(), "open proposal"));
  }
  for (const Json& warning : report.at("warnings"))
    remarks += fmt::format("Warning: {}\n", warning.get<std::string>());
  print_result(arguments, report, remarks.empty() ? text : text + '\n' + remarks);
  return 0;
}

int mute(const Arguments& arguments) {
  print_result(arguments, Remote{arguments}.post("/v1/mute", {{"lender", arguments.subject}}),
               fmt::format("This node's answers now leave out {}.", arguments.subject));
  return 0;
}

int unmute(const Arguments& arguments) {
  print_result(arguments, Remote{arguments}.post("/v1/unmute", {{"lender", arguments.subject}}),
               fmt::format("This node's answers now include {}.", arguments.subject));
  return 0;
}

}  // namespace soden::command
