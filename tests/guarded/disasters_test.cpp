#include "tests/guarded/guarded.hpp"

namespace soden::test {

/// lender2 keeps a guarded list by a nightly file of ten phones, and has added phone 20 by hand.
struct Kept {
  explicit Kept(std::size_t size = 2) : net{size} {
    net[2].must(nightly);
    add(net[2], 20, {"--wait"});
  }

  Guarded net;
  Words nightly{"import", net.list(0, 10), "--replace"};
  Words rotate{"guard", "rotate", "--yes", "--json"};
};

BOOST_FIXTURE_TEST_SUITE(disasters, Kept)

BOOST_AUTO_TEST_CASE(a_restore_keeps_the_key_the_index_and_later_quotas_and_voids_grants) {
  constexpr int minutes_a_day = 24 * 60;
  const auto minutes_left = [] {
    const WallTime now = SystemTime{}.wall();
    return minutes_a_day - std::chrono::floor<std::chrono::minutes>(now - day_of(now)).count();
  };
  net[2].must({"guard", "grant", "lender1", "1000000"});
  net[2].must({"backup", net.file("backup")});
  net.set_quota(100 * minutes_a_day);
  withdraw(net[2], 0, {"--wait"});
  const Json key = guard_of(net[2]).at("key");

  const auto most = 100 * minutes_left();
  restore(net[2], net.file("backup"));
  net[2].start();
  AWAIT(answers(net[1], 0, 11) == "0 clear, 1-9 lender2, 10 clear");
  const Json account = guard_line(net[2], "askers", "lender1");
  EXPECT_JSON(only(account, {"quota", "granted"}), R"({"quota": 144000, "granted": 0})");
  BOOST_TEST(account.at("left").get<int>() <= most - 11);
  BOOST_TEST(account.at("left").get<int>() >= 100 * minutes_left() - 11);
  BOOST_TEST(guard_of(net[2]).at("key").dump() == key.dump());

  net.settle();
  net.guard(2, "rotate");
  BOOST_TEST(net[2].must(nightly).at("held_back") == 1);
  BOOST_TEST(answers(net[1], 0, 21) == "0 clear, 1-9 lender2, 10-19 clear, 20 lender2");
}

BOOST_AUTO_TEST_CASE(a_backup_from_before_a_rotation_comes_back_under_the_new_key) {
  net[2].must({"backup", net.file("backup")});
  net.guard(2, "rotate");
  add(net[2], 21, {"--wait"});
  const Json key = guard_of(net[2]).at("key");
  Repeater checks{net[1], always({"listed", "unknown"}, 0, 10)};
  restore(net[2], net.file("backup"));
  net[2].start();
  net.settle();
  BOOST_TEST(guard_of(net[2]).at("key").dump() == key.dump());
  withdraw(net[2], 21);
  EXPECT_JSON(only(net[2].must(nightly), {"added", "removed"}), R"({"added": 0, "removed": 0})");
  AWAIT(answers(net[1], 0, 22) == "0-9 lender2, 10-19 clear, 20 lender2, 21 clear");
  BOOST_TEST(checks.finish() == 0);
}

BOOST_AUTO_TEST_CASE(what_a_restored_node_lists_under_its_old_key_while_cut_off_is_found_and_moves) {
  net[2].must({"backup", net.file("backup")});
  net.guard(2, "rotate");
  add(net[2], 21, {"--wait"});
  net.stop({1});
  restore(net[2], net.file("backup"));
  net[2].start();
  add(net[2], 22);
  withdraw(net[2], 0);
  net[1].start();
  net.settle();
  for (const int n : {1, 2})
    AWAIT(answers(net[n], 0, 24) == "0 clear, 1-9 lender2, 10-19 clear, 20-22 lender2, 23 clear");
  BOOST_TEST(net[2].must(nightly).at("held_back") == 1);
}

BOOST_AUTO_TEST_CASE(a_lost_store_loses_only_the_index_which_fills_again_as_identifiers_are_seen) {
  net.set_quota(1'000'000);
  withdraw(net[2], 0);
  net[2].must({"checkpoint", "--wait"});
  lose_store(net[2]);
  net[2].start();
  AWAIT(answers(net[1], 0, 11) == "0 clear, 1-9 lender2, 10 clear");
  BOOST_TEST(guard_line(net[2], "askers", "lender1").at("quota") == 1'000'000);
  AWAIT(warns(net[2], "the private index lacks 10 of"));
  BOOST_TEST(refusal_of(net[2].run(rotate)) == "index_incomplete");
  BOOST_TEST(refusal_of(net[2].run({"guard", "off", "--yes", "--json"})) == "index_incomplete");

  BOOST_TEST(withdraw(net[2], 1, {"--wait"}).at("removed") == 1);
  BOOST_TEST(answer(net[1], 1) == "clear");
  AWAIT(warns(net[2], "the private index lacks 9 of"));
  add(net[2], 2);
  AWAIT(warns(net[2], "the private index lacks 8 of"));
  EXPECT_JSON(only(net[2].must(nightly), {"added", "removed", "held_back"}),
              R"({"added": 0, "removed": 0, "held_back": 2})");
  BOOST_TEST(has(net[2].run(rotate).err, "the private index lacks 1 of"));
  add(net[2], 20);
  AWAIT(!warns(net[2], "the private index lacks"));
  net.guard(2, "rotate");
  BOOST_TEST(net[2].must(nightly).at("held_back") == 2);
  BOOST_TEST(answers(net[1], 0, 21) == "0-1 clear, 2-9 lender2, 10-19 clear, 20 lender2");
}

BOOST_AUTO_TEST_CASE(an_asker_that_lost_its_store_learns_the_key_from_a_checkpoint_and_gains_no_quota) {
  net.set_quota(15);
  BOOST_TEST(answers(net[1], 0, 10) == "0-9 lender2");
  net[2].must({"checkpoint", "--wait"});
  lose_store(net[1]);
  net[1].start();
  Repeater checks{net[1], always({"listed", "unknown"}, 0, 5)};
  AWAIT(answers(net[1], 0, 5) == "0-4 lender2");
  BOOST_TEST(checks.finish() == 0);
  AWAIT(outcome_of(check_of(net[1], 20)) == "unknown (lender2 quota)");
}

BOOST_AUTO_TEST_CASE(a_new_mark_key_costs_two_units_an_identifier_until_the_replacing_import) {
  withdraw(net[2], 0);
  net[1].must({"watch", write_file(net.file("book"), book_of(0, 5))});
  AWAIT(guard_line(net[1], "lists", "lender2").at("covered") == 5);
  const Json cursor = net[1].must({"events"}).at("cursor");
  const auto cost_of = [&](int phone) {
    const int before = asked_of(net[2], "lender1");
    BOOST_TEST(answer(net[1], phone) == "clear");
    return asked_of(net[2], "lender1") - before;
  };
  Repeater checks{net[1], always({"listed", "unknown"}, 1, 10)};
  net.pass({"rotate-mark-key"}, {1, 2});
  BOOST_TEST(cost_of(100) == 1);
  add(net[2], 20, {"--wait"});
  add(net[2], 21, {"--wait"});
  BOOST_TEST(answers(net[1], 0, 22) == "0 clear, 1-9 lender2, 10-19 clear, 20-21 lender2");
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(cost_of(101) == 2);

  EXPECT_JSON(only(net[2].must(nightly), {"moved", "held_back"}), R"({"moved": 9, "held_back": 1})");
  // `undo` could bring the older marks back, until another import has changed the list.
  BOOST_TEST(cost_of(99) == 2);
  net[2].must({"import", net.list(5000, 5001), "--wait"});
  int phone = 102;
  AWAIT(cost_of(phone++) == 1);
  net.guard(2, "rotate");
  BOOST_TEST(answers(net[1], 0, 22) == "0 clear, 1-9 lender2, 10-19 clear, 20-21 lender2");
  BOOST_TEST(view(net[1], "lender2").at("listings") == 12);
  BOOST_TEST(story_of(net[1], cursor) == "");
}

struct KeptAmongThree : Kept {
  KeptAmongThree() : Kept{3} {}
};

BOOST_FIXTURE_TEST_CASE(after_a_new_identity_key_the_list_is_unknown_until_it_is_listed_again,
                        KeptAmongThree) {
  net.stop({2});
  Repeater checks{net[1], always({"listed", "unknown"}, 0, 10)};
  Lender& heir = net.vacancy("heir");
  heir.must({"init", "--name", "lender2", "--listen", net.new_address()});
  heir.must({"join", net[1].card()});
  heir.start();
  net.pass({"replace-key", heir.card()}, {1, 3});
  AWAIT(outcome_of(check_of(net[1], 20)) == "unknown (lender2 key_lost)");
  BOOST_TEST(warns(net[1], "lender2 has lost the key of its guarded list"));
  AWAIT(warns(heir, "old identity key held the key of its guarded list"));
  BOOST_TEST(answer(heir, 20) == "unknown: unasked_lenders");

  heir.must(joined(nightly, {"--yes"}));
  AWAIT(answers(net[1], 0, 11) == "0-9 lender2, 10 unknown: unasked_lenders");
  BOOST_TEST(refusal_of(heir.run(rotate)) == "index_incomplete");
  add(heir, 20);
  heir.must({"guard", "rotate", "--yes", "--drop-lacking"});
  AWAIT(answers(net[1], 0, 21) == "0-9 lender2, 10-19 clear, 20 lender2");
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(view(heir, "lender2").at("listings") == 11);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
