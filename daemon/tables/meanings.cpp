#include "daemon/tables/meanings.hpp"

#include <algorithm>
#include <charconv>
#include <regex>
#include <string>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

/// The two words before `at`, which may qualify it, as in "not yet paid".
std::string_view words_before(std::string_view words, std::size_t at) {
  std::size_t start = at;
  for (int word = 0; word < 2 && start > 1; ++word) start = words.rfind(' ', start - 2) + 1;
  return trimmed(words.substr(start, at - start));
}

bool is_denied(std::string_view words, std::size_t at) {
  return vocabulary::denial.is_in(words_before(words, at));
}

bool has_happened(std::string_view words, std::size_t at) {
  return vocabulary::already.opens(words.substr(at)) ||
         (!is_denied(words, at) && !vocabulary::delay.is_in(words_before(words, at)));
}

}  // namespace

Standing standing_of(std::string_view words) {
  constexpr std::size_t nowhere = std::string_view::npos;
  const std::size_t settled = vocabulary::settled.find_in(words);
  const std::size_t owing = vocabulary::owing.find_in(words);
  if (vocabulary::in_part.is_in(words)) return Standing::owing;
  if (settled != nowhere) {
    // An owing word may be part of the settled one, as in "không còn nợ".
    if (vocabulary::settled.spells(words, vocabulary::standing_fillers)) return Standing::settled;
    if (!has_happened(words, settled)) return Standing::owing;
    return owing != nowhere && !is_denied(words, owing) ? Standing::mixed : Standing::settled;
  }
  if (owing != nowhere) {
    const std::size_t paid = vocabulary::settled_word.find_in(words);
    const bool contradicted = is_denied(words, owing) || (paid != nowhere && has_happened(words, paid));
    // "Đã xóa nợ" is written off, though it starts as "deleted" does.
    return contradicted && !vocabulary::written_off.is_in(words) ? Standing::mixed : Standing::owing;
  }
  const bool over = vocabulary::settled_word.spells(words, vocabulary::standing_fillers) ||
                    vocabulary::good_standing.spells(words, vocabulary::standing_fillers);
  return over ? Standing::settled : Standing::unknown;
}

bool speaks_of_settled(std::string_view words) {
  const std::size_t at = vocabulary::settled.find_in(words);
  if (at != std::string_view::npos) {
    return has_happened(words, at) && !vocabulary::leaving_out.is_in(words.substr(0, at)) &&
           !vocabulary::in_part.is_in(words);
  }
  // A number after "paid" is more likely an instalment than the end.
  return vocabulary::settled_word.is_in(words) && std::ranges::none_of(words, is_digit) &&
         vocabulary::settled_word.spells(words, vocabulary::standing_fillers) &&
         !vocabulary::written_off.is_in(words);
}

bool names_acquaintance(std::string_view words) {
  std::string unnumbered{words};
  std::erase_if(unnumbered, is_digit);
  return vocabulary::acquaintance.is_in(unnumbered) ||
         vocabulary::family.spells(words, vocabulary::owner_fillers);
}

bool is_other_role(std::string_view words) {
  return names_acquaintance(words) || vocabulary::staff.is_in(words) ||
         vocabulary::family.spells(words, vocabulary::remark_fillers) ||
         vocabulary::other_role.spells(words, vocabulary::role_fillers);
}

std::optional<int> debt_group_of(std::string_view words) {
  if (const std::size_t digit = words.find_first_of("123456789"); digit != std::string_view::npos) {
    const bool alone = digit + 1 == words.size() || !is_digit(words[digit + 1]);
    return alone && words[digit] <= '5' ? std::optional{words[digit] - '0'} : std::nullopt;
  }
  // From the worst, since the numeral III is also spelled by I.
  for (const int group : {4, 5, 3, 2, 1}) {
    if (vocabulary::debt_groups.at(group - 1).spells(words, vocabulary::debt_group_value_fillers))
      return group;
  }
  return std::nullopt;
}

std::optional<bool> read_flag(std::string_view cell) {
  cell = trimmed(cell);
  if (std::ranges::any_of(vocabulary::tick_marks, [&](auto mark) { return cell.starts_with(mark); }))
    return true;
  if (cell.ends_with(".0")) cell.remove_suffix(2);
  const std::string words = fold(cell);
  if (vocabulary::yes.has(words) || vocabulary::tick.has(words)) return true;
  return vocabulary::no.has(words) ? std::optional{false} : std::nullopt;
}

std::optional<bool> read_outcome(Field field, std::string_view cell) {
  const std::string words = fold(cell);
  if (vocabulary::repaid_outcome.has(words)) return true;
  if (vocabulary::defaulted_outcome.has(words)) return false;
  // Under a header such as "outcome", nothing says which way round 1 and 0 are. Folding drops a minus sign.
  if (field == Field::outcome || contains(cell, '-')) return std::nullopt;
  if (vocabulary::yes.has(words) || cell == "1.0") return field == Field::repaid;
  if (vocabulary::no.has(words) || cell == "0.0") return field != Field::repaid;
  return std::nullopt;
}

std::string_view bank_named(std::string_view words) {
  words = words.substr(0, vocabulary::bank_branch.find_in(words));
  std::string_view number;
  for (const vocabulary::Bank& bank : vocabulary::banks) {
    if (!bank.names.spells(words, vocabulary::bank_fillers)) continue;
    if (!number.empty()) return {};
    number = bank.number;
  }
  return number;
}

std::optional<double> read_amount(std::string_view cell) {
  constexpr std::size_t longest = 40;
  static const std::string currency = R"( ?(?:vnd|vnđ|vnĐ|usd|đồng|dong|đ|Đ|d|₫|\$)? ?)";
  static const std::regex shape{
      currency + R"((\d{1,3}([., ])\d{3}(?:\2\d{3})*|\d+)(?:([.,])(\d+))?(e\+?\d{1,2})?)" + currency,
      std::regex::icase};
  const auto is_plain = cell.size() <= longest && !cell.empty() && all_digits(cell);
  std::string number{cell};
  if (!is_plain) {
    std::match_results<std::string_view::const_iterator> parts;
    if (cell.size() > longest || !std::regex_match(cell.begin(), cell.end(), parts, shape) ||
        (parts[2].matched && parts[2] == parts[3].str()))
      return std::nullopt;
    number = parts[1];
    // As in 1.500E+7, where the point groups nothing.
    if (!parts[5].matched) std::erase_if(number, [](char c) { return !is_digit(c); });
    std::ranges::replace(number, ',', '.');
    if (parts[4].matched) number += '.' + parts[4].str();
    number += parts[5];
  }
  double amount = 0;
  const auto [end, failure] = std::from_chars(number.data(), number.data() + number.size(), amount);
  return failure == std::errc{} && end == number.data() + number.size() && amount < 1e15
             ? std::optional{amount}
             : std::nullopt;
}

}  // namespace soden::tables
