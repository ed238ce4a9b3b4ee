#pragma once

#include <functional>
#include <optional>

#include "daemon/services/node.hpp"
#include "daemon/tables/left_off.hpp"
#include "daemon/tables/outline.hpp"
#include "daemon/tables/reader.hpp"
#include "daemon/tables/sharing.hpp"
#include "daemon/tables/writer.hpp"

namespace soden::service {

inline constexpr std::size_t rows_in_sample = 10;

struct IntakeOptions {
  Content content = Content::listings;
  ReadingChoices choices;
  bool skip_invalid = false;
  bool keep_rejects = false;
  /// Whether the report has the first few rows.
  bool keep_sample = false;
  /// How many rejected rows the report gives the line and reason of.
  std::size_t rejections_shown = 10;
  /// Whether `digest` will be asked for.
  bool keep_digest = false;
};

/// What was met on the way through a file.
struct FileReport {
  struct Rejection {
    std::uint64_t line = 0;
    Phrase reason;
  };
  struct SampleRow {
    std::uint64_t line = 0;
    std::vector<std::string> cells;
  };

  /// People and rejected rows, without those left off.
  std::uint64_t rows = 0;
  /// With the people who were taken without a bad cell.
  std::uint64_t rejected = 0;
  std::uint64_t repairs = 0;
  LeftOff left_off;
  std::vector<Rejection> first_rejections;
  std::vector<SampleRow> sample;
  /// The rejected rows as CSV, as many as fit.
  std::string rejects;
  std::uint64_t rejects_kept = 0;
};

/// Throws Error `too_large` for a file with more than `most` of `what`.
void require_at_most(std::size_t count, std::size_t most, std::string_view what);

/// A user's file, for the services that take one. Nothing is read until one of them asks.
///
/// Reading throws Error `too_large` for a file that seems endless, and once the node is short of memory,
/// which also bounds whatever a service keeps of the rows.
class FileIntake {
 public:
  FileIntake(const Node& node, ByteSource source, IntakeOptions options);
  FileIntake(const FileIntake&) = delete;
  FileIntake& operator=(const FileIntake&) = delete;
  ~FileIntake();

  /// In place of reading it.
  [[nodiscard]] Outline outline();

  [[nodiscard]] const Layout& layout() { return reader().layout(); }
  /// Gives each person to `take`, and every row of whatever type to `see`. Throws Error `invalid_rows` at the
  /// end if some cannot be read and may not be skipped.
  ///
  /// Only the end of a file of listings shows which identifiers stood under many people. `take_back` is then
  /// given those, which `take` has had. Without it they are Error `ambiguous_file`.
  void read(const std::function<void(const Row&)>& take, const std::function<void(const Row&)>& see = {},
            const std::function<void(const Person&)>& take_back = {});

  /// Says that the reply will hold so many more bytes of text. Throws if memory is short for that.
  void note_reply(std::size_t bytes) {
    reply_bytes_ += bytes;
    note_growth(bytes);
  }

  /// Of the bytes read, and of how they are read. Under `keep_digest` only.
  [[nodiscard]] Hash digest() const;
  [[nodiscard]] const IntakeOptions& options() const { return options_; }
  [[nodiscard]] const FileReport& report() const { return report_; }

 private:
  struct Hasher;

  [[nodiscard]] FileOptions file_options();
  TableReader& reader();
  /// A workbook can be read without its last bytes, but only a whole upload counts.
  void read_to_end();
  /// Looks at the node's memory whenever the job may have grown by a few megabytes.
  void note_growth(std::size_t bytes);
  void refuse_if_endless(const Row& row);
  void reject(const Row& row);
  void leave_off_shared(const std::function<void(const Person&)>& take_back);

  const Node& node_;
  ByteSource source_;
  std::unique_ptr<Hasher> hasher_;
  IntakeOptions options_;
  std::optional<TableReader> reader_;
  std::optional<Annotator> annotator_;
  std::optional<Sharing> sharing_;
  FileReport report_;

  /// Of a file that is kept whole, as a workbook is.
  std::size_t held_bytes_ = 0;
  std::size_t reply_bytes_ = 0;
  std::size_t unchecked_bytes_ = 0;
  std::uint64_t rows_seen_ = 0;
  /// A recent row, and how many in a row have been the same.
  std::vector<std::string> repeated_cells_;
  std::size_t repeats_ = 0;
};

}  // namespace soden::service
