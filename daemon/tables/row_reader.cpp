#include "daemon/tables/row_reader.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/details.hpp"
#include "daemon/tables/furniture.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/lookalikes.hpp"
#include "daemon/tables/person_reader.hpp"
#include "daemon/tables/row_filter.hpp"

namespace soden::tables {
namespace {

std::multiset<Field> fields_of(const Layout& layout) {
  std::multiset<Field> fields;
  for (const Column& column : layout.columns) fields.insert(column.field);
  fields.erase(Field::ignore);
  return fields;
}

bool has_same_columns(const Plan& one, const Plan& other) {
  for (std::size_t i = 0; i < std::max(one.uses.size(), other.uses.size()); ++i) {
    const auto column = [&](const Plan& plan) {
      using Traits = std::pair<std::string, std::string_view>;
      return i < plan.uses.size() ? Traits{fold(plan.layout.columns[i].header), plan.uses[i].left_off}
                                  : Traits{};
    };
    if (column(one) != column(other)) return false;
  }
  return true;
}

}  // namespace

/// All that goes by one header.
struct RowReader::Table {
  Table(Plan given, const Settings& settings, Row& row)
      : plan{std::move(given)},
        people{plan, settings, row},
        details{plan, settings},
        filter{plan, settings},
        furniture{plan, settings},
        lookalikes{settings, plan.layout} {
    for (std::size_t i = 0; i < plan.uses.size(); ++i) {
      // A status may turn out to hold categories.
      const Field field = plan.layout.columns[i].field;
      if (plan.uses[i].excused || (field != Field::ignore && field != Field::status)) lookalikes.excuse(i);
    }
  }

  Plan plan;
  PersonReader people;
  Details details;
  RowFilter filter;
  Furniture furniture;
  Lookalikes lookalikes;
};

RowReader::RowReader(Plan plan, const Format& format, const Settings& settings)
    : format_{format}, settings_{settings}, layout_{plan.layout} {
  require_columns(layout_, settings.options.content);
  table_ = std::make_unique<Table>(std::move(plan), settings, row_);
}

RowReader::~RowReader() = default;

const Row& RowReader::read(const Record& record) {
  if (format_.keys.size() > layout_.columns.size()) take_new_keys(record);
  if (record.starts_table && seen_text_ && !format_.keyed) start_sheet();
  row_.line = record.line;
  row_.cells = record.cells;
  row_.numbers = record.numbers;
  if (!row_.rejection.empty()) row_.rejection = {};
  row_.salvaged.clear();
  row_.masked.clear();
  row_.cells_left_off.clear();
  row_.category.reset();
  row_.listed = row_.expires = row_.settled = std::nullopt;
  row_.amount.reset();
  row_.days_past_due.reset();
  has_identifiers_ = false;
  row_.type = classify(record);
  if (row_.type == RowType::person) {
    row_.name = trimmed(record.cell(table_->furniture.name_column()));
    seen_person_ = true;
    return row_;
  }
  Row other{.type = row_.type, .line = row_.line, .cells = row_.cells, .numbers = row_.numbers};
  if (row_.type == RowType::rejected || row_.type == RowType::left_off)
    other.rejection = std::move(row_.rejection);
  if (row_.type == RowType::rejected && has_identifiers_) {
    other.salvaged = std::move(row_.person);
    other.masked = std::move(row_.masked);
  }
  return row_ = std::move(other);
}

void RowReader::take_new_keys(const Record& record) {
  Plan plan = plan_columns({.cells = format_.keys, .keyed = true}, {&record, 1}, settings_);
  for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
    // What was learnt from the first rows' values holds.
    if (table_->plan.uses[i].excused && layout_.columns[i].field == Field::ignore)
      plan.layout.columns[i].field = Field::ignore;
    plan.uses[i] = table_->plan.uses[i];
    if (layout_.columns[i].field == plan.layout.columns[i].field) continue;
    throw Error{"ambiguous_file",
                fmt::format("a key that is new on line {} changes the meaning of {}", record.line,
                            column_name(layout_, i)),
                "say what that column is with --column"};
  }
  layout_ = plan.layout;
  table_->lookalikes.finish();
  table_ = std::make_unique<Table>(std::move(plan), settings_, row_);
}

