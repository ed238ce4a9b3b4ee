#include "daemon/tables/furniture.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/cells.hpp"
#include "daemon/tables/meanings.hpp"
#include "daemon/tables/mending.hpp"
#include "daemon/tables/vocabulary.hpp"

namespace soden::tables {
namespace {

/// Longer cells are prose, and not worth folding.
constexpr std::size_t longest_label = 200;

/// Reports put "(1) (2) (3)", units or a rule of dashes under the header.
bool decorates_header(const Record& record) {
  return std::ranges::all_of(record.cells, [](std::string_view cell) {
    cell = trimmed(cell);
    if (contains(cell, '*') || contains(cell, '?')) return false;  // A value masked whole, or garbled.
    const bool bracketed = cell.starts_with('(') && cell.ends_with(')') && !looks_like_data(cell);
    if (bracketed || cell.size() > longest_label) return bracketed;
    const std::string words = fold(cell);
    return words.empty() || vocabulary::unit.has(words);
  });
}

/// Its digits as one number, which may wrap: it is only compared with others.
std::uint64_t amount_in(std::string_view cell) {
  std::uint64_t amount = 0;
  for (const char c : cell) {
    if (is_digit(c)) amount = amount * 10 + static_cast<std::uint64_t>(c - '0');
  }
  return amount;
}

bool is_numeral(std::string_view text) {
  return !text.empty() && (text.find_first_not_of("IVX") == std::string_view::npos ||
                           (text.size() == 1 && text[0] >= 'A' && text[0] <= 'H'));
}

bool is_signature(std::string_view cell) {
  if (cell.size() > longest_label) return false;
  const std::string words = words_of(cell);
  const bool dated =
      contains(cell, ',') &&
      std::ranges::all_of(vocabulary::dateline, [&](const Lexicon& part) { return part.is_in(words); });
  return dated || (contains(cell, ':') && vocabulary::footnote.opens(words)) ||
         vocabulary::signature.is_in(words);
}

bool introduces_own_number(std::string_view cell) {
  // The words of a bare address, such as contact@example.vn, introduce nothing.
  if (cell.size() > longest_label || (contains(cell, '@') && !contains(cell, ' '))) return false;
  const std::string words = words_of(cell);
  return vocabulary::own_number.is_in(words) || vocabulary::signature.is_in(words) ||
         vocabulary::own_number_label.opens(words);
}

bool starts_as_note(std::string_view cell) {
  if (!is_letter(cell.front())) return false;
  return std::ranges::any_of(vocabulary::own_number_starts, [&](std::string_view start) {
    return to_lower(cell.front()) == start.front() &&
           std::ranges::equal(cell.substr(0, start.size()), start, {}, to_lower);
  });
}

}  // namespace

bool is_round_amount(std::string_view cell) {
  cell = trimmed(cell);
  return cell.ends_with("000") && cell.front() != '0' &&
         cell.find_first_not_of("0123456789., ") == std::string_view::npos;
}

Furniture::Furniture(const Plan& plan, const Settings& settings) : settings_{settings} {
  for (std::size_t i = 0; i < plan.uses.size(); ++i) {
    const Cue cue = plan.uses[i].cue;
    if (kind_of(plan.layout.columns[i].field)) identifier_columns_.push_back(i);
    if (cue == Cue::name) name_column_ = std::min(name_column_, i);
    if (cue == Cue::serial) serial_column_ = std::min(serial_column_, i);
    if (vocabulary::amount.is_in(words_of(plan.layout.columns[i].header))) sums_.push_back({i});
  }
  if (!identifier_columns_.empty()) last_heading_column_ = identifier_columns_.front();
  if (name_column_ == SIZE_MAX) return;
  last_heading_column_ = std::max(last_heading_column_, name_column_);
  sums_.clear();  // A row of totals has no name, which tells it for less.
}

void Furniture::note_totals(std::uint64_t line) {
  after_totals_ = true;
  trailing_ = false;
  if (last_line_ != 0) last_line_ = line;
}

std::string_view Furniture::note_person(const Record& record, std::string_view first_cell) {
  const bool apart = last_line_ != 0 && record.line > last_line_ + 1;
  if (name_column_ != SIZE_MAX && all_named_ && !is_filled(record.cell(name_column_))) {
    const auto is_sum = [&](std::size_t i) {
      return !is_filled(record.cell(i)) || is_round_amount(record.cell(i));
    };
    if (last_line_ != 0 && !settings_.keeps.notes && !is_filled(record.cell(serial_column_)) &&
        std::ranges::all_of(identifier_columns_, is_sum)) {
      return "the row has a round sum and no name, as totals do";
    }
    all_named_ = false;
  }
  if (last_line_ != 0 && !settings_.keeps.notes && (apart || after_totals_ || starts_as_note(first_cell))) {
    if (introduces_own_number(first_cell)) return "the row is a note under the table";
    if (apart && after_totals_) {
      trailing_ = true;
      first_trailing_line_ = record.line;
      trailing_people_ = 0;
    }
  }
  ++trailing_people_;
  after_totals_ = false;
  last_line_ = record.line;
  for (Sum& sum : sums_) sum.value += amount_in(record.cell(sum.column));
  return section_cause_;
}

Furniture::Piece Furniture::recognize(const Record& record) {
  if (note_subheading(record)) return Piece::decoration;
  const auto filled = std::ranges::count_if(record.cells, is_filled);
  if (is_comment(*std::ranges::find_if(record.cells, is_filled)) || (after_totals_ && filled <= 3) ||
      (last_line_ == 0 && decorates_header(record))) {
    return Piece::decoration;
  }
  const bool numbered = all_digits(trimmed(record.cell(serial_column_)));
  const bool named = is_filled(record.cell(name_column_));
  // A borrower's job may be "giám đốc" too.
  const bool may_sign = !numbered && filled <= 4 && (!named || is_signature(record.cell(name_column_)));
  if (last_line_ != 0 &&
      ((may_sign && std::ranges::any_of(record.cells, is_signature)) || is_bare_total(record))) {
    note_totals(record.line);
    return Piece::decoration;
  }
  if (named || std::ranges::any_of(identifier_columns_, [&](auto i) { return is_filled(record.cell(i)); }))
    return Piece::none;
  if (name_column_ == SIZE_MAX && (serial_column_ == SIZE_MAX || numbered)) return Piece::none;
  // Before the first person, mere words are the header's second row.
  const bool wordy =
      std::ranges::none_of(record.cells, [](auto cell) { return std::ranges::any_of(cell, is_digit); });
  return last_line_ == 0 && wordy ? Piece::decoration : Piece::nameless;
}

bool Furniture::note_subheading(const Record& record) {
  std::string_view title;
  bool marked = false;
  for (std::size_t i = 0; i < record.cells.size(); ++i) {
    const std::string_view cell = trimmed(record.cells[i]);
    if (title.empty() && !marked && is_numeral(cell.substr(0, cell.find_last_not_of(".)/") + 1))) {
      marked = true;
    } else if (std::ranges::any_of(cell, is_letter)) {
      if (!title.empty() || i > last_heading_column_ || cell.size() > longest_label) return false;
      title = cell;
    }
  }
  if (title.empty()) return false;
  // "A. Nguyen" is a name, so a letter numbers a subheading only from a cell of its own.
  const std::size_t stop = title.find_first_of(".)/-");
  const std::string_view numeral = trimmed(title.substr(0, stop));
  const bool prefixed = stop != std::string_view::npos && (is_numeral(numeral) || all_digits(numeral));
  marked |= prefixed && contains("IVX", numeral.front());
  const std::string words = words_of(prefixed ? title.substr(stop + 1) : title);

  // Nguyễn Tất Toàn is a person, unless the words are numbered or say nothing else.
  const bool titled = marked || prefixed || vocabulary::section_openers.opens(words) || is_comment(title);
  const bool settled = speaks_of_settled(words) && (titled || vocabulary::settled_openers.opens(words));
  const bool others = vocabulary::acquaintance.spells(words, vocabulary::section_fillers);
  const bool owing = vocabulary::owing.spells(words, vocabulary::section_fillers) && prefixed;
  if (!settled && !others && !owing && !marked && !vocabulary::section_openers.opens(words)) return false;
  if (others) {
    section_cause_ = "the row is under a subheading that names other people";
  } else if (settled && settings_.wants_owing()) {
    section_cause_ = "the row is under a subheading that says it is settled";
  } else if (marked || prefixed || vocabulary::owing.is_in(words) || vocabulary::borrower.is_in(words)) {
    // A mere branch's name may divide the settled as well, and does not end them.
    section_cause_ = {};
  }
  note_header();
  return true;
}

bool Furniture::is_bare_total(const Record& record) const {
  return !is_filled(record.cell(serial_column_)) && trailing_people_ > 1 &&
         std::ranges::any_of(sums_, [&](const Sum& sum) {
           return sum.value != 0 && amount_in(record.cell(sum.column)) == sum.value;
         });
}

void Furniture::finish() const {
  constexpr std::uint64_t most_notes = 3;
  if (!trailing_ || trailing_people_ > most_notes) return;
  throw Error{
      "ambiguous_file",
      phrase("note_in_doubt", "line {} has an identifier but stands apart under the totals, as a note does",
             first_trailing_line_),
      "delete it if it is one, or pass --keep notes to read it as a person"};
}

bool is_letterhead(const Record& record, std::size_t column) {
  const auto before = std::span{record.cells}.first(std::min(column, record.cells.size()));
  const auto label = std::find_if(before.rbegin(), before.rend(), is_filled);
  return label != before.rend() && (trimmed(*label).ends_with(':') || introduces_own_number(*label) ||
                                    vocabulary::tax_code.is_in(words_of(*label)));
}

bool is_commented_out(std::string_view cell, bool numbered_with_hash) {
  if (cell.empty() || (cell.front() != '#' && cell.front() != '/')) return false;
  if (cell.starts_with("//") || cell.starts_with("# ")) return true;
  return cell.starts_with('#') && !numbered_with_hash && !is_error_value(cell) &&
         cell.find_first_not_of('#') != std::string_view::npos;
}

}  // namespace soden::tables
