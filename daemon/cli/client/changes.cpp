#include "daemon/cli/client/changes.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "daemon/cli/client/upload.hpp"

namespace soden {
namespace {

constexpr std::size_t items_shown = 20;

/// "line 4", "lines 4, 9 and 3 more"
std::string some_lines(const Json& lines) {
  const Json::array_t first(lines.begin(),
                            lines.begin() + std::min<std::ptrdiff_t>(std::ssize(lines), items_shown));
  const bool more = first.size() < lines.size();
  return fmt::format("line{} {}{}", first.size() == 1 ? "" : "s", joined(first), more ? " and more" : "");
}

std::string summary_of_rows(const Json& result) {
  const auto count = [&](std::string_view key) { return result.contains(key) ? count_at(result, key) : 0; };
  std::string text = fmt::format("{}{}: ", flag_at(result, "dry_run") ? "Dry run, nothing was changed. " : "",
                                 counted(count("rows"), "row"));
  if (result.contains("added")) {
    text += fmt::format("{} added, {} changed, {} removed, {} unchanged", grouped(count("added")),
                        grouped(count("changed")), grouped(count("removed")), grouped(count("unchanged")));
  } else {
    text += fmt::format("{} removed, {} not listed", grouped(count("removed")), grouped(count("not_listed")));
  }
  text += fmt::format(", {} rejected.", grouped(count("rejected")));

  const auto mention = [&](const std::string& key, std::string_view label, std::string_view meaning) {
    if (count(key) == 0) return;
    text += fmt::format("\n{}: {} {}", label, counted(count(key), "identifier"), meaning);
    if (result.contains(key + "_lines")) text += " (" + some_lines(result.at(key + "_lines")) + ")";
    text += '.';
  };
  mention("repairs", "Repaired", "with a dropped zero, an old prefix or the like");
  mention("repeats", "Repeated", "already given in an earlier row");
  mention("expired", "Expired", "left off, since the expiry has passed");
  mention("shared", "Shared", shared_in_words);
  mention("not_listed", "Not listed", "that this lender had not listed");
  mention("held_back", "Held back",
          "that `remove` withdrew, until they leave the file or `add` lists them again");
  mention("holds_ended", "No longer held back", "that had been withdrawn, and have now left the file");
  mention("relisted", "Listed again", "that `remove` had withdrawn");
  mention("taken_over", "Taken over", "listed by hand until now");
  mention("spared", "Kept", "that the file lacks, since a row that cannot be read stands for them");
  mention("moved", "Moved", "to the newest mark key");
  mention("unmoved", "Not moved",
          "listed by hand under an older mark key; `add` moves one, and `add --file --dry-run` shows which "
          "rows of a file they are");
  const Json unmoved = result.value("unmoved_listings", Json::array());
  for (std::size_t index = 0; index < std::min(unmoved.size(), items_shown); ++index) {
    text += fmt::format("\n  {}, listed {}, expires {}", text_at(unmoved[index], "category"),
                        text_at(unmoved[index], "listed"), text_at(unmoved[index], "expires"));
  }
  return text;
}

}  // namespace

int report_change(const Arguments& arguments, const Json& result, std::string text) {
  const auto lacking = result.find("lacking");
  if (lacking != result.end() && lacking->empty()) text += "\nEvery member holds the change.";
  print_result(arguments, result, text);
  if (lacking == result.end() || lacking->empty()) return 0;
  throw Error{"not_confirmed",
              fmt::format("the change is stored, but not yet confirmed by {}", joined(*lacking)),
              "it reaches them when they are next linked, and `soden status` shows who holds it"};
}

int upload_list(const Arguments& arguments, const std::string& route) {
  const Json result = upload_file(arguments, route);
  if (result.contains("warnings")) note(arguments, warnings_in(result));
  return report_change(arguments, result, summary_of_rows(result));
}

int upload_by_hand(const Arguments& arguments, const std::string& route) {
  constexpr std::array details{"category", "listed", "expires", "amount", "days_past_due", "settled"};
  if (!arguments.identifiers.empty() ||
      std::ranges::any_of(details, [&](const char* name) { return arguments.has(name); })) {
    throw Error{"usage", "with --file, the identifiers and their details come from the file",
                "put them in its columns"};
  }
  return upload_list(arguments, route);
}

}  // namespace soden
