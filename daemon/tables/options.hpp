#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "daemon/tables/source.hpp"
#include "keys/time.hpp"

namespace soden {

/// What a file's rows are, which decides the columns that are read beside the identifiers. The rest are
/// ignored, and cannot fail a row.
enum class Content {
  listings,      ///< Category and dates, where there are any.
  people,        ///< None.
  borrowers,     ///< A reference, which each row must have.
  applications,  ///< A day and an outcome, which each row must have.
  contracts,     ///< Whatever references there are, which fail no row.
  loans,         ///< As `applications`, and an amount if there is a column of them.
};

/// How to read a user's file. The user's choices are held as typed, and empty when not given;
/// TableReader checks them.
struct FileOptions {
  std::string region;
  /// The consortium's categories.
  std::vector<std::string> categories;
  Day today;
  Content content = Content::listings;
  /// Whether a row with a bad identifier cell is still a person, of its good identifiers.
  bool skip_invalid = false;

  /// Each `--column FIELD=COLUMN`. FIELD is the name of a Field, and COLUMN is a header or a position from 1.
  std::vector<std::string> columns;
  /// `--encoding`, such as "windows-1258". The default is UTF-8; a byte-order mark overrides either.
  std::string encoding;
  /// Each `--sheet`: a name or a position from 1.
  std::vector<std::string> sheets;
  /// `--date-format`: "dmy", "mdy" or "ymd".
  std::string date_format;
  /// `--separator`: one character, "tab" or "none".
  std::string separator;
  /// Each `--where COLUMN=VALUE,VALUE` or `COLUMN!=VALUE,VALUE`.
  std::vector<std::string> conditions;
  /// Each `--map VALUE,VALUE=CATEGORY`.
  std::vector<std::string> maps;
  /// Each `--keep`: names of members of Keeps, divided by commas.
  std::vector<std::string> keeps;

  OnHold on_hold = [](std::size_t) {};
  /// Is told the name of each of a workbook's visible sheets.
  std::function<void(const std::string&)> on_sheet = [](const std::string&) {};
};

/// What is left off unless `--keep` names it.
struct Keeps {
  bool placeholders = false;
  /// An identifier that stands under many people.
  bool shared = false;
  /// Rows that are hidden, filtered out, struck out or commented out.
  bool hidden = false;
  bool settled = false;
  /// Rows under the table that read like notes.
  bool notes = false;
};
/// Throws Error `invalid_option`.
[[nodiscard]] Keeps keeps_of(const FileOptions& options);

/// One of a user's choices. The command line, HTTP and whatever else takes them all go by this table.
struct ReadingOption {
  /// As HTTP has it.
  std::string_view name;
  /// What the help shows for its value. Empty for a flag, whose value is "true".
  std::string_view type;
  std::string_view help;
  void (*set)(FileOptions& options, const std::string& value);
  bool may_repeat = false;
};
[[nodiscard]] std::span<const ReadingOption> reading_options();

/// Choices by their names, as typed.
using ReadingChoices = std::multimap<std::string, std::string, std::less<>>;
/// Passes over the names that are of no reading option.
void apply_choices(const ReadingChoices& choices, FileOptions& options);

}  // namespace soden
