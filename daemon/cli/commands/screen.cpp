#include <future>
#include <set>

#include <fmt/format.h>

#include "daemon/cli/client/remote.hpp"
#include "daemon/cli/client/upload.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/json/batches.hpp"
#include "daemon/json/files.hpp"
#include "daemon/runtime/new_file.hpp"
#include "daemon/services/screening.hpp"
#include "daemon/tables/reader.hpp"

namespace soden::command {
namespace {

std::string xlsx_file;

FileOptions file_options_of(const Arguments& arguments, const Json& status) {
  FileOptions options{.region = text_at(status, "region"),
                      .categories = status.at("categories"),
                      .today = day_of(SystemTime{}.wall()),
                      .content = arguments.has("record") ? Content::borrowers : Content::people,
                      .skip_invalid = true};
  if (options.region.empty()) {
    throw Error{"not_admitted", "this node has not been admitted yet, so it cannot answer",
                "see `soden status`"};
  }
  apply_choices(query_of(arguments), options);
  return options;
}

/// What a screening takes of each guarded list's quota, and whose word its answers may lack.
class Spending {
 public:
  void count(const BatchReply& reply) {
    for (const auto& [lender, units] : reply.answers.spent) spent_[lender] += units;
    stale_.insert(reply.answers.stale.begin(), reply.answers.stale.end());
    for (const auto& [list, rows] : reply.unasked_lists) unasked_[list] += rows;
    for (const auto& [lender, rows] : reply.unasked_signals) uncounted_[lender] += rows;
  }

  [[nodiscard]] const std::map<std::string, std::uint64_t>& spent() const { return spent_; }

  void report(const Arguments& arguments) const {
    if (!stale_.empty())
      note(arguments,
           fmt::format("Warning: the latest changes of {} may be missing.", fmt::join(stale_, ", ")));
    for (const auto& [lender, units] : spent_)
      note(arguments, fmt::format("Spent {} of the quota with {}.", grouped(units), lender));
    for (const auto& [list, rows] : unasked_)
      note(arguments,
           fmt::format("{} was not asked about {} ({}).", list.first, counted(rows, "row"), list.second));
    for (const auto& [lender, rows] : uncounted_)
      note(arguments, fmt::format("The signals of {} may be missing from {} ({}).", lender.first,
                                  counted(rows, "row"), lender.second));
  }

 private:
  std::map<std::string, std::uint64_t> spent_;
  std::set<std::string> stale_;
  BatchReply::Gaps unasked_;
  BatchReply::Gaps uncounted_;
};

// The file is read here, and not by the daemon's route, so that the output streams whatever its size.
int screen(const Arguments& arguments) {
  InputFile file{arguments.file};
  std::optional<NewFile> saved;
  std::optional<WorkbookWriter> workbook;
  if (!xlsx_file.empty()) {
    if (file.is_same_file(xlsx_file))
      throw Error{"usage", "--xlsx names the file that is being read", "name another"};
    saved.emplace(xlsx_file);
    workbook.emplace();
  }
  Remote remote{arguments};
  const Json status = remote.get("/v1/status");
  const FileOptions options = file_options_of(arguments, status);
  std::optional<ProgressBar> bar;
  if (saved || ::isatty(STDOUT_FILENO) == 0) bar.emplace();
  TableReader reader{[&](std::span<char> out) {
                       if (bar) bar->show("Screening", file.position(), file.size());
                       return file.read(out);
                     },
                     options};

  Json request = freshness_of(arguments);
  std::string json = R"({"answers":[)";
  std::uint64_t answered = 0;
  Json batch;
  Spending spending;
  // The node works on one batch while this process writes the one before and reads the next.
  std::shared_future<std::string> latest_reply;
  service::Screening::Ends ends{.ask = [&](std::span<const Person> people,
                                           const std::vector<std::size_t>& incomplete,
                                           const service::References& references) {
    if (latest_reply.valid()) (void)latest_reply.get();
    latest_reply = std::async(std::launch::async, &Remote::post_text, &remote, "/v1/check/batch",
                              batch_request(request, people, incomplete, references));
    request["timeout"] = 0;  // A demanded clock is waited for once, not for each batch.
    return [&, body = latest_reply] {
      BatchReply reply = read_batch_reply(body.get());
      spending.count(reply);
      if (arguments.json) {
        batch = std::move(Json::parse(body.get()).at("answers"));
        print(std::exchange(json, {}));
      }
      return std::move(reply.answers);
    };
  }};
  if (workbook) ends.workbook = &*workbook;
  if (!arguments.json && !workbook) ends.write = print_data;
  ends.hear = [&](const service::Screening::Outcome& row) {
    ++answered;
    if (!arguments.json) return;
    Json answer = screened_answer(row, row.answers != nullptr ? std::move(batch[row.person]) : Json{});
    answer["line"] = row.line;
    json += (answered == 1 ? "\n" : ",\n") + dump(answer);
  };
  service::Screening screening{reader.layout(), options.categories,
                               status.value("/signals/on"_json_pointer, false), std::move(ends)};
  LeftOff left_off;
  while (const Row* row = reader.next()) {
    left_off.count(*row);
    screening.take(*row);
  }
  auto verdicts = screening.finish();
  if (saved) {
    saved->write(workbook->finish());
    saved->commit();
  }
  if (arguments.json) {
    if (!spending.spent().empty()) json += R"(],"spent":)" + dump(spending.spent());
    print(json + (spending.spent().empty() ? "]" : "") + R"(,"left_off":)" + dump(json_of(left_off)) + "}\n");
  }
  bar.reset();
  note(arguments, "Columns: " + reader.layout().describe());
  note_left_off(arguments, json_of(left_off));
  spending.report(arguments);
  note(arguments, fmt::format("{}: {} listed, {} clear, {} unknown, {} invalid.", counted(answered, "row"),
                              grouped(verdicts["listed"]), grouped(verdicts["clear"]),
                              grouped(verdicts["unknown"]), grouped(verdicts["invalid"])));
  return 0;
}

const Command screen_command{
    Heading::lists, "screen", "Check every row of a file, and write it as CSV or xlsx with the answers",
    screen, [](Syntax syntax) {
      syntax.file("A table, in any format that soden reads; - is standard input")
          .option("--xlsx", "FILE", xlsx_file,
                  "Write a workbook there in place of the CSV, with every cell as it was")
          .freshness()
          .reading()
          .forward_flag("record", "Record each answer under the row's `reference`, for `explain`")
          .forward_flag("skip_invalid", "Check a row without its bad cells, as screen always does");
    }};

}  // namespace
}  // namespace soden::command
