#include "filter/bloom.hpp"

#include <array>
#include <cmath>

#include <boost/test/unit_test.hpp>

#include "filter/algebra.hpp"
#include "filter/combined.hpp"
#include "filter/estimate.hpp"
#include "tests/filter/marks.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(bloom)

using namespace filter;
using boost::test_tools::tolerance;

template <typename Filter>
concept Queryable = requires(Filter filter) {
  filter.may_contain(1);
};
static_assert(Queryable<BloomFilter> && !Queryable<LossyFilter>);

BOOST_AUTO_TEST_CASE(marks_are_xxh3) {
  BOOST_TEST(Key{}.mark("") == 0x2d06800538d394c2U);
  BOOST_TEST(Key{1}.mark("ada") != Key{2}.mark("ada"));
}

BOOST_AUTO_TEST_CASE(five_million_at_one_in_a_thousand_take_the_textbook_size) {
  const Shape shape = shape_for(5'000'000, 0.001);
  BOOST_TEST(shape.positions == 71'887'937U);
  BOOST_TEST(shape.hashes == 10U);
  BOOST_TEST(shape.false_positive_rate(5'000'000) == 0.001, tolerance(0.001));
  BOOST_CHECK_THROW(static_cast<void>(shape_for(UINT64_MAX, 0.001)), std::invalid_argument);
  BOOST_CHECK_THROW(static_cast<void>(shape_for(1, NAN)), std::invalid_argument);
  BOOST_CHECK_THROW((BloomFilter{{0, 1}}), std::invalid_argument);
  BOOST_CHECK_THROW((BloomFilter{{64, 65}}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(batches_do_what_single_calls_do_and_lose_nothing_in_any_shape) {
  for (const Shape shape : {Shape{1, 1}, Shape{63, 2}, Shape{4'097, 7}, Shape{50'000, 64}}) {
    for (const std::size_t count : {0, 1, 127, 300}) {
      const Marks marks = random_marks(count, count);
      BloomFilter filter{shape};
      filter.add(marks);
      BOOST_TEST((filter == holding(BloomFilter{shape}, marks)));
      BOOST_TEST(found_in(filter, marks) == count);

      const Marks asked = joined(marks, random_marks(700 - count, 5));
      std::array<bool, 700> answers{};
      filter.may_contain(asked, answers);
      BOOST_TEST(
          std::ranges::equal(answers, asked, {}, {}, [&](auto mark) { return filter.may_contain(mark); }));
    }
  }
}

BOOST_AUTO_TEST_CASE(false_positives_follow_the_formula) {
  for (const unsigned hashes : {1, 3, 7, 12}) {
    const Shape shape{200'003, hashes};
    const BloomFilter filter = holding(BloomFilter{shape}, random_marks(25'000, hashes));
    BOOST_TEST(measured_rate(filter) == shape.false_positive_rate(25'000), tolerance(0.08));
    BOOST_TEST(measured_rate(filter) == estimate_false_positive_rate(filter), tolerance(0.05));
  }
}

struct TwoSets {
  Shape shape{400'001, 4};
  Marks left = random_marks(4'000, 1), both = random_marks(3'000, 2), right = random_marks(5'000, 3);
  BloomFilter first = holding(BloomFilter{shape}, joined(left, both));
  BloomFilter second = holding(BloomFilter{shape}, joined(right, both));
};

BOOST_FIXTURE_TEST_CASE(or_is_the_filter_of_the_union_and_and_holds_the_intersection, TwoSets) {
  BOOST_TEST((union_of(first, second) == holding(first, right)));
  const BloomFilter common = intersection_of(first, second);
  BOOST_TEST(found_in(common, both) == both.size());
  BOOST_TEST(found_in(common, left) == found_in(second, left));
  BOOST_TEST(found_in(common, right) == found_in(first, right));
}

BOOST_FIXTURE_TEST_CASE(xor_minus_and_not_miss_as_often_as_their_contracts_say, TwoSets) {
  const auto matched = [](const LossyFilter& lossy, const Marks& marks) {
    const auto count = std::ranges::count_if(marks, [&](std::uint64_t mark) { return lossy.matches(mark); });
    return static_cast<double>(count) / static_cast<double>(marks.size());
  };
  const auto spared_by = [](const BloomFilter& other) { return std::pow(1 - fill(other), 4); };
  BOOST_TEST(matched(xor_of(first, second), both) == 0);
  BOOST_TEST(matched(xor_of(first, second), left) == spared_by(second), tolerance(0.04));
  BOOST_TEST(matched(xor_of(first, second), right) == spared_by(first), tolerance(0.04));
  BOOST_TEST(matched(minus_of(first, second), joined(both, right)) == 0);
  BOOST_TEST(matched(minus_of(first, second), left) == spared_by(second), tolerance(0.04));
  BOOST_TEST(matched(not_of(first), joined(left, both)) == 0);
  BOOST_TEST(matched(not_of(first), right) == spared_by(first), tolerance(0.04));
}

BOOST_AUTO_TEST_CASE(unlike_filters_refuse_to_combine_and_say_why) {
  const auto reason = [](Shape other) {
    return refusal<Mismatch>([&] { BloomFilter{{100, 3}}.merge(BloomFilter{other}); });
  };
  BOOST_TEST(reason({100, 3}) == "");
  BOOST_TEST(reason({101, 3}) == "the filters differ in positions: 100 and 101");
  BOOST_TEST(reason({100, 4}) == "the filters differ in hashes: 3 and 4");
  BOOST_TEST(reason({100, 3, {7}}).starts_with("the filters differ in key"));
  BOOST_CHECK_THROW((BloomFilter{{100, 3}}.intersect(BloomFilter{{999, 3}})), Mismatch);
  BOOST_CHECK_THROW(static_cast<void>(xor_of(BloomFilter{{100, 3}}, BloomFilter{{999, 3}})), Mismatch);
}

BOOST_AUTO_TEST_CASE(a_combined_filter_rejects_attributes_of_different_records) {
  const Marks phones = random_marks(5'000, 1);
  const Marks emails = random_marks(5'000, 2);
  CombinedFilter filter{2, shape_for(5'000, 0.01)};
  CombinedFilter later = filter;
  for (std::size_t i = 0; i < phones.size(); ++i)
    (i % 2 == 0 ? filter : later).add(Marks{phones[i], emails[i]});
  filter.merge(later);

  std::size_t own = 0;
  std::size_t crossed_apart = 0;
  std::size_t crossed = 0;
  for (std::size_t i = 0; i < phones.size(); ++i) {
    const Marks mixed{phones[i], emails[(i + 1) % emails.size()]};
    own += filter.may_contain(Marks{phones[i], emails[i]}) ? 1 : 0;
    crossed_apart += filter.may_contain_each(mixed) ? 1 : 0;
    crossed += filter.may_contain(mixed) ? 1 : 0;
  }
  BOOST_TEST(own == 5'000U);
  BOOST_TEST(crossed_apart == 5'000U);
  BOOST_TEST(crossed < 80U);
  BOOST_TEST(found_in(filter.attributes()[1], emails) == 5'000U);
  BOOST_CHECK_THROW(filter.add(Marks{1}), std::invalid_argument);
  BOOST_CHECK_THROW(filter.merge({3, shape_for(5'000, 0.01)}), Mismatch);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
