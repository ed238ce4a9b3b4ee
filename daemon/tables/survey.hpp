#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/records.hpp"
#include "daemon/tables/settings.hpp"

// Learns a file's shape from its first rows.
namespace soden::tables {

struct Plan {
  Layout layout;
  /// For each column, whether it is ignored for a reason other than an unknown header.
  std::vector<bool> excused;
  /// 0 if there is no header row.
  std::uint64_t header_line = 0;
  /// Lines before this one are titles.
  std::uint64_t first_line = 0;
};

/// Throws Error `invalid_file`, `ambiguous_file` or `invalid_option` unless it finds an identifier column.
[[nodiscard]] Plan survey(std::span<const Record> sample, const Format& format, const Settings& settings);

/// Gives each header its field, by `--column` or else by its words.
[[nodiscard]] Plan plan_columns(std::span<const std::string> headers, const Settings& settings);

/// How many of the record's cells are known headers, or 0 if it cannot be the header row.
[[nodiscard]] std::size_t header_score(const Record& record, const Settings& settings);

/// The separator of the CSV that starts with `text`; NUL if it is a single column.
[[nodiscard]] char find_separator(std::string_view text, const Settings& settings);

/// Whether a sheet may be the list, and not a cover or a page of notes.
[[nodiscard]] bool could_be_list(std::span<const Record> sample, const Settings& settings);

/// Throws Error `ambiguous_file` unless there is each column that such a file must have.
void require_columns(const Layout& layout, Content content);

}  // namespace soden::tables
