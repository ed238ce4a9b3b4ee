#include "tests/guarded/guarded.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(commands)

BOOST_AUTO_TEST_CASE(a_founder_and_a_joiner_are_guarded_from_their_first_listings) {
  Consortium net;
  BOOST_TEST(has(Lender{net.file("mute")}.run({"init", "--name", "mute", "--guarded"}).err, "must listen"));
  const Lender& ada = net.found("ada", {"--guarded", "--listen", net.new_address()});
  add(ada, 0);
  BOOST_TEST(answers(ada, 0, 2) == "0 ada, 1 clear");
  const Lender& ben = net.apply("ben", ada, {"--guarded", "--listen", net.new_address()});
  net.admit(ben, {1});
  add(ben, 1, {"--wait"});
  const Lender& cy = net.apply("cy", ada);
  net.admit(cy, {1, 2});
  add(cy, 2, {"--wait"});
  for (const Lender* lender : {&ada, &ben, &cy}) {
    AWAIT(answers(*lender, 0, 4) == "0 ada, 1 ben, 2 cy, 3 clear");
    BOOST_TEST(guard_of(*lender).at("state") == (lender == &cy ? "open" : "guarded"));
  }
  BOOST_TEST(each(guard_of(cy).at("lists"), "name") == "ada ben");
  EXPECT_JSON(only(guard_line(ben, "askers", "cy"), {"asked", "left"}), R"({"asked": 4, "left": 49996})");
  BOOST_TEST(refusal_of(cy.run({"guard", "on", "--json"})) == "not_listening");
  BOOST_TEST(refusal_of(cy.run({"guard", "rotate", "--yes", "--json"})) == "not_guarded");
}

BOOST_AUTO_TEST_CASE(a_guarded_joiner_lists_nothing_until_the_members_allow_guarded_lists) {
  Consortium net{1};
  const Lender& ben = net.apply("ben", net[1], {"--guarded", "--listen", net.new_address()});
  net.admit(ben, {1});
  BOOST_TEST(refusal_of(ben.run({"add", "--phone", nth_phone(0), "--json"})) == "not_guarded");
  BOOST_TEST(refusal_of(ben.run({"import", net.list(0, 5), "--json"})) == "not_guarded");
  BOOST_TEST(warns(ben, "not guarded until the members allow"));

  BOOST_TEST(has(ben.run({"guard", "on"}).out, "has 1 of the 2 votes"));
  AWAIT(open_proposals(net[1]) == 1);
  BOOST_TEST(has(net[1].run({"member", "list"}).out, "guarded lists"));
  net[1].must({"member", "approve", net[1].status().at("proposals")[0].at("proposal"), "--yes"});
  AWAIT(guard_of(ben).at("state") == "guarded");
  add(ben, 0, {"--wait"});
  AWAIT(answers(net[1], 0, 2) == "0 ben, 1 clear");
  BOOST_TEST(asked_of(ben, "lender1") == 2);
}

/// A step that checks listed phones which it has not checked before, and is content unless one is clear.
std::function<bool(HttpClient&)> never_clear(int end) {
  return [end, next = 0](HttpClient& client) mutable {
    const Json person{{"phone", nth_phone(next++ % end)}};
    return Json::parse(client.post("/v1/check", person.dump()).body).at("verdict") != "clear";
  };
}

