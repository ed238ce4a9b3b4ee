// Phones outside Vietnam. libphonenumber knows country codes, dialling prefixes and lengths. Whether a
// number is accepted, and whether its first digits are a country code, is decided here by length alone,
// because the library would consult its assigned ranges, which change with every release.

#include <string>
#include <string_view>

#include <phonenumbers/phonenumberutil.h>

#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/numbering_plan.hpp"
#include "daemon/identifiers/text.hpp"

namespace soden::forms {
namespace {

using i18n::phonenumbers::PhoneNumberUtil;

/// With its plus sign.
constexpr std::size_t max_e164_size = 16;
constexpr Reading impossible{"has no possible length for its country"};

const PhoneNumberUtil& library() { return *PhoneNumberUtil::GetInstance(); }

/// Overwrites `value`, which is reused and usually has the size already.
void write_e164(const PlainPhone& plain, std::string& value) {
  const std::size_t size = 1 + plain.country_code.size() + plain.national_number.size();
  if (value.size() != size) value.resize(size);
  char* out = value.data();
  *out++ = '+';
  for (const char digit : plain.country_code) *out++ = digit;
  std::ranges::copy(plain.national_number, out);
}

/// Mexico dropped the 1 before mobiles in 2019; releases of the library differ on it.
bool has_mexican_one(std::string_view e164) { return e164.size() == 14 && e164.starts_with("+521"); }

ParsedPhone parse(const std::string& text, const std::string& region) {
  ParsedPhone parsed = parse_by_library(text, region);
  if (has_mexican_one(parsed.e164)) parsed = {Fit::mobile, parsed.e164.erase(3, 1)};
  return parsed;
}

/// Digits that start with the region's country code, and have no plus, may be a national number or have lost
/// the plus. Returns whether they have, or nothing if that cannot be told.
std::optional<bool> has_lost_plus(Fit as_national, Fit with_plus, const std::string& region) {
  const bool has_trunk = has_trunk_prefix(region);
  // Where national numbers are written with a trunk prefix, both readings need a repair, and only a
  // mobile's length is evidence enough for one of them.
  if (has_trunk && with_plus == Fit::landline && as_national >= Fit::landline) return std::nullopt;
  return with_plus > as_national || (with_plus == as_national && has_trunk);
}

/// Nearly every number is read here. Empty for the rest, and for those that `read_by_library` refuses or
/// has a rule of its own for.
std::optional<Reading> read_by_table(std::string_view digits, bool international, const std::string& region,
                                     std::string& value) {
  Reading reading;
  auto plain = international ? parse_international_by_table(digits) : parse_national_by_table(digits, region);
  if (!plain && !international && digits.starts_with(country_code_of(region))) {
    const auto national = parse_after_code_by_table(digits, region);
    const auto with_plus = parse_international_by_table(digits);
    const auto is_lost =
        national && with_plus ? has_lost_plus(national->fit, with_plus->fit, region) : std::nullopt;
    if (!is_lost) return std::nullopt;
    reading.repaired = *is_lost;
    plain = *is_lost ? with_plus : national;
  }
  if (!plain || plain->fit == Fit::none || plain->country_code == "84") return std::nullopt;
  write_e164(*plain, value);
  return value.size() <= max_e164_size && !has_mexican_one(value) ? std::optional{reading} : std::nullopt;
}

Reading read_by_library(std::string_view digits, bool international, const std::string& region,
                        std::string& value) {
  const std::string code{country_code_of(region)};
  const std::string text = (international ? "+" : "") + std::string{digits};
  ParsedPhone chosen;
  bool repaired = false;
  if (international || !digits.starts_with(code)) {
    chosen = parse(text, region);
  } else {
    const ParsedPhone national = parse("+" + code + text, region);
    const ParsedPhone with_plus = parse("+" + text, region);
    const auto is_lost = has_lost_plus(national.fit, with_plus.fit, region);
    if (!is_lost) return {"could be read with or without a country code, so needs its + or trunk prefix"};
    repaired = *is_lost;
    chosen = repaired ? with_plus : national;
  }

  if (chosen.e164.starts_with("+84")) return vietnamese_phone(std::string_view{chosen.e164}.substr(3), value);
  if (chosen.fit == Fit::none || chosen.e164.size() > max_e164_size) return impossible;
  // The library strips one dialling prefix at a time, so a doubled one would not read as itself.
  if (chosen.e164 != text) {
    const ParsedPhone again = parse(chosen.e164, region);
    if (again.e164 != chosen.e164 || again.fit == Fit::none) return {"has more than one dialling prefix"};
  }
  value = chosen.e164;
  return {.repaired = repaired};
}

}  // namespace

bool is_known_region(const std::string& region) { return library().GetCountryCodeForRegion(region) != 0; }

std::string region_of_country_code(std::string_view digits) {
  if (digits.starts_with('0')) return {};
  std::string region;
  library().GetRegionCodeForCountryCode(static_cast<int>(number_of(digits).value_or(0)), &region);
  // The library's names for an unknown code, and for one that belongs to no country.
  return region == "ZZ" || region == "001" ? "" : region;
}

Reading world_phone(std::string_view digits, bool international, const std::string& region,
                    std::string& value) {
  if (digits.size() > 20) return impossible;
  if (!international && digits.starts_with("00") && digits.substr(2).starts_with(country_code_of(region))) {
    digits.remove_prefix(2);
    international = true;
  }
  const auto reading = read_by_table(digits, international, region, value);
  return reading ? *reading : read_by_library(digits, international, region, value);
}

}  // namespace soden::forms
