#include <string>

#include <fmt/core.h>

#include "daemon/tables/sharing.hpp"
#include "tests/tables/reading.hpp"

BOOST_AUTO_TEST_SUITE(values)

using namespace soden;
using namespace soden::test;

namespace {

std::string shared_in(std::string_view file) {
  TableReader reader{source_of(file), completed({})};
  Sharing sharing;
  while (const Row* row = reader.next()) {
    if (row->type == RowType::person) sharing.observe(*row);
  }
  std::string text;
  for (const auto& shared : sharing.found())
    text += fmt::format("{} in {};", shared.identifier.value, shared.rows);
  return text;
}

/// `row` is a pattern for a number from 10 up.
std::string numbered_rows(std::string_view row, int count) {
  std::string rows;
  for (int n = 0; n < count; ++n) rows += fmt::format(fmt::runtime(row), 10 + n) + '\n';
  return rows;
}

}  // namespace

BOOST_AUTO_TEST_CASE(placeholders_are_left_off_a_list_unless_they_are_kept) {
  for (const std::string cell :
       {"phone\n0900000000", "phone\n+84 988 888 888", "phone\n0123456789", "phone\n0", "cmnd\n111111111",
        "cccd\n001000000000", "email\nKhong.Co@gmail.com", "email\na@noemail.com", "device\nOPPO A5s",
        "device\nSM-A125F"}) {
    const std::size_t end = cell.find('\n');
    expect("tel," + cell.substr(0, end) + "\n0905117263," + cell.substr(end + 1) + "\n", "+84905117263");
  }
  BOOST_TEST(left_off_in("phone\n0999999999\n") == "1 rows: column \"phone\": the phone is a placeholder");
  expect("phone\n0999999999\n", "+84999999999", {.keeps = {"placeholders"}});
  expect("phone\n0999999999\n", "+84999999999", {.content = Content::people});
  expect("device\nandroid-a1f3\niPhone 490154203237518\n", "android-a1f3 | iPhone 490154203237518");
}

BOOST_AUTO_TEST_CASE(tax_codes_and_totals_are_not_identifiers) {
  expect("phone,Mã số thuế\n0905117263,0312845671\n", "+84905117263");
  expect("ID type,ID number\nTax code,8019027365\nPassport,C4827193\nCMND,201117263\n", "201117263");
  expect_parts("0300588569\n0301446422\n0300521758\n0303217354\n", {"ambiguous_file", "tax codes"});
  expect("name,phone\nAn,0905117263\n,385000000\n", "+84905117263");
  expect("name,phone\nAn,0905117263\nTotal outstanding,\"385,000,000\"\n", "+84905117263");
}

BOOST_AUTO_TEST_CASE(an_identifier_is_shared_by_many_people_and_not_by_a_family_or_many_loans) {
  const std::string head = "name,phone,cccd\nBa,0387441926,\n";
  BOOST_TEST(shared_in(head + numbered_rows("An {},0905117263,", 5)) == "+84905117263 in 5;");
  BOOST_TEST(shared_in(head + numbered_rows("An,0905117263,0480901172{}", 5)) == "+84905117263 in 5;");
  BOOST_TEST(shared_in(head + numbered_rows("An {},0905117263,", 4)) == "");
  BOOST_TEST(shared_in(head + numbered_rows("An {},0912345678,", 2)) == "+84912345678 in 2;");
  BOOST_TEST(shared_in(head + numbered_rows("An {},0905117263,048090117263", 3)) == "");
  BOOST_TEST(shared_in(head + numbered_rows("An,09051172{},048090117263", 30)) == "");
  BOOST_TEST(shared_in("phone,email\n" + numbered_rows("09051172{},clerk@example.vn", 3)) ==
             "clerk@example.vn in 3;");
  BOOST_TEST(shared_in("phone,cccd\n" + numbered_rows("09051172{},048090117263", 10)) == "");
  BOOST_TEST(shared_in("phone,cccd\n" + numbered_rows("09051172{},048090117263", 30)) ==
             "048090117263 in 30;");
}

BOOST_AUTO_TEST_CASE(databases_dates_and_never_are_read) {
  for (const std::string date :
       {"14-MAR-25 10.15.30.000000 AM +07:00", "2025-03-14-10.15.30.000000", "14MAR2025:10:15:30",
        "20250314101530", "20250314T101530Z", "1741947330", "1741947330123", "/Date(1741947330123)/",
        "1741885200", "14/03/2025 10h15"}) {
    expect("phone;listed\n0905117263;" + date + "\n", "+84905117263 from 2025-03-14");
  }
  for (const std::string date : {"31/12/9999", "12/31/9999", "9999-12-31 23:59:59", "31-DEC-4712", "99991231",
                                 "Vĩnh viễn", "vo thoi han", "Never", "infinity"}) {
    expect("phone;expires\n0905117263;" + date + "\n", "+84905117263 to 2149-06-06");
    expect_parts("phone;listed\n0905117263;" + date + "\n", {"line 2: "});
  }
  for (const std::string date :
       {"0000-00-00 00:00:00", "00/00/0000", "0001-01-01T00:00:00", "1900-01-01", "0"})
    expect("phone;expires\n0905117263;" + date + "\n", "+84905117263");
  expect("phone;Ngày ghi nhận (MM/DD/YYYY)\n0905117263;03/04/2025\n", "+84905117263 from 2025-03-04");
}

