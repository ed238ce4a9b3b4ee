#include "daemon/tables/row.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "daemon/tables/headers.hpp"

namespace soden {

std::string_view name_of(Field field) {
  if (const auto kind = tables::kind_of(field)) return name_of(*kind);
  if (field == Field::ignore) return "ignore";
  constexpr std::array<std::string_view, 15> names{
      "bank_code", "category", "listed",    "expires", "reference", "applied", "amount", "days_past_due",
      "settled",   "repaid",   "defaulted", "outcome", "status",    "role",    "id_type"};
  return names.at(static_cast<std::size_t>(field) - static_cast<std::size_t>(Field::bank_code));
}

bool Layout::has(Field field) const {
  return std::ranges::find(columns, field, &Column::field) != columns.end();
}

std::vector<std::string> Layout::headings() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) {
    names.push_back(!column.header.empty()          ? column.header
                    : column.field != Field::ignore ? std::string{name_of(column.field)}
                                                    : fmt::format("column {}", names.size() + 1));
  }
  return names;
}

std::string Layout::describe() const {
  std::string read;
  std::string ignored;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::string name = tables::column_name(*this, i).text;
    if (name.ends_with('"')) name.erase(0, name.find('"'));
    if (columns[i].field != Field::ignore) {
      read += fmt::format("{} {} as {}", read.empty() ? "read" : ",", name, name_of(columns[i].field));
    } else {
      ignored += fmt::format("{} {}", ignored.empty() ? "; ignored" : ",", name);
    }
  }
  return read + ignored;
}

}  // namespace soden
