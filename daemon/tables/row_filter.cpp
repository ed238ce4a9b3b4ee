#include "daemon/tables/row_filter.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

bool is_about_role(Cue cue) { return cue == Cue::role || cue == Cue::perhaps_role; }

std::string_view cause_of(Cue cue) {
  if (is_about_role(cue)) return "the row is not the borrower's";
  if (cue == Cue::debt_group) return "the debt group is not one to list";
  return cue == Cue::owed ? "nothing is owed" : "the row is settled, deleted or in good standing";
}

bool has_nonzero_digit(std::string_view cell) {
  return std::ranges::any_of(cell, [](char c) { return c >= '1' && c <= '9'; });
}

}  // namespace

RowFilter::RowFilter(const Plan& plan, const Settings& settings) : settings_{settings} {
  for (const Condition& condition : settings.conditions) {
    const std::vector<std::size_t> columns = columns_named(condition, plan.layout, "--where");
    if (columns.size() > 1) {
      throw Error{"invalid_option",
                  fmt::format("--where names {}, which the file has twice", in_quotes(condition.header)),
                  fmt::format("give its position, such as {}", columns.front() + 1)};
    }
    // A row cannot have two values in one column, so conditions on it add up.
    auto test = std::ranges::find_if(tests_, [&](const Test& other) {
      return other.column == columns.front() && other.negated == condition.negated;
    });
    if (test == tests_.end()) {
      test = tests_.insert(test, {columns.front(),
                                  condition.negated,
                                  {},
                                  phrase("fails_condition", "{}: the row does not meet --where",
                                         column_name(plan.layout, columns.front()))});
    }
    test->values.insert(test->values.end(), condition.values.begin(), condition.values.end());
  }
  for (std::size_t i = 0; i < plan.uses.size(); ++i) {
    const Cue cue = plan.uses[i].cue;
    const bool is_category = plan.layout.columns[i].field == Field::category;
    if (is_category && cue == Cue::none) category_column_ = i;
    if (plan.layout.columns[i].field == Field::settled) settled_column_ = i;
    if (plan.layout.columns[i].field == Field::days_past_due) days_column_ = i;
    const bool is_chosen = plan.uses[i].chosen && !is_fact(plan.layout.columns[i].field);
    const auto is_tested = [&](bool negated) {
      return std::ranges::any_of(tests_,
                                 [&](const Test& t) { return t.column == i && t.negated == negated; });
    };
    if (cue == Cue::none || cue >= Cue::id_type || is_tested(false)) continue;
    const Phrase name = column_name(plan.layout, i);
    gauges_.push_back({i, cue, is_chosen || is_category || is_tested(true), is_category, name,
                       phrase("in_column", "{}: {}", name, stock_phrase(cause_of(cue)))});
  }
}

bool RowFilter::reads(std::size_t column) const {
  return std::ranges::count(tests_, column, &Test::column) > 0 ||
         std::ranges::any_of(gauges_, [&](const Gauge& gauge) {
           return gauge.column == column && gauge.cue != Cue::owed && gauge.cue != Cue::remark;
         });
}

const Phrase* RowFilter::weigh(const Record& record) {
  for (const Test& test : tests_) {
    if ((std::ranges::count(test.values, key_of(record.cell(test.column))) > 0) == test.negated)
      return &test.cause;
  }
  if (has_day_settled(record)) return weigh_settled(record);
  // A fraud or a debt that was written off leaves no balance, so a row's own word outweighs a zero.
  bool vouched = !is_blank(record.cell(category_column_));
  for (Gauge& gauge : gauges_) {
    gauge.latest = recall(gauge, trimmed(record.cell(gauge.column)));
    if (gauge.settled_by_option && gauge.latest == Says::perhaps_goes) gauge.latest = Says::goes;
    gauge.seen_known_word |= gauge.latest == Says::stays || gauge.latest == Says::goes;
    if (gauge.seen_known_word && gauge.unknown_word) refuse_unknown(gauge);
    if (gauge.latest == Says::goes) return &gauge.cause;
    vouched |= gauge.latest == Says::stays && (gauge.cue == Cue::status || gauge.cue == Cue::debt_group);
  }
  for (Gauge& gauge : gauges_) {
    if (gauge.latest == Says::perhaps_goes && !(vouched && gauge.cue == Cue::owed))
      refuse_hint(gauge, record.line);
    if (gauge.latest == Says::unknown && !gauge.settled_by_option) note_unknown(gauge, record);
  }
  return nullptr;
}

