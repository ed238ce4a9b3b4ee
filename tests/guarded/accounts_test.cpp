// What takes too many crashes, days or marks to show with a real daemon.

#include <boost/test/unit_test.hpp>

#include "daemon/guard/quota.hpp"
#include "daemon/replica/mark_cache.hpp"
#include "tests/replica/offline_member.hpp"

namespace soden::test {

/// The store of lender1, which is asked by lender2. A `Quota` that goes without `write_back` has crashed.
struct Books : TimeSource {
  static constexpr MemberId asker = 2;
  static constexpr std::uint64_t daily = DailyQuotas::usual;

  static Assembly& allowing_guards(Assembly& members) {
    members.pass(members.roster.motion_for_epoch(Marking::guarded, 1), {1, 2});
    return members;
  }
  Quota start() { return {lister.replica, assembly[1], *this}; }
  void forget_asks() {
    lister.replica.change_local([](LocalState& local) { local.asks_forgotten = true; });
  }

  [[nodiscard]] WallTime wall() const override { return lister.today + hour; }
  [[nodiscard]] Duration steady() const override { return {}; }

  Assembly assembly{2};
  OfflineMember lister{allowing_guards(assembly), 1};
  std::chrono::hours hour{};
};

BOOST_FIXTURE_TEST_SUITE(accounts, Books)

BOOST_AUTO_TEST_CASE(no_crash_refills_a_quota_or_a_grant_and_each_costs_at_most_a_hundredth) {
  constexpr std::uint64_t grant = 20'000;
  start().grant(asker, grant);
  std::uint64_t obtained = 0;
  std::uint64_t crashes = 0;
  for (; start().standing(asker).left > 0; ++crashes) {
    BOOST_TEST_REQUIRE(start().standing(asker).left <= daily + grant - obtained);
    Quota quota = start();
    for (auto asks = assembly.random.below(20); asks > 0; --asks)
      obtained += quota.charge(asker, 1 + assembly.random.below(256));
  }
  BOOST_TEST(crashes > 20U);
  BOOST_TEST(obtained <= daily + grant);
  BOOST_TEST(obtained + crashes * daily / 100 >= daily + grant);
}

BOOST_AUTO_TEST_CASE(a_clean_stop_costs_nothing) {
  Quota quota = start();
  BOOST_TEST(quota.charge(asker, 7) == 7U);
  BOOST_TEST(start().standing(asker).left < daily - 7);
  quota.write_back();
  BOOST_TEST(start().standing(asker).left == daily - 7);
}

BOOST_AUTO_TEST_CASE(a_new_day_refills_the_quota_but_not_a_grant_and_going_back_a_day_refills_nothing) {
  Quota quota = start();
  quota.grant(asker, 100);
  BOOST_TEST(quota.charge(asker, daily + 30) == daily + 30);
  lister.today += std::chrono::days{1};
  BOOST_TEST(quota.charge(asker, 2 * daily) == daily + 70);
  BOOST_TEST(quota.account(asker).refused == daily - 70);
  for (const int step : {-1, 1}) {
    lister.today += std::chrono::days{step};
    BOOST_TEST(quota.charge(asker, 1) == 0U);
    BOOST_TEST(start().charge(asker, 1) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_clock_that_was_a_year_ahead_neither_refills_an_account_nor_freezes_it) {
  lister.today += std::chrono::days{365};
  BOOST_TEST(start().charge(asker, daily) == daily);
  lister.today = march_14;
  BOOST_TEST(start().charge(asker, 1) == 0U);
  lister.today += std::chrono::days{1};
  BOOST_TEST(start().charge(asker, 1) == 1U);
}

BOOST_AUTO_TEST_CASE(forgotten_asks_void_grants_and_leave_at_most_the_share_of_the_hours_left) {
  hour = std::chrono::hours{18};
  start().grant(asker, 100);
  forget_asks();
  start().allow_for_forgotten_asks();
  BOOST_TEST(start().standing(asker).left == daily / 4);

  BOOST_TEST(start().charge(asker, daily) == daily / 4);
  forget_asks();
  start().allow_for_forgotten_asks();
  BOOST_TEST(start().standing(asker).left == 0U);

  start().grant(asker, 100);
  start().allow_for_forgotten_asks();
  BOOST_TEST(start().standing(asker).left == 100U);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(mark_cache)

BOOST_AUTO_TEST_CASE(a_mark_is_found_only_under_its_own_key) {
  MarkCache cache;
  cache.put(1, 0, 10);
  cache.put(2, 0, 20);
  BOOST_TEST(cache.find(1, 0).value_or(0) == 10U);
  BOOST_TEST(cache.find(2, 0).value_or(0) == 20U);
  BOOST_TEST(!cache.find(3, 0).has_value());
  BOOST_TEST(!cache.find(1, 16).has_value());
}

BOOST_AUTO_TEST_CASE(a_mark_stays_while_it_is_used_and_goes_when_it_is_not) {
  constexpr int promised = 780'000;
  MarkCache cache;
  SeededRandom random{1};
  cache.put(1, 1, 10);
  cache.put(1, 2, 20);
  for (int round = 0; round < 3; ++round) {
    for (int count = 0; count < promised; ++count) cache.put(1, random.next(), 0);
    BOOST_TEST(cache.find(1, 1).value_or(0) == 10U);
  }
  BOOST_TEST(!cache.find(1, 2).has_value());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
