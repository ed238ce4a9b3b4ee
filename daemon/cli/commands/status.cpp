#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/guard_text.hpp"
#include "daemon/cli/terminal.hpp"

namespace soden::command {
namespace {

std::vector<std::string> lender_row(const Json& lender) {
  std::vector<std::string> row{text_at(lender, "name"), grouped(count_at(lender, "listings")),
                               std::to_string(count_at(lender, "seq"))};
  if (flag_at(lender, "self")) {
    row.insert(row.end(), {"this node", "-", "-"});
  } else {
    const Json& age = lender.at("age_seconds");
    row.insert(row.end(), {flag_at(lender, "connected") ? "linked" : "no link",
                           age.is_null() ? "never" : span_in_words(age) + " ago",
                           flag_at(lender, "holds_latest") ? "yes" : "not yet"});
  }
  Json remarks = Json::array();
  for (const char* remark : {"stale", "partial", "muted"}) {
    if (flag_at(lender, remark)) remarks.push_back(remark);
  }
  row.push_back(joined(remarks));
  return row;
}

int status(const Arguments& arguments) {
  const Json report = Remote{arguments}.get("/v1/status");
  std::string text = text_at(report, "name") + " has not been admitted yet.\n";
  if (!report.at("lenders").empty()) {
    std::vector<std::vector<std::string>> rows{
        {"LENDER", "LISTINGS", "CLOCK", "LINK", "HEARD", "HOLDS OUR LATEST"}};
    for (const Json& lender : report.at("lenders")) rows.push_back(lender_row(lender));
    for (auto& row : rows) {
      if (report.contains("follows")) row.erase(row.begin() + 5);  // A follower has no changes of its own.
    }
    text = fmt::format("{} in {}: {}, content hash {:.16}\n\n{}", text_at(report, "name"),
                       text_at(report, "consortium"), counted(count_at(report, "listings"), "listing"),
                       text_at(report, "content_hash"), tabulated(rows));
  }
  std::string remarks;
  if (report.contains("follows"))
    remarks += fmt::format("This node is a read-only follower of {}.\n", text_at(report, "follows"));
  for (const Json& follower : report.at("followers")) {
    if (!flag_at(follower, "connected"))
      remarks += fmt::format("The follower {} has no link to this node.\n", text_at(follower, "name"));
  }
  if (report.at("lenders").size() == 2 && !report.contains("follows"))
    remarks += "With two members, the loss of either leaves no majority: admit a third.\n";
  if (const Json guard = report.value("guard", Json{});
      !guard.is_null() && (guard["state"] != "open" || !guard["lists"].empty()))
    text += '\n' + guard_in_words(guard);
  if (report.value("/signals/on"_json_pointer, false)) text += '\n' + signals_in_words(report["signals"]);
  if (!report.at("proposals").empty()) {
    remarks += fmt::format("{}: see `soden member list`.\n",
                           counted(report.at("proposals").size(), "open proposal"));
  }
  if (const std::uint64_t disputes = count_at(report, "open_disputes"); disputes > 0) {
    remarks += fmt::format("{} to review: see `soden dispute list`.\n", counted(disputes, "dispute"));
  }
  remarks += warnings_in(report);
  print_result(arguments, report, remarks.empty() ? text : text + '\n' + remarks);
  return 0;
}

const Command status_command{Heading::operating, "status", "Show each lender, and any warnings", status};

}  // namespace
}  // namespace soden::command