void RowReader::start_sheet() {
  table_->furniture.finish();
  table_->furniture.note_header();
  table_->plan.header_line = table_->plan.first_line = 0;
  if (layout_.has_header) titles_.emplace();
}

/// A further sheet's columns may come in another order, but must give the same fields.
RowType RowReader::seek_header(const Record& record) {
  constexpr std::size_t max_titles = 20;
  if (!repeats_header(record) && header_score(record, settings_) == 0) {
    if (titles_->size() == max_titles) titles_->erase(titles_->begin());
    titles_->emplace_back(record.cells.begin(), record.cells.end());
    return read_title(record);
  }
  Headers headers{{record.cells.begin(), record.cells.end()}, std::move(*titles_)};
  titles_.reset();
  headers.cells.resize(std::max(headers.cells.size(), layout_.columns.size()));
  Plan plan = plan_columns(headers, {}, settings_);
  plan.layout.has_header = true;
  if (has_same_columns(plan, table_->plan)) {
    plan = table_->plan;  // With what was learnt from the first sheet's values.
  } else {
    const auto by_position = [](const ColumnName& name) { return name.position.has_value(); };
    if (fields_of(plan.layout) != fields_of(layout_) || std::ranges::any_of(settings_.choices, by_position) ||
        std::ranges::any_of(settings_.conditions, by_position)) {
      throw Error{
          "ambiguous_file",
          phrase("sheets_differ", "the header on line {} of a further sheet has other columns than the first",
                 record.line),
          "read each sheet on its own, with one --sheet"};
    }
  }
  table_->lookalikes.finish();
  table_ = std::make_unique<Table>(std::move(plan), settings_, row_);
  return RowType::header;
}

RowType RowReader::read_title(const Record& record) {
  // A title may give the lender's own number, but a sort may also have moved the header down.
  bool data = std::ranges::any_of(table_->people.sources(), [&](const PersonReader::Source& source) {
    return likeness_of(settings_.canonicalizer, record.cell(source.column)).kind &&
           !is_letterhead(record, source.column);
  });
  // A further sheet's columns are not known yet, so any may hold its people.
  for (std::size_t i = 0; titles_ && !data && i < record.cells.size(); ++i)
    data = likeness_of(settings_.canonicalizer, record.cells[i]).sure && !is_letterhead(record, i);
  if (!data) return RowType::skipped;
  salvage(record, 0);
  return reject("the row holds an identifier but is above the header");
}

RowType RowReader::classify(const Record& record) {
  if (!record.fault.empty()) return reject(record.fault);
  const auto filled = std::ranges::find_if(record.cells, is_filled);
  if (filled == record.cells.end()) {
    return format_.keyed && !record.cells.empty() ? reject("the row has no identifier") : RowType::skipped;
  }
  seen_text_ = true;
  if (record.line == table_->plan.header_line) return RowType::header;
  if (record.spans_lines) refuse_swallowed_rows(record);
  if (titles_) return seek_header(record);
  if (record.line < table_->plan.first_line) return read_title(record);

  const std::string_view first = trimmed(*filled);
  const RowType type = read_identifiers(record, first);
  if (type != RowType::person && type != RowType::rejected) return type;
  if (!settings_.keeps.hidden) {
    if (!record.left_off.empty())
      return leave_off(phrase("marked_row", "the row is {}", stock_phrase(record.left_off)));
    if (!format_.keyed && is_commented_out(first, table_->plan.numbered_with_hash) &&
        table_->people.sources().front().kind != Kind::device) {
      return leave_off(phrase("commented_out", "the row is commented out"));
    }
  }
  return type == RowType::person ? read_person(record, first) : type;
}