BOOST_AUTO_TEST_CASE(a_list_is_guarded_rotated_and_opened_with_no_moment_of_clear) {
  Unguarded net;
  const Lender& follower = net.follower_of(1);
  net[2].must({"import", net.list(0, 2500), "--wait"});
  AWAIT(net.agree({1, 2, 3}));
  std::deque<Repeater> checks;
  for (int n = 1; n <= 3; ++n) {
    checks.emplace_back(net[n], never_clear(2500));
    checks.emplace_back(net[n], always({"listed", "unknown"}, 0, 2500));
  }
  std::set<Json> keys;
  for (const std::string verb : {"on", "rotate", "off", "on"}) {
    BOOST_TEST_INFO_SCOPE(verb);
    if (verb != "on")
      BOOST_TEST(refusal_of(net[2].run({"guard", verb, "--json"})) == "confirmation_required");
    net.guard(2, verb);
    BOOST_TEST(guard_of(net[2]).at("state") == (verb == "off" ? "open" : "guarded"));
    BOOST_TEST(keys.insert(guard_of(net[2]).at("key")).second);
    BOOST_TEST(view(net[1], "lender2").at("listings") == 2500);
    BOOST_TEST(each(guard_of(net[1]).at("lists"), "name") == (verb == "off" ? "" : "lender2"));
    for (const Lender* node : std::initializer_list<const Lender*>{&net[1], &net[2], &follower})
      AWAIT(answers(*node, 2490, 2510) == "2490-2499 lender2, 2500-2509 clear");
  }
  for (Repeater& repeater : checks) BOOST_TEST(repeater.finish() == 0);
  BOOST_TEST(has(net[2].run({"guard", "off"}).err, "Every member will be able to read"));
  for (const int n : {1, 2}) EXPECT_JSON(net[n].must({"verify"}).at("ok"), "true");
}

BOOST_AUTO_TEST_CASE(a_move_that_is_killed_in_any_phase_resumes_and_keeps_what_changed_meanwhile) {
  constexpr int size = 12'000;  // More than one step of copying.
  Guarded net;
  net[2].must({"guard", "quota", "*", "1000000"});
  net[2].must({"import", net.list(0, size + 2), "--wait"});
  Repeater checks{net[1], always({"listed", "unknown"}, 0, size, 100)};
  const auto kill_when = [&](const std::function<bool()>& moment) {
    AWAIT(moment() || guard_of(net[2]).at("state") == "guarded");
    net[2].kill();
    net[2].start();
  };
  BOOST_TEST(net[2].post("/v1/guard/rotate", {{"yes", true}}).at("state") == "rotating");
  kill_when([] { return true; });
  withdraw(net[2], size);
  add(net[2], size + 2);
  kill_when([&] { return has(guard_of(net[2]).at("progress").dump(), "evaluating"); });
  kill_when([&] { return view(net[2], "lender2").at("listings") > size + 100; });
  net.settle();
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(view(net[1], "lender2").at("listings") == size + 2);
  AWAIT(answers(net[1], size - 500, size + 4) ==
        "11500-11999 lender2, 12000 clear, 12001-12002 lender2, 12003 clear");
  EXPECT_JSON(only(net[2].must({"import", net.list(0, size + 2), "--replace"}), {"added", "held_back"}),
              R"({"added": 0, "held_back": 1})");
}

BOOST_AUTO_TEST_CASE(both_sides_see_a_quota_run_low_and_out_and_a_grant_revive_it) {
  Guarded net;
  add(net[2], 9000, {"--wait"});
  net.set_quota(100);
  BOOST_TEST(answers(net[1], 0, 80) == "0-79 clear");
  for (const int n : {1, 2}) BOOST_TEST(net[n].status().at("warnings").dump() == "[]");
  BOOST_TEST(answer(net[1], 80) == "clear");
  BOOST_TEST(warns(net[1], "19 of today's quota of 100 with lender2 is left"));
  BOOST_TEST(warns(net[2], "lender1 has asked about 81 identifiers today, and has 19 left"));

  BOOST_TEST(answers(net[1], 0, 100) == "0-99 clear");
  const Outcome refused = net[1].run({"check", "--phone", nth_phone(100)});
  BOOST_TEST(refused.exit_code == 3);
  BOOST_TEST(has(refused.err, "lender2 (quota)"));
  net[2].must({"guard", "grant", "lender1", "1000"});
  AWAIT(answer(net[1], 100) == "clear");

  EXPECT_JSON(
      net[2].must({"guard", "status"}).at("askers"),
      R"([{"name": "lender1", "quota": 100, "asked": 101, "refused": 1, "granted": 999, "left": 999}])");
  EXPECT_JSON(net[1].status().at("guard").at("lists"),
              R"([{"name": "lender2", "reachable": true, "quota": 100, "left": 999, "spent": 101,
                   "trouble": null, "watched": 0, "covered": 0}])");
  for (const Words& command : {Words{"status"}, {"guard", "status"}}) {
    const std::string text = net[2].run(command).out;
    for (const char* part : {"This lender's list is guarded.", "ASKS US", "999", "WE ASK", "50,000"})
      BOOST_TEST(has(text, part));
  }
  BOOST_TEST(has(net[2].client().get("/metrics").body, "soden_guard_asker_asked{lender=\"lender1\"} 101\n"));
  BOOST_TEST(has(net[1].client().get("/metrics").body, "soden_guard_list_left{lender=\"lender2\"} 999\n"));

  net.stop({2});
  net[2].start();
  BOOST_TEST(guard_line(net[2], "askers", "lender1").at("left") == 999);
  net[2].start(days_later(1));
  EXPECT_JSON(only(guard_line(net[2], "askers", "lender1"), {"asked", "left"}),
              R"({"asked": 0, "left": 1099})");
}

