#include <csignal>

#include "tests/daemon/fixtures.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(cli)

BOOST_AUTO_TEST_CASE(usage_errors_exit_2_with_the_error_object) {
  for (Words arguments : std::vector<Words>{{},
                                            {"frobnicate"},
                                            {"member"},
                                            {"import"},
                                            {"check"},
                                            {"check", "--fone", "1"},
                                            {"check", "--phone"},
                                            {"check", "--phone", "091", "358"},
                                            {"testnet", "--nodes", "many", "x"},
                                            {"status", "--dir", ""}}) {
    arguments.insert(arguments.begin(), "--json");
    const Outcome outcome = run_soden(arguments);
    BOOST_TEST(refusal_of(outcome) == "usage");
    BOOST_TEST(outcome.out == "");
  }
  BOOST_TEST(has(run_soden({"member", "add"}).err, "`soden member add --help`"));
}

BOOST_AUTO_TEST_CASE(help_and_version_need_no_node) {
  const Outcome help = run_soden({"import", "--help"});
  BOOST_TEST(help.exit_code == 0);
  BOOST_TEST(has(help.out, "--skip-invalid"));
  BOOST_TEST(has(run_soden({"--version"}).out, "store 2"));
}

BOOST_AUTO_TEST_CASE(normalize_prints_a_value_a_line) {
  BOOST_TEST(run_soden({"normalize", "--region", "VN", "--phone", "0913 582 746", "--phone", "+84987654321",
                        "--email", "An@Example.com"})
                 .out == "+84913582746\n+84987654321\nan@example.com\n");
  BOOST_TEST(refusal_of(run_soden({"normalize", "--region", "VN", "--phone", "8.49E+10", "--json"})) ==
             "invalid_identifier");
}

BOOST_FIXTURE_TEST_CASE(dir_and_json_go_anywhere, LoneNode) {
  const std::string dir = node.dir();
  const std::string expected = node.must({"member", "list"}).dump() + '\n';
  BOOST_TEST(run_soden({"--json", "member", "--dir", dir, "list"}).out == expected);
  BOOST_TEST(run_soden({"member", "--json", "list", "--dir=" + dir}).out == expected);
  BOOST_TEST(run_program({"env", "SODEN_DIR=" + dir, soden_program(), "member", "list", "--json"}).out ==
             expected);
  BOOST_TEST(
      run_program({"env", "SODEN_DIR=/none", soden_program(), "member", "list", "--json", "--dir", dir})
          .out == expected);
}

BOOST_FIXTURE_TEST_CASE(check_exits_by_verdict, LoneNode) {
  node.must({"add", "--phone", "0913582746", "--national-id", "001190000123", "--category", "fraud"});
  const Outcome listed = node.run({"check", "--phone", "+84 913 582 746", "--national-id", "001190000123"});
  BOOST_TEST(listed.exit_code == 1);
  BOOST_TEST(has(listed.out, "listed by 1 lender\n"));
  BOOST_TEST(has(listed.out, "fraud"));
  BOOST_TEST(has(listed.out, "same person"));
  BOOST_TEST(node.run({"check", "--phone", "0987654321"}).exit_code == 0);
  BOOST_TEST(
      node.run({"check", "--phone", "0987654321", "--clock", "lender1=99", "--timeout", "0"}).exit_code == 3);
  BOOST_TEST(node.run({"check", "--phone", "0987654321", "--clock", R"({"lender1": 1})"}).exit_code == 0);
  BOOST_TEST(node.run({"check", "--phone", "0987654321", "--clock", "lender1"}).exit_code == 2);
  BOOST_TEST(node.run({"check", "--phone", "09135xxxxx"}).exit_code == 2);
}

BOOST_FIXTURE_TEST_CASE(listing_again_overwrites_only_what_is_given, LoneNode) {
  const std::string expiry = days_from_now(30);
  node.must({"add", "--phone", "0913582746", "--expires", expiry});
  BOOST_TEST(node.run({"add", "--phone", "0913582746", "--category", "late"}).out ==
             "0 added, 1 changed, 0 unchanged.\n");
  const Json match = node.post("/v1/check", {{"phone", "0913582746"}}).at("matches").at(0);
  BOOST_TEST(match.value("category", "") == "late");
  BOOST_TEST(match.value("expires", "") == expiry);
}

