#include "simulations/chaos/model.hpp"

#include <boost/test/unit_test.hpp>

namespace soden::chaos {

constexpr Key key = 7;
constexpr State late = 1;
constexpr State fraud = 3;

/// The first lender has listed the key as late, in update 5.
struct Listed {
  Listed() {
    model.begin(0, {key}, late);
    model.acknowledge(0, 5);
  }
  [[nodiscard]] bool allows(std::uint64_t seq, State state) const {
    return !model.judge(0, key, seq, state).violation;
  }

  Model model;
};

BOOST_FIXTURE_TEST_SUITE(chaos_judge, Listed)

BOOST_AUTO_TEST_CASE(a_clear_is_a_violation_once_the_clock_includes_the_listing) {
  BOOST_TEST(allows(4, absent));
  BOOST_TEST(allows(4, late));
  BOOST_TEST(!allows(5, absent));
  BOOST_TEST(model.judge(0, key, 5, late).exact);
}

BOOST_AUTO_TEST_CASE(a_listing_is_a_violation_once_the_clock_includes_its_withdrawal) {
  model.begin(0, {key}, absent);
  model.acknowledge(0, 9);
  BOOST_TEST(allows(8, late));
  BOOST_TEST(allows(8, absent));
  BOOST_TEST(!allows(9, late));
}

BOOST_AUTO_TEST_CASE(what_was_never_written_is_a_violation) {
  BOOST_TEST(!allows(0, fraud));
  BOOST_TEST(model.judge(0, key + 1, 5, late).violation.has_value());
  BOOST_TEST(model.judge(1, key, 5, late).violation.has_value());
}

BOOST_AUTO_TEST_CASE(a_write_whose_acknowledgement_was_lost_may_go_either_way_until_overwritten) {
  model.begin(0, {key}, absent);
  BOOST_TEST(allows(100, late));
  BOOST_TEST(allows(100, absent));
  BOOST_TEST(!model.judge(0, key, 100, late).exact);

  model.begin(0, {key}, fraud);
  model.acknowledge(0, 100);
  BOOST_TEST(!allows(100, late));
  BOOST_TEST(!allows(100, absent));
}

BOOST_AUTO_TEST_CASE(a_refused_write_must_show_nowhere) {
  model.begin(0, {key}, fraud);
  model.refuse(0);
  BOOST_TEST(!allows(100, fraud));
  BOOST_TEST(allows(100, late));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::chaos
