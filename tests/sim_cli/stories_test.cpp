// The scenarios in simulations/scenarios show what their descriptions say.

#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {
namespace {

std::string story_file(const std::string& name) { return SODEN_SCENARIOS "/" + name + ".toml"; }

/// Also checks that all members end alike.
Json story(const std::string& name) {
  Json report = sim_report({"run", story_file(name)});
  BOOST_TEST(report.at("converged").get<bool>());
  const Json& nodes = report.at("nodes");
  BOOST_TEST(number(nodes.at(0).at("listings")) > 0);
  for (const Json& node : nodes) {
    if (node.at("member").get<bool>()) BOOST_TEST(node.at("content_hash") == nodes.at(0).at("content_hash"));
  }
  return report;
}

/// From the start of second `from` to the start of second `to`.
int answers(const Json& report, const char* verdict, std::size_t from, std::size_t to) {
  int total = 0;
  for (; from < to; ++from) total += report.at("verdicts_by_second").at(from).at(verdict).get<int>();
  return total;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sim_stories)

BOOST_AUTO_TEST_CASE(with_one_lender_late_async_clears_late_and_sync_says_unknown) {
  const Json async = story("late-async");
  const Json sync = story("late-sync");
  // The cut lasts from 15 s to 40 s, and epsilon is 5 s.
  BOOST_TEST(answers(async, "unknown", 0, 60) == 0);
  BOOST_TEST(answers(async, "late_clear", 21, 40) > 50);
  BOOST_TEST(answers(sync, "unknown", 0, 15) == 0);
  BOOST_TEST(answers(sync, "clear", 21, 40) == 0);
  BOOST_TEST(answers(sync, "unknown", 21, 40) == answers(async, "clear", 21, 40));
  BOOST_TEST(answers(sync, "unknown", 58, 60) == 0);
}

BOOST_AUTO_TEST_CASE(changes_made_in_a_partition_cross_it_only_when_it_heals) {
  int held_up = 0;
  const Json report = story("partition");
  for (const Json& change : report.at("changes")) {
    const double at = number(change.at("at_ms"));
    BOOST_TEST(change.at("reached") == change.at("audience"));
    if (at < 15'000 || at >= 45'000) continue;
    BOOST_TEST(at + number(change.at("all_ms")) >= 45'000);
    ++held_up;
  }
  BOOST_TEST(held_up > 30);
}

BOOST_AUTO_TEST_CASE(a_newcomer_says_unknown_until_it_has_caught_up_and_then_publishes) {
  const Json report = story("newcomer");
  BOOST_TEST(answers(report, "unknown", 0, 15) == 0);
  BOOST_TEST(answers(report, "unknown", 15, 30) > 0);
  BOOST_TEST(answers(report, "unknown", 30, 40) == 0);
  BOOST_TEST(report.at("nodes").at(5).at("member").get<bool>());
  BOOST_TEST(number(report.at("nodes").at(5).at("listings")) > 3 * 3000 + 500);
}

BOOST_AUTO_TEST_CASE(a_dishonest_member_stops_no_news_and_is_voted_out) {
  const Json report = story("dishonest");
  BOOST_TEST(!report.at("nodes").at(3).at("member").get<bool>());
  BOOST_TEST(number(report.at("nodes").at(3).at("links")) == 0);
  // Those whom it alone listed are rightly clear once it is out.
  BOOST_TEST(answers(report, "late_clear", 50, 70) == 0);
  for (const Json& change : report.at("changes")) {
    if (change.at("writer") == 4 || number(change.at("at_ms")) >= 45'000) continue;
    BOOST_TEST(number(change.at("half_ms")) < 2000);
    BOOST_TEST(number(change.at("reached")) >= 5);
  }
}

BOOST_AUTO_TEST_CASE(the_scenario_of_a_thousand_nodes_is_well_formed) {
  // Running it takes too long. A page is checked after the scenario, and before the run.
  const TempDir folder;
  const Outcome outcome = run_sim({"run", story_file("thousand"), "--html", folder.path()});
  BOOST_TEST(outcome.err.starts_with("soden-sim: cannot write"), outcome.err);
}

BOOST_AUTO_TEST_CASE(a_check_of_guarded_lists_takes_one_round_trip_and_is_never_unknown) {
  const Json report = story("guarded");
  BOOST_TEST(number(report.at("verdicts").at("unknown")) == 0);
  const double median = report.at("check_ms").at("p50");
  BOOST_TEST((median > 30 && median < 50), median);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
