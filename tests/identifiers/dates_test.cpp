#include "daemon/identifiers/dates.hpp"

#include <tuple>

#include <boost/test/unit_test.hpp>

#include "keys/error.hpp"

BOOST_AUTO_TEST_SUITE(iso_days)

using namespace soden;

BOOST_AUTO_TEST_CASE(every_day_in_range_reads_back) {
  BOOST_TEST(format_day(first_day) == "1970-01-02");
  BOOST_TEST(format_day(last_day) == "2149-06-06");
  for (Day day = first_day; day <= last_day; day += std::chrono::days{1}) {
    BOOST_REQUIRE(parse_iso_day(format_day(day)) == day);
  }
}

BOOST_AUTO_TEST_CASE(anything_else_is_an_invalid_date) {
  for (const char* text : {"", "2026-3-14", "14/03/2026", "2026-02-29", "2026-13-01", "1970-01-01",
                           "2149-06-07", "2026-03-14T00:00", "+026-03-14"}) {
    BOOST_CHECK_EXCEPTION(std::ignore = parse_iso_day(text), Error,
                          [](const Error& error) { return error.code() == "invalid_date"; });
  }
}

BOOST_AUTO_TEST_SUITE_END()
