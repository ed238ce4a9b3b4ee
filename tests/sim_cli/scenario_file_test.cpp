#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {

struct ScenarioFile : TempDir {
  [[nodiscard]] Json read(std::string_view text, Words flags = {}) const {
    flags.insert(flags.begin(), {"run", write_file(path() / "s.toml", text)});
    return sim_report(flags).at("scenario");
  }

  void expect_refusal(const std::string& text, int line, const std::string& cause, Words flags = {}) const {
    flags.insert(flags.begin(), {"run", write_file(path() / "s.toml", text)});
    const Outcome outcome = run_sim(flags);
    BOOST_TEST_INFO_SCOPE(text.substr(0, 200) + " gave: " + outcome.err);
    BOOST_TEST(outcome.exit_code == 2);
    BOOST_TEST(outcome.out.empty());
    BOOST_TEST(mentions(outcome.err, line == 0 ? "s.toml" : "s.toml line " + std::to_string(line)));
    BOOST_TEST(mentions(outcome.err, cause));
  }
};

namespace {

/// Takes lines 1 to 3.
std::string fault_of(const std::string& kind) { return "[[fault]]\nat = '5s'\nkind = '" + kind + "'\n"; }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sim_scenario_file, ScenarioFile)

BOOST_AUTO_TEST_CASE(every_setting_reaches_the_run_and_faults_come_in_order_of_time) {
  const Json scenario = read(R"(
    name = "all"
    description = "Of everything."
    seed = "18446744073709551615"
    nodes = 7
    outbound_only = 1
    guarded = 1
    quota = 90
    signals = 2
    categories = 4
    topology = "ring"
    protocol = "no_labels"
    mode = "sync"
    epsilon = "1h"
    warm_up = "8 s"
    duration = "4.5s"
    patience = "3m"
    link = { latency = "20ms", jitter = 0, bandwidth = "8 Mbit/s", loss = "1%" }
    tuning = { chords = 2, graft_delay = "100ms", max_push_bytes = 4_096 }
    [workload]
    writes_per_second = 1.5
    checks_per_second = 3
    signals_per_second = 1
    withdrawals = 0.5
    nightly = "12.5%"
    mistakes = "25%"
    short_lived = "25%"
    people = 30
    writers = 4
    people_per_check = 2
    references = "50%"
    listings = 3
    [[fault]]
    at = "3s"
    kind = "reset"
    nodes = [8, "1-2, 4", 2]
    [[fault]]
    at = "2s"
    kind = "join"
    [[fault]]
    at = "1s"
    kind = "skew"
    nodes = "2-3"
    offset = "-1d"
    lasts = "500ms")");
  BOOST_TEST(scenario == Json::parse(R"({
    "name": "all", "description": "Of everything.", "seed": 18446744073709551615, "nodes": 7,
    "outbound_only": 1, "guarded": 1, "quota": 90, "signals": 2, "categories": 4,
    "topology": "ring", "protocol": "no_labels", "mode": "sync", "epsilon_ms": 3600000,
    "warm_up_ms": 8000, "duration_ms": 4500, "patience_ms": 180000,
    "link": {"latency_ms": 20, "jitter_ms": 0, "bytes_per_second": 1000000, "loss": 0.01},
    "tuning": {"chords": 2, "graft_delay_ms": 100, "max_push_bytes": 4096},
    "workload": {"writes_per_second": 1.5, "checks_per_second": 3, "withdrawals": 0.5, "short_lived": 0.25,
                 "mistakes": 0.25, "nightly": 0.125, "people": 30, "writers": 4,
                 "people_per_check": 2, "references": 0.5, "signals_per_second": 1, "listings": 3},
    "faults": [{"at_ms": 1000, "kind": "skew", "nodes": [2, 3], "offset_ms": -86400000, "lasts_ms": 500},
               {"at_ms": 2000, "kind": "join", "count": 1},
               {"at_ms": 3000, "kind": "reset", "nodes": [1, 2, 4, 8]}]})"));
}

