// Members upgrade one at a time, so these run the last release itself beside this build.

#include "tests/consortium/consortium.hpp"

namespace soden::test {

/// Three members that the release has made and runs.
struct Released {
  Released() {
    for (const char* name : {"lender1", "lender2", "lender3"}) net.vacancy(name).program = RELEASED_PROGRAM;
    Lender parent{net.file("")};
    parent.program = RELEASED_PROGRAM;
    const std::string address = net.new_address();
    parent.must({"testnet", "--nodes", "3", "--base-port", address.substr(address.rfind(':') + 1)});
    net.start({1, 2, 3});
  }

  void upgrade(std::size_t number) {
    net[number].program = soden_program();
    net[number].start();
  }

  Consortium net;
  Words nightly{"import", net.list(0, 10), "--replace"};
};

BOOST_FIXTURE_TEST_SUITE(upgrades, Released, *boost::unit_test::precondition(has_release))

BOOST_AUTO_TEST_CASE(old_and_new_members_share_lists_votes_and_the_repair_of_a_fork) {
  net[1].must(nightly);
  withdraw(net[1], 0, {"--wait"});
  net[1].must({"backup", net.file("backup")});
  upgrade(1);
  BOOST_TEST(net[1].must(nightly).at("held_back") == 1);
  withdraw(net[1], 1, {"--wait"});
  add(net[2], 20, {"--wait"});
  net.pass({"rotate-mark-key"}, {2, 1});
  net[1].must(nightly);
  net[1].must({"checkpoint", "--wait"});

  net.stop({2, 3});
  restore(net[1], net.file("backup"));
  net[1].start();
  add(net[1], 10);
  net.start({2, 3});
  for (const std::size_t number : {2, 3}) {
    AWAIT(net.agree({1, 2, 3}));
    for (int n = 1; n <= 3; ++n) {
      BOOST_TEST(answers(net[n], 0, 21) == "0-1 clear, 2-10 lender1, 11-19 clear, 20 lender2");
      EXPECT_JSON(net[n].must({"verify"}).at("ok"), "true");
    }
    lose_store(net[3]);
    net[3].start();
    upgrade(number);
  }
  AWAIT(net.agree({1, 2, 3}));
  BOOST_TEST(net[1].must(nightly).at("held_back") == 2);
}

BOOST_AUTO_TEST_CASE(an_import_that_could_undo_withdrawals_which_the_release_never_published_is_refused) {
  net[1].must(nightly);
  withdraw(net[1], 3);
  net[1].must({"checkpoint", "--wait"});
  lose_store(net[1]);
  upgrade(1);
  AWAIT(net.agree({1, 2, 3}));
  const Outcome refused = net[1].run(nightly);
  BOOST_TEST(refused.exit_code == 2);
  BOOST_TEST(has(refused.err, "may have been withdrawn (lines 5)"));
  BOOST_TEST(answer(net[1], 3) == "clear");

  net[1].must({"import", write_file(net.file("mended.csv"), phone_list(0, 3) + phone_list(4, 10).substr(6)),
               "--replace"});
  BOOST_TEST(net[1].must(nightly).at("added") == 1);
}

BOOST_AUTO_TEST_CASE(a_member_on_the_release_raises_the_alarm_at_a_refounding_that_left_it_out) {
  net.stop({2, 3});
  upgrade(1);
  net[1].must({"member", "refound", "--without", "lender2", "--without", "lender3", "--yes"});
  net[2].start();
  AWAIT(warns(net[2], "ALARM: lender1 has a roster that conflicts") && warns(net[1], "ALARM: lender2"));
}

BOOST_AUTO_TEST_CASE(followers_and_their_nodes_upgrade_in_either_order) {
  upgrade(1);
  for (const std::size_t leader : {1, 2}) {
    Lender& follower = net.vacancy(fmt::format("f{}", leader));
    if (leader == 1) follower.program = RELEASED_PROGRAM;
    follower.must({"init", "--name", "f", "--follow", net[leader].card()});
    net[leader].must({"follower", "add", follower.card(), "--yes"});
    follower.start();
  }
  net[1].must(nightly);
  withdraw(net[1], 0);
  net[1].must({"checkpoint"});
  AWAIT(net.agree({1, 2, 3, 4, 5}));
  BOOST_TEST(has(net[1].run({"member", "add", net[4].card(), "--yes"}).err, "the card of a follower"));
}

BOOST_AUTO_TEST_CASE(a_store_that_the_release_wrote_is_packed_with_progress_and_a_kill_loses_nothing) {
  net[1].must({"import", net.list(0, 20'000), "--wait"});
  net[2].must({"import", net.list(20'000, 40'000), "--wait"});
  AWAIT(net.agree({1, 2, 3}));
  const Json hash = net[1].status().at("content_hash");
  net.stop({1, 2, 3});
  for (int delay = 0; delay < 60; delay += 4) {
    const Child killed{{soden_program(), "run", "--dir", net[1].dir()},
                       {.out = net.file("out"), .err = net.file("out")}};
    std::this_thread::sleep_for(Duration{delay});
  }
  upgrade(1);
  BOOST_TEST(net[1].status().at("content_hash") == hash);
  BOOST_TEST(answers(net[1], 19'990, 20'010) == "19990-19999 lender1, 20000-20009 lender2");
  EXPECT_JSON(net[1].must({"verify"}).at("ok"), "true");
  upgrade(2);
  BOOST_TEST(has(net[2].log(), "upgrading the store: 100%"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
