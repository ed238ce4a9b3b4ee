#include <csignal>

#include "tests/consortium/consortium.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(sharing)

BOOST_AUTO_TEST_CASE(five_lenders_share_their_lists_and_one_withdraws_only_its_own) {
  Consortium net{5};
  for (int n = 0; n < 5; ++n) {
    BOOST_TEST(net[n + 1].must({"import", net.list(n * 18'000, n * 18'000 + 20'000)}).at("added") == 20'000);
  }
  AWAIT(net.agree({1, 2, 3, 4, 5}));
  for (int n = 1; n <= 5; ++n) {
    BOOST_TEST(net[n].status().at("listings").get<int>() == 100'000);
    BOOST_TEST(answers(net[n], 0, 110'000) ==
               "0-17999 lender1, 18000-19999 lender1 lender2, 20000-35999 lender2, "
               "36000-37999 lender2 lender3, 38000-53999 lender3, 54000-55999 lender3 lender4, "
               "56000-71999 lender4, 72000-73999 lender4 lender5, 74000-91999 lender5, 92000-109999 clear");
  }

  EXPECT_JSON(
      only(net[2].must({"remove", "--file", net.list(17'000, 21'000), "--wait"}), {"removed", "not_listed"}),
      R"({"removed": 3000, "not_listed": 1000})");
  BOOST_TEST(net.agree({1, 2, 3, 4, 5}));
  for (int n = 1; n <= 5; ++n) {
    BOOST_TEST(net[n].status().at("listings").get<int>() == 97'000);
    BOOST_TEST(answers(net[n], 16'000, 22'000) ==
               "16000-19999 lender1, 20000-20999 clear, 21000-21999 lender2");
  }
}

BOOST_AUTO_TEST_CASE(any_two_nodes_can_die_and_catch_up_while_the_writer_is_down) {
  Consortium net{5};
  int phone = 0;
  for (std::size_t first = 1; first <= 5; ++first) {
    for (std::size_t second = first + 1; second <= 5; ++second, phone += 100) {
      Numbers rest{1, 2, 3, 4, 5};
      std::erase_if(rest, [&](std::size_t number) { return number == first || number == second; });
      const std::size_t writer = rest[phone % 3];
      net[first].kill();
      net[second].kill();
      net[writer].must({"import", net.list(phone, phone + 100)});
      withdraw(net[writer], phone);
      AWAIT(net.agree(rest));

      net[writer].kill();
      net.start({first, second});
      const std::string truth = fmt::format("{} clear, {}-{} lender{}", phone, phone + 1, phone + 99, writer);
      AWAIT(answers(net[first], phone, phone + 100) == truth);
      AWAIT(answers(net[second], phone, phone + 100) == truth);
      net[writer].start();
    }
  }
  AWAIT(net.agree({1, 2, 3, 4, 5}));
}

BOOST_AUTO_TEST_CASE(fifty_clients_writing_at_once_make_one_gapless_feed) {
  Consortium net{2};
  std::atomic<int> acknowledged = 0;
  {
    std::vector<std::jthread> clients(50);
    for (int client = 0; client < 50; ++client) {
      clients[client] = std::jthread{[&, client] {
        for (int phone = client * 10; phone < client * 10 + 10; ++phone) {
          acknowledged += net[1].post("/v1/listings", {{"phone", nth_phone(phone)}}).value("added", 0);
        }
      }};
    }
  }
  BOOST_TEST(acknowledged == 500);
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(answers(net[2], 0, 501) == "0-499 lender1, 500 clear");
  const Json feed = view(net[2], "lender1");
  BOOST_TEST(feed.at("feed_updates").get<int>() == feed.at("seq").get<int>());
  EXPECT_JSON(net[2].must({"verify"}).at("ok"), "true");
}

BOOST_AUTO_TEST_CASE(a_long_catch_up_fetches_each_byte_once_and_disturbs_neither_checks_nor_links) {
  Consortium net{3};
  net[1].must({"import", net.list(0, 100), "--wait"});
  net.stop({1, 3});
  net[2].must({"import", net.list(100, 500'000)});
  net[1].start();
  AWAIT(net.agree({1, 2}));

  configure(net[3], "listen", "");  // Or two dials could cross, and one of those links is rightly closed.
  net[1].daemon().signal(SIGSTOP);
  net[2].daemon().signal(SIGSTOP);
  net[3].start();
  Repeater checks{net[3], always({"listed"}, 0, 100)};
  const std::size_t links_lost = times_logged(net[3], "no longer linked");
  net[1].daemon().signal(SIGCONT);
  net[2].daemon().signal(SIGCONT);
  AWAIT(net.agree({1, 2, 3}));
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(times_logged(net[3], "no longer linked") == links_lost);
  const double feed_bytes = view(net[3], "lender2").at("feed_bytes");
  BOOST_TEST(net[3].status().at("bytes_received").get<double>() < 1.25 * feed_bytes);
  BOOST_TEST(answers(net[3], 499'000, 501'000) == "499000-499999 lender2, 500000-500999 clear");
}

BOOST_AUTO_TEST_CASE(a_paused_peer_holds_up_no_import_and_has_nothing_queued_for_it) {
  Consortium net{3};
  net[3].daemon().signal(SIGSTOP);
  net[1].must({"import", net.list(0, 500'000)});
  AWAIT(net.agree({1, 2}));
  const double feed_bytes = view(net[1], "lender1").at("feed_bytes");
  BOOST_TEST(net[1].status().at("bytes_sent").get<double>() < 1.1 * feed_bytes);
  BOOST_TEST(net[2].status().at("bytes_sent").get<double>() < 0.1 * feed_bytes);
  if (memory_is_own) BOOST_TEST(memory_mb(net[1], "RssAnon") < 64U);
  EXPECT_JSON(view(net[1], "lender3").at("holds_latest"), "false");

  net[3].daemon().signal(SIGCONT);
  AWAIT(net.agree({1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(importing_an_unchanged_list_publishes_nothing) {
  Consortium net{2};
  const std::string list = net.list(0, 5000);
  const Json clock = net[1].must({"import", list, "--wait"}).at("clock");
  net[1].start();
  for (const Words& again : {Words{"import", list, "--wait"}, Words{"import", list, "--replace", "--wait"}}) {
    BOOST_TEST(net[1].must(again).at("unchanged").get<int>() == 5000);
    BOOST_TEST(net[2].status().at("clock").dump() == clock.dump());
  }
}

BOOST_AUTO_TEST_CASE(a_number_stays_listed_by_one_lender_when_another_withdraws_or_its_listing_expires) {
  Consortium net{3};
  add(net[1], 0);
  add(net[1], 1, {"--expires", days_from_now(1)});
  add(net[1], 2, {"--expires", days_from_now(1)});
  net[2].must({"import", net.list(0, 2), "--wait"});
  withdraw(net[1], 0, {"--wait"});
  BOOST_TEST(answers(net[3], 0, 3) == "0 lender2, 1 lender1 lender2, 2 lender1");

  net.stop({1, 2, 3});  // Expiry needs no word from the lister.
  net[2].start(days_later(3));
  net[3].start(days_later(3));
  AWAIT(net[3].is_ready());
  BOOST_TEST(answers(net[3], 0, 3) == "0-1 lender2, 2 clear");
}

BOOST_AUTO_TEST_CASE(a_number_that_passes_from_lender_to_lender_is_never_clear) {
  Consortium net{3};
  const Json request{{"phone", nth_phone(0)}, {"wait", true}};
  add(net[1], 0, {"--wait"});
  std::deque<Repeater> checks;
  for (int n = 1; n <= 3; ++n) checks.emplace_back(net[n], always({"listed"}, 0, 1));
  for (int round = 0; round < 40; ++round) {
    EXPECT_JSON(net[2 - round % 2].post("/v1/listings", request).at("lacking"), "[]");
    EXPECT_JSON(net[1 + round % 2].post("/v1/listings/remove", {{"phone", nth_phone(0)}}).at("removed"), "1");
  }
  for (Repeater& at_node : checks) BOOST_TEST(at_node.finish() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
