#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/identifiers/canonical.hpp"
#include "daemon/tables/date_cell.hpp"
#include "daemon/tables/options.hpp"
#include "daemon/tables/row.hpp"

namespace soden::tables {

/// One `--column`.
struct ColumnChoice {
  Field field = Field::ignore;
  /// From 0, if the column is given by position.
  std::optional<std::size_t> position;
  std::string header;

  [[nodiscard]] bool names(std::string_view cell) const;
};

/// FileOptions, checked and parsed.
struct Settings {
  /// Throws Error `invalid_option` and `invalid_region`.
  explicit Settings(const FileOptions& given);

  /// Ignores case and accents.
  [[nodiscard]] std::optional<std::uint8_t> category_named(std::string_view name) const;

  FileOptions options;
  Canonicalizer canonicalizer;
  std::vector<ColumnChoice> choices;
  DateOrder date_order = DateOrder::day_first_assumed;
  /// NUL for none.
  std::optional<char> separator;
};

}  // namespace soden::tables
