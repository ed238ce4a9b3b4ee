#pragma once

#include <string_view>
#include <vector>

#include "daemon/tables/formats/sheets.hpp"

namespace soden::tables {

/// The sheets of an "XML Spreadsheet 2003" in UTF-8, which many reports name `.xls`.
[[nodiscard]] std::vector<Sheet> excel_xml_sheets(std::string_view xml, const OnHold& on_hold);

}  // namespace soden::tables