BOOST_AUTO_TEST_CASE(an_end_that_may_be_a_loans_or_a_cards_stops_the_file) {
  for (const std::string beside : {"Issue date", "Noi cap", "Kỳ hạn", "disbursement_date", "Dư nợ"}) {
    const std::string file = "phone," + beside + ",Expiry date\n0905117263,12,2025-01-01\n";
    expect_parts(file, {"ambiguous_file", "--column ignore=3", "--column expires=3"});
    expect(file, "+84905117263", {.columns = {"ignore=3"}});
  }
  expect_parts("CCCD,Ngày hết hạn\n048090117263,14/03/2025\n", {"ambiguous_file", "--column ignore=2"});
  expect("phone,Dư nợ,Hết hạn\n0905117263,12,2030-01-01\n", "+84905117263 to 2030-01-01");
  expect("phone,Ngày cấp,Ngày ghi nhận,Hết hạn\n0905117263,,,2030-01-01\n", "+84905117263 to 2030-01-01");
}

BOOST_AUTO_TEST_CASE(a_cell_is_mended_where_that_has_one_reading) {
  for (const std::string cell :
       {"0905 117 263 (Zalo)", "Mobile: (+84) 905117263", "0905117263 - chính chủ", "['0905117263']",
        "{0905117263,NULL}", "9.05117263E+08", "8,4905117263E+10"}) {
    expect("name;phone\nAn;" + cell + "\n", "+84905117263");
  }
  for (const std::string cell : {"9.0511726E8", "9.05117000E+08"})
    expect_parts("name;phone\nAn;" + cell + "\n", {"line 2: ", "scientific"});
  expect("phone,email,cccd\n0905117263,không có email,#REF!\n", "+84905117263");
  for (const std::string bank : {"VCB", "Ngân hàng TMCP Ngoại thương Việt Nam", "vietcombank - CN Hà Nội"})
    expect("bank,account\n" + bank + ",0071001234567\n", "970436:0071001234567");
  expect("STK\n0071001234567 (Vietcombank)\n", "970436:0071001234567");
}

BOOST_AUTO_TEST_CASE(skipping_a_bad_cell_keeps_its_person_but_never_on_wrong_terms) {
  const std::string_view file = "phone,cccd,category\n0905***263,048090117263,fraud\n0387441926,C48,worst\n";
  TableReader reader{source_of(file), completed({.skip_invalid = true})};
  BOOST_CHECK(reader.next()->type == RowType::header);
  const Row* row = reader.next();
  BOOST_CHECK(row->type == RowType::person);
  BOOST_CHECK((row->person == Person{{Kind::national_id, "048090117263"}}));
  BOOST_CHECK((row->masked == Person{{Kind::phone, "0905***263"}}));
  BOOST_TEST(row->rejection.text == "column \"phone\": the phone is masked");
  row = reader.next();
  BOOST_CHECK(row->type == RowType::rejected);
  BOOST_CHECK((row->salvaged == Person{{Kind::phone, "+84387441926"}}));
  // In the other's place, this CMND would pass for a phone.
  expect_parts("phone,cmnd\n351117263,0905117263\n", {"line 2: "}, {.skip_invalid = true});
}

BOOST_AUTO_TEST_CASE(a_shifted_row_still_says_whom_it_stood_for) {
  TableReader reader{source_of("name,phone\nLy, Hoa,0905117263\n"), completed({})};
  BOOST_CHECK(reader.next()->type == RowType::header);
  BOOST_CHECK((reader.next()->salvaged == Person{{Kind::phone, "+84905117263"}}));
}

BOOST_AUTO_TEST_CASE(what_a_clerk_lays_out_around_the_people_is_no_error) {
  const std::string_view both = "+84905117263 | +84387441926";
  expect(
      "Tel:,02839157264,\nNo,Phone,Name\nA,,North branch\n1,0905117263,An\nSubtotal for North,,\n"
      "2,0387441926,Ba\n\n,Prepared by,Approved by\n,Dung,Em\n",
      both);
  expect("SĐT,Dư nợ\n0905117263,5.000\n0387441926,7.000\n,12.000\n", both);
  expect_parts("SĐT,Dư nợ\n0905117263,5.000\n0387441926,7.000\n,9.000\n",
               {"line 4: the row has no identifier"});
  expect("Tên,SĐT\nAn,0905117263\nBa,0387441926\nGhi chú: số liệu tháng 3,\n", both);
  const std::string_view loans = "Tên,SĐT,Số HĐ\nAn,0905117263,1\n,,2\nBa,0387441926,3\n";
  expect(loans, both);
  BOOST_TEST(left_off_in(loans) == "1 rows: the row has neither a name nor an identifier");
  expect_parts("Tên,SĐT,Chức vụ\nAn,0905117263,\nBa,,Giám đốc\n", {"line 3: the row has no identifier"});
}

BOOST_AUTO_TEST_SUITE_END()
