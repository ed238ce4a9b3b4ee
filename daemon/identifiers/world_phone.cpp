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
  const auto plain = text.starts_with('+') ? parse_international_by_table(std::string_view{text}.substr(1))
                                           : parse_national_by_table(text, region);
  ParsedPhone parsed = plain ? ParsedPhone{plain->fit} : parse_by_library(text, region);
  if (plain) write_e164(*plain, parsed.e164);
  if (has_mexican_one(parsed.e164)) parsed = {Fit::mobile, parsed.e164.erase(3, 1)};
  return parsed;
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
  constexpr Reading impossible{"has no possible length for its country"};
  if (digits.size() > 20) return impossible;
  // Nearly every number ends here.
  if (const auto plain =
          international ? parse_international_by_table(digits) : parse_national_by_table(digits, region);
      plain && plain->fit != Fit::none && (international || !digits.starts_with("00"))) {
    write_e164(*plain, value);
    if (value.size() <= max_e164_size && !has_mexican_one(value) && plain->country_code != "84") return {};
  }

  const std::string code{country_code_of(region)};
  if (!international && digits.starts_with("00" + code)) {
    digits.remove_prefix(2);
    international = true;
  }
  const std::string text = (international ? "+" : "") + std::string{digits};

  ParsedPhone chosen;
  bool repaired = false;
  if (international || !digits.starts_with(code)) {
    chosen = parse(text, region);
  } else {
    const ParsedPhone national = parse("+" + code + text, region);
    const ParsedPhone lost_plus = parse("+" + text, region);
    const bool has_trunk = has_trunk_prefix(region);
    // Where national numbers are written with a trunk prefix, both readings need a repair, and only a
    // mobile's length is evidence enough for one of them.
    if (has_trunk && lost_plus.fit == Fit::landline && national.fit >= Fit::landline) {
      return {"could be read with or without a country code, so needs its + or trunk prefix"};
    }
    repaired = lost_plus.fit > national.fit || (lost_plus.fit == national.fit && has_trunk);
    chosen = repaired ? lost_plus : national;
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

}  // namespace soden::forms
