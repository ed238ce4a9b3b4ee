#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/formats/sheets.hpp"

namespace soden::tables {

/// A sheet in memory, for the formats whose sheets cannot be read one at a time. It is filled in reading
/// order, and throws Error `too_large` past the limits.
class Grid {
 public:
  /// `spent` counts the bytes of all the sheets of a file, with repeats written out.
  Grid(std::shared_ptr<std::size_t> spent, OnHold on_hold)
      : spent_{std::move(spent)}, on_hold_{std::move(on_hold)} {}

  /// Of the row being filled, from 1.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  /// Throws Error `invalid_file` unless `column` is right of the row's other cells. Empty text is free.
  void put(std::size_t column, std::string_view text, bool struck = false);
  /// The row stands `times` times over.
  void end_row(bool hidden = false, std::uint64_t times = 1);
  /// Counts work that stores nothing against the limit.
  void charge(std::size_t bytes);

  Format format;

 private:
  friend class GridRecords;
  struct StoredRow {
    std::uint64_t first_line = 0;
    std::uint64_t last_line = 0;
    std::size_t first_cell = 0;
    std::size_t width = 0;
    RowLook look;
  };

  std::shared_ptr<std::size_t> spent_;
  OnHold on_hold_;
  std::string text_;
  /// Where each cell starts in `text_`, and the last ends.
  std::vector<std::uint32_t> bounds_{0};
  /// Those that are not empty.
  std::vector<StoredRow> rows_;
  StoredRow row_;
  std::uint64_t line_ = 1;
};

[[nodiscard]] Error grid_too_large();

/// The grids of one file.
class GridBook {
 public:
  explicit GridBook(OnHold on_hold) : on_hold_{std::move(on_hold)} {}

  /// The grid lasts as long as the book or its sheets.
  [[nodiscard]] Grid& add(std::string name, bool hidden);
  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }

 private:
  std::shared_ptr<std::size_t> spent_ = std::make_shared<std::size_t>(0);
  OnHold on_hold_;
  std::vector<Sheet> sheets_;
};

}  // namespace soden::tables
