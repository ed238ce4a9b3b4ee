#include "tests/imports/nightly.hpp"

namespace soden::test {

/// lender1 has had a thousand listings for two days, and lender2 denies whoever is listed.
struct Aged {
  Aged() {
    append_config(net[2], "[policy]\ndeny = { of = 'listed' }\n");
    net[1].must({"import", net.list(0, 1000), "--wait"});
    for (const int n : {1, 2}) net[n].start(days_later(2));
    AWAIT(net.agree({1, 2}));
  }

  void hold_surges() {
    append_config(net[2], "[guards]\nsurge = '20%'\n");
    net[2].must({"policy", "reload"});
  }
  static std::string decisions(const Lender& lender, std::initializer_list<int> phones) {
    Json answers = Json::array();
    for (const int phone : phones) answers.push_back(check_of(lender, phone));
    return each(answers, "decision");
  }

  Consortium net{2};
};

BOOST_FIXTURE_TEST_SUITE(surge, Aged)

BOOST_AUTO_TEST_CASE(a_leap_is_a_warning_and_an_event_at_every_node_and_changes_no_decision) {
  net[1].must({"import", net.list(0, 1200), "--wait"});
  BOOST_TEST(!warns(net[2], "surge"));
  net[1].must({"import", net.list(0, 1201), "--wait"});
  for (const int n : {1, 2}) {
    BOOST_TEST(warns(net[n], "the list of lender1 had a surge: 201 listings were added to 1000"));
    const Json events = net[n].must({"events", "--types", "all"}).at("events");
    BOOST_TEST(each(events, "type") + ' ' + each(events, "lender") + ' ' + each(events, "added") ==
               "surge lender1 201");
  }
  BOOST_TEST(
      has(net[2].run({"events", "--types", "surge"}).out, "surge by lender1: 201 listings added to 1,000"));
  BOOST_TEST(ruling_of(check_of(net[2], 1200)) == "listed deny");
  for (const int n : {1, 2}) net[n].start(days_later(10));
  BOOST_TEST(!warns(net[2], "surge"));
}

BOOST_AUTO_TEST_CASE(its_listings_give_review_through_restarts_until_they_are_accepted) {
  hold_surges();
  net[1].must({"import", net.list(0, 1100), "--wait"});
  BOOST_TEST(ruling_of(check_of(net[2], 1050)) == "listed deny");
  net[1].must({"import", net.list(0, 300'000), "--wait"});
  net[1].must({"checkpoint", "--wait"});
  add(net[2], 2000);
  for (const int n : {1, 2}) net[n].start(days_later(20));
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(decisions(net[2], {0, 1050, 2000, 299'999}) == "deny review deny review");
  BOOST_TEST(each(check_of(net[2], 1050).at("matches"), "surge") == "true");
  BOOST_TEST(has(check_of(net[2], 1050).at("reasons").dump(), "surge that has not been accepted (lender1)"));
  BOOST_TEST(warns(net[2], "give at most `review`"));

  BOOST_TEST(net[2].must({"accept", "lender1"}).at("accepted") == 299'000);
  add(net[1], 400'000, {"--wait"});
  BOOST_TEST(decisions(net[2], {0, 1050, 299'999, 400'000}) == "deny deny deny deny");
  BOOST_TEST(!warns(net[2], "surge"));
  BOOST_TEST(has(net[2].run({"accept", "lender1"}).err, "no surge"));
}

BOOST_AUTO_TEST_CASE(it_ends_by_itself_when_the_import_is_undone_and_not_when_the_old_list_goes) {
  hold_surges();
  net[1].must({"import", net.list(5000, 6000), "--yes", "--wait"});
  net[1].must({"undo", "--yes", "--wait"});
  for (const int n : {1, 2}) BOOST_TEST(!warns(net[n], "surge"));
  net[1].must({"import", net.list(5000, 8000), "--replace", "--yes", "--wait"});
  BOOST_TEST(decisions(net[2], {0, 5000}) == "allow review");
  net[1].must({"undo", "--yes", "--wait"});
  BOOST_TEST(decisions(net[2], {0, 5000}) == "deny allow");
  BOOST_TEST(!warns(net[2], "surge"));
}

BOOST_AUTO_TEST_CASE(neither_a_new_mark_key_nor_an_earlier_surge_hides_one) {
  net.pass({"rotate-mark-key"}, {1, 2});
  net[1].must({"import", net.list(5000, 5900), "--wait"});
  for (const int n : {1, 2}) net[n].start(days_later(5));
  net[1].must({"import", net.list(6000, 9000), "--wait"});
  BOOST_TEST(each(net[2].must({"events", "--types", "all"}).at("events"), "added") == "900 3000");
  net[2].start(days_later(11));
  BOOST_TEST(warns(net[2], "3900 listings were added to 1000"));
}

BOOST_AUTO_TEST_CASE(a_first_list_and_a_move_to_a_new_mark_key_are_no_surge) {
  hold_surges();
  net[2].must({"import", net.list(0, 10)});
  net[2].must({"import", net.list(0, 300'000), "--yes", "--wait"});
  for (const int n : {1, 2}) net[n].start(days_later(4));
  AWAIT(net.agree({1, 2}));
  net.pass({"rotate-mark-key"}, {1, 2});
  net[1].must({"import", net.list(0, 1000), "--replace", "--wait"});
  net[2].must({"import", net.list(0, 300'000), "--replace", "--wait"});
  for (const int n : {1, 2}) BOOST_TEST(net[n].must({"events", "--types", "all"}).at("events").empty());
}

BOOST_AUTO_TEST_CASE(followers_hold_what_their_lenders_node_does) {
  hold_surges();
  const auto follow = [&](const std::string& name) -> Lender& {
    Lender& follower = net.vacancy(name);
    follower.must({"init", "--name", name, "--follow", net[2].card()});
    net[2].must({"follower", "add", follower.card(), "--yes"});
    follower.start(days_later(name == "early" ? 0 : 2));
    AWAIT(follower.is_ready());
    return follower;
  };
  Lender& early = follow("early");
  early.start(days_later(2));
  net[1].must({"import", net.list(0, 5000), "--wait"});
  Lender& late = follow("late");
  AWAIT(net.agree({1, 2, 3, 4}));
  BOOST_TEST(decisions(early, {0, 4999}) == "deny review");
  BOOST_TEST(decisions(late, {0, 4999}) == "review review");
  BOOST_TEST(has(late.run({"accept", "lender1"}).err, "read-only"));
  net[2].must({"accept", "lender1"});
  AWAIT(decisions(early, {0, 4999}) + ' ' + decisions(late, {0, 4999}) == "deny deny deny deny");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
