#include <array>
#include <random>
#include <set>
#include <string>
#include <string_view>

#include <boost/test/unit_test.hpp>
#include <phonenumbers/phonenumber.pb.h>
#include <phonenumbers/phonenumberutil.h>

#include "daemon/identifiers/canonical.hpp"
#include "daemon/identifiers/numbering_plan.hpp"
#include "daemon/identifiers/text.hpp"

BOOST_AUTO_TEST_SUITE(canonical_properties)

using namespace soden;
using i18n::phonenumbers::PhoneNumber;
using i18n::phonenumbers::PhoneNumberUtil;

namespace {

std::string random_digits(std::mt19937& random, std::size_t count) {
  std::string digits;
  while (digits.size() < count) digits += static_cast<char>('0' + random() % 10);
  return digits;
}

std::string formatted(const PhoneNumber& number, PhoneNumberUtil::PhoneNumberFormat format) {
  std::string text;
  PhoneNumberUtil::GetInstance()->Format(number, format, &text);
  return text;
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_vietnamese_rules_agree_with_libphonenumber) {
  const PhoneNumberUtil& library = *PhoneNumberUtil::GetInstance();
  const Canonicalizer vietnam{"VN"};
  std::mt19937 random{1};
  int accepted = 0;
  for (int i = 0; i < 6000; ++i) {
    const std::string digits = std::to_string(2 + random() % 8) + random_digits(random, 7 + random() % 4);
    const std::string text = (i % 2 == 0 ? "0" : "+84 ") + digits;
    PhoneNumber number;
    BOOST_REQUIRE(library.Parse(text, "VN", &number) == PhoneNumberUtil::NO_PARSING_ERROR);
    std::string value;
    if (vietnam.canonicalize(Kind::phone, text, value)) {
      ++accepted;
      BOOST_REQUIRE_MESSAGE(
          library.IsPossibleNumber(number) && value == formatted(number, PhoneNumberUtil::E164), text);
    } else {
      const auto type = library.GetNumberType(number);
      BOOST_REQUIRE_MESSAGE(type != PhoneNumberUtil::MOBILE && type != PhoneNumberUtil::FIXED_LINE, text);
    }
  }
  BOOST_TEST(accepted > 1000);
}

BOOST_AUTO_TEST_CASE(every_regions_example_numbers_read_in_national_and_international_form) {
  const PhoneNumberUtil& library = *PhoneNumberUtil::GetInstance();
  std::set<std::string> regions;
  library.GetSupportedRegions(&regions);
  BOOST_TEST(regions.size() > 200U);
  for (const std::string& region : regions) {
    for (const auto type : {PhoneNumberUtil::MOBILE, PhoneNumberUtil::FIXED_LINE}) {
      PhoneNumber number;
      if (!library.GetExampleNumberForType(region, type, &number)) continue;
      std::string expected = formatted(number, PhoneNumberUtil::E164);
      if (expected.starts_with("+521")) expected.erase(3, 1);
      for (const auto format : {PhoneNumberUtil::NATIONAL, PhoneNumberUtil::INTERNATIONAL}) {
        std::string text = formatted(number, format);
        std::erase(text, '/');  // Slovakia's format has one; to soden it divides two numbers.
        std::string value;
        const Reading reading = Canonicalizer{region}.canonicalize(Kind::phone, text, value);
        BOOST_TEST_INFO(region << " " << text);
        BOOST_TEST((reading ? std::string_view{value} : reading.refusal) == expected);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_canonical_value_reads_as_itself_with_no_repair) {
  constexpr auto pieces = std::to_array<std::string_view>(
      {"0",      "00", "+",   "84",   "62",   "1",    "9",   "8",      ".",      ".0",      ",", " ",
       "-",      "'",  "=\"", "\"",   "<",    ">",    "E",   "x",      "Ab",     "mailto:", ":", "\u200E",
       "\u00A0", "７", "đ",   "\xE2", "\x80", "tel:", "%2B", "\uFE0F", "\u0301", "Ệ"});
  constexpr std::array<std::string_view, 5> starts{"", "", "", "970415:", ""};
  constexpr std::array<std::string_view, 3> domains{"@gmail.com", "@Example.org", "@Ví-dụ.vn"};
  std::mt19937 random{2};
  for (const Kind kind : all_kinds) {
    for (const char* region : {"VN", "ID", "US", "IT", "RU", "AR"}) {
      const Canonicalizer canonicalizer{region};
      int accepted = 0;
      for (int i = 0; i < 3000; ++i) {
        std::string text{starts.at(static_cast<std::size_t>(kind) - 1)};
        for (auto count = random() % 3; count > 0; --count) text += pieces.at(random() % pieces.size());
        text += random_digits(random, 7 + random() % 7);
        for (auto count = random() % 3; count > 0; --count) text += pieces.at(random() % pieces.size());
        if (kind == Kind::email) text += domains.at(random() % domains.size());
        std::string value;
        if (!canonicalizer.canonicalize(kind, text, value)) continue;
        ++accepted;
        std::string again;
        const Reading second = canonicalizer.canonicalize(kind, value, again);
        if (!second || second.repaired || again != value)
          BOOST_ERROR(region << ": " << text << " gives " << value);
      }
      BOOST_TEST(accepted > 50, name_of(kind)
                                    << " in " << region << " was accepted " << accepted << " times");
    }
  }
}

BOOST_AUTO_TEST_CASE(whatever_is_read_by_table_is_what_libphonenumber_makes_of_it) {
  std::set<std::string> regions;
  i18n::phonenumbers::PhoneNumberUtil::GetInstance()->GetSupportedRegions(&regions);
  std::mt19937_64 dice{3};
  std::size_t by_table = 0;
  for (const std::string& region : regions) {
    const std::string code{forms::country_code_of(region)};
    for (int round = 0; round < 300; ++round) {
      std::string digits = std::array<std::string, 7>{"", "0", "1", "8", "00", code, code + '0'}[dice() % 7];
      std::generate_n(std::back_inserter(digits), 4 + dice() % 10,
                      [&] { return static_cast<char>('0' + dice() % 10); });
      for (const std::string& text : {digits, '+' + digits}) {
        const auto plain = text == digits ? forms::parse_national_by_table(digits, region)
                                          : forms::parse_international_by_table(digits);
        if (!plain) continue;
        ++by_table;
        const std::string e164 = std::string{"+"}.append(plain->country_code).append(plain->national_number);
        for (const std::string& form : {text, e164}) {
          const forms::ParsedPhone parsed = forms::parse_by_library(form, region);
          BOOST_REQUIRE_MESSAGE(parsed.e164 == e164 && parsed.fit == plain->fit, form << " in " << region);
        }
      }
    }
  }
  BOOST_TEST(by_table > 150 * regions.size());
}

BOOST_AUTO_TEST_CASE(the_shortcut_for_usual_mobiles_agrees_with_the_whole_reading) {
  std::size_t taken = 0;
  for (const char* region : {"VN", "TH"}) {
    const Canonicalizer canonicalizer{region};
    for (const Kind kind : all_kinds) {
      for (std::size_t change = 0; change < std::size_t{10} * 256; ++change) {
        std::string text = "0913582746";
        text.at(change / 256) = static_cast<char>(change);
        std::string quick;
        if (!canonicalizer.read_if_usual(kind, text, quick)) continue;
        ++taken;
        BOOST_TEST(canonicalizer.read(kind, text).value == quick);
      }
    }
  }
  BOOST_TEST(taken == 1U + 5 + 8 * 10);
}

BOOST_AUTO_TEST_CASE(no_other_byte_passes_for_a_digit_at_any_place) {
  for (std::size_t size = 1; size <= 18; ++size) {
    for (std::size_t at = 0; at < size; ++at) {
      for (int byte = 0; byte < 256; ++byte) {
        std::string text(size, at % 2 == 0 ? '9' : '0');
        text[at] = static_cast<char>(byte);
        BOOST_REQUIRE(all_digits(text) == is_digit(text[at]));
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
