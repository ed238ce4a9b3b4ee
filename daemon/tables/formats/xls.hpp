#pragma once

#include <string_view>
#include <vector>

#include "daemon/tables/formats/sheets.hpp"

namespace soden::tables {

/// The sheets of an Excel 97-2003 workbook. FreeXL gives only plain values, so this throws Error
/// `invalid_file` for a workbook with formulas, and `ambiguous_file` for one with hidden rows or struck-out
/// text, unless `keeps_hidden`.
///
/// FreeXL also trusts the lengths in a file, so it runs in a child process, bounded in time and memory.
[[nodiscard]] std::vector<Sheet> xls_sheets(std::string_view bytes, bool keeps_hidden, const OnHold& on_hold);

}  // namespace soden::tables
