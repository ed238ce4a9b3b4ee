#include "daemon/services/file_intake.hpp"

#include <fmt/format.h>
#include <sodium.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {

void require_at_most(std::size_t count, std::size_t most, std::string_view what) {
  if (count > most)
    throw Error{"too_large", fmt::format("the file has more than {} {}", most, what), "split it"};
}

struct FileIntake::Hasher {
  Hasher() { crypto_generichash_init(&state, nullptr, 0, sizeof(Hash)); }
  void add(std::string_view bytes) {
    crypto_generichash_update(&state, bytes_of(bytes).data(), bytes.size());
  }

  crypto_generichash_state state{};
};

FileIntake::FileIntake(const Node& node, ByteSource source, IntakeOptions options)
    : node_{node}, source_{std::move(source)}, options_{std::move(options)} {
  if (!options_.keep_digest) return;
  hasher_ = std::make_unique<Hasher>();
  for (const auto& [name, value] : options_.choices)
    hasher_->add(fmt::format("{} {} {}\n", name, value.size(), value));
  source_ = [this, unhashed = std::move(source_)](std::span<char> out) {
    const std::size_t size = unhashed(out);
    hasher_->add({out.data(), size});
    return size;
  };
}

FileIntake::~FileIntake() = default;

Hash FileIntake::digest() const {
  Hash hash{};
  if (!hasher_) return hash;
  Hasher rest = *hasher_;
  crypto_generichash_final(&rest.state, hash.data(), hash.size());
  return hash;
}

Outline FileIntake::outline() {
  Outline outline = outline_of(source_, file_options());
  read_to_end();
  return outline;
}

void FileIntake::read_to_end() {
  for (std::array<char, 4096> rest{}; source_(rest) > 0;) {
  }
}

FileOptions FileIntake::file_options() {
  const auto state = node_.sync_state();
  FileOptions file{state->region, state->categories, node_.today(), options_.content, options_.skip_invalid};
  apply_choices(options_.choices, file);
  file.on_hold = [this](std::size_t bytes) {
    held_bytes_ += bytes;
    note_growth(bytes);
  };
  return file;
}

TableReader& FileIntake::reader() {
  if (reader_) return *reader_;
  const FileOptions file = file_options();
  reader_.emplace(source_, file);
  if (file.content == Content::listings && !keeps_of(file).shared) sharing_.emplace();
  if (options_.keep_rejects)
    annotator_.emplace(reader_->layout(), std::vector<std::string>{"line", "reason"}).begin(report_.rejects);
  return *reader_;
}

void FileIntake::note_growth(std::size_t bytes) {
  constexpr std::size_t bytes_between_checks = 2 << 20;
  if ((unchecked_bytes_ += bytes) < bytes_between_checks) return;
  unchecked_bytes_ = 0;
  // Growing text moves to a place of twice its size, and a reply is copied once more as it becomes JSON.
  node_.require_memory(reader_ ? 3 * (reply_bytes_ + report_.rejects.size()) : 2 * held_bytes_);
}

void FileIntake::refuse_if_endless(const Row& row) {
  constexpr std::uint64_t rows_between_samples = 1024;
  require_at_most(++rows_seen_, max_file_identifiers, "rows");
  if (!std::ranges::equal(row.cells, repeated_cells_)) {
    repeats_ = 0;
    if (rows_seen_ % rows_between_samples == 0) repeated_cells_.assign(row.cells.begin(), row.cells.end());
  } else if (row.type != RowType::skipped && ++repeats_ > max_rows_of_identifier) {
    throw Error{
        "too_large",
        fmt::format("the file has one row over {} times running, up to line {}, so nothing was changed",
                    max_rows_of_identifier, row.line),
        "see whether the program that writes it is in a loop"};
  }
}

void FileIntake::read(const std::function<void(const Row&)>& take, const std::function<void(const Row&)>& see,
                      const std::function<void(const Person&)>& take_back) {
  while (const Row* row = reader().next()) {
    refuse_if_endless(*row);
    // At most, a row makes a claim for each pair of its identifiers.
    note_growth(sizeof(Claim) * (1 + row->person.size() * row->person.size()) + row->reference.size());
    if (see) see(*row);
    report_.left_off.count(*row);
    if (options_.keep_sample && report_.rows < rows_in_sample &&
        (row->type == RowType::person || row->type == RowType::rejected))
      report_.sample.push_back({row->line, std::vector<std::string>(row->cells.begin(), row->cells.end())});
    if (row->type == RowType::person) {
      ++report_.rows;
      report_.repairs += row->repairs;
      if (!row->rejection.empty()) reject(*row);
      if (sharing_) sharing_->observe(*row);
      take(*row);
    } else if (row->type == RowType::rejected) {
      ++report_.rows;
      reject(*row);
    } else if (row->type == RowType::header && annotator_ && report_.rejects.empty()) {
      annotator_->append(report_.rejects, annotator_->keep(*row));
    }
  }
  read_to_end();
  if (sharing_) leave_off_shared(take_back);
  if (report_.rejected == 0 || options_.skip_invalid) return;
  const FileReport::Rejection& first = report_.first_rejections.front();
  throw Error{"invalid_rows",
              phrase("rows_unreadable", "{} of {} rows cannot be read, so nothing was changed (line {}: {})",
                     report_.rejected, report_.rows, first.line, first.reason),
              contains(first.reason.text, "the category is")
                  ? "say what their words mean, as in --map WORD=CATEGORY, or pass --skip-invalid to go on "
                    "without them"
                  : "correct them, or pass --skip-invalid to go on without them"};
}

void FileIntake::leave_off_shared(const std::function<void(const Person&)>& take_back) {
  Person identifiers;
  for (auto& [identifier, rows, first_line] : sharing_->found()) {
    const std::string_view kind = name_of(identifier.kind);
    if (!take_back) {
      throw Error{"ambiguous_file",
                  phrase("shared_in_doubt", "the {} on line {} stands under many people, as a clerk's does",
                         kind, first_line),
                  "clear those cells, or pass --keep shared to list it"};
    }
    report_.left_off.count_cells(phrase("shared_cell", "the {} stands under many people", kind), rows,
                                 first_line);
    identifiers.push_back(std::move(identifier));
  }
  if (!identifiers.empty()) take_back(identifiers);
}

void FileIntake::reject(const Row& row) {
  if (++report_.rejected <= options_.rejections_shown)
    report_.first_rejections.push_back({row.line, row.rejection});
  if (!annotator_ || report_.rejects.size() >= max_rejects_bytes) return;
  const std::size_t before = report_.rejects.size();
  const std::string line = std::to_string(row.line);
  annotator_->append(report_.rejects, annotator_->keep(row),
                     std::array<std::string_view, 2>{line, row.rejection.text});
  ++report_.rejects_kept;
  note_growth(report_.rejects.size() - before);
}

}  // namespace soden::service
