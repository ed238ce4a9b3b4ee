#include "filter/mcbf.hpp"

#include <array>
#include <atomic>
#include <fstream>
#include <thread>

#include <boost/test/unit_test.hpp>
#include <unistd.h>

#include "filter/or_array.hpp"
#include "tests/filter/marks.hpp"

namespace soden::test {
namespace {

using filter::Geometry;
using filter::Mcbf;

/// Compares counters and answers wherever a great many marks can see them.
bool alike(const Mcbf& one, const Mcbf& other) {
  static const Marks witnesses = random_marks(20'000, 99);
  return one.saturated() == other.saturated() && std::ranges::all_of(witnesses, [&](std::uint64_t mark) {
           return one.count(mark) == other.count(mark) && one.may_contain(mark) == (one.count(mark) > 0) &&
                  other.may_contain(mark) == one.may_contain(mark);
         });
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  return pages * ::sysconf(_SC_PAGESIZE);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mcbf)

BOOST_AUTO_TEST_CASE(marks_are_found_until_they_are_removed_in_any_geometry) {
  for (const std::size_t blocks : {1, 3, 64, 1001}) {
    for (unsigned probes = 1; probes <= Geometry::max_probes; ++probes) {
      BOOST_TEST_INFO_SCOPE(blocks << " blocks, " << probes << " probes");
      Mcbf filter{{blocks, probes}};
      const Marks staying = random_marks(blocks * 16, 1);
      Marks leaving = random_marks(blocks * 16, 2);
      leaving.insert(leaving.end(), {0, UINT64_MAX, staying.front()});
      filter.add(staying);
      filter.add(leaving);
      BOOST_TEST(found_in(filter, leaving) == leaving.size());
      filter.remove(leaving);
      BOOST_TEST(found_in(filter, staying) == staying.size());
      filter.remove(staying);
      BOOST_TEST(found_in(filter, staying) + found_in(filter, leaving) == 0U);
    }
  }
}

BOOST_AUTO_TEST_CASE(batches_in_any_order_change_the_same_counters_as_single_calls) {
  for (unsigned probes = 1; probes <= Geometry::max_probes; ++probes) {
    for (const std::size_t mean_count : {1, 10}) {
      const Geometry geometry{7, probes};
      const Marks marks = random_marks(geometry.positions() * mean_count / probes, probes);
      const Marks leaving{marks.begin(), marks.begin() + std::ssize(marks) / 2};
      Mcbf singly{geometry};
      Mcbf shuffled{geometry};
      Mcbf in_order{geometry};
      for (const std::uint64_t mark : marks) singly.add(mark);
      shuffled.add(marks);
      in_order.add(sorted(marks));
      BOOST_TEST((alike(singly, shuffled) && alike(singly, in_order)));
      for (const std::uint64_t mark : leaving) singly.remove(mark);
      shuffled.remove(leaving);
      in_order.remove(sorted(leaving));
      BOOST_TEST((alike(singly, shuffled) && alike(singly, in_order)));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_batch_query_of_any_length_agrees_with_single_ones) {
  Mcbf filter{{10, 5}};
  const Marks marks = random_marks(100, 3);
  for (const std::uint64_t mark : marks) {
    if (mark % 2 == 0) filter.add(mark);
  }
  for (std::size_t size = 0; size <= marks.size(); ++size) {
    std::array<bool, 100> answers{};
    std::array<bool, 100> expected{};
    filter.may_contain(std::span{marks}.first(size), std::span{answers}.first(size));
    for (std::size_t i = 0; i < size; ++i) expected[i] = marks[i] % 2 == 0;
    BOOST_TEST((answers == expected));
  }
}

BOOST_AUTO_TEST_CASE(a_counter_goes_up_and_down_until_it_saturates_and_then_stays) {
  for (unsigned times = 0; times < 20; ++times) {
    Mcbf filter{{2, 5}};
    const Marks repeated(times, 42);
    filter.add(repeated);
    BOOST_TEST(filter.count(42) == std::min(times, 15U));
    filter.remove(repeated);
    filter.remove(42);  // Nor does it wrap round below zero.
    BOOST_TEST(filter.count(42) == (times < 15 ? 0U : 15U));
    BOOST_TEST(filter.may_contain(42) == (times >= 15));
    BOOST_TEST(filter.saturated() == (times < 15 ? 0U : 5U));
  }
}

BOOST_AUTO_TEST_CASE(merging_equals_adding_both_lists_even_when_counters_overflow) {
  for (const std::size_t size : {100, 2000}) {
    const Marks ours = random_marks(size, 4);
    const Marks theirs = random_marks(size, 5);
    Mcbf merged{{5, 8}};
    Mcbf other{{5, 8}};
    Mcbf both{{5, 8}};
    merged.add(ours);
    other.add(theirs);
    merged.merge(other);
    both.add(ours);
    both.add(theirs);
    BOOST_TEST(alike(merged, both));
    BOOST_TEST((merged.saturated() > 0) == (size == 2000));
    merged.remove(theirs);
    BOOST_TEST(found_in(merged, ours) == size);
  }
}

BOOST_AUTO_TEST_CASE(impossible_and_mismatched_geometries_are_refused) {
  for (const Geometry geometry : {Geometry{0, 8}, {1, 0}, {1, 9}, {SIZE_MAX, 8}}) {
    BOOST_CHECK_THROW(Mcbf{geometry}, std::invalid_argument);
  }
  Mcbf filter{{4, 8}};
  BOOST_CHECK_THROW(filter.merge(Mcbf{{5, 8}}), std::invalid_argument);
  BOOST_CHECK_THROW(filter.merge(Mcbf{{4, 7}}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(readers_never_miss_a_mark_that_stays_while_its_neighbours_come_and_go) {
  Mcbf filter{{4, 8}};
  const Marks staying = random_marks(64, 6);
  filter.add(staying);
  std::atomic<int> passes = 0;
  std::atomic<int> misses = 0;
  {
    const std::jthread reader{[&](const std::stop_token& stop) {
      for (std::array<bool, 64> answers{}; !stop.stop_requested(); ++passes) {
        filter.may_contain(staying, answers);
        misses += static_cast<int>(std::ranges::count(answers, false));
      }
    }};
    for (int round = 0; round < 2000 || passes < 2000; ++round) {
      const Marks passing = sorted(random_marks(64, 100 + round));
      filter.add(passing);
      for (const std::uint64_t mark : passing) filter.remove(mark);
    }
  }
  BOOST_TEST(misses == 0);
}

BOOST_AUTO_TEST_CASE(a_replaced_filter_gives_its_memory_back_to_the_system) {
  const Marks marks = random_marks(200'000, 7);
  Mcbf filter{{50'000, 8}};
  filter.add(marks);
  BOOST_TEST(filter.memory_bytes() == 16'000'000U);
  const std::int64_t before = resident_bytes();
  filter = Mcbf{{1, 8}};
  BOOST_TEST(before - resident_bytes() > 14'000'000);
}

BOOST_AUTO_TEST_CASE(an_or_array_recounted_from_its_marks_has_the_bits_that_counters_would_leave) {
  for (const Geometry geometry : {Geometry{1, 8}, Geometry{37, 8}, Geometry{100, 5}}) {
    Marks marks = sorted(joined(random_marks(30 * geometry.blocks, 1), {0, UINT64_MAX}));
    Mcbf counting{geometry};
    filter::OrArray bits{geometry};
    counting.add(marks);
    bits.add(marks);
    for (std::mt19937_64 dice{2}; !marks.empty();) {
      BOOST_REQUIRE(
          std::ranges::equal(bits.words().view(), counting.words().view().first(bits.words().size())));
      const auto gone = marks.begin() + static_cast<std::ptrdiff_t>(dice() % marks.size());
      const std::uint64_t mark = *gone;
      marks.erase(gone);
      counting.remove(mark);
      const auto [least, greatest] = bits.block_range(mark);
      bits.recount(mark, {std::ranges::lower_bound(marks, least), std::ranges::upper_bound(marks, greatest)});
    }
    BOOST_TEST(std::ranges::count(bits.words().view(), 0U) ==
               static_cast<std::ptrdiff_t>(bits.words().size()));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
