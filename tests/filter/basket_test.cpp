#include "filter/basket.hpp"

#include <cmath>

#include <boost/test/unit_test.hpp>

#include "tests/filter/marks.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(basket)

using namespace filter;

BOOST_AUTO_TEST_CASE(the_optimiser_comes_within_a_hundredth_of_trying_everything) {
  std::mt19937_64 random{1};
  for (int round = 0; round < 60; ++round) {
    std::vector<Basket> baskets(3);
    std::uint64_t items = 0;
    for (Basket& one : baskets) {
      items += one.items = 100 + random() % 10'000;
      one.cost = std::exp2(static_cast<double>(random() % 100) / 10);
    }
    const std::uint64_t positions = items * (2 + random() % 12);
    const double found = expected_cost(with_best_hashes(baskets, positions), positions);
    BOOST_TEST(found <= expected_cost(with_equal_hashes(baskets, positions), positions));

    double least = INFINITY;
    for (unsigned choice = 0; choice < 28 * 28 * 28; ++choice) {
      baskets[0].hashes = 1 + choice % 28;
      baskets[1].hashes = 1 + choice / 28 % 28;
      baskets[2].hashes = 1 + choice / 28 / 28;
      least = std::min(least, expected_cost(baskets, positions));
    }
    BOOST_TEST(found <= 1.01 * least);
  }
}

BOOST_AUTO_TEST_CASE(every_entry_is_found_and_the_cost_is_as_expected) {
  constexpr std::uint64_t positions = 180'000;
  const auto baskets = with_best_hashes({{"dear", 10'000, 30}, {"cheap", 20'000, 1}}, positions);
  BOOST_TEST(baskets[0].hashes > baskets[1].hashes);

  BasketFilter filter{baskets, positions};
  BasketFilter other = filter;
  for (const std::uint64_t mark : random_marks(10'000, 0)) filter.add(0, mark);
  for (const std::uint64_t mark : random_marks(20'000, 1)) other.add(1, mark);
  filter.merge(other);

  double cost = 0;
  for (std::size_t i = 0; i < baskets.size(); ++i) {
    const auto claimed = [&](std::uint64_t mark) { return filter.may_contain(i, mark); };
    BOOST_TEST(std::ranges::all_of(random_marks(baskets[i].items, i), claimed));
    cost += baskets[i].cost * static_cast<double>(std::ranges::count_if(random_marks(400'000, 9), claimed)) /
            400'000;
  }
  BOOST_TEST(cost == expected_cost(baskets, positions), boost::test_tools::tolerance(0.05));
}

BOOST_AUTO_TEST_CASE(unsound_or_unlike_baskets_are_refused) {
  for (const double cost : {0.0, -1.0, double{NAN}, double{INFINITY}}) {
    BOOST_CHECK_THROW(static_cast<void>(with_best_hashes({{"a", 1, cost}}, 100)), std::invalid_argument);
  }
  BOOST_CHECK_THROW((BasketFilter{{}, 100}), std::invalid_argument);
  BasketFilter filter{{{"a", 1, 1, 3}}, 100};
  BOOST_CHECK_THROW(filter.add(1, 42), std::out_of_range);
  BOOST_CHECK_THROW(filter.intersect({{{"b", 1, 1, 3}}, 100}), Mismatch);
  BOOST_TEST(refusal<Mismatch>([&] {
               filter.merge({{{"a", 1, 1, 4}}, 100});
             }) == "the filters differ in the hashes of basket a: 3 and 4");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
