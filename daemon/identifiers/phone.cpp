#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/text.hpp"

namespace soden::forms {
namespace {

/// The mobile prefixes that Vietnam retired in 2018, and what each became.
constexpr std::array<std::pair<std::string_view, std::string_view>, 21> renumbered{{
    {"120", "70"}, {"121", "79"}, {"122", "77"}, {"123", "83"}, {"124", "84"}, {"125", "85"}, {"126", "76"},
    {"127", "81"}, {"128", "78"}, {"129", "82"}, {"162", "32"}, {"163", "33"}, {"164", "34"}, {"165", "35"},
    {"166", "36"}, {"167", "37"}, {"168", "38"}, {"169", "39"}, {"186", "56"}, {"188", "58"}, {"199", "59"},
}};

/// Whether `digits` are one of today's mobiles that start with 1, as the retired ones did with a digit more.
bool is_mobile_in_1(std::string_view digits) {
  return digits.size() == 9 && (digits.starts_with("140") || digits.starts_with("160") ||
                                (digits.starts_with("121") && digits[3] <= '3'));
}

bool starts_mobile(char digit) { return (0b1110101000 >> (digit - '0') & 1) != 0; }  // 3, 5, 7, 8 or 9.

Reading as_repaired(Reading reading) { return {reading.refusal, true}; }

Reading after_country_code(std::string_view digits, std::string& value) {
  return digits.starts_with('0') ? as_repaired(vietnamese_phone(digits.substr(1), value))
                                 : vietnamese_phone(digits, value);
}

Reading read_digits(std::string_view digits, bool plus, const std::string& region, std::string& value) {
  if (plus) {
    return digits.starts_with("84") ? after_country_code(digits.substr(2), value)
                                    : world_phone(digits, true, region, value);
  }
  if (!is_vietnam(region)) return world_phone(digits, false, region, value);
  if (digits.starts_with("00")) {
    // The CCCDs of the first provinces would pass for calls abroad.
    if (digits.size() == 12 && digits[3] <= '3') return {"looks like a CCCD"};
    return read_digits(digits.substr(2), true, region, value);
  }
  if (digits.starts_with('0')) return vietnamese_phone(digits.substr(1), value);
  // These are also the CMNDs of northern provinces.
  if (is_mobile_in_1(digits)) return {"could be a CMND, so needs its 0 or +84"};
  // Nine digits that start with 84 are an 084 mobile without its zero.
  const bool has_code = digits.size() >= 11 && digits.starts_with("84");
  return as_repaired(has_code ? after_country_code(digits.substr(2), value)
                              : vietnamese_phone(digits, value));
}

}  // namespace

bool vietnamese_mobile(std::string_view digits, std::string& value) {
  constexpr std::size_t mobile_digits = 9;
  if (digits.size() != mobile_digits || !starts_mobile(digits.front())) return false;
  // `value` is reused and usually has the size already, which makes this cheaper than `assign`.
  if (value.size() != 3 + mobile_digits) value.resize(3 + mobile_digits);
  std::memcpy(std::ranges::copy(std::string_view{"+84"}, value.data()).out, digits.data(), mobile_digits);
  return true;
}

Reading vietnamese_phone(std::string_view digits, std::string& value) {
  if (vietnamese_mobile(digits, value)) return {};
  if (digits.size() < 9) return {"has too few digits"};
  if (digits.size() > 10) return {"has too many digits"};
  std::array<char, 13> e164{'+', '8', '4'};
  char* end = e164.data() + 3;
  const bool retired = digits.front() == '1' && !is_mobile_in_1(digits);
  if (retired) {
    const auto* entry =
        std::ranges::find(renumbered, digits.substr(0, 3), [](const auto& e) { return e.first; });
    if (entry == renumbered.end()) return {"has a prefix that no Vietnamese mobile or landline has"};
    if (digits.size() != 10) return {"has too few digits"};
    end = std::ranges::copy(entry->second, end).out;
    digits.remove_prefix(3);
  } else if (digits.front() == '2') {
    if (digits.size() != 10) return {"has too few digits"};
  } else if (!starts_mobile(digits.front()) && digits.front() != '1' && !digits.starts_with("672")) {
    return {"has a prefix that no Vietnamese mobile or landline has"};
  } else if (digits.size() != 9) {
    return {"has too many digits"};
  }
  end = std::ranges::copy(digits, end).out;
  value.assign(e164.data(), end);
  return {.repaired = retired};
}

Reading phone(std::string_view text, const std::string& region, std::string& value) {
  const bool plus = text.starts_with('+');
  if (all_digits(text.substr(plus ? 1 : 0)))
    return read_digits(text.substr(plus ? 1 : 0), plus, region, value);
  if (is_tel_link(text)) return tel_link(text, region, value);
  Compact number;
  const Reading cleaned = number.read(text, Compact::Allow::digits_after_plus);
  if (!cleaned) return cleaned;
  const Reading reading = read_digits(number.view(), number.had_plus(), region, value);
  return {reading.refusal, reading.repaired || cleaned.repaired};
}

}  // namespace soden::forms
