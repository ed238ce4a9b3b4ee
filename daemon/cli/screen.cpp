#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "daemon/api/limits.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/cli/console.hpp"
#include "daemon/cli/remote.hpp"
#include "daemon/tables/reader.hpp"
#include "daemon/tables/writer.hpp"

namespace soden::command {
namespace {

constexpr std::size_t rows_per_batch = 2000;
/// Escaping can make JSON several times longer than the cells that it came from.
constexpr std::size_t cell_bytes_per_batch = max_batch_bytes / 16;

/// Named apart from the columns of a list, which the file may have too.
std::vector<std::string> answer_headers() {
  return {"verdict",      "lenders",     "listed_by",   "matched_on",      "gravest_category",
          "first_listed", "last_expiry", "same_person", "disputed",        "stale",
          "reason",       "decision",    "score",       "decision_reasons"};
}

/// The distinct values of one field of the matches, in ascending order.
std::vector<std::string> values_of(const Json& matches, std::string_view field) {
  std::vector<std::string> values;
  for (const Json& match : matches) values.push_back(text_at(match, field));
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// In the order of `answer_headers`.
std::vector<std::string> answer_cells(const Json& answer, const std::vector<std::string>& categories) {
  const auto spaced = [](const std::vector<std::string>& names) {
    return fmt::format("{}", fmt::join(names, " "));
  };
  std::vector<std::string> cells{text_at(answer, "verdict")};
  if (answer.contains("matches")) {
    const Json& matches = answer.at("matches");
    const auto any = [&](std::string_view flag) {
      return std::ranges::any_of(matches, [&](const Json& match) { return flag_at(match, flag); }) ? "true"
                                                                                                   : "false";
    };
    cells.push_back(std::to_string(count_at(answer, "lenders")));
    if (!matches.empty()) {
      const auto rank = [&](const std::string& name) { return std::ranges::find(categories, name); };
      cells.insert(cells.end(), {spaced(values_of(matches, "lender")), spaced(values_of(matches, "kind")),
                                 std::ranges::max(values_of(matches, "category"), {}, rank),
                                 values_of(matches, "listed").front(), values_of(matches, "expires").back(),
                                 any("same_person"), any("disputed")});
    }
    cells.resize(9);
    cells.push_back(spaced(answer.at("stale")));
  }
  cells.resize(10);
  cells.push_back(answer.value("reason", ""));
  if (!answer.contains("decision")) return cells;
  cells.insert(cells.end(),
               {text_at(answer, "decision"), dump(answer.at("score")),
                fmt::format("{}", fmt::join(answer.at("reasons").get<std::vector<std::string>>(), "; "))});
  return cells;
}

FileOptions file_options_of(const Arguments& arguments, const Json& status) {
  FileOptions options{.region = text_at(status, "region"),
                      .categories = status.at("categories"),
                      .today = day_of(SystemTime{}.wall()),
                      .content = Content::people};
  if (options.region.empty()) {
    throw Error{"not_admitted", "this node has not been admitted yet, so it cannot answer",
                "see `soden status`"};
  }
  for (const auto& [name, value] : arguments.forwarded) {
    if (name == "column") options.columns.push_back(value);
    if (name == "encoding") options.encoding = value;
    if (name == "sheet") options.sheet = value;
    if (name == "date_format") options.date_format = value;
    if (name == "separator") options.separator = value;
  }
  return options;
}

/// Holds rows until a batch of them is answered, and prints them in order.
class Screening {
 public:
  Screening(const Arguments& arguments, Remote& remote, const Layout& layout,
            std::vector<std::string> categories)
      : json_{arguments.json},
        remote_{remote},
        request_(freshness_of(arguments)),
        categories_{std::move(categories)},
        annotator_{layout, answer_headers()},
        out_{json_ ? R"({"answers":[)" : ""} {
    if (!json_) annotator_.begin(out_);
  }

  void take(const Row& row) {
    const Waiting& waiting = waiting_.emplace_back(Waiting{annotator_.keep(row), row.line, row.rejection});
    waiting_bytes_ += waiting.row.cells.size() + waiting.row.surplus.size();
    if (row.type == RowType::person) {
      Json& person = people_.emplace_back();
      for (const Identifier& identifier : row.person)
        person[name_of(identifier.kind)].push_back(identifier.value);
    }
    if (waiting_.size() == rows_per_batch || waiting_bytes_ >= cell_bytes_per_batch) flush();
  }

  /// Returns a summary.
  std::string finish() {
    flush();
    if (json_) print("]}\n");
    return fmt::format("{}: {} listed, {} clear, {} unknown, {} invalid.", counted(answered_, "row"),
                       grouped(verdicts_["listed"]), grouped(verdicts_["clear"]),
                       grouped(verdicts_["unknown"]), grouped(verdicts_["invalid"]));
  }

 private:
  struct Waiting {
    Annotator::KeptRow row;
    std::uint64_t line = 0;
    std::string rejection;
  };

  static Json invalid(const std::string& reason) { return {{"verdict", "invalid"}, {"reason", reason}}; }

  void flush() {
    request_["people"] = std::exchange(people_, {});
    Json reply = remote_.post("/v1/check/batch", request_);
    request_["timeout"] = 0;  // A demanded clock is waited for once, not for each batch.
    std::size_t next = 0;
    for (const Waiting& waiting : waiting_) {
      if (waiting.row.type == RowType::person) {
        Json& answer = reply.at("answers").at(next++);
        write(waiting,
              answer.contains("error") ? invalid(text_at(answer["error"], "message")) : std::move(answer));
      } else if (waiting.row.type == RowType::rejected) {
        write(waiting, invalid(waiting.rejection));
      } else if (!json_) {
        annotator_.append(out_, waiting.row);
      }
    }
    print(std::exchange(out_, {}));
    waiting_.clear();
    waiting_bytes_ = 0;
  }

  void write(const Waiting& waiting, Json answer) {
    ++verdicts_[text_at(answer, "verdict")];
    if (json_) {
      answer["line"] = waiting.line;
      out_ += (answered_ == 0 ? "\n" : ",\n") + dump(answer);
    } else {
      const std::vector<std::string> cells = answer_cells(answer, categories_);
      annotator_.append(out_, waiting.row, std::vector<std::string_view>(cells.begin(), cells.end()));
    }
    ++answered_;
  }

  bool json_;
  Remote& remote_;
  Json request_;
  std::vector<std::string> categories_;
  Annotator annotator_;
  std::string out_;
  std::vector<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  Json::array_t people_;
  std::uint64_t answered_ = 0;
  std::map<std::string, std::uint64_t> verdicts_;
};

}  // namespace

int screen(const Arguments& arguments) {
  InputFile file{arguments.file};
  Remote remote{arguments};
  const FileOptions options = file_options_of(arguments, remote.get("/v1/status"));
  std::optional<ProgressBar> bar;
  if (::isatty(STDOUT_FILENO) == 0) bar.emplace();
  TableReader reader{[&](std::span<char> out) {
                       if (bar) bar->show("Screening", file.position(), file.size());
                       return file.read(out);
                     },
                     options};
  Screening screening{arguments, remote, reader.layout(), options.categories};
  while (const Row* row = reader.next()) screening.take(*row);
  const std::string summary = screening.finish();
  bar.reset();
  note(arguments, fmt::format("Columns: {}\n{}", reader.layout().describe(), summary));
  return 0;
}

}  // namespace soden::command
