#pragma once

#include <memory>
#include <vector>

#include "daemon/tables/formats/archive.hpp"
#include "daemon/tables/formats/sheets.hpp"

namespace soden::tables {

/// The sheets that hold cells, in order. Each streams out of the archive, and gives dates in ISO form,
/// other numbers in plain digits with the zeros they show, and formulas their saved values.
[[nodiscard]] std::vector<Sheet> xlsx_sheets(const std::shared_ptr<Archive>& archive, const OnHold& on_hold);

}  // namespace soden::tables