BOOST_FIXTURE_TEST_CASE(a_refused_add_changes_nothing, LoneNode) {
  BOOST_TEST(
      has(node.run({"add", "--phone", "0913582746", "--expires", days_from_now(-1)}).err, "has passed"));
  BOOST_TEST(
      has(node.run({"add", "--phone", "0913582746", "--category", "rude"}).err, "late, default, fraud"));
  BOOST_TEST(node.run({"add", "--phone", "0913582746", "--expires", "01/02/2099"}).exit_code == 2);
  BOOST_TEST(node.run({"add", "--phone", "0913582746", "--email", "nobody"}).exit_code == 2);
  BOOST_TEST(node.run({"add", "--phone", "0913582746", "--dry-run"}).exit_code == 2);
  BOOST_TEST(node.run({"add", "--phone", "0913582746", "--file", file(phone_list(0, 1))}).exit_code == 2);
  BOOST_TEST(seq() == 0);
}

BOOST_FIXTURE_TEST_CASE(remove_says_what_was_not_listed, LoneNode) {
  node.must({"import", file(phone_list(0, 3))});
  BOOST_TEST(node.run({"remove", "--phone", nth_phone(0), "--phone", nth_phone(7)}).out ==
             "1 removed, 1 not listed.\nNot listed by this lender: phone +84910000007\n");
  const Json result = node.must({"remove", "--file", file("phone,expires\n0910000009,never\n0910000001,\n")});
  EXPECT_JSON(only(result, {"removed", "not_listed", "not_listed_lines"}),
              R"({"removed": 1, "not_listed": 1, "not_listed_lines": [2]})");
  BOOST_TEST(listings() == 1);
}

BOOST_AUTO_TEST_CASE(wait_returns_when_all_hold_the_change_or_names_who_does_not) {
  Testnet net{3};
  net.start();
  EXPECT_JSON(net[1].must({"add", "--phone", "0913582746", "--wait"}).at("lacking"), "[]");
  BOOST_TEST(net[3].verdict("0913582746") == "listed");

  BOOST_TEST(net[3].stop() == 0);
  const Outcome late = net[1].run({"remove", "--phone", "0913582746", "--wait", "--timeout", "2s"});
  BOOST_TEST(late.exit_code == 2);
  BOOST_TEST(has(late.err, "the change is stored, but not yet confirmed by lender3;"));
  BOOST_TEST(net[2].verdict("0913582746") == "clear");
  BOOST_TEST(has(net[1].run({"status"}).out, "not yet"));

  const Json doubtful =
      net[1].run({"check", "--phone", "0913582746", "--mode", "sync", "--epsilon", "1s", "--json"}).json();
  EXPECT_JSON(only(doubtful, {"verdict", "reason"}), R"({"verdict": "unknown", "reason": "stale_lenders"})");
  BOOST_TEST(has(doubtful.at("stale").dump(), "lender3"));
}

BOOST_AUTO_TEST_CASE(a_muted_lender_is_left_out_of_answers) {
  Testnet net{2};
  net.start();
  net[2].must({"add", "--phone", "0913582746", "--wait"});
  net[1].must({"mute", "lender2"});
  BOOST_TEST(net[1].verdict("0913582746") == "clear");
  BOOST_TEST(has(net[1].run({"status"}).out, "muted"));
  net[1].must({"unmute", "lender2"});
  BOOST_TEST(net[1].verdict("0913582746") == "listed");
  BOOST_TEST(net[1].run({"mute", "nobody"}).exit_code == 2);
}

BOOST_FIXTURE_TEST_CASE(a_checkpoint_moves_the_clock_and_keeps_the_list, LoneNode) {
  node.must({"import", file(phone_list(0, 10))});
  const int before = seq();
  node.must({"checkpoint"});
  BOOST_TEST(seq() > before);
  BOOST_TEST(listings() == 10);
  BOOST_TEST(node.run({"status"}).out.find("Warning") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_demo_cleans_up_whether_it_ends_or_is_interrupted) {
  const TempDir temp;
  const Words demo{"env", "TMPDIR=" + temp.path().string(), soden_program(), "demo"};
  const Outcome outcome = run_program(demo);
  BOOST_TEST(outcome.exit_code == 0, outcome.err);
  BOOST_TEST(has(outcome.out, "ok: lender5 has the same clock"));
  BOOST_TEST(has(outcome.out, "ok: the sweep stopped after 1,000 numbers"));
  BOOST_TEST(names_in(temp.path()) == "");

  const TempDir logs;
  Child child{demo, {.out = write_file(logs / "out", "")}};
  BOOST_REQUIRE(eventually([&] { return read_file(logs / "out").find("2. Each") != std::string::npos; }));
  child.signal(SIGINT);
  BOOST_TEST(child.wait(patience).value_or(-1) == 2);
  BOOST_TEST(names_in(temp.path()) == "");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
