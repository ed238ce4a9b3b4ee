#include "daemon/tables/settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/limits.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/vocabulary.hpp"
#include "keys/error.hpp"

namespace soden::tables {
namespace {

std::optional<ColumnName> parse_column(std::string_view text) {
  text = trimmed(text);
  const auto position = number_of(text);
  if (position ? *position < 1 || *position > max_columns : text.empty()) return std::nullopt;
  return position ? ColumnName{*position - 1, {}} : ColumnName{{}, std::string{text}};
}

ColumnChoice parse_choice(std::string_view text) {
  const std::size_t equals = std::min(text.find('='), text.size());
  std::string name = fold(text.substr(0, equals));
  std::ranges::replace(name, ' ', '_');
  const auto column = parse_column(text.substr(std::min(equals + 1, text.size())));
  for (int value = 0; column && value <= static_cast<int>(Field::id_type); ++value) {
    if (name_of(static_cast<Field>(value)) == name) return {*column, static_cast<Field>(value)};
  }
  throw Error{"invalid_option", fmt::format("--column {} is not FIELD=COLUMN", in_quotes(text)),
              "give phone, national_id, email, bank_account, bank_code, device, category, listed, expires, "
              "amount, days_past_due, settled, reference, applied, repaid, defaulted, status, role, id_type "
              "or ignore, then = and a header or "
              "a position from 1"};
}

/// The values, and the whole list too, since a value may have a comma in it.
std::vector<std::string> parse_values(std::string_view list) {
  std::vector<std::string> keys = keys_in(list);
  if (keys.size() > 1 && std::ranges::any_of(list, is_letter)) keys.push_back(key_of(list));
  return keys;
}

// Neither this nor `parse_map` quotes its text, which may have an identifier in it.
Condition parse_condition(std::string_view text) {
  const std::size_t equals = text.find('=');
  std::string_view name = text.substr(0, equals);
  const bool negated = name.ends_with('!');
  if (negated) name.remove_suffix(1);
  const auto column = parse_column(name);
  if (equals == std::string_view::npos || !column || name.ends_with('<') || name.ends_with('>')) {
    throw Error{"invalid_option", phrase("bad_condition", "a --where is not COLUMN=VALUE or COLUMN!=VALUE"),
                "give a header or a position from 1, then = or !=, then values divided by commas"};
  }
  return {*column, negated, parse_values(text.substr(equals + 1))};
}

void parse_map(std::string_view text, Settings& settings) {
  const std::size_t equals = text.rfind('=');
  const auto category = equals == 0 || equals == std::string_view::npos
                            ? std::nullopt
                            : settings.category_named(trimmed(text.substr(equals + 1)));
  if (!category) {
    throw Error{"invalid_option", phrase("bad_map", "a --map is not VALUE=CATEGORY"),
                fmt::format("give values divided by commas, then = and one of {}",
                            fmt::join(settings.options.categories, ", "))};
  }
  for (std::string& key : parse_values(text.substr(0, equals))) {
    if (settings.maps.emplace(std::move(key), *category).first->second == *category) continue;
    throw Error{"invalid_option", phrase("map_twice", "--map gives one value two categories"),
                "name each value once; case and accents do not tell values apart"};
  }
}

DateOrder parse_date_order(std::string_view format, std::string_view region) {
  if (format.empty())
    return region == "US" || region == "PH" ? DateOrder::unknown : DateOrder::day_first_assumed;
  // "DD/MM/YYYY" and "%d/%m/%Y" say the same as "dmy".
  std::string order;
  for (const char c : format) {
    if (is_letter(c) && !order.ends_with(to_lower(c))) order += to_lower(c);
  }
  if (order == "dmy") return DateOrder::day_first;
  if (order == "mdy") return DateOrder::month_first;
  if (order == "ymd") return DateOrder::year_first;
  throw Error{"invalid_option", fmt::format("--date-format {} is not known", in_quotes(format)),
              "give dmy, mdy or ymd"};
}

std::optional<char> parse_separator(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "none") return '\0';
  if (text.size() == 1 && is_ascii(text[0]) && !contains("\"\r\n", text[0])) return text[0];
  throw Error{"invalid_option", fmt::format("--separator {} is not usable", in_quotes(text)),
              "give one ASCII character other than a quote, or tab, or none"};
}

}  // namespace

bool ColumnName::names(std::string_view cell) const {
  if (position || cell.size() > 4 * header.size() + 64) return false;
  const std::string folded = fold(header);
  return folded.empty() ? trimmed(cell) == header : fold(cell) == folded;
}

Settings::Settings(const FileOptions& given)
    : options{given},
      canonicalizer{given.region},
      keeps{keeps_of(given)},
      utc_offset{forms::utc_offset_of(canonicalizer.region())},
      date_order{parse_date_order(given.date_format, canonicalizer.region())},
      separator{parse_separator(given.separator)} {
  for (const std::string& text : given.columns) choices.push_back(parse_choice(text));
  for (const std::string& text : given.conditions) conditions.push_back(parse_condition(text));
  for (const std::string& text : given.maps) parse_map(text, *this);
}

std::optional<std::uint8_t> Settings::category_of(std::string_view value) const {
  if (value.size() > 256) return std::nullopt;
  const std::string key = key_of(value);
  if (const auto mapped = maps.find(key); mapped != maps.end()) return mapped->second;
  if (const auto named = category_named(value)) return named;
  for (const auto& [category, terms] : vocabulary::categories) {
    if (terms.has(key)) return category_named(category);
  }
  return std::nullopt;
}

std::optional<std::uint8_t> Settings::category_of_group(std::string_view value) const {
  const std::optional<int> group = debt_group_of(words_of(value));
  if (!group) return category_of(value);
  for (const auto& [key, category] : maps) {
    if (debt_group_of(words_of(key)) == group) return category;
  }
  return std::nullopt;
}

std::optional<std::uint8_t> Settings::category_named(std::string_view name) const {
  const auto& categories = options.categories;
  auto found = std::ranges::find(categories, name);
  if (found == categories.end() && name.size() <= 256) {
    const std::string folded = fold(name);
    found = std::ranges::find(categories, folded);
    if (found == categories.end() && !folded.empty()) found = std::ranges::find(categories, folded, fold);
  }
  if (found == categories.end()) return std::nullopt;
  return static_cast<std::uint8_t>(found - categories.begin());
}

}  // namespace soden::tables
