#include "daemon/tables/formats/grid.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {

Error grid_too_large() {
  return Error{"too_large",
               fmt::format("the file's cells come to more than {} MiB, or lie past row {}",
                           max_grid_bytes >> 20, max_sheet_rows),
               "save it as CSV, which may be of any size"};
}

class GridRecords final : public Records {
 public:
  explicit GridRecords(std::shared_ptr<const Grid> grid) : grid_{std::move(grid)} { format_ = grid_->format; }

  const Record* next() override {
    if (index_ == grid_->rows_.size()) return nullptr;
    const Grid::StoredRow& row = grid_->rows_[index_];
    record_.cells.clear();
    record_.left_off = {};
    if (++record_.line < row.first_line) return &record_;
    if (record_.line == row.last_line) ++index_;
    const std::vector<std::uint32_t>& bounds = grid_->bounds_;
    for (std::size_t i = row.first_cell; i < row.first_cell + row.width; ++i)
      record_.cells.push_back(std::string_view{grid_->text_}.substr(bounds[i], bounds[i + 1] - bounds[i]));
    record_.left_off = row.look.left_off();
    check_limits(record_);
    return &record_;
  }

 private:
  std::shared_ptr<const Grid> grid_;
  std::size_t index_ = 0;
  Record record_;
};

void Grid::put(std::size_t column, std::string_view text, bool struck) {
  if (text.empty()) return;
  if (column < row_.width) throw damaged_file("its cells are out of order");
  if (column >= max_columns) throw too_many_columns(line_);
  if (text_.size() + text.size() - bounds_[row_.first_cell] > max_row_bytes) throw row_too_large(line_);
  const std::size_t bytes = text.size() + (column + 1 - row_.width) * sizeof(std::uint32_t);
  charge(bytes);
  on_hold_(bytes);
  static_assert(max_grid_bytes <= UINT32_MAX);
  bounds_.resize(row_.first_cell + column + 1, static_cast<std::uint32_t>(text_.size()));
  bounds_.push_back(static_cast<std::uint32_t>(text_.append(text).size()));
  row_.width = column + 1;
  if (!trimmed(text).empty()) row_.look.add_cell(struck);
}

void Grid::end_row(bool hidden, std::uint64_t times) {
  row_.first_line = line_;
  line_ += std::clamp<std::uint64_t>(times, 1, max_sheet_rows + 1);
  if (row_.width == 0) return;
  row_.last_line = line_ - 1;
  if (row_.last_line > max_sheet_rows) throw grid_too_large();
  const std::size_t bytes = text_.size() - bounds_[row_.first_cell] + row_.width * sizeof(std::uint32_t);
  charge(sizeof(StoredRow) + (row_.last_line - row_.first_line) * (sizeof(StoredRow) + bytes));
  on_hold_(sizeof(StoredRow));
  row_.look.hidden = hidden;
  rows_.push_back(std::exchange(row_, {.first_cell = bounds_.size() - 1}));
}

void Grid::charge(std::size_t bytes) {
  if ((*spent_ += bytes) > max_grid_bytes) throw grid_too_large();
}

Grid& GridBook::add(std::string name, bool hidden) {
  check_sheet_count(sheets_.size());
  const auto grid = std::make_shared<Grid>(spent_, on_hold_);
  grid->charge(name.size());
  sheets_.push_back({std::move(name), hidden, [grid] { return std::make_unique<GridRecords>(grid); }});
  return *grid;
}

}  // namespace soden::tables