BOOST_AUTO_TEST_CASE(flags_override_the_file_and_leave_the_rest_of_it) {
  const Json scenario =
      read("nodes = 9\nseed = 4\nduration = '2s'\nlink.latency = '1s'", {"--nodes", "3", "--latency", "7ms"});
  BOOST_TEST(number(scenario.at("nodes")) == 3);
  BOOST_TEST(number(scenario.at("link").at("latency_ms")) == 7);
  BOOST_TEST(number(scenario.at("seed")) == 4);
}

BOOST_AUTO_TEST_CASE(a_file_saved_by_notepad_reads_as_the_clean_one) {
  BOOST_TEST(read("\xEF\xBB\xBF"
                  "duration = '2s'\r\ndescription = '''\r\na\r\nb'''\r\n") ==
             read("duration = '2s'\ndescription = '''\na\nb'''\n"));
}

BOOST_AUTO_TEST_CASE(a_bad_setting_is_refused_with_its_line) {
  expect_refusal("seed = 1\nnodez = 5", 2, "\"nodez\" is not a setting");
  expect_refusal("[link]\nlatency = '5ms'\nnodes = 5", 3, "above the first [section]");
  expect_refusal("loss = 0.1", 1, "under [link]");
  expect_refusal("\n[network]\nloss = 0.1", 2, "\"network\" is not a setting");
  expect_refusal("\nnodes = 0", 2, "from 1 to 1000");
  expect_refusal("nodes = 2.5", 1, "whole number");
  expect_refusal("nodes = [5]", 1, "kind of value");
  expect_refusal("topology = 'mesh'", 1, "open, ring, line, star");
  expect_refusal("[link]\nlatency = 50", 2, "with its unit");
  expect_refusal("[link]\nlatency = 50ms", 2, "in quotes");
  expect_refusal("[link]\nlatency = '-5ms'", 2, "from 0s to 1m");
  expect_refusal("[link]\nloss = 1", 2, "50%");
  expect_refusal("[link]\nloss = nan", 2, "share");
  expect_refusal("[link]\nbandwidth = 100", 2, "Mbit/s");
  expect_refusal("nodes = 3\noutbound_only = 3", 2, "at most 2");
  expect_refusal("[workload]\nwriters = 6", 2, "at most 5");
  expect_refusal(R"(name = "\u001b[2J")", 1, "control character");
  expect_refusal("", 0, "sets nothing");
  expect_refusal(std::string(2 << 20, '#'), 0, "over 1 MiB");
}

BOOST_AUTO_TEST_CASE(a_bad_fault_is_refused_with_its_line) {
  expect_refusal(fault_of("flood"), 3, "partition, one_way");
  expect_refusal(fault_of("crash"), 1, "no `nodes`");
  expect_refusal(fault_of("skew") + "nodes = 1", 1, "no `offset`");
  expect_refusal(fault_of("crash") + "nodes = 0", 4, "from 1");
  expect_refusal(fault_of("crash") + "nodes = '4-6'", 4, "no node 6");
  expect_refusal(fault_of("crash") + "nodes = '3-1'", 4, "from 3");
  expect_refusal(fault_of("crash") + "nodes = []", 4, "empty");
  expect_refusal(fault_of("crash") + "nodes = 1\ncount = 2", 5, "`crash` takes no \"count\"");
  expect_refusal(fault_of("reset") + "nodes = 1\nlasts = '2s'", 5, "`reset` takes no \"lasts\"");
  expect_refusal(fault_of("join") + "nodes = 6", 4, "`join` takes no \"nodes\"");
  expect_refusal(fault_of("join") + "count = 996", 1, "1001 nodes");
  expect_refusal(fault_of("join") + "[[fault]]\nat = '4s'\nkind = 'reset'\nnodes = 6", 7, "no node 6 at 4s");
  expect_refusal(fault_of("leap") + "offset = '-1d'", 4, "from 1ms");
  expect_refusal(fault_of("remove") + "nodes = '1-5'", 1, "last member");
  expect_refusal("[fault]\nkind = 'reset'", 1, "[[fault]]");
}

BOOST_AUTO_TEST_CASE(a_flag_cannot_silently_drop_a_fault) {
  expect_refusal(fault_of("crash") + "nodes = 5", 4, "no node 5", {"--nodes", "4"});
  expect_refusal(fault_of("crash") + "nodes = 5", 2, "run is over", {"--duration", "5s"});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
