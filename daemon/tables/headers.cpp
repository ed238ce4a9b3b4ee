#include "daemon/tables/headers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {

Heading heading_of(std::string_view header, Content content) {
  // "Phone 2" is a header, but "Phone 0913582746" and "Date 14/03/2026" are not.
  if (header.size() > 120 || std::ranges::count_if(header, is_digit) > 2) return {};
  const std::string words = fold(header);
  const Lexicon none;
  for (const auto& [field, terms, vague_terms] : vocabulary::fields) {
    // Any file may have a list's columns, which help to find its header. Only applications have another date.
    const Content spoken = field > Field::expires || has_outcomes(content) ? content : Content::listings;
    if (!is_read(field, spoken)) continue;
    const bool is_date = field == Field::listed || field == Field::expires || field == Field::applied;
    const Lexicon& fillers = kind_of(field)           ? vocabulary::identifier_fillers
                             : is_date                ? vocabulary::date_fillers
                             : field == Field::amount ? vocabulary::amount_fillers
                                                      : none;
    if (terms.spells(words, fillers)) return {field, false};
    if (vague_terms.spells(words, fillers)) return {field, true};
  }
  return {};
}

Cue cue_of(std::string_view header) {
  using namespace vocabulary;
  if (header.size() > 120) return Cue::none;
  // What is in brackets is a unit or a legend.
  const std::string words = words_of(header.substr(0, header.find('(')));
  if (debt_group.spells(words, debt_group_fillers)) return Cue::debt_group;
  if (status.spells(words, status_fillers)) return Cue::status;
  if (ended_flag.spells(words, ended_fillers) || paid_flag.spells(words, flag_fillers)) return Cue::ended;
  if (active_flag.spells(words, flag_fillers)) return Cue::active;
  if (owed.spells(words, owed_fillers)) return Cue::owed;
  if (note.spells(words)) return Cue::remark;
  if (role.spells(words, relation_fillers)) return Cue::role;
  if (id_type.spells(words)) return Cue::id_type;
  if (name.spells(words, name_fillers)) return Cue::name;
  return serial.has(words) || trimmed(header) == "#" ? Cue::serial : Cue::none;
}

TotalsLabel totals_label(std::string_view cell) {
  // This sees every row, so it turns names away before folding them.
  cell = trimmed(cell);
  if (cell.size() < 3 || cell.size() > 80) return TotalsLabel::no;
  if (cell[0] == '(')
    return cell.ends_with("rows)") || cell.ends_with("row)") ? TotalsLabel::yes : TotalsLabel::no;
  const char one = to_lower(cell[0]);
  const char two = to_lower(cell[1]);
  const bool may_open = one == 't' || one == 'c' ? two == 'o' || !is_ascii(two)
                                                 : (one == 's' && two == 'u') || (one == 'g' && two == 'r');
  if (!may_open) return TotalsLabel::no;

  const std::string words = fold(cell);
  const std::string first = words.substr(0, words.find(' '));
  if (!vocabulary::totals_openers.has(first)) return TotalsLabel::no;
  std::string_view rest = trimmed(std::string_view{words}.substr(first.size()));
  const bool alone = rest.empty();
  while (!rest.empty() && !vocabulary::totals_subjects.opens(rest)) {
    const std::string_view word = rest.substr(0, rest.find(' '));
    if (!all_digits(word) && !vocabulary::totals_followers.has(word)) return TotalsLabel::no;
    rest = trimmed(rest.substr(word.size()));
  }
  // Without their accents, the words for "total" are also the names Tống and Công.
  if (first != "tong" && first != "cong") return TotalsLabel::yes;
  if (cell.starts_with("Tống") || cell.starts_with("Công") || cell.starts_with("Tòng"))
    return TotalsLabel::no;
  return alone ? TotalsLabel::perhaps_a_name : TotalsLabel::yes;
}

std::string in_quotes(std::string_view text) {
  text = trimmed(text);
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size < text.size() && size > 0 && (text[size] & 0xC0) == 0x80) --size;
  std::string shown{text.substr(0, size)};
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const bool c1_control = shown[i] == '\xC2' && i + 1 < shown.size() && (shown[i + 1] & 0xE0) == 0x80;
    if (c1_control) shown[i + 1] = ' ';
    if (c1_control || shown[i] == '\x7f' || (is_ascii(shown[i]) && shown[i] < ' ')) shown[i] = ' ';
  }
  return fmt::format("\"{}{}\"", shown, size < text.size() ? "..." : "");
}

Phrase column_name(const Layout& layout, std::size_t column) {
  const std::string_view header =
      column < layout.columns.size() ? trimmed(layout.columns[column].header) : "";
  // A header full of digits may be an identifier, and messages reach logs.
  const bool quotable =
      !header.empty() && std::ranges::count_if(header, is_digit) < 6 && !contains(header, '@');
  return quotable ? phrase("column", "column {}", in_quotes(header))
                  : phrase("column", "column {}", column + 1);
}

}  // namespace soden::tables
