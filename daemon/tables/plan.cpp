#include "daemon/tables/plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/owners.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

bool says_the_same(Field one, Field other) { return one == other || (is_outcome(one) && is_outcome(other)); }

/// Whether some row's cell in that column is short enough to be a label, and its words are as `holds` says.
template <typename Holds>
bool any_label(std::span<const Record> rows, std::size_t column, Holds holds) {
  return std::ranges::any_of(rows, [&](const Record& record) {
    const std::string_view cell = record.cell(column);
    return cell.size() <= 64 && std::ranges::any_of(cell, is_letter) && holds(words_of(cell));
  });
}

void apply_column_choices(Plan& plan, const Settings& settings) {
  for (const ColumnChoice& choice : settings.choices) {
    for (const std::size_t i : columns_named(choice, plan.layout, "--column")) {
      if (plan.uses[i].chosen && plan.layout.columns[i].field != choice.field) {
        throw Error{"invalid_option",
                    phrase("column_twice", "--column gives {} two meanings", column_name(plan.layout, i)),
                    "name each column once"};
      }
      plan.layout.columns[i].field = choice.field;
      plan.uses[i].chosen = plan.uses[i].excused = true;
    }
  }
}

/// Tax codes look like phones, and "Loại" is as often the kind of customer as the category.
void excuse_false_friends(Plan& plan, std::span<const Heading> headings, std::span<const Record> rows,
                          const Settings& settings) {
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::string words = words_of(plan.layout.columns[i].header);
    if (vocabulary::tax_code.is_in(words) && !vocabulary::identifier_names.is_in(words))
      plan.uses[i].excused = true;
    if (headings[i].field != Field::category) continue;
    const auto is_type = [](const std::string& value) {
      return vocabulary::customer_type.spells(value, vocabulary::name);
    };
    const auto is_category = [&](const std::string& value) {
      return settings.category_of(value).has_value();
    };
    if (any_label(rows, i, is_type) && !any_label(rows, i, is_category)) plan.uses[i].excused = true;
  }
}

void apply_headings(Plan& plan, std::span<const Heading> headings) {
  auto& columns = plan.layout.columns;
  // Identifier columns add up. Any other field goes to --column, else exact headers, else vague ones.
  for (const bool vague : {false, true}) {
    const Layout before = plan.layout;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Field field = headings[i].field;
      if (plan.uses[i].excused || headings[i].vague != vague) continue;
      const bool is_taken = std::ranges::any_of(
          before.columns, [&](const Column& other) { return says_the_same(other.field, field); });
      if (!is_taken || (kind_of(field) && !vague)) columns[i].field = field;
    }
  }
  // An "account" with no bank beside it is as likely a loan's, and a bank alone identifies nobody.
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool lone_account = columns[i].field == Field::bank_account && headings[i].vague;
    if (lone_account && !plan.uses[i].excused && !plan.layout.has(Field::bank_code))
      columns[i].field = Field::ignore;
  }
  if (plan.layout.has(Field::bank_account)) return;
  for (Column& column : columns) {
    if (column.field == Field::bank_code) column.field = Field::ignore;
  }
}

/// The cue of a column with an unknown header, by its values.
Cue cue_in(std::span<const Record> rows, std::size_t column, bool may_be_role) {
  const auto is_role = [](const std::string& words) {
    return vocabulary::acquaintance.spells(words, vocabulary::role_fillers);
  };
  const auto is_borrower = [](const std::string& words) {
    return vocabulary::borrower_role.spells(words, vocabulary::role_fillers);
  };
  // A word as short as "ref" is a role only beside the borrower's.
  if (may_be_role && (any_label(rows, column, is_role) ||
                      (any_label(rows, column, is_borrower) && any_label(rows, column, is_other_role)))) {
    return Cue::perhaps_role;
  }
  const auto is_settled = [](const std::string& words) {
    return speaks_of_settled(words) &&
           (vocabulary::settled_openers.opens(words) || vocabulary::settled.opens(words) ||
            vocabulary::settled_word.opens(words));
  };
  return any_label(rows, column, is_settled) ? Cue::remark : Cue::none;
}

Cue chosen_cue(Field field, Cue by_header) {
  const bool tells_standing = by_header >= Cue::status && by_header <= Cue::owed;
  if (field == Field::status) return tells_standing ? by_header : Cue::status;
  if (field == Field::category)
    return by_header == Cue::status || by_header == Cue::debt_group ? by_header : Cue::none;
  if (field == Field::amount && by_header == Cue::owed) return by_header;
  if (field == Field::role) return Cue::role;
  if (field == Field::id_type) return Cue::id_type;
  return field == Field::ignore && by_header > Cue::id_type ? by_header : Cue::none;
}

