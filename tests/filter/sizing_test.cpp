#include "filter/sizing.hpp"

#include <bit>
#include <cmath>

#include <boost/test/unit_test.hpp>

#include "filter/mcbf.hpp"
#include "tests/filter/marks.hpp"

namespace soden::test {
namespace {

double measured_rate(filter::Geometry geometry, const Marks& members, const Marks& others) {
  filter::Mcbf filter{geometry};
  filter.add(members);
  const auto hits =
      std::ranges::count_if(others, [&](std::uint64_t mark) { return filter.may_contain(mark); });
  return static_cast<double>(hits) / static_cast<double>(others.size());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sizing)

using boost::test_tools::tolerance;
using filter::false_positive_rate;
using filter::Geometry;
using filter::geometry_for;

BOOST_AUTO_TEST_CASE(the_predicted_rate_is_the_measured_rate_for_every_number_of_probes) {
  const Marks members = random_marks(700'000, 1);
  const Marks others = random_marks(1'000'000, 2);
  for (unsigned probes = 1; probes <= Geometry::max_probes; ++probes) {
    const Geometry geometry{10'000, probes};
    BOOST_TEST(measured_rate(geometry, members, others) == false_positive_rate(geometry, members.size()),
               tolerance(0.025));
  }
}

BOOST_AUTO_TEST_CASE(the_rate_holds_for_one_shard_whose_marks_share_a_byte) {
  Marks members = random_marks(320'000, 3);
  Marks others = random_marks(4'000'000, 4);
  for (Marks* marks : {&members, &others}) {
    for (std::uint64_t& mark : *marks) mark = std::rotl(mark | 0xffULL << 56, 8);
  }
  const Geometry sixteen_positions_each{10'000, 8};
  const double predicted = false_positive_rate(sixteen_positions_each, members.size());
  BOOST_TEST(predicted < 0.001);
  BOOST_TEST(measured_rate(sixteen_positions_each, members, others) == predicted, tolerance(0.06));
}

BOOST_AUTO_TEST_CASE(rates_that_are_known_in_closed_form_come_out) {
  BOOST_TEST(false_positive_rate({9, 8}, 0) == 0.0);
  BOOST_TEST(false_positive_rate({9, 1}, 700) == 1 - std::pow(1 - 1.0 / (9 * 512), 700), tolerance(1e-9));
  BOOST_TEST(false_positive_rate({1, 8}, 30) == std::pow(1 - std::pow(63.0 / 64, 30), 8), tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(the_chosen_geometry_meets_the_target_and_no_smaller_one_does) {
  for (const std::uint64_t items : {0ULL, 1ULL, 100ULL, 97'656ULL, 25'000'000ULL, 10'000'000'000ULL}) {
    for (const double target : {0.9, 0.3, 0.04, 1e-3, 1e-6, 1e-10}) {
      BOOST_TEST_INFO_SCOPE(items << " items at " << target);
      const Geometry chosen = geometry_for(items, target);
      BOOST_TEST(false_positive_rate(chosen, items) <= target);
      for (unsigned probes = 1; probes <= Geometry::max_probes && chosen.blocks > 1; ++probes) {
        BOOST_TEST(false_positive_rate({chosen.blocks - 1, probes}, items) > target);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(impossible_targets_are_refused) {
  for (const double target : {0.0, -1.0, 1.0, 1e-11, std::nan("")}) {
    BOOST_CHECK_THROW((void)geometry_for(100, target), std::invalid_argument);
  }
  BOOST_CHECK_THROW((void)geometry_for(UINT64_MAX, 0.001), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
