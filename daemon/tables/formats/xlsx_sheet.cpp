#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/sheets.hpp"
#include "daemon/tables/formats/xlsx_workbook.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {
namespace {

struct CellPlace {
  std::size_t column = 0;
  std::uint64_t line = 0;
};

/// Reads "B7".
CellPlace place_of(std::string_view reference) {
  std::size_t letters = 0;
  std::size_t column = 0;
  for (; letters < std::min<std::size_t>(reference.size(), 3) && is_letter(reference[letters]); ++letters) {
    column = column * 26 + static_cast<std::size_t>(to_upper(reference[letters]) - 'A' + 1);
  }
  const auto line = number_of(reference.substr(letters));
  if (column == 0 || !line) throw damaged_file("a cell has no valid place");
  return {column - 1, *line};
}

constexpr long long seconds_per_day = 86'400;

std::string clock_text(long long seconds) {
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

/// `serial` counts days from 1900.
std::string date_text(double serial) {
  using namespace std::chrono;
  const double whole = std::floor(serial);
  // Rounding must not carry it into the next day.
  const long long time = std::min(std::llround((serial - whole) * seconds_per_day), seconds_per_day - 1);
  const std::string date = format_day(Day{1899y / December / 30} + days{static_cast<int>(whole)});
  return time == 0 ? date : date + ' ' + clock_text(time);
}

class SheetRecords final : public Records, private XmlHandler {
 public:
  SheetRecords(std::shared_ptr<Workbook> workbook, const std::string& part)
      : workbook_{std::move(workbook)}, part_{workbook_->archive->open(part), *this} {}

  const Record* next() override {
    while (!ready_ && part_.advance()) {
    }
    if (!ready_) return nullptr;
    ++record_.line;
    record_.cells.clear();
    record_.numbers.clear();
    record_.left_off = {};
    if (record_.line < line_) return &record_;  // Empty rows are not stored.
    ready_ = false;
    record_.cells.assign(cells_.begin(), cells_.begin() + static_cast<std::ptrdiff_t>(width_));
    record_.numbers.swap(numbers_);
    record_.left_off = look_.left_off();
    check_limits(record_);
    return &record_;
  }

 private:
  void open(std::string_view name, Attributes attributes) override {
    if (name == "c") {
      open_cell(attributes);
    } else if (name == "v") {
      target_ = &value_;
    } else if (name == "f") {
      target_ = &formula_;
      has_formula_ = true;
    } else if (name == "row") {
      open_row(attributes["r"]);
      look_ = {.hidden = is_true(attributes["hidden"]) || decimal_of(attributes["ht"]) == 0.0};
    } else if (name == "mergeCell") {
      read_merge(attributes["ref"]);
    } else {
      inline_text_.open(name, attributes);
    }
  }

  void text(std::string_view piece) override {
    if (target_ == nullptr) {
      inline_text_.text(piece);
    } else if (target_->append(piece).size() > max_row_bytes) {
      throw row_too_large(line_);
    }
  }

  void close(std::string_view name) override {
    target_ = nullptr;
    if (name == "c") {
      close_cell();
    } else if (name == "row") {
      ready_ = true;
      part_.pause();
    } else {
      inline_text_.close(name);
    }
  }

  void open_row(std::string_view number) {
    const std::uint64_t line = number.empty() ? line_ + 1 : number_of(number).value_or(0);
    if (line <= line_ || line > max_sheet_rows) throw damaged_file("its rows are out of order");
    line_ = line;
    width_ = next_column_ = row_bytes_ = 0;
  }

  void open_cell(Attributes attributes) {
    const std::string_view reference = attributes["r"];
    const std::size_t column = reference.empty() ? next_column_ : place_of(reference).column;
    if (column < next_column_) throw damaged_file("its cells are out of order");
    next_column_ = column + 1;
    type_ = attributes["t"];
    const std::size_t style = number_of(attributes["s"]).value_or(0);
    style_ = style < workbook_->styles.size() ? workbook_->styles[style] : CellStyle{};
    value_.clear();
    formula_.clear();
    has_formula_ = false;
  }

  void close_cell() {
    shown_.clear();
    bool struck = style_.struck;
    if (type_ == "inlineStr") {
      struck |= inline_text_.move_to(shown_);
    } else if (value_.empty()) {
      // Libraries write formulas without computing them. Only a quoted constant is known all the same.
      const bool constant = formula_.starts_with('"') && formula_.find('"', 1) == formula_.size() - 1;
      if (has_formula_ && type_ != "str") shown_ = constant ? "=" + formula_ : "#UNCALCULATED!";
    } else if (type_ == "s") {
      const std::size_t index = number_of(trimmed(value_)).value_or(UINT32_MAX);
      shown_ = workbook_->shared_string(index);
      struck |= workbook_->struck_strings[index];
    } else if (type_ == "b") {
      shown_ = value_ == "0" ? "FALSE" : "TRUE";
      numbers_.push_back({.column = next_column_ - 1, .value = value_ == "0" ? 0.0 : 1.0, .is_truth = true});
    } else if (type_.empty() || type_ == "n") {
      show_number();
    } else {
      shown_ = value_;
    }
    if (shown_.empty()) return;
    if (!trimmed(shown_).empty()) look_.add_cell(struck);

    if (next_column_ > max_columns) throw too_many_columns(line_);
    // A few bytes of XML can stand for a long string or a far column.
    const std::size_t cost = shown_.size() + (next_column_ - width_);
    if ((row_bytes_ += shown_.size()) > max_row_bytes) throw row_too_large(line_);
    if ((sheet_bytes_ += cost) > max_unpacked_bytes) throw too_large_to_hold();
    if (cells_.size() < next_column_) cells_.resize(next_column_);
    for (; width_ < next_column_; ++width_) cells_[width_].clear();
    cells_[width_ - 1] = shown_;
  }

  void show_number() {
    constexpr double days_from_1900_to_1904 = 1462;
    constexpr double days_to_year_10000 = 2958466;
    std::optional<double> number = decimal_of(value_);
    if (!number) {
      shown_ = value_;
      return;
    }
    const bool is_on_calendar = *number >= 0 && *number < days_to_year_10000;
    if (style_.is_date && is_on_calendar && *number >= 1) {
      if (workbook_->counts_from_1904) *number += days_from_1900_to_1904;
      shown_ = date_text(*number);
    } else if (style_.is_time && is_on_calendar) {
      shown_ = clock_text(std::llround(*number * seconds_per_day));
    } else {
      workbook_->number_formats[style_.format].append(shown_, *number);
    }
    numbers_.push_back({.column = next_column_ - 1,
                        .value = *number,
                        .format = workbook_->format_codes[style_.format],
                        .built_in_format = style_.built_in_format});
  }

  void read_merge(std::string_view range) {
    const std::size_t colon = range.find(':');
    if (colon == std::string_view::npos) return;
    const CellPlace first = place_of(range.substr(0, colon));
    note_merge(format_.merges, {first.line, place_of(range.substr(colon + 1)).line, first.column});
  }

  std::shared_ptr<Workbook> workbook_;
  XmlParser part_;
  Record record_;
  std::size_t sheet_bytes_ = 0;

  // The row being parsed.
  std::uint64_t line_ = 0;
  std::vector<std::string> cells_;
  std::vector<StoredNumber> numbers_;
  std::size_t width_ = 0;
  std::size_t next_column_ = 0;
  std::size_t row_bytes_ = 0;
  RowLook look_;
  bool ready_ = false;

  // The cell being parsed.
  std::string type_;
  CellStyle style_;
  std::string value_;
  std::string formula_;
  bool has_formula_ = false;
  std::string* target_ = nullptr;
  RichText inline_text_;
  std::string shown_;
};

}  // namespace

std::unique_ptr<Records> read_xlsx_sheet(std::shared_ptr<Workbook> workbook, const std::string& part) {
  return std::make_unique<SheetRecords>(std::move(workbook), part);
}

}  // namespace soden::tables