BOOST_AUTO_TEST_CASE(a_quota_is_for_one_member_or_for_the_rest_and_nonsense_is_refused) {
  Guarded net{3};
  add(net[2], 9000, {"--wait"});
  net.set_quota(7);
  const Json guard = net[2].must({"guard", "quota", "*", "0"});
  BOOST_TEST(each(guard.at("askers"), "quota") + ' ' + guard.at("default_quota").dump() == "7 0 0");
  BOOST_TEST(outcome_of(check_of(net[1], 0)) == "clear ()");
  BOOST_TEST(outcome_of(check_of(net[3], 0)) == "unknown (lender2 quota)");
  for (const Words& words : std::vector<Words>{{"quota", "nobody", "1"},
                                               {"quota", "lender2", "1"},
                                               {"quota", "lender1", "many"},
                                               {"quota", "lender1", "1000000001"},
                                               {"quota", "lender1"},
                                               {"grant", "*", "1"},
                                               {"grant", "lender1", "-1"}})
    BOOST_TEST(net[2].run(joined({"guard"}, words)).exit_code == 2, Json(words).dump());
  BOOST_TEST(each(guard_of(net[2]).at("askers"), "left") == "6 0");
}

BOOST_AUTO_TEST_CASE(an_answer_names_each_list_that_was_not_asked_and_the_cache_outlasts_its_lister) {
  Guarded net{3};
  net.guard(1, "off");
  add(net[1], 0);
  add(net[2], 1);
  add(net[3], 2);
  add(net[3], 4);
  net.settle();
  BOOST_TEST(answers(net[1], 0, 4) == "0 lender1, 1 lender2, 2 lender3, 3 clear");
  BOOST_TEST(answers(net[1], 0, 4) == "0 lender1, 1 lender2, 2 lender3, 3 clear");
  for (const int n : {2, 3}) BOOST_TEST(asked_of(net[n], "lender1") == 4);  // Whatever the others said.

  net.stop({2});
  AWAIT(outcome_of(check_of(net[1], 9)) == "unknown (lender2 unreachable)");
  BOOST_TEST(ruling_of(check_of(net[1], 9)) == "unknown review");
  BOOST_TEST(outcome_of(check_of(net[1], 4)) == "listed (lender2 unreachable)");
  BOOST_TEST(outcome_of(check_of(net[1], 3)) == "clear ()");
  BOOST_TEST(answers(net[1], 0, 6) ==
             "0 lender1, 1 lender2, 2 lender3, 3 clear, 4 lender3, 5 unknown: unasked_lenders");
  BOOST_TEST(warns(net[1], "the guarded list of lender2 cannot be reached"));
  const Words tolerant{"check", "--phone", nth_phone(10), "--max-unasked", "1"};
  BOOST_TEST(outcome_of(net[1].must(tolerant)) == "clear (lender2 unreachable)");
  net[1].must({"mute", "lender2"});
  BOOST_TEST(outcome_of(check_of(net[1], 11)) == "clear ()");
  net[1].must({"unmute", "lender2"});

  configure(net[1], "max_unasked", "1");
  net[1].start();
  AWAIT(outcome_of(check_of(net[1], 1)) == "clear (lender2 unreachable)");
  BOOST_TEST(answer(net[1], 1, {{"max_unasked", 0}}) == "unknown: unasked_lenders");
  net.stop({3});
  AWAIT(outcome_of(check_of(net[1], 12)) == "unknown (lender2 unreachable, lender3 unreachable)");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