bool RowFilter::has_day_settled(const Record& record) const {
  const std::string_view cell = record.cell(settled_column_);
  if (!has_nonzero_digit(cell)) return false;
  std::string scratch;
  const DateReading date = read_date(tidy(cell, scratch), settings_.date_order, settings_.utc_offset);
  return !date.unset;  // One that cannot be read is rejected later, unless the row is left off.
}

const Phrase* RowFilter::weigh_settled(const Record& record) {
  // A loan book has its good customers too, so being in the file shows nothing.
  bool was_late =
      !is_blank(record.cell(category_column_)) || read_amount(trimmed(record.cell(days_column_))) >= 1;
  for (Gauge& gauge : gauges_) {
    const std::string_view cell = trimmed(record.cell(gauge.column));
    const Says says = recall(gauge, cell);
    if (is_about_role(gauge.cue)) {
      if (says == Says::perhaps_goes && !gauge.settled_by_option) refuse_hint(gauge, record.line);
      if (says == Says::unknown && !gauge.settled_by_option) note_unknown(gauge, record);
      if (says == Says::goes || says == Says::perhaps_goes) return &gauge.cause;
    } else if (gauge.cue == Cue::debt_group || gauge.mapped) {
      if (says != Says::stays && (gauge.mapped || says != Says::nothing)) return &gauge.cause;
      was_late |= says == Says::stays;
    } else if (says == Says::goes &&
               (gauge.cue == Cue::active ||
                vocabulary::struck_off.is_in(words_of(gauge.cue == Cue::ended ? gauge.name.text : cell)))) {
      return &gauge.cause;
    } else if (gauge.cue == Cue::status) {
      was_late |= says == Says::stays || says == Says::perhaps_goes;
    }
  }
  static const Phrase never_late =
      phrase("never_late", "the row is settled, and nothing in it says that it was late");
  return was_late ? nullptr : &never_late;
}

RowFilter::Says RowFilter::recall(Gauge& gauge, std::string_view cell) const {
  constexpr std::size_t max_known = 256;
  constexpr std::size_t max_bytes = 256;
  if (gauge.cue == Cue::owed && has_nonzero_digit(cell)) return Says::nothing;
  if (const auto known = gauge.known.find(cell); known != gauge.known.end()) return known->second;
  const Says says = read(gauge, cell);
  if (gauge.known.size() < max_known && cell.size() <= max_bytes) gauge.known.emplace(cell, says);
  return says;
}

RowFilter::Says RowFilter::read(const Gauge& gauge, std::string_view cell) const {
  if (gauge.cue == Cue::ended) return read_ended(cell);
  if (gauge.cue == Cue::active || gauge.cue == Cue::owed) {
    const std::optional<bool> flag =
        contains(cell, '0') && !has_nonzero_digit(cell) ? false : read_flag(cell);
    if (flag) return *flag ? Says::stays : gauge.cue == Cue::active ? Says::goes : Says::perhaps_goes;
    // Among ticks, an empty cell may be a no.
    if (is_blank(cell))
      return gauge.settled_by_option && gauge.cue == Cue::active ? Says::goes : Says::unknown;
    if (standing_of(words_of(cell)) == Standing::settled) return Says::goes;
    return Says::nothing;
  }
  if (is_blank(cell)) return Says::nothing;
  if (gauge.cue == Cue::debt_group) return read_debt_group(gauge, cell);
  const std::string words = words_of(cell);
  if (gauge.cue == Cue::remark) return speaks_of_settled(words) ? Says::perhaps_goes : Says::nothing;
  if (gauge.cue == Cue::perhaps_role) return is_other_role(words) ? Says::perhaps_goes : Says::nothing;
  if (gauge.cue == Cue::role) {
    if (vocabulary::borrower_role.spells(words, vocabulary::role_fillers)) return Says::stays;
    return is_other_role(words) ? Says::goes : Says::unknown;
  }
  if (gauge.mapped && settings_.category_of(cell)) return Says::stays;
  switch (standing_of(words)) {
    case Standing::owing:
      return Says::stays;
    case Standing::settled:
      return Says::goes;
    case Standing::mixed:
      return Says::perhaps_goes;
    case Standing::unknown:
      break;
  }
  return settings_.category_named(cell) ? Says::stays : Says::unknown;
}

