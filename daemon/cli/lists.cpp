#include <set>

#include <fmt/format.h>

#include "daemon/cli/commands.hpp"
#include "daemon/cli/console.hpp"
#include "daemon/cli/remote.hpp"
#include "daemon/node/new_file.hpp"

namespace soden::command {
namespace {

/// Prints a change's result. It is stored whether or not every member holds it yet.
int report_change(const Arguments& arguments, const Json& result, std::string text) {
  const auto lacking = result.find("lacking");
  if (lacking != result.end() && lacking->empty()) text += "\nEvery member holds the change.";
  print_result(arguments, result, text);
  if (lacking == result.end() || lacking->empty()) return 0;
  throw Error{"not_confirmed",
              fmt::format("the change is stored, but not yet confirmed by {}", joined(*lacking)),
              "it reaches them when they are next linked, and `soden status` shows who holds it"};
}

Json with_forwarded(Json body, const Arguments& arguments) {
  const std::set<std::string> flags{"wait", "as_is"};
  const std::set<std::string> texts{"category", "listed", "expires", "timeout"};
  for (const auto& [name, value] : arguments.forwarded) {
    if (!flags.contains(name) && !texts.contains(name)) {
      std::string option = name;
      std::ranges::replace(option, '_', '-');
      throw Error{"usage", fmt::format("--{} is only for a file", option),
                  "add --file FILE, or leave it out"};
    }
    body[name] = flags.contains(name) ? Json(true) : Json(value);
  }
  return body;
}

/// "line 4", "lines 4, 9 and 3 more"
std::string some_lines(const Json& lines, std::uint64_t in_all) {
  const Json::array_t first(lines.begin(), lines.begin() + std::min<std::ptrdiff_t>(std::ssize(lines), 20));
  const bool more = first.size() < lines.size() || in_all > lines.size();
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
    if (result.contains(key + "_lines"))
      text += " (" + some_lines(result.at(key + "_lines"), count(key)) + ")";
    text += '.';
  };
  mention("repairs", "Repaired", "with a dropped zero, an old prefix or the like");
  mention("repeats", "Repeated", "already given in an earlier row");
  mention("expired", "Expired", "left off, since the expiry has passed");
  mention("not_listed", "Not listed", "that this lender had not listed");
  mention("held_back", "Held back", "that `remove` withdrew, until `add` lists them again");
  mention("relisted", "Listed again", "that `remove` had withdrawn");
  return text;
}

/// A file on its way to the daemon.
class Upload {
 public:
  Upload(const Arguments& arguments, std::string route)
      : arguments_{arguments}, route_{std::move(route)}, file_{arguments.file}, remote_{arguments} {
    if (file_.is_same_file(arguments.rejects)) {
      throw Error{"usage", "--rejects names the file that is being read", "name another"};
    }
    // Whether it can be written is found out before anything changes.
    if (!arguments.rejects.empty()) (void)NewFile{arguments.rejects};
  }

  int run() {
    Json result;
    try {
      result = send(arguments_.yes);
    } catch (const Refusal& refusal) {
      if (refusal.error().contains("file")) account_for_rows(refusal.error()["file"]);
      if (refusal.error()["code"] != "confirmation_required" || !can_ask() || !file_.rewind()) {
        throw Refusal{without_rejects(refusal.object())};
      }
      const std::string& message = text_at(refusal.error(), "message");
      confirm(arguments_, "Careful: " + message.substr(0, message.rfind(';')) + ".", "Go on?");
      result = send(true);
    }
    account_for_rows(result);
    result.erase("rejects");
    return report_change(arguments_, result, summary_of_rows(result));
  }

 private:
  Json send(bool confirmed) {
    Query query{arguments_.forwarded.begin(), arguments_.forwarded.end()};
    query.emplace("progress", "true");
    if (confirmed) query.emplace("yes", "true");
    if (!arguments_.rejects.empty()) query.emplace("rejects", "true");
    ProgressBar bar;
    return remote_.upload(
        route_ + encode_query(query),
        [&](std::span<char> out) {
          bar.show("Reading", file_.position(), file_.size());
          return file_.read(out);
        },
        [&](std::uint64_t done, std::uint64_t total) {
          bar.show("Publishing", done, std::max<std::uint64_t>(total, 1));
        });
  }

  /// Says how the file was read and which rows were not, and saves those.
  void account_for_rows(const Json& report) {
    if (std::exchange(accounted_, true)) return;
    note(arguments_, "Columns: " + text_at(report, "layout"));
    const Json& shown = report.at("rejected_rows");
    for (const Json& row : shown)
      note(arguments_, fmt::format("line {}: {}", count_at(row, "line"), text_at(row, "reason")));
    const std::uint64_t rejected = count_at(report, "rejected");
    if (arguments_.rejects.empty()) {
      if (rejected > shown.size()) {
        note(arguments_,
             fmt::format("and {} more, which --rejects FILE saves", grouped(rejected - shown.size())));
      }
      return;
    }
    NewFile saved{arguments_.rejects};
    saved.write(text_at(report.at("rejects"), "csv"));
    saved.commit();
    const std::uint64_t kept = count_at(report.at("rejects"), "rows");
    if (rejected == 0) return;
    note(arguments_, fmt::format("Saved {}{} in {}.", kept < rejected ? "the first " : "",
                                 counted(kept, "rejected row"), arguments_.rejects));
  }

  static Json without_rejects(Json object) {
    if (object["error"].contains("file")) object["error"]["file"].erase("rejects");
    return object;
  }

  const Arguments& arguments_;
  std::string route_;
  InputFile file_;
  Remote remote_;
  bool accounted_ = false;
};

int upload_by_hand(const Arguments& arguments, const std::string& route) {
  if (!arguments.identifiers.empty() || arguments.has("category") || arguments.has("listed") ||
      arguments.has("expires")) {
    throw Error{"usage", "with --file, the identifiers and their details come from the file",
                "put them in its columns"};
  }
  return Upload{arguments, route}.run();
}

}  // namespace

int add(const Arguments& arguments) {
  if (!arguments.file.empty()) return upload_by_hand(arguments, "/v1/listings/file");
  const Json body = with_forwarded(person_of(arguments), arguments);
  const Json result = Remote{arguments}.post("/v1/listings", body);
  return report_change(arguments, result,
                       fmt::format("{} added, {} changed, {} unchanged.", count_at(result, "added"),
                                   count_at(result, "changed"), count_at(result, "unchanged")));
}

int remove(const Arguments& arguments) {
  if (!arguments.file.empty()) return upload_by_hand(arguments, "/v1/listings/remove/file");
  const Json body = with_forwarded(person_of(arguments), arguments);
  const Json result = Remote{arguments}.post("/v1/listings/remove", body);
  std::string text =
      fmt::format("{} removed, {} not listed.", count_at(result, "removed"), count_at(result, "not_listed"));
  const Json missing = result.value("not_listed_identifiers", Json::object());
  for (const auto& kind : missing.items()) {
    text += fmt::format("\nNot listed by this lender: {} {}", kind.key(), joined(kind.value()));
  }
  return report_change(arguments, result, text);
}

int import_file(const Arguments& arguments) { return Upload{arguments, "/v1/import"}.run(); }

int checkpoint(const Arguments& arguments) {
  const Json result = Remote{arguments}.post("/v1/checkpoint", with_forwarded(Json::object(), arguments));
  return report_change(arguments, result, "Wrote a checkpoint.");
}

}  // namespace soden::command
