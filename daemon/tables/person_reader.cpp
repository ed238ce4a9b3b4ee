#include "daemon/tables/person_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/tables/fillers.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/mending.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

/// Folding a cell costs more than all the rest of its row, and such columns have few values.
template <typename Known, typename Read>
typename Known::mapped_type remembered(Known& known, std::string_view cell, Read read) {
  constexpr std::size_t max_known = 256;
  constexpr std::size_t max_bytes = 256;
  if (cell.size() > max_bytes) return {};
  if (const auto found = known.find(cell); found != known.end()) return found->second;
  if (known.size() == max_known) known.clear();
  return known.emplace(cell, read(words_of(cell))).first->second;
}

}  // namespace

PersonReader::PersonReader(const Plan& plan, const Settings& settings, Row& row)
    : settings_{settings},
      row_{row},
      builder_{settings.canonicalizer, row.person},
      drops_fillers_{settings.options.content == Content::listings && !settings.keeps.placeholders},
      mends_{plan.layout.has_header || plan.first_line == 0} {
  const auto& columns = plan.layout.columns;
  auto bank = columns.begin();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Phrase name = column_name(plan.layout, i);
    if (!plan.uses[i].left_off.empty())
      foreign_.push_back({i, phrase("in_column", "{}: {}", phrase("column", "column {}", i + 1),
                                    stock_phrase(plan.uses[i].left_off))});
    const auto kind = kind_of(columns[i].field);
    if (!kind) continue;
    sources_.push_back(
        {.column = i,
         .kind = *kind,
         .name = name,
         .filler = phrase("filler_cell", "{}: the {} is a placeholder", name, name_of(*kind)),
         .anothers = phrase("anothers_cell", "{}: the {} is someone else's", name, name_of(*kind)),
         .other_document = phrase("other_document", "{}: the number is of another kind of document", name)});
    if (*kind != Kind::bank_account) continue;
    bank = std::ranges::find(bank, columns.end(), Field::bank_code, &Column::field);
    if (bank != columns.end()) sources_.back().bank_column = bank++ - columns.begin();
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].field != Field::id_type) continue;
    const auto nearest = std::ranges::min_element(sources_, {}, [&](const Source& source) {
      const bool is_free = source.kind == Kind::national_id && source.type_column == SIZE_MAX;
      return !is_free ? SIZE_MAX : source.column > i ? 2 * (source.column - i) - 1 : 2 * (i - source.column);
    });
    if (nearest != sources_.end() && nearest->kind == Kind::national_id) nearest->type_column = i;
  }
}

void PersonReader::read(const Record& record) {
  misplaced_ = false;
  builder_.start();
  for (const Source& source : sources_) read_cell(source, record);
  builder_.finish();
  row_.repairs = builder_.repairs();
}

void PersonReader::count_others(const Record& record) {
  for (const Foreign& foreign : foreign_) {
    if (is_filled(record.cell(foreign.column))) row_.cells_left_off.push_back(&foreign.cause);
  }
}

void PersonReader::salvage(const Record& record, std::size_t shift) {
  constexpr std::size_t max_shift = 8;
  builder_.start();
  for (const Source& source : sources_) {
    for (std::size_t by = 0; by <= std::min(shift, max_shift); ++by) {
      const std::string_view cell = record.cell(source.column + by);
      const std::string_view bank =
          source.bank_column == SIZE_MAX ? "" : record.cell(source.bank_column + by);
      if (!builder_.add(source.kind, cell, bank_of(bank)).empty() && is_masked(cell))
        row_.masked.push_back({source.kind, std::string{trimmed(cell)}});
    }
  }
  builder_.finish();
}

void PersonReader::read_cell(const Source& source, const Record& record) {
  const std::string_view cell = record.cell(source.column);
  if (cell.empty()) return;
  if (source.type_column != SIZE_MAX && is_other_document(record.cell(source.type_column))) {
    row_.cells_left_off.push_back(&source.other_document);
    return;
  }
  const std::string_view bank =
      source.bank_column == SIZE_MAX ? std::string_view{} : bank_of(record.cell(source.bank_column));
  const std::size_t first = builder_.size();
  const std::string_view refusal = builder_.add(source.kind, cell, bank);
  if (refusal.empty() || read_mended(source, cell, bank)) {
    if (drops_fillers_ && builder_.drop_from(first, is_filler)) row_.cells_left_off.push_back(&source.filler);
  } else if (drops_fillers_ && is_filler_text(cell)) {
    row_.cells_left_off.push_back(&source.filler);
  } else {
    if (row_.rejection.empty())
      row_.rejection =
          phrase("bad_cell", "{}: the {} {}", source.name, name_of(source.kind), stock_phrase(refusal));
    if (is_masked(cell)) row_.masked.push_back({source.kind, std::string{trimmed(cell)}});
    misplaced_ =
        misplaced_ || (source.kind != Kind::email && likeness_of(settings_.canonicalizer, cell).sure);
  }
}

bool PersonReader::read_mended(const Source& source, std::string_view cell, std::string_view bank) {
  if (!mends_ && contains(cell, ':')) return false;
  const auto mended = mend(source.kind, cell);
  const std::size_t before = builder_.size();
  if (!mended || !builder_.add(source.kind, mended->text, bank).empty()) return false;
  if (mended->had_anothers) row_.cells_left_off.push_back(&source.anothers);
  builder_.count_as_repaired(before);
  return true;
}

std::string_view PersonReader::bank_of(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.empty() || is_digit(cell.front()) || !forms::is_vietnam(settings_.canonicalizer.region()))
    return cell;
  const std::string_view number = remembered(known_banks_, cell, bank_named);
  return number.empty() ? cell : number;
}

bool PersonReader::is_other_document(std::string_view type) {
  return remembered(known_types_, type, [](std::string_view words) {
    return (vocabulary::tax_code.is_in(words) || vocabulary::other_document.is_in(words)) &&
           !vocabulary::identifier_names.is_in(words);
  });
}

}  // namespace soden::tables
