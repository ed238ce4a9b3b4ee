#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/row.hpp"
#include "keys/error.hpp"

namespace soden::tables {

/// A row as its format gives it, before any meaning.
struct Record {
  std::uint64_t line = 0;
  std::vector<std::string_view> cells;
  /// Static text, if the format cannot read this row.
  std::string_view fault;
  /// Static text that follows "the row is", if the file shows that the row no longer counts.
  std::string_view left_off;
  /// Whether it is the first of a further sheet or table, which has its own titles and header.
  bool starts_table = false;
  /// Whether quotes made it take more than one line.
  bool spans_lines = false;
  /// Whether the file ends in it, with no line end.
  bool unterminated = false;
  std::vector<StoredNumber> numbers;

  /// Empty beyond the last.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view{};
  }
};

/// Cells that a sheet shows as one. Lines count from 1 and columns from 0.
struct Merge {
  std::uint64_t first_line = 0;
  std::uint64_t last_line = 0;
  std::size_t column = 0;
};

/// What a format knows beside its records. `keys` and `merges` grow as it is read.
struct Format {
  /// Whether cells are placed by counting separators, so that one too many shifts the rest.
  bool delimited = false;
  /// NUL if lines are not split.
  char separator = '\0';
  /// Whether `keys` name the columns, in place of a header row.
  bool keyed = false;
  std::vector<std::string> keys;
  /// Whether numbers may lack zeros that the sheet shows before them.
  bool loses_zeros = false;
  /// For each column, the last merge that reaches down. With several sheets, of the one that last ended.
  std::vector<Merge> merges;
};

class Records {
 public:
  virtual ~Records() = default;
  /// Null at the end. The record lasts until the next call.
  [[nodiscard]] virtual const Record* next() = 0;
  [[nodiscard]] const Format& format() const { return format_; }

 protected:
  Format format_;
};

/// A copy of the first records, from which the layout is learnt. Bounded in rows and bytes.
class Sample {
 public:
  Sample() = default;
  Sample(Sample&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque allocates.
  Sample& operator=(Sample&&) = default;

  /// Keeps what it had read if `records` throws.
  void fill(Records& records);
  [[nodiscard]] std::span<const Record> records() const { return records_; }

 private:
  std::vector<Record> records_;
  std::deque<std::string> texts_;  // A deque, because the records view them.
};

/// Throws Error `too_large` for a record past the limits on cells, columns or rows.
void check_limits(const Record& record);
[[nodiscard]] Error row_too_large(std::uint64_t line);
[[nodiscard]] Error too_many_columns(std::uint64_t line);
[[nodiscard]] Error too_large_to_hold();
[[nodiscard]] Error damaged_file(std::string_view detail);
/// `what` follows "the file is".
[[nodiscard]] Error other_format(std::string_view what);

/// A date and time such as "2026-03-14T09:30:00.000" as "2026-03-14 09:30:00", and at midnight as its day.
[[nodiscard]] std::string moment_text(std::string_view moment);

/// A stored number as text. One with more digits than a spreadsheet keeps comes out in scientific
/// notation, and so is refused as an identifier.
void append_number(std::string& out, double number);

}  // namespace soden::tables
