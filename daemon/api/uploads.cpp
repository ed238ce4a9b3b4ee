#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <malloc.h>
#include <spdlog/spdlog.h>

#include "daemon/api/handlers.hpp"
#include "daemon/api/limits.hpp"
#include "daemon/tables/reader.hpp"
#include "daemon/tables/writer.hpp"

namespace soden {
namespace {

constexpr std::size_t rejections_shown = 10;

struct UploadOptions {
  FileOptions file;
  BulkOptions bulk;
  bool skip_invalid = false;
  bool keep_rejects = false;
  bool progress = false;
  std::optional<Duration> wait;
};

UploadOptions read_upload_options(const Query& query, Intent intent) {
  UploadOptions options;
  Json given = Json::object();
  for (const auto& [name, value] : query) {
    if (name == "column") {
      options.file.columns.push_back(value);
    } else if (!given.emplace(name, value).second) {
      refuse_request(dump(name.substr(0, 40)) + " is given twice", "give it once");
    }
  }
  for (const char* flag : {"replace", "dry_run", "skip_invalid", "yes", "rejects", "progress", "wait"}) {
    const auto entry = given.find(flag);
    if (entry == given.end()) continue;
    const std::string value = entry->get<std::string>();
    if (value.empty() || value == "true" || value == "1") *entry = true;
    if (value == "false" || value == "0") *entry = false;
  }

  options.bulk.intent = intent == Intent::import && take_flag(given, "replace") ? Intent::replace : intent;
  options.bulk.dry_run = take_flag(given, "dry_run");
  options.bulk.confirmed = take_flag(given, "yes") || options.bulk.dry_run;
  options.skip_invalid = take_flag(given, "skip_invalid");
  options.keep_rejects = take_flag(given, "rejects");
  options.progress = take_flag(given, "progress");
  options.wait = take_wait(given);
  if (options.bulk.dry_run) options.wait.reset();
  options.file.read_details = intent != Intent::remove;
  options.file.encoding = take_text(given, "encoding").value_or("");
  options.file.sheet = take_text(given, "sheet").value_or("");
  options.file.date_format = take_text(given, "date_format").value_or("");
  options.file.separator = take_text(given, "separator").value_or("");
  refuse_other_keys(given, "the options in docs/http.md");
  return options;
}

/// Reads a whole file into a batch, and notes what it met on the way.
class FileIntake {
 public:
  FileIntake(Exchange& upload, const UploadOptions& options)
      : reader_{[&upload](std::span<char> out) { return upload.read(out); }, options.file} {
    if (!options.keep_rejects) return;
    annotator_.emplace(reader_.layout(), std::vector<std::string>{"line", "reason"});
    annotator_->begin(rejects_);
  }

  void read_into(Batch& batch) {
    while (const Row* row = reader_.next()) {
      if (row->type == RowType::person) {
        accept(*row, batch);
      } else if (row->type == RowType::rejected) {
        reject(*row);
      } else if (row->type == RowType::header && annotator_ && rejects_.empty()) {
        annotator_->append(rejects_, annotator_->keep(*row));
      }
    }
  }

  [[nodiscard]] std::uint64_t rejected() const { return rejected_; }

  [[nodiscard]] Error refusal() const {
    const Json& first = rejections_.front();
    return {"invalid_rows",
            fmt::format("{} of {} rows cannot be read, so nothing was changed (line {}: {})", rejected_,
                        rows_, dump(first["line"]), first["reason"].get<std::string>()),
            "correct them, or pass --skip-invalid to go on without them"};
  }

  [[nodiscard]] Json report() const {
    Json report{
        {"rows", rows_}, {"rejected", rejected_}, {"repairs", repairs_}, {"rejected_rows", rejections_}};
    Json& columns = report["columns"] = Json::array();
    for (const Column& column : reader_.layout().columns) {
      columns.push_back({{"header", column.header}, {"read_as", name_of(column.field)}});
    }
    report["layout"] = reader_.layout().describe();
    if (annotator_) report["rejects"] = {{"csv", rejects_}, {"rows", rejects_kept_}};
    return report;
  }

