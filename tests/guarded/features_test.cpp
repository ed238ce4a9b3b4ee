// What works on an open list, on a guarded one.

#include "tests/guarded/guarded.hpp"
#include "tests/support/rude_clients.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(features)

BOOST_AUTO_TEST_CASE(redis_replies_stay_in_order_while_checks_wait_and_unknown_is_an_error) {
  Guarded net;
  net[2].must({"import", net.list(0, 100), "--wait"});
  const auto redis = net[1].dir() / "resp.sock";
  const auto command = [](const char* name, int phone) {
    return fmt::format("{} phone {}\r\n", name, nth_phone(phone));
  };
  int first = 0;
  for (const std::size_t piece : {1, 50, 100'000}) {
    std::string pipeline;
    std::string expected;
    for (const int end = first + 10; first < end; ++first) {
      const int other = 1000 + first;
      pipeline += command("SISMEMBER", first) + command("SISMEMBER", other) + "ECHO a\r\n" +
                  command("SADD", other) + command("BF.EXISTS", other) + "MULTI\r\n" +
                  command("SISMEMBER", 50 + first) + command("SREM", other) + command("SISMEMBER", other) +
                  command("SISMEMBER", 2000 + first) + "EXEC\r\nPING\r\n";
      expected += ":1\r\n:0\r\n$1\r\na\r\n:1\r\n:1\r\n+OK\r\n" + repeated("+QUEUED\r\n", 4) +
                  "*4\r\n:1\r\n:1\r\n:0\r\n:0\r\n+PONG\r\n";
    }
    BOOST_TEST(converse(redis, pipeline, piece) == expected);
  }
  const std::string cut_short = converse(redis, command("SISMEMBER", 90) + "*x\r\n");
  BOOST_TEST(cut_short.starts_with(":1\r\n-INVALID"), cut_short);

  net.set_quota(0);
  const std::string unknown = converse(redis, command("SISMEMBER", 91));
  BOOST_TEST(unknown.starts_with("-UNKNOWN unasked_lenders"), unknown);
  BOOST_TEST(converse(redis, command("SISMEMBER", 0) + command("SISMEMBER", 92) + command("SISMEMBER", 1000) +
                                 "SMISMEMBER phone " + nth_phone(0) + ' ' + nth_phone(93) + "\r\nMULTI\r\n" +
                                 command("SISMEMBER", 94) + command("SISMEMBER", 1) + "EXEC\r\n") ==
             ":1\r\n" + unknown + ":0\r\n" + unknown + "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n" + unknown +
                 ":1\r\n");
  BOOST_TEST(
      has(converse(redis, command("SODEN.CHECK", 95)), R"("unasked":[{"lender":"lender2","why":"quota"}])"));
}

BOOST_AUTO_TEST_CASE(terms_same_person_and_allowances_outlast_every_move) {
  Unguarded net;
  add(net[2], 1, {"--national-id", an_id, "--category", "fraud", "--listed", days_from_now(-9)});
  net[2].must({"import",
               write_file(net.file("list"), "phone,national_id\n" + nth_phone(2) + ',' + another_id),
               "--wait"});
  net[1].must({"allow", "--phone", nth_phone(2), "--reason", "recycled"});
  const auto findings = [](const Lender& lender) {
    Json all = Json::array();
    for (const int phone : {1, 2}) {
      for (const std::string& id : {an_id, another_id, std::string{}})
        all.push_back(only(check_of(lender, phone, id), {"verdict", "decision", "matches", "unasked"}));
    }
    return all.dump();
  };
  BOOST_TEST(has(check_of(net[1], 1, an_id).dump(), R"("same_person":true)"));
  BOOST_TEST(!has(check_of(net[1], 1, another_id).dump(), R"("same_person":true)"));
  BOOST_TEST(ruling_of(check_of(net[1], 2)) == "listed allow");
  const std::string at_asker = findings(net[1]);
  const std::string at_lister = findings(net[2]);
  for (const char* verb : {"on", "rotate", "off"}) {
    BOOST_TEST_INFO_SCOPE(verb);
    net.guard(2, verb);
    BOOST_TEST(findings(net[1]) == at_asker);
    BOOST_TEST(findings(net[2]) == at_lister);
  }
  BOOST_TEST(net[2].status().at("warnings").dump() == "[]");
}

BOOST_AUTO_TEST_CASE(a_pair_that_is_listed_guarded_is_the_same_person_before_and_after_opening) {
  Guarded net;
  add(net[2], 1, {"--national-id", an_id});
  add(net[2], 2, {"--national-id", another_id, "--wait"});
  for (const bool is_open : {false, true}) {
    if (is_open) net.guard(2, "off");
    BOOST_TEST(has(check_of(net[1], 1, an_id).dump(), R"("same_person":true)"));
    BOOST_TEST(!has(check_of(net[1], 1, another_id).dump(), R"("same_person":true)"));
  }
}

BOOST_AUTO_TEST_CASE(training_gives_what_an_open_list_would_and_leaves_quota_for_live_checks) {
  Unguarded net;
  std::string listed = "phone,category,listed\n";
  std::string past = "phone,date,repaid\n";
  for (int n = 0; n < 200; ++n) {
    if (n % 10 < 3)
      listed += fmt::format("{},{},{}\n", nth_phone(n), n % 10 == 0 ? "fraud" : "late", days_from_now(-300));
    past += fmt::format("{},{},{}\n", nth_phone(n), days_from_now(n - 200), n % 10 == 0 ? 0 : 1);
  }
  net[2].must({"import", write_file(net.file("listed"), listed), "--wait"});
  const Words evaluate{"policy", "evaluate", write_file(net.file("past"), past)};
  const Words train{"policy", "train", net.file("past")};
  const Json trials = net[1].must(evaluate).at("trials");
  const Json traits = net[1].must(train).at("model").at("traits");

  net.guard(2, "on");
  net.set_quota(200);
  BOOST_TEST(refusal_of(net[1].run(joined(train, {"--json"}))) == "unasked_lenders");
  BOOST_TEST(left_with(net[1], "lender2") == 50);
  net.set_quota(400);
  BOOST_TEST(net[1].must(evaluate).at("trials").dump() == trials.dump());
  BOOST_TEST(net[1].must(train).at("model").at("traits").dump() == traits.dump());
  BOOST_TEST(asked_of(net[2], "lender1") == 200);
}

int covered(const Lender& watcher) { return guard_line(watcher, "lists", "lender2").value("covered", -1); }

BOOST_AUTO_TEST_CASE(a_book_is_covered_within_the_quota_and_an_earlier_listing_still_raises_its_event) {
  Guarded net;
  net.set_quota(0);
  add(net[2], 1);
  net[1].must({"watch", write_file(net.file("book"), book_of(0, 100))});
  add(net[2], 2, {"--wait"});
  withdraw(net[2], 1, {"--wait"});
  AWAIT(guard_line(net[1], "lists", "lender2").at("watched") == 100);
  BOOST_TEST(story_of(net[1]) == "");

  net.set_quota(40);
  AWAIT(covered(net[1]) == 30);
  BOOST_TEST(has(net[1].run({"status"}).out, "30"));
  BOOST_TEST(answers(net[1], 200, 210) == "200-209 clear");
  net[2].must({"guard", "grant", "lender1", "500"});
  AWAIT(covered(net[1]) == 100);
  BOOST_TEST(story_of(net[1]) == "HD-2 listed");

  net[1].kill();
  add(net[2], 3);
  add(net[2], 3, {"--category", "fraud"});
  withdraw(net[2], 2);
  net[1].start();
  AWAIT(net.agree({1, 2}) && covered(net[1]) == 100);
  BOOST_TEST(story_by_borrower(net[1]) == "HD-2 listed, HD-2 withdrawn, HD-3 listed, HD-3 changed");
  BOOST_TEST(asked_of(net[2], "lender1") == 110);
}

BOOST_AUTO_TEST_CASE(a_move_raises_no_event_and_a_withdrawal_after_it_does) {
  for (const bool sleeps_through_it : {false, true}) {
    Unguarded net;
    net[2].must({"import", net.list(0, 8), "--wait"});
    net[1].must({"watch", write_file(net.file("book"), book_of(0, 10))});
    net.guard(1, "on");
    Words expected;
    for (const std::string verb : {"on", "rotate", "off"}) {
      BOOST_TEST_INFO_SCOPE(verb << ' ' << sleeps_through_it);
      const int phone = static_cast<int>(expected.size());
      if (sleeps_through_it) net.stop({1});
      net[2].must({"guard", verb, "--yes"});
      withdraw(net[2], phone);
      if (sleeps_through_it) net[1].start();
      net.settle();
      expected.push_back(fmt::format("HD-{} withdrawn", phone));
      AWAIT((verb == "off" || covered(net[1]) == 10) && has(story_of(net[1]), expected.back()));
      BOOST_TEST(story_of(net[1]) == fmt::format("{}", fmt::join(expected, ", ")));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_dispute_marks_a_guarded_listing_and_ends_in_withdrawal_or_lapses_with_the_key) {
  Guarded net;
  const Words nightly{"import", net.list(0, 5), "--replace", "--wait"};
  net[2].must(nightly);
  const std::string conceded = dispute(net[1], 1);
  const std::string upheld = dispute(net[1], 2);
  dispute(net[1], 3);
  AWAIT(flags_at(net[1], 1) + flags_at(net[1], 2) + flags_at(net[1], 3) == "truetruetrue");
  BOOST_TEST(each(net[2].must({"dispute", "list", "--file", net.list(3, 9)}).at("disputes"), "lines") ==
             "[] [] [2]");
  BOOST_TEST(net[1].must({"audit", "show", "--phone", nth_phone(3)}).at("disputes").size() == 1U);
  BOOST_TEST(
      has(net[1].run({"dispute", "--phone", nth_phone(9), "--reason", "paid"}).err, "no other lender"));
  net[2].must({"dispute", "withdraw", conceded});
  net[2].must({"dispute", "uphold", upheld});
  AWAIT(answer(net[1], 1) == "clear" && flags_at(net[1], 2) == "false");
  BOOST_TEST(net[2].must(nightly).at("held_back") == 1);

  net.guard(2, "rotate");
  AWAIT(!has(states_at(net[1]) + states_at(net[2]), "open") && flags_at(net[1], 3) == "false");
  BOOST_TEST(!has(states_at(net[1]), "withdrawn withdrawn"));
  BOOST_TEST(net[2].must(nightly).at("held_back") == 1);
  net.guard(2, "off");
  BOOST_TEST(net[2].must(nightly).at("held_back") == 1);
  BOOST_TEST(answers(net[1], 0, 5) == "0 lender2, 1 clear, 2-4 lender2");
}

BOOST_AUTO_TEST_CASE(audit_show_finds_what_was_done_under_every_key_and_says_what_it_could_not_ask) {
  Unguarded net;
  const Words show{"audit", "show", "--phone", nth_phone(1)};
  add(net[2], 1);
  net.guard(2, "on");
  withdraw(net[2], 1);
  net.guard(2, "rotate");
  net[2].must({"import", net.list(1, 2), "--wait"});
  const std::string actions = each(net[2].must(show).at("records"), "action");
  for (const char* action : {"add", "remove", "import"}) BOOST_TEST(has(actions, action));
  BOOST_TEST(net[2].must({"audit", "show", "--phone", nth_phone(2)}).at("records").empty());
  for (const char* action : {"guard_on", "guard_rotate"})
    BOOST_TEST(has(net[2].run({"audit", "export"}).out, action));
  net[2].must({"audit", "verify"});

  net.set_quota(0);
  BOOST_TEST(unasked_of(net[1].must(show)) == "lender2 quota");
  BOOST_TEST(has(net[1].run(show).err, "lender2 (quota)"));
  BOOST_TEST(refusal_of(net[1].run({"dispute", "--phone", nth_phone(1), "--reason", "paid", "--json"})) ==
             "unasked_lenders");
  net.set_quota(10);
  AWAIT(each(net[1].must(show).at("listings"), "lender") == "lender2");
}

/// As "+2 -1, 1 held".
std::string tally_of(const Json& report) {
  return fmt::format("+{} -{}, {} held", report.at("added").dump(), report.at("removed").dump(),
                     report.value("held_back", 0));
}

BOOST_AUTO_TEST_CASE(sources_holds_and_what_was_made_by_hand_outlast_every_move) {
  Unguarded net;
  const auto night = [&](const std::string& source, int first, int end) {
    return tally_of(net[2].must({"import", net.list(first, end), "--source", source, "--replace", "--yes"}));
  };
  for (const char* source : {"loans", "cards"})
    net[2].must({"source", "save", source, net.list(0, 1), "--yes"});
  night("loans", 0, 20);
  night("cards", 15, 30);
  add(net[2], 40);
  int held = 0;
  for (const char* verb : {"on", "rotate", "off", "on"}) {
    BOOST_TEST_INFO_SCOPE(verb);
    withdraw(net[2], held++);
    net.guard(2, verb);
    BOOST_TEST(night("loans", 0, 20) == fmt::format("+0 -0, {} held", held));
    BOOST_TEST(night("cards", 15, 30) == "+0 -0, 0 held");
    BOOST_TEST(net[2].must({"hand-made"}).at("listings") == 1);
  }
  BOOST_TEST(night("loans", 1, 10) == "+0 -5, 3 held");
  BOOST_TEST(night("loans", 0, 10) == "+1 -0, 3 held");
  net.settle();
  BOOST_TEST(answers(net[1], 0, 41) ==
             "0 lender2, 1-3 clear, 4-9 lender2, 10-14 clear, 15-29 lender2, 30-39 clear, 40 lender2");
  net[2].must({"source", "remove", "cards", "--withdraw", "--yes"});
  AWAIT(answers(net[1], 9, 41) == "9 lender2, 10-39 clear, 40 lender2");
}

BOOST_AUTO_TEST_CASE(a_wrong_import_is_undone_so_that_the_list_can_still_move_and_a_move_ends_undo) {
  Guarded net;
  net[2].must({"import", net.list(0, 10)});
  BOOST_TEST(tally_of(net[2].must({"import", net.list(5, 20), "--replace", "--yes"})) == "+10 -5, 0 held");
  withdraw(net[2], 0);
  net[2].start();
  net.settle();
  net[2].must({"undo", "--yes", "--wait"});
  BOOST_TEST(answers(net[1], 0, 20) == "0 clear, 1-9 lender2, 10-19 clear");

  net[2].must({"import", net.list(30, 35)});
  net.guard(2, "rotate");
  BOOST_TEST(refusal_of(net[2].run({"undo", "--yes", "--json"})) == "nothing_to_undo");
  BOOST_TEST(answers(net[1], 0, 35) == "0 clear, 1-9 lender2, 10-29 clear, 30-34 lender2");
}

BOOST_AUTO_TEST_CASE(a_move_is_no_surge_and_a_surge_in_a_guarded_list_is_held_through_one) {
  Unguarded net;
  append_config(net[1], "[policy]\ndeny = { of = 'listed' }\n[guards]\nsurge = '20%'\n");
  net[2].must({"import", net.list(0, 1000), "--wait"});
  for (const int n : {1, 2}) net[n].start(days_later(2));
  net.settle();
  for (const char* verb : {"on", "rotate", "off", "on"}) net.guard(2, verb);
  for (const int n : {1, 2}) BOOST_TEST(net[n].must({"events"}).at("events").dump() == "[]");
  BOOST_TEST(ruling_of(check_of(net[1], 0)) == "listed deny");

  for (const int n : {1, 2}) net[n].start(days_later(4));
  net.settle();
  net[2].must({"import", net.list(0, 1300), "--wait"});
  BOOST_TEST(warns(net[1], "300 listings were added to 1000"));
  BOOST_TEST(ruling_of(check_of(net[1], 0)) == "listed deny");
  BOOST_TEST(ruling_of(check_of(net[1], 1299)) == "listed review");
  net.guard(2, "rotate");
  BOOST_TEST(ruling_of(check_of(net[1], 1299)) == "listed review");
  net[1].must({"accept", "lender2"});
  BOOST_TEST(ruling_of(check_of(net[1], 1299)) == "listed deny");
}

BOOST_AUTO_TEST_CASE(overlap_says_what_a_sample_will_spend_and_spends_it_only_when_told_to) {
  Guarded net;
  net[1].must({"import", net.list(0, 400)});
  net[2].must({"import", net.list(300, 600)});
  net.settle();
  BOOST_TEST(has(net[1].run({"overlap", "--sample", "100"}).out, "Pass --yes"));
  EXPECT_JSON(net[1].must({"overlap", "--sample", "100"}).at("sample_spends"), R"({"lender2": 100})");
  BOOST_TEST(asked_of(net[2], "lender1") == 0);

  const Json rough = net[1].must({"overlap", "--sample", "100", "--yes"}).at("estimate").at("lenders").at(0);
  BOOST_TEST(asked_of(net[2], "lender1") == 100);
  BOOST_TEST((rough.at("least") < rough.at("shared") && rough.at("shared") < rough.at("most")), rough.dump());
  EXPECT_JSON(net[1].must({"overlap", "--yes"}).at("estimate").at("lenders"),
              R"([{"name": "lender2", "found": 100, "shared": 100, "least": 100, "most": 100}])");
  BOOST_TEST(asked_of(net[2], "lender1") == 400);

  net[1].must({"guard", "quota", "lender2", "10"});
  AWAIT(left_with(net[2], "lender1") == 10);
  BOOST_TEST(refusal_of(net[2].run({"overlap", "--yes", "--json"})) == "unasked_lenders");
}

BOOST_AUTO_TEST_CASE(a_follower_asks_through_its_node_and_without_it_knows_only_what_it_has_asked) {
  Guarded net;
  const Lender& follower = net.follower_of(1);
  add(net[1], 0);
  add(net[2], 1, {"--national-id", an_id});
  AWAIT(net.agree({1, 2, 3}));
  BOOST_TEST(answers(follower, 0, 3000) == "0 lender1, 1 lender2, 2-2999 clear");
  BOOST_TEST(check_of(follower, 1, an_id).dump() == check_of(net[1], 1, an_id).dump());
  BOOST_TEST(redis_says(follower, 3000) == "0\n");
  BOOST_TEST(asked_of(net[2], "lender1") == 3002);
  BOOST_TEST(each(follower.must({"audit", "show", "--phone", nth_phone(1)}).at("listings"), "lender") ==
             "lender2");
  BOOST_TEST(has(follower.run({"guard", "rotate", "--yes"}).err, "read-only"));

  net[1].kill();
  AWAIT(outcome_of(check_of(follower, 4000)) == "unknown (lender1 unreachable, lender2 unreachable)");
  BOOST_TEST(answers(follower, 0, 3) == "0 lender1, 1 lender2, 2 clear");
  net[1].start();
  AWAIT(outcome_of(check_of(follower, 4000)) == "clear ()");
}

BOOST_AUTO_TEST_CASE(screening_over_http_reports_what_it_spent) {
  Guarded net;
  net[2].must({"import", net.list(0, 5), "--wait"});
  net.set_quota(30);
  const auto screen = [&](int end) {
    const Json report = Json::parse(net[1].client().post("/v1/screen", phone_list(0, end)).body);
    const Json& verdicts = report.at("verdicts");
    return fmt::format("{} listed, {} unknown, {}", verdicts.value("listed", 0), verdicts.value("unknown", 0),
                       report.at("spent").dump());
  };
  BOOST_TEST(screen(20) == R"(5 listed, 0 unknown, {"lender2":20})");
  BOOST_TEST(screen(50) == R"(5 listed, 20 unknown, {"lender2":10})");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
