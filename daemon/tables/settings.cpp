#include "daemon/tables/settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/headers.hpp"
#include "daemon/tables/limits.hpp"
#include "keys/error.hpp"

namespace soden::tables {
namespace {

ColumnChoice parse_choice(std::string_view text) {
  const std::size_t equals = std::min(text.find('='), text.size());
  std::string name = fold(text.substr(0, equals));
  std::ranges::replace(name, ' ', '_');
  const std::string_view column = trimmed(text.substr(std::min(equals + 1, text.size())));
  const auto position = number_of(column);
  const bool has_column = position ? *position >= 1 && *position <= max_columns : !column.empty();
  for (int value = 0; has_column && value <= static_cast<int>(Field::outcome); ++value) {
    const auto field = static_cast<Field>(value);
    if (name_of(field) != name) continue;
    return position ? ColumnChoice{field, *position - 1, {}} : ColumnChoice{field, {}, std::string{column}};
  }
  throw Error{"invalid_option", fmt::format("--column {} is not FIELD=COLUMN", in_quotes(text)),
              "give phone, national_id, email, bank_account, bank_code, device, category, listed, expires, "
              "reference, applied, repaid, defaulted or ignore, then = and a header or a position from 1"};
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

bool ColumnChoice::names(std::string_view cell) const {
  if (position || cell.size() > 4 * header.size() + 64) return false;
  const std::string folded = fold(header);
  return folded.empty() ? trimmed(cell) == header : fold(cell) == folded;
}

Settings::Settings(const FileOptions& given)
    : options{given},
      canonicalizer{given.region},
      date_order{parse_date_order(given.date_format, canonicalizer.region())},
      separator{parse_separator(given.separator)} {
  for (const std::string& text : given.columns) choices.push_back(parse_choice(text));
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
