#include "daemon/tables/details.hpp"

#include <algorithm>
#include <chrono>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "daemon/identifiers/remarks.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {

namespace {

double unit_stated_in(std::string_view header) {
  const std::string words = words_of(header);
  if (vocabulary::billions.is_in(words)) return 1e9;
  return vocabulary::millions.is_in(words) ? 1e6 : vocabulary::thousands.is_in(words) ? 1e3 : 1;
}

}  // namespace

Details::Details(const Plan& plan, const Settings& settings) : settings_{settings} {
  for (std::size_t i = 0; i < plan.uses.size(); ++i) {
    const auto& [header, field] = plan.layout.columns[i];
    if (!is_detail(field)) continue;
    const auto stated = settings.options.date_format.empty() ? order_stated_in(header) : std::nullopt;
    sources_.push_back({i, field, column_name(plan.layout, i), stated.value_or(settings.date_order),
                        cue_of(header) == Cue::debt_group,
                        !plan.uses[i].chosen && boost::iequals(trimmed(header), "id"),
                        unit_stated_in(header)});
  }
}

bool Details::read(const Record& record, Row& row) {
  gathered_.clear();
  return std::ranges::all_of(sources_, [&](const Source& source) {
    if (settings_.options.content == Content::contracts) {
      gather_reference(source, record.cell(source.column), row);
      return true;
    }
    if (source.field == Field::reference) return read_reference(source, record.cell(source.column), row);
    if (is_fact(source.field) && settings_.options.content == Content::listings)
      return read_fact(source, tidy(record.cell(source.column), scratch_), row);
    if (source.field == Field::amount) {
      row.amount = read_amount(tidy(record.cell(source.column), scratch_));
      return row.amount || refuse(source, "amount", "is missing, or is no sum of money", row);
    }
    if (source.field != Field::category && !is_outcome(source.field)) {
      const auto day = read_plain_date(record.cell(source.column), source.order);
      return day ? take_day(source, *day, row)
                 : read_day(source, tidy(record.cell(source.column), scratch_), row);
    }
    const std::string_view text = tidy(record.cell(source.column), scratch_);
    if (source.field == Field::category) return read_category(source, text, row);
    row.repaid = read_outcome(source.field, text);
    return row.repaid.has_value() ||
           refuse(source, "outcome",
                  source.field == Field::outcome
                      ? "is not repaid or defaulted; for 1 and 0, head the column with the one that 1 means"
                      : "is not yes or no, or 1 or 0",
                  row);
  });
}

bool Details::read_category(const Source& source, std::string_view text, Row& row) {
  constexpr std::size_t max_known = 256;
  if (text.empty()) return true;
  if (const auto known = known_categories_.find(text); known != known_categories_.end()) {
    row.category = known->second;
    return true;
  }
  row.category = source.has_debt_groups ? settings_.category_of_group(text) : settings_.category_of(text);
  if (row.category && known_categories_.size() < max_known) known_categories_.emplace(text, *row.category);
  return row.category || is_blank(text) ||
         refuse_with(source, "category",
                     phrase("bad_category", "is not one of {}",
                            fmt::to_string(fmt::join(settings_.options.categories, ", "))),
                     row);
}

bool Details::read_fact(const Source& source, std::string_view text, Row& row) const {
  row.has_fact_columns = true;
  if (is_blank(text)) return true;
  if (source.field == Field::settled) return read_flag(text) == false || read_day(source, text, row);
  const std::optional<double> number = read_amount(text);
  if (source.field == Field::amount) {
    if (number) row.amount = *number * source.unit;
    return number || refuse(source, "amount", "is no sum of money", row);
  }
  if (number) row.days_past_due = static_cast<std::uint64_t>(*number);
  return number || refuse(source, "number of days", "is not a number from 0 up", row);
}

bool Details::read_day(const Source& source, std::string_view text, Row& row) const {
  const Field field = source.field;
  const DateReading date =
      text.empty() ? DateReading{.unset = true} : read_date(text, source.order, settings_.utc_offset);
  if (date.order_in_doubt) {
    throw Error{"ambiguous_file",
                phrase("dates_in_doubt", "the date on line {} in {} {}", row.line, source.name, date.refusal),
                "pass --date-format mdy if the file's dates are month-first, or --date-format dmy if not"};
  }
  if (date.unset || (!date.refusal.empty() && is_blank(text)))
    return field != Field::applied || refuse(source, "date", "is missing", row);
  if (!date.refusal.empty()) return refuse(source, "date", date.refusal, row);
  return take_day(source, date.day, row);
}

bool Details::take_day(const Source& source, Day day, Row& row) const {
  const Field field = source.field;
  // One day's grace, since `today` is in UTC.
  if (field != Field::expires && day > settings_.options.today + std::chrono::days{1})
    return refuse(source, field == Field::listed ? "day listed" : "date", "is in the future", row);
  (field == Field::listed    ? row.listed
   : field == Field::applied ? row.applied
   : field == Field::settled ? row.settled
                             : row.expires) = day;
  return !row.listed || !row.expires || *row.listed <= *row.expires ||
         refuse(source, "expiry", "is before the day listed", row);
}

bool Details::read_reference(const Source& source, std::string_view cell, Row& row) {
  row.reference = trimmed(cell);
  // What keeps a spreadsheet from taking it for a number is no part of it.
  if (std::ranges::all_of(row.reference, is_ascii)) row.reference = tidy(row.reference, reference_);
  // A bare "ID" heads a lender's own numbers as often as national IDs, which must not be stored.
  if (source.may_hold_ids) {
    if (const Likeness likeness = likeness_of(settings_.canonicalizer, row.reference); likeness.sure) {
      throw Error{"ambiguous_file",
                  phrase("reference_in_doubt", "{} may be your reference, but holds a {} on line {}",
                         source.name, name_of(*likeness.kind), row.line),
                  fmt::format("pass --column reference={0} or --column {1}={0}", source.column + 1,
                              name_of(*likeness.kind))};
    }
  }
  const std::string_view refusal = refusal_of_reference(row.reference, row.person);
  return refusal.empty() || refuse(source, "reference", refusal, row);
}

void Details::gather_reference(const Source& source, std::string_view cell, Row& row) {
  const std::string_view reference = tidy(trimmed(cell), reference_);
  if (!refusal_of_reference(reference, row.person).empty() ||
      (source.may_hold_ids && likeness_of(settings_.canonicalizer, reference).sure))
    return;
  row.reference = gathered_.append(gathered_.empty() ? "" : " / ").append(reference);
}

bool Details::refuse_with(const Source& source, std::string_view subject, const Phrase& reason, Row& row) {
  row.rejection = phrase("bad_cell", "{}: the {} {}", source.name, subject, reason);
  return false;
}

}  // namespace soden::tables
