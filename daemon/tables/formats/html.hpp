#pragma once

#include <string_view>
#include <vector>

#include "daemon/tables/formats/sheets.hpp"

namespace soden::tables {

/// Each table of a web page in UTF-8, named by its id or its position. A table within a cell is a sheet
/// of its own. Nothing that the page links to is fetched, so only its own styles can hide or strike a row.
[[nodiscard]] std::vector<Sheet> html_sheets(std::string_view html, const OnHold& on_hold);

}  // namespace soden::tables
