#include "daemon/tables/writer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "daemon/identifiers/printable.hpp"
#include "daemon/identifiers/text.hpp"

namespace soden {
namespace {

bool could_run_as_formula(std::string_view cell) {
  if (cell.starts_with('\t') || cell.starts_with('\r')) return true;
  cell = trimmed(cell);
  // A negative amount is no formula, and should stay a number.
  if (cell.starts_with('-') && cell.find_first_not_of("0123456789.,", 1) == std::string_view::npos)
    return false;
  constexpr std::array<std::string_view, 8> starts{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return cell.starts_with(start); });
}

/// Reading ignores invisible marks and refuses the rest, so a row that is read again means what it did.
std::string plain_text_of(std::string_view cell) {
  return replace_unprintable(cell, [](int character) {
    if (character == '\t' || character == '\r' || character == '\n')
      return std::string(1, static_cast<char>(character));
    return std::string{is_invisible_mark(character) ? "" : "\uFFFD"};
  });
}

void append_cell(std::string& out, std::string_view cell) {
  // Nearly every cell. A test of each range would mispredict in every date and word.
  static const auto harmless = [] {
    std::array<bool, 256> table{};
    for (char c = ' '; c <= 'z'; ++c) table.at(c) = is_digit(c) || is_letter(c) || contains("_- ()", c);
    return table;
  }();
  const auto is_harmless = [](char c) { return harmless[static_cast<unsigned char>(c)]; };
  if (std::ranges::all_of(cell, is_harmless) && !cell.starts_with('-') && !cell.starts_with(' ')) {
    out += cell;
    return;
  }
  std::string plain;
  if (!is_printable_text(cell)) cell = plain = plain_text_of(cell);
  // Spreadsheets in many locales split at semicolons and tabs too.
  const bool quoted = std::ranges::any_of(cell, [](char c) { return contains(",;\"\t\r\n", c); });
  if (quoted) out += '"';
  if (could_run_as_formula(cell)) out += '\'';
  if (!quoted) {
    out += cell;
    return;
  }
  for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

/// Appends a comma and a cell for each of `count` columns.
template <typename Cells>
void append_columns(std::string& out, const Cells& cells, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    out += ',';
    if (i < cells.size()) append_cell(out, cells[i]);
  }
}

/// As `append_columns`, at the start of a line.
void append_first_columns(std::string& out, std::span<const std::string_view> cells, std::size_t count) {
  if (!cells.empty()) {
    append_cell(out, cells.front());
    cells = cells.subspan(1);
  }
  append_columns(out, cells, std::max<std::size_t>(count, 1) - 1);
}

}  // namespace

Annotator::Annotator(const Layout& layout, std::vector<std::string> added_headers)
    : layout_{layout}, added_headers_{std::move(added_headers)} {}

void Annotator::begin(std::string& out) const {
  if (layout_.has_header) return;
  const std::vector<std::string> names = layout_.headings();
  const std::vector<std::string_view> cells{names.begin(), names.end()};
  append(out, keep({.type = RowType::header, .cells = cells}));
}

Annotator::KeptRow Annotator::keep(const Row& row) const {
  KeptRow kept{.type = row.type};
  const std::size_t width = layout_.columns.size();
  append_first_columns(kept.cells, row.cells, width);
  if (row.cells.size() > width)
    append_columns(kept.surplus, row.cells.subspan(width), row.cells.size() - width);
  return kept;
}

void Annotator::append(std::string& out, const KeptRow& row, std::span<const std::string_view> added) const {
  out += row.cells;
  if (row.type == RowType::header) {
    append_columns(out, added_headers_, added_headers_.size());
  } else {
    append_columns(out, added, added_headers_.size());
  }
  out += row.surplus;
  out += '\n';
}

}  // namespace soden
