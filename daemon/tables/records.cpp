#include "daemon/tables/records.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {

void Sample::fill(Records& records) {
  constexpr std::size_t max_records = 1000;
  constexpr std::size_t max_bytes = std::size_t{4} << 20;
  bool has_text = false;
  for (std::size_t bytes = 0; records_.size() < max_records && bytes < max_bytes;) {
    const Record* record = records.next();
    if (record == nullptr) return;
    for (std::string_view& cell : records_.emplace_back(*record).cells) {
      cell = texts_.emplace_back(cell);
      bytes += sizeof(std::string) + cell.size();
    }
    // To read on would replace the format's merges before this sheet's rows had met them.
    if (record->starts_table && has_text) return;
    has_text |=
        std::ranges::any_of(record->cells, [](std::string_view cell) { return !trimmed(cell).empty(); });
  }
}

void check_limits(const Record& record) {
  if (record.cells.size() > max_columns) throw too_many_columns(record.line);
  std::size_t bytes = 0;
  for (const std::string_view cell : record.cells) {
    if (cell.size() > max_cell_bytes) {
      throw Error{"too_large",
                  phrase("cell_too_large", "line {} has a cell of more than {} KiB", record.line,
                         max_cell_bytes >> 10),
                  "shorten it, or leave its column out of the export"};
    }
    bytes += cell.size();
  }
  if (bytes > max_row_bytes) throw row_too_large(record.line);
}

Error row_too_large(std::uint64_t line) {
  return Error{"too_large",
               phrase("row_too_large", "the row at line {} is longer than {} MiB", line, max_row_bytes >> 20),
               "check that the file has one person a line and that its quotes are closed"};
}

Error too_many_columns(std::uint64_t line) {
  return Error{"too_large",
               phrase("too_many_columns", "line {} takes the file past {} columns", line, max_columns),
               "put one person on each line, and export only the columns that soden reads"};
}

Error too_large_to_hold() {
  return Error{"too_large",
               phrase("too_large_to_hold", "a file of this format may be at most {} MiB, and {} GiB unpacked",
                      max_held_bytes >> 20, max_unpacked_bytes >> 30),
               "save it as CSV, which may be of any size"};
}

Error damaged_file(std::string_view detail) {
  return Error{"invalid_file", phrase("damaged_file", "the file is damaged or cut short ({})", detail),
               "save or copy it again, or save it as CSV"};
}

Error other_format(std::string_view what) {
  return Error{"invalid_file", phrase("other_format", "the file is {}, which soden does not read", what),
               "save or export the list as CSV or xlsx"};
}

std::string moment_text(std::string_view moment) {
  const std::size_t end = std::min(moment.find_first_of("T "), moment.size());
  const std::string_view time = moment.substr(std::min(end + 1, moment.size()), 8);
  if (time.find_first_not_of("0:") == std::string_view::npos) return std::string{moment.substr(0, end)};
  return fmt::format("{} {}", moment.substr(0, end), time);
}

void append_number(std::string& out, double number) {
  if (std::abs(number) < 1e15) {
    fmt::format_to(std::back_inserter(out), "{:.15g}", number);
  } else {
    fmt::format_to(std::back_inserter(out), "{:.14E}", number);
  }
}

}  // namespace soden::tables
