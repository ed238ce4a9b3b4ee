#include <future>

#include "tests/consortium/consortium.hpp"
#include "tests/consortium/outsider.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(freshness)

BOOST_AUTO_TEST_CASE(a_silent_lender_is_named_in_async_mode_and_stops_clear_in_sync_mode) {
  Consortium net{3};
  configure(net[1], "mode", R"("sync")");
  configure(net[1], "epsilon", R"("3s")");
  net[1].start();
  add(net[3], 0, {"--wait"});
  AWAIT(answer(net[1], 1) == "clear" && answer(net[2], 1, {{"mode", "sync"}}) == "clear");

  net.stop({3});
  AWAIT(net[1].post("/v1/check", {{"phone", nth_phone(1)}}).at("stale").dump() == R"(["lender3"])");
  BOOST_TEST(answers(net[1], 0, 2) == "0 lender3, 1 unknown: stale_lenders");
  BOOST_TEST(!net[1].is_ready());
  BOOST_TEST(net[1].run({"check", "--phone", nth_phone(1)}).exit_code == 3);
  BOOST_TEST(answer(net[1], 1, {{"epsilon", "1h"}}) == "clear");
  const Outcome lenient = net[1].run({"check", "--phone", nth_phone(1), "--mode", "async"});
  BOOST_TEST(lenient.exit_code == 0);
  BOOST_TEST(has(lenient.err, "lender3"));

  BOOST_TEST(answer(net[2], 1, {{"epsilon", "2s"}}) == "clear");
  BOOST_TEST(answer(net[2], 1, {{"mode", "sync"}, {"epsilon", "2s"}}) == "unknown: stale_lenders");
  net[3].start();
  AWAIT(answer(net[1], 1) == "clear");
}

BOOST_AUTO_TEST_CASE(a_node_that_has_heard_nobody_for_a_day_says_unknown) {
  Consortium net{2};
  add(net[2], 0, {"--wait"});
  net.stop({1, 2});
  net[1].start(days_later(2));
  BOOST_TEST(answers(net[1], 0, 2) == "0 lender2, 1 unknown: cut_off");
  net[2].start(days_later(2));
  AWAIT(answer(net[1], 1) == "clear");
}

BOOST_AUTO_TEST_CASE(status_shows_who_holds_a_withdrawal_even_if_it_came_by_relay) {
  Consortium net{3};
  add(net[1], 0, {"--wait"});
  net.stop({3});
  const Outcome unconfirmed =
      net[1].run({"remove", "--phone", nth_phone(0), "--wait", "--timeout", "200ms", "--json"});
  BOOST_TEST(refusal_of(unconfirmed) == "not_confirmed");
  BOOST_TEST(has(unconfirmed.json().at("lacking").dump(), "lender3"));
  AWAIT(view(net[1], "lender2").at("holds_latest") == true);
  EXPECT_JSON(view(net[1], "lender3").at("holds_latest"), "false");

  net.stop({1});
  net[3].start();
  AWAIT(answer(net[3], 0) == "clear");
  net[1].start();
  AWAIT(view(net[1], "lender3").at("holds_latest") == true);
}

BOOST_AUTO_TEST_CASE(a_check_that_demands_a_clock_waits_for_it_but_not_for_ever) {
  Consortium net{2};
  net.stop({2});
  const Json clock = add(net[1], 0).at("clock");
  net.stop({1});
  net[2].start();
  BOOST_TEST(answer(net[2], 0) == "clear");
  const Outcome impatient =
      net[2].run({"check", "--phone", nth_phone(0), "--clock", clock.dump(), "--timeout", "100ms", "--json"});
  BOOST_TEST(gist_of(impatient.json()) == "unknown: clock_not_reached");

  auto patient = std::async(std::launch::async, [&] {
    return answer(net[2], 0, {{"clock", clock}, {"timeout", "50s"}});
  });
  net[1].start();
  BOOST_TEST(patient.get() == "lender1");
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(checkpoints)

BOOST_AUTO_TEST_CASE(a_withdrawal_reaches_a_node_that_slept_through_its_compaction) {
  Consortium net{3};
  net[1].must({"import", net.list(0, 1000), "--wait"});
  const Mark mark = Secrets{net[1]}.marks(7, 8)[0];
  net.stop({3});
  withdraw(net[1], 7);
  BOOST_TEST(feeds_mention(net[1], mark));
  net[1].must({"checkpoint"});
  AWAIT(net.agree({1, 2}));

  net.stop({1});
  net[3].start();
  AWAIT(net.agree({2, 3}));
  net[1].start();
  AWAIT(net.agree({1, 2, 3}));
  for (int n = 1; n <= 3; ++n) {
    BOOST_TEST(answers(net[n], 0, 1000) == "0-6 lender1, 7 clear, 8-999 lender1");
    BOOST_TEST(!feeds_mention(net[n], mark));
  }
}

BOOST_AUTO_TEST_CASE(a_feed_stays_within_a_small_multiple_of_a_list_that_churns) {
  Consortium net{2};
  net[1].must({"import", net.list(0, 40'000), "--wait"});
  const int one_list = view(net[2], "lender1").at("feed_bytes");
  for (int night = 1; night <= 8; ++night) {
    net[1].must({"import", net.list(night * 20'000, night * 20'000 + 40'000), "--replace", "--yes"});
  }
  AWAIT(net.agree({1, 2}) && view(net[2], "lender1").at("feed_bytes") < 4 * one_list);
  BOOST_TEST(answers(net[2], 159'000, 161'000) == "159000-159999 clear, 160000-160999 lender1");
}

BOOST_AUTO_TEST_CASE(withdrawn_and_expired_marks_leave_every_feed_within_a_week_unasked) {
  Consortium net{2};
  const std::vector<Mark> marks = Secrets{net[1]}.marks(0, 3);
  add(net[1], 0);
  add(net[1], 1);
  withdraw(net[1], 1, {"--wait"});
  add(net[2], 2, {"--expires", days_from_now(1), "--wait"});
  const auto start_on_day = [&](int day) {
    net.stop({1, 2});
    for (int n = 1; n <= 2; ++n) net[n].start(days_later(day));
  };
  start_on_day(2);
  AWAIT(view(net[1], "lender2").at("listings") == 0);
  start_on_day(7);
  for (int n = 1; n <= 2; ++n) {
    AWAIT(!feeds_mention(net[n], marks[1]) && !feeds_mention(net[n], marks[2]));
    BOOST_TEST(feeds_mention(net[n], marks[0]));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
