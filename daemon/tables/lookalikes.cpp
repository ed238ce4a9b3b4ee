#include "daemon/tables/lookalikes.hpp"

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/headers.hpp"

namespace soden::tables {

void Lookalikes::excuse(std::size_t column) {
  if (tallies_.size() <= column) tallies_.resize(column + 1);
  tallies_[column].settled = true;
  while (settled_ < tallies_.size() && tallies_[settled_].settled) ++settled_;
}

void Lookalikes::tally(const Record& record) {
  constexpr std::uint32_t enough_values = 50;
  if (tallies_.size() < record.cells.size()) tallies_.resize(record.cells.size());
  for (std::size_t column = settled_; column < record.cells.size(); ++column) {
    Tally& seen = tallies_[column];
    const std::string_view cell = trimmed(record.cells[column]);
    if (seen.settled || is_blank(cell)) continue;
    const Likeness likeness = likeness_of(settings_.canonicalizer, cell);
    if (likeness.sure) ++seen.sure.at(static_cast<std::size_t>(*likeness.kind));
    // Amounts have the digits of phones without their zeros, but tend to be round.
    if (likeness.kind == Kind::phone && !contains(cell.substr(cell.size() - 5), "000")) ++seen.bare_phones;
    if (settings_.category_named(cell)) ++seen.categories;
    if (++seen.values == enough_values) {
      judge(column);
      excuse(column);
    }
  }
}

void Lookalikes::finish() const {
  for (std::size_t column = settled_; column < tallies_.size(); ++column) {
    if (!tallies_[column].settled) judge(column);
  }
}

void Lookalikes::judge(std::size_t column) const {
  const Tally& seen = tallies_[column];
  if (seen.values == 0) return;
  Field field = Field::ignore;
  const bool wants_category = settings_.options.content == Content::listings && !layout_.has(Field::category);
  if (wants_category && seen.categories * 2 > seen.values) field = Field::category;
  if (seen.values >= 3 && seen.bare_phones * 10 >= seen.values * 9) field = Field::phone;
  for (const Kind kind : all_kinds) {
    if (seen.sure.at(static_cast<std::size_t>(kind)) * 2 >= seen.values) field = field_of(kind);
  }
  if (field == Field::ignore) return;
  throw Error{"ambiguous_file",
              phrase("column_in_doubt", "{} looks like {} values, but no known header says so",
                     column_name(layout_, column), name_of(field)),
              fmt::format("pass --column {0}={1} to read it, or --column ignore={1} to leave it out",
                          name_of(field), column + 1)};
}

}  // namespace soden::tables