void find_cues(Plan& plan, std::span<const Heading> headings, std::span<const Record> rows,
               const Settings& settings) {
  auto& columns = plan.layout.columns;
  // Where a row has a second person, "Quan hệ" is about that one, and not about the row.
  bool has_others = false;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_passed_over =
        kind_of(headings[i].field) && plan.uses[i].excused && columns[i].field == Field::ignore;
    has_others = has_others || is_passed_over || names_acquaintance(words_of(columns[i].header));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ColumnUse& use = plan.uses[i];
    Cue cue = cue_of(columns[i].header);
    if (use.chosen) {
      cue = chosen_cue(columns[i].field, cue);
    } else if (use.excused || columns[i].field != Field::ignore) {
      cue = Cue::none;
    } else if (cue == Cue::serial) {
      // "TT" is short for both "thứ tự" and "tình trạng".
      if (cue_in(rows, i, false) == Cue::remark) cue = Cue::remark;
    } else if (cue == Cue::none) {
      const bool is_relation =
          vocabulary::relation.spells(words_of(columns[i].header), vocabulary::relation_fillers);
      cue = !is_relation ? cue_in(rows, i, !has_others) : has_others ? Cue::none : Cue::role;
    }
    use.cue = cue >= Cue::role || settings.wants_owing() ? cue : Cue::none;
    if (columns[i].field != Field::ignore || use.cue == Cue::none) continue;
    if (cue <= Cue::debt_group) columns[i].field = Field::status;
    if (cue == Cue::role) columns[i].field = Field::role;
    if (cue == Cue::id_type) columns[i].field = Field::id_type;
  }
}

/// With no column of categories, `--map` is about the debt groups, or else the status.
void find_mapped_column(Plan& plan) {
  auto& columns = plan.layout.columns;
  for (const Cue cue : {Cue::debt_group, Cue::status}) {
    const auto fits = [&](const Column& column) {
      const bool is_free = column.field == Field::status || !plan.uses[&column - columns.data()].excused;
      return is_free && cue_of(column.header) == cue;
    };
    const auto count = std::ranges::count_if(columns, fits);
    if (count > 1) break;
    if (count == 0) continue;
    std::ranges::find_if(columns, fits)->field = Field::category;
    return;
  }
  throw Error{"ambiguous_file",
              phrase("no_column_to_map", "no single column is clearly the one that --map reads"),
              "name it as in --column category=2"};
}

void refuse_rival_columns(const Layout& layout, Content content) {
  const auto count = [&](Field field) { return std::ranges::count(layout.columns, field, &Column::field); };
  for (auto first = layout.columns.begin(); first != layout.columns.end(); ++first) {
    const Field field = first->field;
    if (!is_detail(field) || content == Content::contracts) continue;
    const auto second = std::find_if(first + 1, layout.columns.end(),
                                     [&](const Column& other) { return says_the_same(other.field, field); });
    if (second == layout.columns.end()) continue;
    const auto position = static_cast<std::size_t>(first - layout.columns.begin());
    throw Error{"ambiguous_file",
                phrase("columns_rival", "{} and {} could both be `{}`", column_name(layout, position),
                       column_name(layout, second - layout.columns.begin()), name_of(field)),
                fmt::format("choose one by position, as in --column {}={}", name_of(field), position + 1)};
  }
  if (count(Field::bank_code) > 0 && count(Field::bank_code) != count(Field::bank_account)) {
    throw Error{"ambiguous_file",
                phrase("banks_unpaired", "the columns of bank codes and of accounts do not pair up"),
                "give each account column one bank column, or leave some out with --column ignore=COLUMN"};
  }
}

