#include "daemon/tables/formats/number_format.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/predicate.hpp>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/records.hpp"

namespace soden::tables {
namespace {

constexpr char place_or_zero = 'z';
constexpr char place_or_nothing = '#';
constexpr std::size_t max_pattern = 40;

/// Takes off what comes before `end`, and `end` itself.
std::string_view take_through(std::string_view& code, char end) {
  const std::string_view taken = code.substr(0, code.find(end));
  code.remove_prefix(std::min(taken.size() + 1, code.size()));
  return taken;
}

std::string_view take_one(std::string_view& code) {
  const std::string_view taken = code.substr(0, 1);
  code.remove_prefix(taken.size());
  return taken;
}

}  // namespace

NumberFormat::NumberFormat(std::string_view code) {
  // After a section with no condition come only those for negatives, zero and text.
  while (!code.empty() && sections_.size() < 3 && (sections_.empty() || !sections_.back().comparison.empty()))
    read_section(code);
}

void NumberFormat::read_section(std::string_view& code) {
  Section& section = sections_.emplace_back();
  bool is_quantity = false;
  while (!code.empty()) {
    constexpr std::string_view general = "general";
    if (boost::istarts_with(code, general)) {
      code.remove_prefix(general.size());
      section.pattern += place_or_nothing;
      continue;
    }
    const char c = to_lower(take_one(code).front());
    if (c == ';') break;
    if (c == '"' || c == '\\') {
      const std::string_view text = c == '"' ? take_through(code, '"') : take_one(code);
      // The 2 of "m2" is no part of the number.
      if (std::ranges::none_of(text, is_letter))
        std::ranges::copy_if(text, std::back_inserter(section.pattern), is_digit);
    } else if (c == '[') {
      const std::string_view text = take_through(code, ']');
      const std::size_t signs = std::min({text.find_first_not_of("<=>"), text.size(), std::size_t{2}});
      has_hours_ |= boost::iequals(text, "h") || boost::iequals(text, "hh");
      if (signs == 0) continue;
      section.comparison = text.substr(0, signs);
      std::from_chars(text.data() + signs, text.data() + text.size(), section.bound);
    } else if (c == '_' || c == '*') {
      take_one(code);
    } else if (c == 'd' || c == 'y') {
      is_date_ = true;
    } else if (c == '#' || c == '?') {
      section.pattern += place_or_nothing;
    } else if (is_digit(c)) {
      section.pattern += c == '0' ? place_or_zero : c;
    } else if (!contains(" -()+", c)) {
      is_quantity = true;
      has_hours_ |= c == ':' && boost::icontains(code, "m");
    }
  }
  if (is_quantity || section.pattern.size() > max_pattern || all_digits(section.pattern))
    section.pattern = std::string{};
}

bool NumberFormat::Section::applies_to(double number) const {
  return comparison.empty() || contains(comparison, number < bound ? '<' : number > bound ? '>' : '=');
}

bool NumberFormat::adds_digits() const {
  return !is_date_ && std::ranges::any_of(sections_, [](const Section& section) {
    const std::size_t first = section.pattern.find_first_not_of(place_or_nothing);
    return first != std::string::npos && section.pattern.substr(first) != std::string{place_or_zero};
  });
}

void NumberFormat::append(std::string& out, double number) const {
  const std::size_t start = out.size();
  append_number(out, number);
  const auto section =
      std::ranges::find_if(sections_, [&](const Section& s) { return s.applies_to(number); });
  if (section == sections_.end() || section->pattern.empty()) return;
  if (!all_digits(std::string_view{out}.substr(start))) return;

  // Places fill from the right, and the leftmost takes all the digits that remain.
  const std::string& pattern = section->pattern;
  const auto leftmost =
      static_cast<std::size_t>(std::ranges::find_if_not(pattern, is_digit) - pattern.begin());
  std::size_t at = out.size();
  for (std::size_t i = pattern.size(); i-- > 0;) {
    if (is_digit(pattern[i])) {
      out.insert(at, 1, pattern[i]);
    } else if (at > start) {
      at = i == leftmost ? start : at - 1;
    } else if (pattern[i] == place_or_zero) {
      out.insert(at, 1, '0');
    }
  }
}

}  // namespace soden::tables
