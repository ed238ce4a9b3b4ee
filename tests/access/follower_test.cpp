#include <boost/algorithm/string/replace.hpp>

#include "tests/access/tcp_node.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(followers)

/// Makes the next node of `net` a follower of lender1, not yet started or authorised.
Lender& make_follower(Consortium& net, const std::string& name) {
  Lender& follower = net.vacancy(name);
  follower.must({"init", "--name", name, "--follow", net[1].card()});
  return follower;
}

Lender& follow(Consortium& net, const std::string& name, const std::string& settings = {}) {
  Lender& follower = make_follower(net, name);
  append_config(follower, settings);
  net[1].must({"follower", "add", follower.card(), "--yes"});
  follower.start();
  AWAIT(follower.is_ready());
  return follower;
}

BOOST_AUTO_TEST_CASE(
    a_follower_gives_its_lenders_answers_and_changes_nothing_and_no_other_member_knows_of_it) {
  Consortium net{2};
  net[2].must({"import", net.list(0, 300'000), "--wait"});
  Lender& follower = make_follower(net, "f1");
  follower.start();
  AWAIT(warns(follower, "has not authorised this follower"));
  BOOST_TEST(answer(follower, 1) == "unknown: not_authorised");
  Repeater checks{follower, always({"unknown", "listed"}, 0, 300'000)};
  net[1].must({"follower", "add", follower.card(), "--yes"});
  AWAIT(net.agree({1, 2, 3}));
  BOOST_TEST(checks.finish() == 0);
  AWAIT(each(net[1].must({"follower", "list"}).at("followers"), "current") == "true");

  net.pass({"rotate-data-key"}, {1, 2});
  add(net[1], 400'000);
  withdraw(net[2], 7);
  net[2].must({"checkpoint"});
  net[1].must({"allow", "--phone", nth_phone(8), "--reason", "recycled"});
  append_config(net[1], "[policy]\ndeny = { of = 'listed' }\n");
  net[1].must({"policy", "reload"});
  AWAIT(net.agree({1, 2, 3}) && check_of(follower, 9) == check_of(net[1], 9));
  for (const int phone : {7, 8, 400'000})
    BOOST_TEST(check_of(follower, phone).dump() == check_of(net[1], phone).dump());
  BOOST_TEST(ruling_of(check_of(follower, 8)) + ", " + ruling_of(check_of(follower, 9)) ==
             "listed allow, listed deny");
  net[1].must({"mute", "lender2"});
  AWAIT(answer(follower, 9) == "clear");
  BOOST_TEST(follower.run({"verify"}).exit_code == 0);

  const std::string phone = nth_phone(1);
  for (Words change : std::vector<Words>{{"add", "--phone", phone},
                                         {"import", net.list(0, 2)},
                                         {"member", "rotate-data-key", "--yes"},
                                         {"checkpoint"},
                                         {"allow", "--phone", phone, "--reason", "x"},
                                         {"dispute", "--phone", phone, "--reason", "x"},
                                         {"watch", "--phone", phone, "--reference", "x"},
                                         {"events"},
                                         {"unmute", "lender2"},
                                         {"token", "create", "--scope", "check"}}) {
    change.emplace_back("--json");
    BOOST_TEST(refusal_of(follower.run(change)) == "read_only",
               change[0] << ": " << refusal_of(follower.run(change)));
  }
  BOOST_TEST(members(net[2]) == "lender1 lender2");
  BOOST_TEST(net[2].status().at("links") == 1);
}

BOOST_AUTO_TEST_CASE(
    a_follower_goes_on_answering_marked_stale_while_its_node_is_down_and_through_its_own_restart) {
  Consortium net{2};
  add(net[2], 1, {"--wait"});
  Lender& follower = follow(net, "f1");
  const auto stale = [&] {
    return follower.post("/v1/check", {{"phone", nth_phone(1)}, {"epsilon", "3s"}}).at("stale").dump();
  };
  AWAIT(stale() == "[]");
  net[1].kill();
  add(net[2], 2);
  AWAIT(stale() == R"(["lender1","lender2"])");
  BOOST_TEST(warns(follower, "no link to lender1"));
  follower.kill();
  follower.start();
  BOOST_TEST(answers(follower, 1, 3) == "1 lender2, 2 clear");
  BOOST_TEST(answer(follower, 2, {{"mode", "sync"}}) == "unknown: stale_lenders");
  net[1].start();
  AWAIT(answer(follower, 2) == "lender2" && stale() == "[]");
}

BOOST_AUTO_TEST_CASE(a_feed_that_a_follower_cannot_take_holds_up_no_other) {
  Consortium net{3};
  Lender& follower = follow(net, "f1");
  net.stop({4});
  configure(follower, "listings", "10");
  net[2].must({"import", net.list(0, 30), "--wait"});
  add(net[3], 50, {"--wait"});
  follower.start();
  AWAIT(answer(follower, 50) == "lender3");
  AWAIT(warns(follower, "updates from lender2 are held up"));
  EXPECT_JSON(check_of(follower, 1).at("stale"), R"(["lender2"])");
}

BOOST_AUTO_TEST_CASE(a_revoked_follower_drops_every_list_and_never_says_clear) {
  Consortium net{1};
  net[1].must({"import", net.list(0, 1000)});
  Lender& follower = follow(net, "f1");
  Repeater checks{follower, always({"unknown", "listed"}, 0, 1000)};
  net[1].must({"follower", "remove", "f1"});
  AWAIT(answer(follower, 1) == "unknown: not_authorised");
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(follower.status().at("listings") == 0);
  net.stop({1, 2});
  net.start({1, 2});
  AWAIT(warns(follower, "revoked this follower"));

  net[1].must({"follower", "add", follower.card(), "--yes"});
  AWAIT(answer(follower, 1) == "lender1" && answer(follower, 1000) == "clear");
}

BOOST_AUTO_TEST_CASE(a_follower_takes_its_nodes_history_when_that_is_restored_and_goes_another_way) {
  Consortium net{1};
  add(net[1], 1);
  const Lender& follower = follow(net, "f1");
  net[1].must({"backup", net.file("backup")});
  add(net[1], 2);
  AWAIT(answer(follower, 2) == "lender1");
  Repeater checks{follower, always({"unknown", "listed"}, 1, 2, 1)};
  restore(net[1], net.file("backup"), {"--alone"});
  net[1].start();
  add(net[1], 3);
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(answers(follower, 1, 4) == "1 lender1, 2 clear, 3 lender1");
}

BOOST_AUTO_TEST_CASE(the_follower_of_an_only_member_is_not_cut_off_by_a_silence_that_has_nobody_to_break_it) {
  Consortium net{2};
  add(net[1], 1);
  Lender& follower = follow(net, "f1");
  net.stop({1, 2, 3});
  net[1].start(days_later(3));
  follower.start(days_later(3));
  AWAIT(follower.status().at("links") == 1);
  BOOST_TEST(answer(follower, 2) == "unknown: cut_off");

  net[1].must({"member", "refound", "--without", "lender2", "--yes"});
  AWAIT(answers(follower, 1, 3) == "1 lender1, 2 clear");
}

BOOST_AUTO_TEST_CASE(a_follower_that_was_off_for_days_says_no_clear_until_it_has_what_it_missed) {
  Consortium net{1};
  Lender& follower = follow(net, "f1");
  net.stop({2});
  BOOST_TEST(refusal_of(follower.run({"restore", "--alone", "--json"})) == "read_only");
  net[1].must({"import", net.list(0, 300'000)});
  net[1].start(days_later(3));
  follower.start(days_later(3));
  Repeater checks{follower, always({"unknown", "listed"}, 0, 300'000)};
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(checks.finish() == 0);
}

BOOST_AUTO_TEST_CASE(no_member_takes_a_followers_card_as_an_applicants) {
  Consortium net{2};
  const std::string unstarted = make_follower(net, "f1").card();
  const std::string running = follow(net, "f2").card();
  for (const std::string& card : {unstarted, running}) {
    for (int n = 1; n <= 2; ++n)
      BOOST_TEST(has(net[n].run({"member", "add", card, "--yes"}).err, "the card of a follower"));
  }
  BOOST_TEST(open_proposals(net[1]) == 0U);
}

/// lender1, which lists one phone, and two followers behind the packaged site. Only f1 is authorised.
struct BehindNginx {
  BehindNginx() {
    add(net[1], 1);
    std::string site = read_file(source_file("packaging/nginx.conf"));
    boost::replace_all(site, "127.0.0.1:7480", front);
    const auto listen_as = [&](const char* example) {
      const std::string address = net.new_address();
      boost::replace_all(site, example, address);
      return fmt::format("[tcp]\nhttp = '{}'\n", address);
    };
    follow(net, "f1", listen_as("127.0.0.1:7481"));
    append_config(make_follower(net, "f2"), listen_as("127.0.0.1:7482"));
    net[3].start();
    std::string paths;
    for (const char* use : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
      paths += fmt::format("{}_temp_path {};\n", use, net.file("nginx-temp"));
    config = write_file(
        net.file("nginx.conf"),
        fmt::format("daemon off; master_process off; pid {}; events {{}}\nhttp {{ access_log off; {}{} }}",
                    net.file("pid"), paths, site));
  }

  void start_nginx() {
    nginx.emplace(
        Words{source_file(".cache/tools/usr/sbin/nginx"), "-e", net.file("nginx.log"), "-c", config},
        ChildStreams{});
    AWAIT(check(1) == "200 listed");
  }
  [[nodiscard]] std::string check(int phone) const {
    return curl_says(front + "/v1/check", token, phone_json(phone));
  }

  Consortium net{1};
  std::string token = token_of(net[1], "check");
  std::string front = net.new_address();
  std::string config;
  std::optional<Child> nginx;
};

BOOST_FIXTURE_TEST_CASE(nginx_passes_over_a_follower_that_is_not_ready_unless_none_is, BehindNginx) {
  start_nginx();
  for (int turn = 0; turn < 6; ++turn) BOOST_TEST(check(2) == "200 clear");

  net.stop({1, 2, 3});
  prepend_config(net[2], "mode = 'sync'\nepsilon = '1s'\n");
  net[2].start();
  AWAIT(!net[2].is_ready());
  for (int turn = 0; turn < 3; ++turn) {
    BOOST_TEST(check(1) == "200 listed");
    BOOST_TEST(check(2) == "200 unknown");
  }
}

BOOST_FIXTURE_TEST_CASE(behind_nginx_no_check_fails_when_one_of_two_followers_is_killed_under_load,
                        BehindNginx) {
  net[1].must({"follower", "add", net[3].card(), "--yes"});
  AWAIT(net[3].is_ready());
  start_nginx();

  constexpr int requests = 12'000;
  // What follows a # is not sent, so it only makes curl repeat the request.
  Child load{{"curl", "--silent", "--no-progress-meter", "--parallel", "--parallel-max", "16",
              fmt::format("{}/v1/check#[1-{}]", front, requests), "--header",
              "Authorization: Bearer " + token, "--data", phone_json(1)},
             {.out = net.file("answers")}};
  const auto served_by = [](const Lender& follower) {
    const std::string metrics = follower.client().get("/metrics").body;
    constexpr std::string_view series = "soden_checks_total{verdict=\"listed\"} ";
    return std::stoi(metrics.substr(metrics.find(series) + series.size()));
  };
  AWAIT(served_by(net[2]) > 200);
  net[2].kill();
  BOOST_TEST(load.wait(2 * patience).value_or(-1) == 0);
  std::istringstream replies{read_file(net.file("answers"))};
  int listed = 0;
  for (std::string line; std::getline(replies, line);)
    listed += line.starts_with(R"({"verdict":"listed")") ? 1 : 0;
  BOOST_TEST(listed == requests);
  BOOST_TEST(has(read_file(net.file("nginx.log")), "upstream"),
             "the follower was killed while requests still came");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