/// Tells people from the rest. A `person` may yet have no identifier, or be left off.
RowType RowReader::read_identifiers(const Record& record, std::string_view first) {
  Table& table = *table_;
  const TotalsLabel label = format_.keyed ? TotalsLabel::no : totals_label(first);
  if (label != TotalsLabel::no) {
    const bool sums =
        label == TotalsLabel::yes && std::ranges::all_of(table.people.sources(), [&](const auto& source) {
          const std::string_view cell = record.cell(source.column);
          return source.kind != Kind::device && (is_round_amount(cell) || !looks_like_data(cell));
        });
    if (sums || !may_hold_identifier(record)) {
      table.furniture.note_totals(record.line);
      return RowType::skipped;
    }
    if (label == TotalsLabel::yes) {
      salvage(record, 0);
      return reject("the row looks like totals, but has a value where identifiers are");
    }
  }
  if (const std::string_view fault = fault_of_shape(record); !fault.empty()) {
    if (!may_hold_identifier(record) && is_comment(first)) return RowType::skipped;
    const std::size_t width = layout_.columns.size();
    salvage(record, std::max(record.cells.size(), width) - width);
    return reject(fault);
  }
  table.people.read(record);
  has_identifiers_ = true;
  // A repeated header would pass for a device.
  const bool trusted = !row_.person.empty() && row_.person.front().kind != Kind::device;
  if (trusted || format_.keyed) return RowType::person;
  if (repeats_header(record)) {
    table.furniture.note_header();
    return RowType::header;
  }
  if (!row_.person.empty() || may_hold_identifier(record)) return RowType::person;
  refuse_second_table(record);
  if (!seen_person_ && continues_header(record)) return RowType::skipped;
  switch (table.furniture.recognize(record)) {
    case Furniture::Piece::decoration:
      return RowType::skipped;
    case Furniture::Piece::nameless:
      return leave_off(phrase("nameless_row", "the row has neither a name nor an identifier"));
    case Furniture::Piece::none:
      break;
  }
  return RowType::person;
}

std::string_view RowReader::fault_of_shape(const Record& record) {
  const std::size_t width = table_->plan.layout.columns.size();
  if (!format_.delimited || record.cells.size() == width) return {};
  if (record.cells.size() > width && std::ranges::any_of(std::span{record.cells}.subspan(width), is_filled))
    return "the row has more cells than the file has columns; quote any cell that holds the separator";
  // A CCCD cut after nine digits would pass for a CMND.
  const bool cut = record.cells.size() < width && !std::exchange(seen_short_row_, true) &&
                   record.unterminated && seen_person_;
  return cut ? "the file ends in the middle of the row" : "";
}

RowType RowReader::read_person(const Record& record, std::string_view first) {
  Table& table = *table_;
  const auto aside = format_.keyed ? std::string_view{} : table.furniture.note_person(record, first);
  if (!aside.empty()) return leave_off(stock_phrase(aside));
  if (const Phrase* cause = table.filter.cause(record)) return leave_off(*cause);
  if (!row_.rejection.empty()) {
    const bool may_be_shifted = table.people.seems_swapped() ||
                                (format_.delimited && record.cells.size() < table.plan.layout.columns.size());
    if (row_.person.empty() || !settings_.options.skip_invalid || may_be_shifted) return RowType::rejected;
  }
  table.lookalikes.observe(record);  // Not before, since the cells of an unreadable row may be shifted.
  if (row_.person.empty())
    return row_.cells_left_off.empty() ? reject("the row has no identifier")
                                       : leave_off(*row_.cells_left_off.front());
  table.people.count_others(record);
  return table.details.read(record, row_) ? RowType::person : RowType::rejected;
}

void RowReader::salvage(const Record& record, std::size_t shift) {
  table_->people.salvage(record, shift);
  has_identifiers_ = true;
}

bool RowReader::may_hold_identifier(const Record& record) const {
  return std::ranges::any_of(table_->people.sources(), [&](const PersonReader::Source& source) {
    const std::string_view cell = record.cell(source.column);
    const auto digits = std::ranges::count_if(cell, is_digit);
    const bool labelled = totals_label(cell) != TotalsLabel::no;
    if (source.kind == Kind::device)
      return is_filled(cell) && !(labelled && (digits == 0 || contains(cell, ": ")));
    return looks_like_data(cell) && !(labelled && digits < 8);
  });
}

