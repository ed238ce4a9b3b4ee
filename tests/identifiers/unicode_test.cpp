#include <string>

#include <boost/test/unit_test.hpp>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "daemon/identifiers/remarks.hpp"
#include "tests/identifiers/readings.hpp"

BOOST_AUTO_TEST_SUITE(unicode_forms)

using namespace soden;
using namespace soden::readings;

namespace {

std::string utf8_of(UChar32 c) {
  std::string text;
  return icu::UnicodeString{c}.toUTF8String(text);
}

std::string put_in(std::string text, std::size_t at, UChar32 c) { return text.insert(at, utf8_of(c)); }

}  // namespace

BOOST_AUTO_TEST_CASE(every_default_ignorable_character_is_dropped) {
  int ignorables = 0;
  for (UChar32 c = 0; c <= UCHAR_MAX_VALUE; ++c) {
    if (u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0) continue;
    ++ignorables;
    all_read_as("+84905117263", Kind::phone, {put_in("0905117263", 4, c), put_in("'0905117263", 0, c)});
    all_read_as("048090117263", Kind::national_id, {put_in("048090117263", 12, c)});
    all_read_as("hoa@example.com", Kind::email,
                {put_in("hoa@example.com", 1, c), put_in("hoa@example.com", 6, c)});
    all_read_as("970415:0010012345", Kind::bank_account, {put_in("970415:0010012345", 3, c)});
    all_read_as("is empty", Kind::phone, {utf8_of(c)});
  }
  // An ICU that counts otherwise may give some address another mark.
  BOOST_TEST(ignorables == 4174);
}

BOOST_AUTO_TEST_CASE(a_name_is_the_same_in_any_case_and_composition) {
  all_read_as(
      "nguy\u1EC5n.đức@example.com", Kind::email,
      {"Nguy\u1EC5n.Đức@Example.com", "NGUY\u1EC4N.ĐỨC@example.com", "nguye\u0302\u0303n.đức@example.com",
       "nguy\u00EA\u0303n.đức@example.com", "Đức <nguy\u1EC5n.đức@example.com>"});
  all_read_as("vi\u1EC7t@example.com", Kind::email,
              {"vie\u0323\u0302t@example.com", "vie\u0302\u0323t@example.com"});
  all_read_as("νίκοσ@example.com", Kind::email, {"ΝΊΚΟΣ@example.com", "νίκος@example.com"});
  all_read_as("fiona@example.com", Kind::email, {"\uFB01ona@example.com"});
  all_read_as("hoàlý@gmail.com", Kind::email, {"Hoà.Lý+vay@googlemail.com"});
  all_read_as("\uAC00@gmail.com", Kind::email, {"\u1100.\u1161@gmail.com"});
}

BOOST_AUTO_TEST_CASE(names_that_are_spelled_differently_stay_apart) {
  for (const auto address :
       Texts{"hoa@example.com", "hoà@example.com", "hòa@example.com", "maße@example.com", "用户@example.com"})
    all_read_as(address, Kind::email, {address});
}

BOOST_AUTO_TEST_CASE(a_domain_in_unicode_meets_its_punycode) {
  all_read_as("hoa@xn--bcher-kva.example", Kind::email,
              {"hoa@bücher.example", "hoa@BU\u0308CHER.example", "hoa@bücher\u3002example",
               "hoa@XN--BCHER-KVA.example"});
  all_read_as("đức@xn--e1afmkfd.xn--p1ai", Kind::email,
              {"Đức@пример.рф", "đức@xn--e1afmkfd.рф", "đức@xn--e1afmkfd.xn--p1ai"});
  all_read_as("hoa@xn--fa-hia.example", Kind::email, {"hoa@faß.example", "hoa@FA\u1E9E.example"});
}

BOOST_AUTO_TEST_CASE(a_damaged_address_is_refused_in_any_script) {
  all_refused(Kind::email,
              {"h•••@example.com", "nguyá»…n@example.com", "ho\uFFFD@example.com", "ho\xE0@example.com",
               "\u0301hoa@example.com", "hoa.\u0301@example.com", "hoa™@example.com",
               "hoa\uFE6Bx@example.com", "ho\uE000@example.com", "hoà lý@example.com", "hoà..lý@example.com",
               "hoà@", "@bücher.example", "hoà@bücher", "hoa@bücher..example", "hoa@-bücher.example",
               "hoa@bü_cher.example", "hoa@a\u05D0.example", "hoa@" + std::string(900, 'a') + "ü.example"});
}

BOOST_AUTO_TEST_CASE(the_length_of_an_address_is_that_of_its_canonical_form) {
  std::string decomposed;
  std::string whole;
  for (int i = 0; i < 21; ++i) {
    decomposed += "e\u0323\u0302";
    whole += "\u1EC7";
  }
  all_read_as(whole + "a@example.com", Kind::email, {decomposed + "a@example.com"});
  all_refused(Kind::email, {whole + "ab@example.com"});
}

BOOST_AUTO_TEST_CASE(an_address_with_any_character_reads_as_itself) {
  const Canonicalizer vietnam{"VN"};
  int accepted = 0;
  std::string value;
  std::string again;
  for (UChar32 c = 0x80; c < 0x20000; ++c) {
    for (const std::size_t at : {1, 3}) {
      if (!vietnam.canonicalize(Kind::email, put_in("a@b.example", at, c), value)) continue;
      ++accepted;
      if (!vietnam.canonicalize(Kind::email, value, again) || again != value)
        BOOST_ERROR(c << " gives " << value);
    }
  }
  BOOST_TEST(accepted > 100'000);
}

BOOST_AUTO_TEST_CASE(an_address_outside_ascii_is_kept_out_of_remarks_and_references) {
  for (const auto address :
       Texts{"hoà@example.com", "hoa@bücher.example", "Đức@пример.рф", "vie\u0323\u0302t@example.com"}) {
    const Person person{Canonicalizer{"VN"}.read(Kind::email, address)};
    const std::string remark = "thư của (" + std::string{address} + ")";
    BOOST_TEST(mentions(remark, person), remark);
    BOOST_TEST(seems_to_name_someone(remark), remark);
    BOOST_TEST(!mentions("thư của lý@ví-dụ.vn", person));
  }
  BOOST_TEST(!seems_to_name_someone("đã trả nợ @ quầy. Cảm ơn"));
}

BOOST_AUTO_TEST_CASE(a_sum_of_money_is_not_taken_for_a_phone_but_a_phone_beside_one_is) {
  for (const char* remark :
       {"paid 150000000 in full", "đã trả 125500750đ.", "125500750 VND", "VNĐ 125500750", "nợ 15 000 000 000",
        "1.000.000.000.000 đồng", "số tiền: 125500750", "1,250,000,000.00 USD"})
    BOOST_TEST(!seems_to_name_someone(remark), remark);
  for (const char* remark : {"paid 150000000, call 0913582746", "0913582000", "0913582746đ",
                             "913582746 đã trả", "+84913582000", "001088012000", "0913 582 746 VND",
                             "84913582746", "1500000@example.com", "+84 913 582 746", "091 358 274 6"})
    BOOST_TEST(seems_to_name_someone(remark), remark);
}

BOOST_AUTO_TEST_SUITE_END()