 private:
  void accept(const Row& row, Batch& batch) {
    ++rows_;
    repairs_ += row.repairs;
    const auto line = std::min<std::uint64_t>(row.line, std::numeric_limits<std::uint32_t>::max());
    batch.add(row.person, {row.category, row.listed, row.expires}, static_cast<std::uint32_t>(line));
    if (batch.size() > max_file_identifiers) {
      throw Error{"too_large", fmt::format("the file has more than {} identifiers", max_file_identifiers),
                  "split it"};
    }
  }

  void reject(const Row& row) {
    ++rows_;
    if (++rejected_ <= rejections_shown)
      rejections_.push_back({{"line", row.line}, {"reason", row.rejection}});
    if (!annotator_ || rejects_.size() >= max_rejects_bytes) return;
    const std::string line = std::to_string(row.line);
    annotator_->append(rejects_, annotator_->keep(row), std::array<std::string_view, 2>{line, row.rejection});
    ++rejects_kept_;
  }

  TableReader reader_;
  std::uint64_t rows_ = 0;
  std::uint64_t rejected_ = 0;
  std::uint64_t repairs_ = 0;
  Json::array_t rejections_;
  std::optional<Annotator> annotator_;
  std::string rejects_;
  std::uint64_t rejects_kept_ = 0;
};

Json summary_of_file(const Tally& tally, const BulkOptions& options) {
  Json summary{{"dry_run", options.dry_run}, {"removed", tally.removed}, {"repeats", tally.repeats}};
  if (options.intent == Intent::remove) {
    summary.update({{"not_listed", tally.not_listed}, {"not_listed_lines", tally.not_listed_lines}});
  } else {
    summary.update({{"added", tally.added},
                    {"changed", tally.changed},
                    {"unchanged", tally.unchanged},
                    {"expired", tally.expired},
                    {"relisted", tally.relisted},
                    {"held_back", tally.held_back},
                    {"held_back_lines", tally.held_back_lines}});
  }
  return summary;
}

void take_file(Node& node, const Call& call, UploadOptions options) {
  Batch batch = node.new_batch();
  const auto standing = node.standing();
  options.file.region = standing->region;
  options.file.categories = standing->categories;
  options.file.today = day_of(SystemTime{}.wall());

  FileIntake intake{*call, options};
  intake.read_into(batch);
  // A workbook can be read without its last bytes, but only a whole upload counts.
  for (std::array<char, 4096> rest{}; call->read(rest) > 0;) {
  }

  Json report = intake.report();
  const auto refuse = [&](const Error& error, unsigned status) {
    Json refusal = json_of(error);
    refusal["error"]["file"] = std::move(report);
    call->reply(reply_of(refusal, status));
  };
  if (intake.rejected() > 0 && !options.skip_invalid) return refuse(intake.refusal(), 400);

  options.bulk.rows_rejected = intake.rejected() > 0;
  if (options.progress) {
    options.bulk.progress = [&call](std::uint64_t done, std::uint64_t total) {
      call->report_progress(done, total);
    };
  }
  Tally tally;
  try {
    tally = node.apply(std::move(batch), options.bulk);
  } catch (const Error& error) {
    if (error.code() != "confirmation_required") throw;
    return refuse(error, 409);
  }
  if (!options.bulk.dry_run) {
    spdlog::info("took a file: {} added, {} changed, {} removed, {} unchanged, {} rows rejected", tally.added,
                 tally.changed, tally.removed, tally.unchanged, intake.rejected());
  }
  report.update(summary_of_file(tally, options.bulk));
  acknowledge(node, call, std::move(report), options.wait);
}

}  // namespace

void apply_file(Node& node, Intent intent, const Call& call) {
  when_writable(node, call, [&node, call, options = read_upload_options(call->query(), intent)] {
    call->on(Lane::uploads, [&node, call, options] {
      try {
        take_file(node, call, options);
      } catch (...) {
        call->fail(std::current_exception());
      }
      ::malloc_trim(0);  // Or each upload thread's heap would stay the size of its largest file.
    });
  });
}

}  // namespace soden
