#include <sys/resource.h>

#include "daemon/replica/layout.hpp"
#include "daemon/store/lmdb_store.hpp"
#include "tests/consortium/consortium.hpp"
#include "tests/consortium/outsider.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(disasters)

/// Changes the store of a stopped node.
void tamper(const Lender& lender, const std::function<void(Transaction&)>& change) {
  const auto store = open_lmdb_store(lender.dir() / "store", StoreAccess::read_write);
  const auto transaction = store->write();
  change(*transaction);
  transaction->commit();
}

void limit_file_size(const Lender& lender, rlim_t bytes) {
  const rlimit limit{bytes, RLIM_INFINITY};
  BOOST_TEST_REQUIRE(::prlimit(lender.daemon().pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
}

BOOST_AUTO_TEST_CASE(a_restored_node_says_unknown_until_it_has_taken_back_what_it_wrote_since) {
  Consortium net{2};
  net[1].must({"import", net.list(0, 10), "--wait"});
  net[1].must({"backup", net.file("backup")});
  add(net[1], 10);
  const Json clock = withdraw(net[1], 0, {"--wait"}).at("clock");
  net.stop({2});
  restore(net[1], net.file("backup"));
  net[1].start();
  BOOST_TEST(answer(net[1], 10) == "unknown: catching_up");

  net[2].start();
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(answers(net[1], 0, 12) == "0 clear, 1-10 lender1, 11 clear");
  BOOST_TEST(net[1].status().at("clock").dump() == clock.dump());
}

BOOST_AUTO_TEST_CASE(both_branches_hold_when_a_restored_node_has_written_while_cut_off) {
  Consortium net{3};
  net[1].must({"import", net.list(0, 10), "--wait"});
  net[1].must({"backup", net.file("backup")});
  add(net[1], 10);
  add(net[1], 11);
  withdraw(net[1], 0, {"--wait"});
  net.stop({2, 3});
  restore(net[1], net.file("backup"));
  net[1].start();
  add(net[1], 12);
  withdraw(net[1], 1);
  withdraw(net[1], 10);  // Listed only on the other branch.

  net.start({2, 3});
  AWAIT(net.agree({1, 2, 3}));
  for (int n = 1; n <= 3; ++n) {
    BOOST_TEST(answers(net[n], 0, 14) == "0-1 clear, 2-9 lender1, 10 clear, 11-12 lender1, 13 clear");
    AWAIT(net[n].status().at("warnings").empty());
  }
}

BOOST_AUTO_TEST_CASE(a_withdrawal_holds_against_a_restored_node_that_imports_the_number_as_new) {
  Consortium net{2};
  const Words nightly{"import", net.list(0, 3), "--replace"};
  net[1].must({"backup", net.file("backup")});
  net[1].must(nightly);
  net[1].must({"remove", "--file", net.list(0, 2)});
  add(net[1], 1, {"--wait"});
  net.stop({2});
  restore(net[1], net.file("backup"));
  net[1].start();
  EXPECT_JSON(net[1].must(nightly).at("added"), "3");

  net[2].start();
  AWAIT(net.agree({1, 2}));
  net[1].must(nightly);
  for (int n = 1; n <= 2; ++n) BOOST_TEST(answers(net[n], 0, 3) == "0 clear, 1-2 lender1");
}

BOOST_AUTO_TEST_CASE(a_compacted_withdrawal_holds_against_an_old_backup_that_checkpoints_past_it) {
  Consortium net{3};
  net[1].must({"import", net.list(0, 10), "--wait"});
  net[1].must({"backup", net.file("backup")});
  withdraw(net[1], 0);
  const int compacted_at = net[1].must({"checkpoint", "--wait"}).at("clock").at("lender1");
  net.stop({2, 3});
  restore(net[1], net.file("backup"));
  net[1].start();
  for (int phone = 10; phone < 15; ++phone) add(net[1], phone);
  BOOST_TEST(net[1].must({"checkpoint"}).at("clock").at("lender1").get<int>() > compacted_at);

  net[2].start();
  Repeater checks{net[2], always({"clear"}, 0, 1)};
  net[3].start();
  AWAIT(net.agree({1, 2, 3}));
  BOOST_TEST(checks.finish() == 0);
  for (int n = 1; n <= 3; ++n) BOOST_TEST(answers(net[n], 0, 16) == "0 clear, 1-14 lender1, 15 clear");
}

BOOST_AUTO_TEST_CASE(a_node_that_lost_its_store_says_unknown_until_it_has_every_list_back) {
  Consortium net{3};
  net[1].must({"import", net.list(0, 50'000), "--wait"});
  net[3].must({"import", net.list(50'000, 100'000), "--wait"});
  net.stop({1, 2, 3});
  std::filesystem::remove_all(net[3].dir() / "store");
  net[3].start();
  BOOST_TEST(net[3].verdict(nth_phone(100'000)) == "unknown");

  Repeater checks{net[3], always({"listed", "unknown"}, 0, 100'000, 100)};
  net[2].start();
  AWAIT(net.agree({2, 3}));
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(answers(net[3], 49'000, 51'000) == "49000-49999 lender1, 50000-50999 lender3");
  BOOST_TEST(answer(net[3], 100'000) == "clear");
}

BOOST_AUTO_TEST_CASE(a_founder_that_lost_its_store_and_knows_no_address_is_refilled_by_whoever_dials_it) {
  Consortium net;
  Lender& ada = net.found("ada", {"--listen", net.new_address()});
  net.admit(net.apply("ben", ada), {1});
  add(ada, 0, {"--wait"});
  net.stop({1});
  std::filesystem::remove_all(ada.dir() / "store");
  ada.start();
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(answers(ada, 0, 2) == "0 ada, 1 clear");
}

BOOST_AUTO_TEST_CASE(a_branch_that_no_member_can_serve_whole_is_overruled_by_a_checkpoint_as_is) {
  Consortium net{2};
  net[1].must({"import", net.list(0, 10), "--wait"});
  net[1].must({"backup", net.file("backup")});
  add(net[1], 10, {"--wait"});
  net.stop({1, 2});
  const MemberId lender = Secrets{net[2]}.roster.find_named("lender1")->id;
  tamper(net[2], [&](Transaction& store) { store.erase(table::feed(lender), 1); });
  restore(net[1], net.file("backup"));
  net.start({1, 2});
  AWAIT(warns(net[1], "run `soden checkpoint --as-is`"));

  net[1].must({"checkpoint", "--as-is", "--wait"});
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(answers(net[2], 0, 11) == "0-9 lender1, 10 clear");
  EXPECT_JSON(net[2].must({"verify"}).at("ok"), "true");
}

BOOST_AUTO_TEST_CASE(the_key_alone_recovers_a_lender_which_cannot_write_until_its_feed_is_back) {
  Consortium net{2};
  net[2].must({"import", net.list(0, 100), "--wait"});
  add(net[1], 100, {"--wait"});
  const std::string card = net[1].card();
  net.stop({1, 2});
  Lender& heir = net.vacancy("heir");
  heir.must({"init", "--name", "lender2", "--keys", net[2].dir() / "identity.key"});
  heir.must({"join", card});
  heir.start();
  BOOST_TEST(refusal_of(heir.run({"add", "--phone", nth_phone(101), "--json"})) == "not_ready");

  net[1].start();
  AWAIT(heir.is_ready());
  EXPECT_JSON(withdraw(heir, 0, {"--wait"}).at("removed"), "1");
  for (const int n : {1, 3})
    BOOST_TEST(answers(net[n], 0, 102) == "0 clear, 1-99 lender2, 100 lender1, 101 clear");
}

BOOST_AUTO_TEST_CASE(a_cloned_node_raises_an_alarm_but_no_storm_and_mends_once_one_copy_stops) {
  Consortium net{3};
  add(net[1], 0, {"--wait"});
  net.stop({1});
  Lender& clone = net.vacancy("clone");
  std::filesystem::copy(net[1].dir(), clone.dir(), std::filesystem::copy_options::recursive);
  configure(clone, "listen", toml_text(net.new_address()));
  net.start({1, 4});
  for (int n = 1; n <= 4; ++n) AWAIT(warns(net[n], "ALARM: lender1 is cloned"));
  add(clone, 1);
  AWAIT(answer(net[2], 1) == "lender1" && answer(net[3], 1) == "lender1");
  add(net[1], 2);

  const std::size_t links = times_logged(net[2], "linked to");
  const auto storm = [&] {
    return view(net[1], "lender1").at("seq") > 2 || view(clone, "lender1").at("seq") > 2 ||
           times_logged(net[2], "linked to") > links + 4;
  };
  BOOST_TEST(!eventually(storm, 3s));
  add(net[2], 3);
  AWAIT(answer(net[3], 3) == "lender2");

  net.stop({4});
  AWAIT(net.agree({1, 2, 3}) && !warns(net[2], "ALARM"));
  BOOST_TEST(answers(net[2], 0, 5) == "0-2 lender1, 3 lender2, 4 clear");
}

BOOST_AUTO_TEST_CASE(on_a_full_disk_writes_fail_clearly_checks_go_on_and_room_is_all_it_takes) {
  Consortium net{2};
  add(net[1], 0, {"--wait"});
  limit_file_size(net[1], std::filesystem::file_size(net[1].dir() / "store" / "data.mdb"));
  const std::string list = net.list(1, 20'000);
  BOOST_TEST(refusal_of(net[1].run({"import", list, "--json"})) == "store_unwritable");
  net[2].must({"import", net.list(20'000, 40'000)});
  AWAIT(warns(net[1], "updates from lender2 are held up"));
  BOOST_TEST(answers(net[1], 0, 20'000) == "0 lender1, 1-19999 clear");
  EXPECT_JSON(view(net[2], "lender1").at("holds_latest"), "false");

  limit_file_size(net[1], RLIM_INFINITY);
  net[1].must({"import", list, "--wait"});
  AWAIT(net.agree({1, 2}) && net[1].status().at("warnings").empty());
  BOOST_TEST(answers(net[1], 19'000, 21'000) == "19000-19999 lender1, 20000-20999 lender2");
}

BOOST_AUTO_TEST_CASE(nothing_acknowledged_is_lost_when_nodes_are_killed_under_load) {
  Consortium net{3};
  std::atomic<int> next_phone = 0;
  std::array<std::vector<int>, 4> acknowledged;
  std::deque<Repeater> writers;
  for (std::size_t writer = 0; writer < acknowledged.size(); ++writer) {
    writers.emplace_back(net[1 + writer % 2], [&, writer](HttpClient& client) {
      const int phone = next_phone++;
      const bool stored = client.post("/v1/listings", Json{{"phone", nth_phone(phone)}}.dump()).status == 200;
      if (stored) acknowledged.at(writer).push_back(phone);
      return stored;
    });
  }
  for (std::size_t round = 0; round < 12; ++round) {
    Lender& victim = net[1 + round % 3];
    const int enough = victim.status().at("listings").get<int>() + 50;
    AWAIT(victim.status().at("listings") >= enough);
    victim.start();
  }
  int interruptions = 0;
  for (Repeater& writer : writers) interruptions += writer.finish();
  BOOST_TEST(interruptions > 0);

  AWAIT(net.agree({1, 2, 3}));
  HttpClient client = net[3].client();
  for (std::size_t writer = 0; writer < acknowledged.size(); ++writer) {
    const auto is_lost = [&](int phone) {
      const Reply reply = client.post("/v1/check", Json{{"phone", nth_phone(phone)}}.dump());
      return gist_of(Json::parse(reply.body)) != fmt::format("lender{}", 1 + writer % 2);
    };
    BOOST_TEST(!acknowledged.at(writer).empty());
    BOOST_TEST(std::ranges::count_if(acknowledged.at(writer), is_lost) == 0);
  }
  for (int n = 1; n <= 3; ++n) EXPECT_JSON(net[n].must({"verify"}).at("ok"), "true");
}

BOOST_AUTO_TEST_CASE(a_store_of_a_newer_format_is_refused_and_left_untouched) {
  Consortium net{1};
  add(net[1], 0);
  net.stop({1});
  tamper(net[1], [](Transaction& store) {
    store.put(table::meta, table::format_key, Bytes{store_format + 1, 0, 0, 0});
  });
  const std::string before = read_file(net[1].dir() / "store" / "data.mdb");
  for (const Words& command :
       {Words{"run", "--json"}, Words{"verify", "--json"}, Words{"backup", net.file("backup"), "--json"}}) {
    BOOST_TEST(refusal_of(net[1].run(command)) == "store_format");
  }
  BOOST_TEST((read_file(net[1].dir() / "store" / "data.mdb") == before));
}

BOOST_AUTO_TEST_CASE(verify_names_the_damaged_lists_and_its_advice_mends_them) {
  Consortium net{3};
  for (int n = 1; n <= 3; ++n) net[n].must({"import", net.list(n * 100, n * 100 + 100), "--wait"});
  EXPECT_JSON(net[3].must({"verify"}).at("ok"), "true");
  net.stop({3});
  const Secrets secrets{net[3]};
  tamper(net[3], [&](Transaction& store) {
    store.erase(table::listings(secrets.roster.find_named("lender1")->id), secrets.marks(100, 101)[0]);
    const Table feed = table::feed(secrets.roster.find_named("lender2")->id);
    Bytes update = copy_of(store.get(feed, 1).value());
    update[update.size() / 2] ^= 1;
    store.put(feed, 1, update);
  });
  const Outcome report = net[3].run({"verify"});
  BOOST_TEST(report.exit_code == 2);
  BOOST_TEST(has(report.err, "of lender1, lender2 does not match"));
  BOOST_TEST(has(report.err, "move its `store` folder away"));

  std::filesystem::rename(net[3].dir() / "store", net.file("damaged"));
  net[3].start();
  AWAIT(net.agree({1, 2, 3}));
  EXPECT_JSON(net[3].must({"verify"}).at("ok"), "true");
  BOOST_TEST(answers(net[3], 100, 400) == "100-199 lender1, 200-299 lender2, 300-399 lender3");
}

BOOST_AUTO_TEST_CASE(a_loss_that_shows_only_behind_the_first_answers_stops_the_node_for_good) {
  Consortium net{1};
  net[1].must({"import", net.list(0, 600'000)});
  net.stop({1});
  // As a lost write leaves it: every block is sound, and one is out of date.
  const Secrets secrets{net[1]};
  tamper(net[1], [&](Transaction& store) { store.erase(table::listings(1), secrets.marks(7, 8)[0]); });
  for (const bool is_known : {false, true}) {
    const Outcome outcome = net[1].run({"run"});
    BOOST_TEST(outcome.exit_code == 2);
    BOOST_TEST(has(outcome.err, "do not match their digest"));
    BOOST_TEST((outcome.err.find("the lists are loading") == std::string::npos) == is_known);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