RowFilter::Says RowFilter::read_debt_group(const Gauge& gauge, std::string_view cell) const {
  const std::optional<int> group = debt_group_of(words_of(cell));
  if (gauge.mapped && settings_.category_of_group(cell)) return Says::stays;
  if (!group) return Says::unknown;
  if (gauge.mapped && !settings_.maps.empty()) return Says::goes;
  // Groups 3 to 5 are bad debt. Group 2 is only late, which takes a category or an option to say.
  const bool may_be_late = gauge.settled_by_option || category_column_ != SIZE_MAX;
  return *group >= (may_be_late ? 2 : 3) ? Says::stays : Says::perhaps_goes;
}

RowFilter::Says RowFilter::read_ended(std::string_view cell) const {
  using namespace std::chrono;
  if (const auto flag = read_flag(cell)) return *flag ? Says::goes : Says::stays;
  if (is_blank(cell)) return Says::nothing;
  if (std::ranges::none_of(cell, is_digit)) {
    const Standing standing = standing_of(words_of(cell));
    if (standing == Standing::settled) return Says::goes;
    return standing == Standing::owing ? Says::stays : Says::perhaps_goes;
  }
  // It is the day on which the row ended, or else an amount paid so far.
  const DateReading date = read_date(cell, settings_.date_order);
  if (date.order_in_doubt) return Says::goes;
  const bool is_day = date.refusal.empty() && !date.unset && !(all_digits(cell) && cell.ends_with("000"));
  if (is_day && date.day >= Day{2000y / January / 1} && date.day <= settings_.options.today + days{1})
    return Says::goes;
  return standing_of(words_of(cell)) == Standing::settled ? Says::perhaps_goes : Says::nothing;
}

/// A word that every row has sets none apart. Beside any other, it may be the one that means "paid".
void RowFilter::note_unknown(Gauge& gauge, const Record& record) {
  const std::string_view cell = record.cell(gauge.column);
  if (gauge.unknown_word == cell) return;
  const bool differs = gauge.unknown_word && key_of(*gauge.unknown_word) != key_of(cell) && !is_blank(cell);
  if (!gauge.unknown_word) gauge.unknown_word = cell;
  if (gauge.unknown_line == 0 || differs) gauge.unknown_line = record.line;
  if (differs || gauge.seen_known_word) refuse_unknown(gauge);
}

void RowFilter::refuse_unknown(const Gauge& gauge) {
  throw Error{"ambiguous_file",
              phrase("status_in_doubt", "{} may say {}, but its value on line {} is not one that soden knows",
                     gauge.name, is_about_role(gauge.cue) ? "whose each row is" : "which rows are settled",
                     gauge.unknown_line),
              fmt::format("name the values to take, as in --where {0}=VALUE,VALUE, or pass --column "
                          "ignore={0} to take every row",
                          gauge.column + 1)};
}

void RowFilter::refuse_hint(const Gauge& gauge, std::uint64_t line) {
  const std::size_t position = gauge.column + 1;
  if (gauge.cue == Cue::debt_group) {
    throw Error{
        "ambiguous_file",
        phrase("debt_group_in_doubt", "{} has a debt group on line {} that is not bad debt", gauge.name,
               line),
        fmt::format("name the groups to list, as in --where {0}=3,4,5 or --map 3,4,5=default, or pass "
                    "--column ignore={0} to list every row",
                    position)};
  }
  const bool role = is_about_role(gauge.cue);
  throw Error{"ambiguous_file",
              phrase("row_in_doubt", "{} suggests that the row on line {} {}", gauge.name, line,
                     role                     ? "is not the borrower's"
                     : gauge.cue == Cue::owed ? "owes nothing"
                                              : "is settled"),
              fmt::format("pass --column {0}={1} to leave such rows off, or --column ignore={1} to take them",
                          role ? "role" : "status", position)};
}

}  // namespace soden::tables
