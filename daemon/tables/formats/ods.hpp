#pragma once

#include <string_view>
#include <vector>

#include "daemon/tables/formats/archive.hpp"
#include "daemon/tables/formats/sheets.hpp"

// OpenDocument spreadsheets. Dates come in ISO form, and numbers in plain digits with the zeros they show.
namespace soden::tables {

[[nodiscard]] std::vector<Sheet> ods_sheets(Archive& archive, const OnHold& on_hold);
/// The same as one XML file, in UTF-8.
[[nodiscard]] std::vector<Sheet> flat_ods_sheets(std::string_view xml, const OnHold& on_hold);

}  // namespace soden::tables
