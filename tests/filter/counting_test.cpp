#include "filter/counting.hpp"

#include <bit>
#include <numeric>
#include <set>
#include <tuple>

#include <boost/test/unit_test.hpp>

#include "filter/estimate.hpp"
#include "filter/mcbf.hpp"
#include "filter/merge_cbf.hpp"
#include "filter/removable.hpp"
#include "tests/filter/marks.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(counting)

using namespace filter;
using boost::test_tools::tolerance;

template <typename Filter>
concept Removes = requires(Filter filter) {
  filter.remove(std::uint64_t{1});
};

/// Deleting after a merge by maximum must not compile, directly or by way of a conversion.
template <typename Filter,
          typename Result = decltype(merge_by_maximum(std::declval<Filter>(), std::declval<Filter>()))>
constexpr bool merge_forbids_removal =
    Removes<Filter> && !Removes<Result> && !std::is_constructible_v<Filter, Result>;
static_assert(merge_forbids_removal<Mcbf>);
static_assert(merge_forbids_removal<MergeCbf>);
static_assert(merge_forbids_removal<CountingFilter>);

using Counting = std::tuple<Mcbf, CountingFilter, MergeCbf>;
using Summing = std::tuple<Mcbf, CountingFilter>;

/// About 200,000 positions.
template <typename Filter>
Filter filter_of(const Marks& marks, Key key = {}) {
  if constexpr (std::is_same_v<Filter, Mcbf>) {
    return holding(Mcbf{{400, 6}, key}, marks);
  } else if constexpr (std::is_same_v<Filter, MergeCbf>) {
    return holding(MergeCbf{{200'001, 6, key}, 16}, marks);
  } else {
    return holding(Filter{{200'001, 6, key}}, marks);
  }
}

struct Parties {
  Marks left = random_marks(6'000, 1), both = random_marks(4'000, 2), right = random_marks(8'000, 3);
  Marks first = joined(left, both), second = joined(right, both);
};

BOOST_AUTO_TEST_CASE(sliced_arithmetic_is_right_for_every_pair_of_counters) {
  const auto at_bit_5 = [](std::uint64_t n) {
    return CounterWord{(n & 1) << 5, (n >> 1 & 1) << 5, (n >> 2 & 1) << 5, (n >> 3) << 5};
  };
  for (int a = 0; a < 16; ++a) {
    for (int b = 0; b < 16; ++b) {
      const CounterWord x = at_bit_5(a);
      const CounterWord y = at_bit_5(b);
      BOOST_TEST(counterwise::total(counterwise::sum(x, y)) == std::min(a + b, 15));
      BOOST_TEST(counterwise::total(counterwise::difference(x, y)) == (a == 15 ? 15 : std::max(a - b, 0)));
      BOOST_TEST(static_cast<int>(counterwise::value(counterwise::maximum(x, y), 5)) == std::max(a, b));
      BOOST_TEST(counterwise::squared_distance(x, y) == (a - b) * (a - b));
    }
  }
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(removing_undoes_adding, Filter, Counting, Parties) {
  Filter filter = filter_of<Filter>(joined(first, second));
  BOOST_TEST(found_in(filter, second) == second.size());
  BOOST_TEST(filter.count(both.front()) >= 2U);
  for (const std::uint64_t mark : sorted(second)) filter.remove(mark);
  BOOST_TEST((filter == filter_of<Filter>(first)));
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(merging_by_maximum_keeps_all_in_any_order_and_ignores_repeats, Filter,
                                 Counting, Parties) {
  const Filter ours = filter_of<Filter>(first);
  const Filter theirs = filter_of<Filter>(second);
  Merged<Filter> merged = merge_by_maximum(ours, theirs);
  BOOST_TEST(found_in(merged, joined(first, second)) == first.size() + second.size());
  BOOST_TEST(measured_rate(merged) == measured_rate(holding(ours, right)));
  for (int round = 0; round < 20; ++round) merged.merge(theirs);
  BOOST_TEST((merged == merge_by_maximum(theirs, ours)));
  BOOST_TEST(merged.saturated() == 0U);
  BOOST_CHECK_THROW(merged.merge(filter_of<Filter>({}, {9})), Mismatch);
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(removing_after_a_merge_by_maximum_would_lose_entries, Filter, Counting,
                                 Parties) {
  Filter forced = merge_by_maximum(filter_of<Filter>(left), filter_of<Filter>(right)).unsafe_counters();
  for (const std::uint64_t mark : left) forced.remove(mark);
  BOOST_TEST(found_in(forced, right) < right.size() / 2);
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(subtracting_undoes_a_merge_by_sum, Filter, Summing, Parties) {
  Filter filter = filter_of<Filter>(first);
  filter.merge(filter_of<Filter>(second));
  BOOST_TEST((filter == filter_of<Filter>(joined(first, second))));
  filter.subtract(filter_of<Filter>(first));
  BOOST_TEST((filter == filter_of<Filter>(second)));
  BOOST_CHECK_THROW(filter.subtract(filter_of<Filter>({}, {9})), Mismatch);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_saturated_counter_never_falls, Filter, Summing) {
  Filter filter = filter_of<Filter>(Marks(20, 42));
  for (int i = 0; i < 19; ++i) filter.remove(42);
  filter.subtract(filter_of<Filter>(Marks(15, 42)));
  BOOST_TEST(filter.count(42) == 15U);
  BOOST_TEST(filter.saturated() == 6U);
}

BOOST_AUTO_TEST_CASE(a_merge_cbf_spreads_over_its_arrays_and_reports_overflow) {
  const Marks marks = random_marks(10'000, 1);
  const MergeCbf filter = filter_of<MergeCbf>(marks);
  BOOST_TEST((filter.or_barr() == holding(BloomFilter{filter.shape()}, marks).words()));
  std::vector<double> ones(16);
  for (std::size_t i = 0; i < filter.words().size(); ++i) ones[i % 16] += std::popcount(filter.words()[i]);
  for (const double in_array : ones) BOOST_TEST(in_array == 60'000.0 / 16, tolerance(0.06));

  MergeCbf small{{1'000, 3}, 4};
  for (int i = 0; i < 4; ++i) BOOST_TEST(small.add(42) == 0U);
  BOOST_TEST(small.add(42) == 3U);
  BOOST_TEST(small.saturated() == 3U);
  BOOST_CHECK_THROW(static_cast<void>(merge_by_maximum(small, MergeCbf{{1'000, 3}, 5})), Mismatch);
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(size_overlap_and_rate_are_estimated_closely, Filter, Counting, Parties) {
  const Filter ours = filter_of<Filter>(first);
  const Overlap overlap = estimate_overlap(ours, filter_of<Filter>(second));
  BOOST_TEST(overlap.first == 10'000, tolerance(0.02));
  BOOST_TEST(overlap.second == 12'000, tolerance(0.02));
  BOOST_TEST(overlap.shared == 4'000, tolerance(0.04));
  BOOST_TEST(overlap.distance() == 14'000, tolerance(0.02));
  BOOST_TEST(estimate_overlap(ours, ours).distance() == 0);
  const Filter crowded = holding(ours, random_marks(20'000, 4));
  BOOST_TEST(estimate_false_positive_rate(crowded) == measured_rate(crowded), tolerance(0.05));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(distance_counts_additions_and_removals_however_much_is_shared, Filter,
                              Summing) {
  const Marks kept = random_marks(20'000, 1);
  for (const auto& [added, removed] : {std::pair{0, 0}, {1, 0}, {40, 60}, {9'000, 0}, {5'000, 5'000}}) {
    const double distance = estimate_distance(filter_of<Filter>(joined(kept, random_marks(removed, 2))),
                                              filter_of<Filter>(joined(kept, random_marks(added, 3))));
    BOOST_TEST(distance == added + removed, tolerance(0.015));
  }
}

BOOST_AUTO_TEST_CASE(filters_with_no_free_position_refuse_to_be_compared) {
  const BloomFilter full = holding(BloomFilter{{100, 3}}, random_marks(1'000, 1));
  BOOST_TEST(std::isinf(estimate_size(full)));
  BOOST_CHECK_THROW(static_cast<void>(estimate_overlap(full, full)), Mismatch);
}

BOOST_AUTO_TEST_CASE(a_removable_filter_is_a_set_whatever_is_added_or_removed) {
  const Marks universe = random_marks(2'000, 1);
  std::mt19937_64 random{2};
  RemovableFilter filter{0.3};  // So that many absent marks pass the counters.
  std::set<std::uint64_t> model;
  for (int round = 0; round < 200; ++round) {
    Marks batch(random() % 300);
    std::ranges::generate(batch, [&] { return universe[random() % universe.size()]; });
    RemovableFilter other{0.01};
    other.add(batch);
    const std::size_t before = model.size();
    if (round % 50 == 49) {
      std::erase_if(model, [&](std::uint64_t mark) { return std::ranges::count(batch, mark) == 0; });
      BOOST_TEST(filter.shared_with(other) == model.size());
      filter.intersect(other);
    } else if (round % 3 == 0) {
      for (const std::uint64_t mark : batch) model.erase(mark);
      BOOST_TEST(filter.remove(batch) == before - model.size());
    } else {
      model.insert(batch.begin(), batch.end());
      filter.merge(other);
    }
    BOOST_REQUIRE(std::ranges::equal(filter.marks().view(), model));
    BOOST_REQUIRE(found_in(filter, universe) == model.size());
  }
  BOOST_CHECK_THROW(filter.merge(RemovableFilter{0.3, 0, {9}}), Mismatch);
}

BOOST_AUTO_TEST_CASE(a_removable_filter_finds_marks_that_are_not_evenly_spread) {
  for (const std::uint64_t start : {std::uint64_t{0}, UINT64_MAX / 2, UINT64_MAX - 999}) {
    Marks all(1'000);
    std::iota(all.begin(), all.end(), start);
    Marks some = all;
    std::erase_if(some, [](std::uint64_t mark) { return mark % 2 == 0; });
    RemovableFilter filter{0.5};
    filter.add(some);
    BOOST_TEST(found_in(filter, some) == 500U);
    BOOST_TEST(found_in(filter, all) == 500U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