bool RowReader::repeats_header(const Record& record) const {
  return table_->plan.layout.has_header &&
         std::ranges::all_of(table_->people.sources(), [&](const PersonReader::Source& source) {
           std::string_view cell = record.cell(source.column);
           if (cell.starts_with("\xEF\xBB\xBF")) cell.remove_prefix(3);  // Where files were joined.
           return is_filled(cell) &&
                  trimmed(cell) == trimmed(table_->plan.layout.columns[source.column].header);
         });
}

/// As "Mobile" does under a merged "Phone".
bool RowReader::continues_header(const Record& record) const {
  return std::ranges::any_of(table_->people.sources(), [&](const PersonReader::Source& source) {
    return heading_of(record.cell(source.column)).field == field_of(source.kind);
  });
}

/// The rows under a different header would be read by the wrong columns.
void RowReader::refuse_second_table(const Record& record) const {
  if (!seen_person_ || std::ranges::any_of(record.cells, looks_like_data)) return;
  const bool differs = std::ranges::any_of(table_->people.sources(), [&](const PersonReader::Source& source) {
    const Field field = heading_of(record.cell(source.column)).field;
    return field != Field::ignore && field != field_of(source.kind);
  });
  if (!differs) return;
  throw Error{
      "invalid_file",
      phrase("second_table", "line {} is the header of a second table with other columns", record.line),
      "save each table as a file of its own"};
}

/// Two stray quotes make valid CSV of the rows between them.
void RowReader::refuse_swallowed_rows(const Record& record) const {
  const auto count = [](std::string_view text, char c) {
    return static_cast<std::size_t>(std::ranges::count(text, c));
  };
  const std::size_t width = table_->plan.layout.columns.size();
  for (const std::string_view cell : record.cells) {
    if (width < 2 || !contains(cell, '\n') ||
        count(cell, format_.separator) < count(cell, '\n') * (width - 1))
      continue;
    // The cell has the separators of whole rows. See whether an identifier stands where a row would have it.
    const std::size_t own_column =
        std::ranges::find(record.cells, cell.data(), &std::string_view::data) - record.cells.begin();
    std::size_t column = own_column;
    for (std::size_t start = 0; start < cell.size();) {
      const std::size_t end =
          std::min({cell.find(format_.separator, start), cell.find('\n', start), cell.size()});
      const bool foreign =
          column != own_column && column < width && kind_of(table_->plan.layout.columns[column].field);
      if (foreign && likeness_of(settings_.canonicalizer, cell.substr(start, end - start)).kind) {
        throw Error{"invalid_file",
                    phrase("open_quote", "a quote opened on line {} takes in the rows after it", record.line),
                    "close or remove it"};
      }
      column = end < cell.size() && cell[end] == '\n' ? 0 : column + 1;
      start = end + 1;
    }
  }
}

void RowReader::finish() const {
  const Table& table = *table_;
  const auto& columns = table.plan.layout.columns;
  table.lookalikes.finish();
  table.furniture.finish();
  for (const Merge& merge : format_.merges) {
    if (merge.first_line < table.plan.first_line || merge.column >= columns.size()) continue;
    if (!is_detail(columns[merge.column].field) && !table.filter.reads(merge.column)) continue;
    const auto is_merged_alike = [&](const PersonReader::Source& source) {
      return std::ranges::any_of(format_.merges, [&](const Merge& other) {
        return other.column == source.column && other.first_line == merge.first_line &&
               other.last_line == merge.last_line;
      });
    };
    if (std::ranges::all_of(table.people.sources(), is_merged_alike)) continue;  // The rows are one person's.
    throw Error{"ambiguous_file",
                phrase("merged_cells", "{} is merged over lines {} to {}, so only the first has its value",
                       column_name(table.plan.layout, merge.column), merge.first_line, merge.last_line),
                fmt::format("unmerge and fill the cells, or pass --column ignore={}", merge.column + 1)};
  }
}

RowType RowReader::reject(std::string_view reason) {
  row_.rejection = stock_phrase(reason);
  return RowType::rejected;
}

RowType RowReader::leave_off(const Phrase& cause) {
  row_.rejection = cause;
  return RowType::left_off;
}

}  // namespace soden::tables