/// A loan's or a card's end, taken for the listing's, would drop defaulters or keep them for decades.
void refuse_foreign_expiry(const Plan& plan, const Headers& headers, std::span<const Record> rows,
                           const Settings& settings) {
  const auto& columns = plan.layout.columns;
  const auto expiry = std::ranges::find(columns, Field::expires, &Column::field);
  const auto column = static_cast<std::size_t>(expiry - columns.begin());
  if (expiry == columns.end() || plan.uses[column].chosen ||
      trimmed(expiry->header) == name_of(Field::expires))
    return;
  if (column > 0 && columns[column - 1].field == Field::listed &&
      !heading_of(columns[column - 1].header).vague)
    return;
  const auto has_passed = [&](const Record& record) {
    const DateReading date = read_date(trimmed(record.cell(column)), settings.date_order);
    return date.refusal.empty() && !date.unset && date.day < settings.options.today;
  };
  const bool may_be_due = !plan.layout.has(Field::listed) && std::ranges::any_of(rows, has_passed);
  std::string beside;
  if (may_be_due && column > 0 && columns[column - 1].field == Field::national_id)
    beside = "it follows " + column_name(plan.layout, column - 1).text;
  for (std::size_t i = 0; i < columns.size() && beside.empty(); ++i) {
    const std::string words = words_of(columns[i].header);
    if (vocabulary::has_own_end.is_in(words) || (may_be_due && vocabulary::of_a_loan.is_in(words)))
      beside = "the file has " + column_name(plan.layout, i).text;
  }
  const std::span<const std::string> captions = captions_of(headers);
  for (std::size_t i = std::min(column + 1, captions.size()); i-- > 0;) {
    if (!is_filled(captions[i])) continue;
    const std::string words = words_of(captions[i]);
    if (vocabulary::of_a_loan.is_in(words) || vocabulary::identifier_names.is_in(words))
      beside = "of the caption over it";
    break;
  }
  if (beside.empty()) return;
  throw Error{"ambiguous_file",
              phrase("expiry_in_doubt", "{} may be when a loan or a card ends, and not the listing, since {}",
                     column_name(plan.layout, column), beside),
              fmt::format("pass --column ignore={0} if so, or --column expires={0} if not", column + 1)};
}

}  // namespace

std::vector<std::size_t> columns_named(const ColumnName& name, const Layout& layout,
                                       std::string_view option) {
  const auto& columns = layout.columns;
  // Accents can be all that tells two headers apart.
  const bool exact =
      std::ranges::any_of(columns, [&](const Column& c) { return trimmed(c.header) == name.header; });
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool named = exact ? trimmed(columns[i].header) == name.header : name.names(columns[i].header);
    if (name.position ? *name.position == i : named) found.push_back(i);
  }
  if (!found.empty()) return found;
  throw Error{"invalid_option",
              phrase("no_such_column", "{} names {}, which the file does not have", option,
                     name.position ? fmt::format("column {}", *name.position + 1) : in_quotes(name.header)),
              fmt::format("give a header as the file spells it, or a position from 1 to {}", columns.size())};
}

Plan plan_columns(const Headers& headers, std::span<const Record> rows, const Settings& settings) {
  const Content content = settings.options.content;
  const std::span<const std::string> captions = captions_of(headers);
  Plan plan;
  std::vector<Heading> headings;
  for (const std::string& cell : headers.cells) {
    // A header that is merged down over two rows is in the upper one.
    const std::size_t i = headings.size();
    const bool is_above =
        !is_filled(cell) && i < captions.size() &&
        (heading_of(captions[i], content).field != Field::ignore || cue_of(captions[i]) != Cue::none);
    plan.layout.columns.push_back({is_above ? captions[i] : cell});
    headings.push_back(heading_of(plan.layout.columns.back().header, content));
  }
  plan.uses.resize(headings.size());
  apply_column_choices(plan, settings);
  find_owners(plan, headers, headings, settings);
  excuse_false_friends(plan, headings, rows, settings);
  apply_headings(plan, headings);
  find_cues(plan, headings, rows, settings);
  for (std::size_t i = 0; i < plan.uses.size(); ++i) {
    Field& field = plan.layout.columns[i].field;
    const bool is_chosen_fact = content == Content::listings && is_fact(field) && plan.uses[i].chosen;
    if (!is_read(field, content) && !is_chosen_fact) field = Field::ignore;
  }
  if (content == Content::listings && !settings.maps.empty() && !plan.layout.has(Field::category))
    find_mapped_column(plan);
  refuse_rival_columns(plan.layout, content);
  refuse_foreign_expiry(plan, headers, rows, settings);
  return plan;
}

void require_columns(const Layout& layout, Content content) {
  const auto require = [&](Field field, std::string_view what) {
    if (std::ranges::any_of(layout.columns,
                            [&](const Column& column) { return says_the_same(column.field, field); }))
      return;
    throw Error{"ambiguous_file",
                phrase("missing_column", "no column is known to hold {}", stock_phrase(what)),
                fmt::format("head one {0}, or name it as in --column {0}=2", name_of(field))};
  };
  if (content == Content::borrowers) require(Field::reference, "your reference for each borrower");
  if (!has_outcomes(content)) return;
  require(Field::applied, "the day of each application");
  require(Field::repaid, "whether each loan was repaid");
}

}  // namespace soden::tables
