#include "filter/scalable.hpp"

#include <array>

#include <boost/test/unit_test.hpp>

#include "filter/estimate.hpp"
#include "tests/filter/marks.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(scalable)

using namespace filter;
using boost::test_tools::tolerance;

constexpr Growth published{16'384, 1'000, 8};

BOOST_AUTO_TEST_CASE(h3_is_linear_and_its_functions_differ) {
  const H3 h3{2, {5}};
  const auto of = [&](std::uint64_t mark) {
    std::array<std::uint64_t, 2> products{};
    h3.hash(mark, products);
    return products;
  };
  const Marks marks = random_marks(100, 1);
  for (std::size_t i = 1; i < marks.size(); ++i) {
    BOOST_TEST(of(marks[i] ^ marks[0])[1] == (of(marks[i])[1] ^ of(marks[0])[1]));
    BOOST_TEST(of(marks[i])[0] != of(marks[i])[1]);
  }
}

BOOST_AUTO_TEST_CASE(layers_double_and_neither_batches_nor_repeats_change_them) {
  const Marks marks = random_marks(20'000, 1);
  const ScalableFilter filter = holding(ScalableFilter{published}, marks);
  BOOST_TEST(found_in(filter, marks) == marks.size());
  BOOST_TEST(filter.layers().size() == 5U);
  BOOST_TEST(filter.memory_bytes() == 31 * 2'048U);
  BOOST_TEST(published.bytes_for(20'000) == filter.memory_bytes());

  Marks stuttering;
  for (const std::uint64_t mark : marks) stuttering.insert(stuttering.end(), {mark, mark, marks.front()});
  ScalableFilter batched{published};
  batched.add(stuttering);
  BOOST_TEST((batched.layers() == filter.layers()));

  const Marks asked = joined(random_marks(5'000, 1), random_marks(5'001, 2));
  std::array<bool, 10'001> answers{};
  filter.may_contain(asked, answers);
  BOOST_TEST(std::ranges::equal(answers, asked, {}, {}, [&](auto mark) { return filter.may_contain(mark); }));
}

BOOST_AUTO_TEST_CASE(errors_grow_with_the_layers_of_which_equal_sizes_need_more) {
  Growth equal = published;
  equal.doubling = false;
  const Marks marks = random_marks(31'000, 1);
  const double per_layer = Shape{16'384, 8}.false_positive_rate(1'000);
  const ScalableFilter dynamic = holding(ScalableFilter{equal}, marks);
  BOOST_TEST(dynamic.layers().size() == 31U);
  BOOST_TEST(found_in(dynamic, marks) == marks.size());
  BOOST_TEST(measured_rate(dynamic) == 31 * per_layer, tolerance(0.15));
  BOOST_TEST(measured_rate(holding(ScalableFilter{published}, marks)) == 5 * per_layer, tolerance(0.15));
}

BOOST_AUTO_TEST_CASE(planned_growth_keeps_its_rate_at_any_size) {
  for (const double target : {0.5, 0.01, 1e-6, 1e-10}) {
    const Growth growth = growth_for(target);
    double rate = 0;
    for (std::size_t layer = 0; layer < 28; ++layer) {
      rate += Shape{growth.positions(layer), growth.hashes}.false_positive_rate(growth.capacity(layer));
    }
    BOOST_TEST((rate <= target && rate > 0.9 * target));
  }
  ScalableFilter filter{growth_for(0.01)};
  filter.add(random_marks(1'000'000, 1));
  BOOST_TEST(measured_rate(filter) < 0.01);
  BOOST_TEST(measured_rate(filter) == estimate_false_positive_rate(filter), tolerance(0.1));
}

BOOST_AUTO_TEST_CASE(filters_that_grew_apart_merge_intersect_and_compare) {
  const Marks left = random_marks(5'000, 1);
  const Marks both = random_marks(8'000, 2);
  const Marks right = random_marks(20'000, 3);
  const ScalableFilter first = holding(ScalableFilter{published}, joined(both, left));
  const ScalableFilter second = holding(ScalableFilter{published}, joined(right, both));

  const Overlap overlap = estimate_overlap(first, second);
  BOOST_TEST(overlap.first == 13'000, tolerance(0.02));
  BOOST_TEST(overlap.shared == 8'000, tolerance(0.06));
  BOOST_TEST(estimate_overlap(first, first).distance() == 0);

  ScalableFilter merged = first;
  merged.merge(second);
  const auto once = merged.layers();
  merged.merge(second);
  merged.merge(first);
  BOOST_TEST((merged.layers() == once));
  BOOST_TEST(measured_rate(merged) <= measured_rate(first) + measured_rate(second));
  BOOST_CHECK_THROW(static_cast<void>(estimate_overlap(merged, first)), Mismatch);
  const Marks later = random_marks(30'000, 4);
  merged.add(later);
  BOOST_TEST(found_in(merged, joined(joined(left, both), joined(right, later))) == 63'000U);

  ScalableFilter common = first;
  common.intersect(second);
  BOOST_TEST(found_in(common, both) == both.size());
  BOOST_TEST(found_in(common, left) == found_in(second, left));
  BOOST_TEST(found_in(common, right) == found_in(first, right));
}

BOOST_AUTO_TEST_CASE(unsound_or_unlike_growth_is_refused) {
  for (const Growth growth :
       {Growth{1'000}, Growth{32, 1}, Growth{64, 0}, Growth{64, 8, 0}, Growth{64, 8, 2, true, 0}}) {
    BOOST_CHECK_THROW(ScalableFilter{growth}, std::invalid_argument);
  }
  ScalableFilter filter{published};
  BOOST_CHECK_THROW(filter.merge(ScalableFilter{published, {1}}), Mismatch);
  BOOST_CHECK_THROW(filter.merge(ScalableFilter{{16'384, 1'000, 8, false}}), Mismatch);
  BOOST_CHECK_THROW(filter.intersect(ScalableFilter{{16'384, 1'000, 7}}), Mismatch);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
