#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {

BOOST_FIXTURE_TEST_SUITE(sim_run, TempDir)

BOOST_AUTO_TEST_CASE(a_seed_gives_the_same_bytes_and_another_seed_another_run) {
  const auto run = [&](const std::string& seed, const std::string& page) {
    return run_sim({"run", "--nodes", "8", "--duration", "10s", "--loss", "2%", "--seed", seed, "--json",
                    "--html", path() / page});
  };
  const Outcome first = run("7", "first.html");
  BOOST_TEST_REQUIRE(first.exit_code == 0);
  BOOST_TEST(first.err.empty());
  BOOST_TEST(first.json().at("converged").get<bool>());
  BOOST_TEST(run("7", "second.html").out == first.out);
  BOOST_TEST(read_file(path() / "second.html") == read_file(path() / "first.html"));
  BOOST_TEST(run("8", "third.html").json().at("changes") != first.json().at("changes"));
}

BOOST_AUTO_TEST_CASE(tracing_does_not_change_the_run) {
  const Outcome traced = run_sim({"run", "--duration", "5s", "--trace"});
  BOOST_TEST(mentions(traced.err, " lists "));
  BOOST_TEST(traced.out == run_sim({"run", "--duration", "5s"}).out);
  BOOST_TEST(mentions(traced.out, "lender5"));
  BOOST_TEST(mentions(traced.out, "Converged"));
}

BOOST_AUTO_TEST_CASE(a_change_takes_one_latency_for_each_hop_along_a_line) {
  const std::string file = write_file(path() / "line.toml", "workload = { writers = 1, withdrawals = 0 }");
  const Json report = sim_report({"run", file, "--nodes", "5", "--topology", "line", "--latency", "100ms",
                                  "--jitter", "0", "--duration", "10s"});
  const Json& latency = report.at("latency_ms");
  BOOST_TEST(number(latency.at("half").at("p50")) == 200, boost::test_tools::tolerance(0.01));
  BOOST_TEST(number(latency.at("all").at("p50")) == 400, boost::test_tools::tolerance(0.01));
  BOOST_TEST(number(report.at("copies")) == 1);
}

BOOST_AUTO_TEST_CASE(a_run_that_does_not_converge_exits_1_and_every_report_says_so) {
  const std::string file = write_file(path() / "impatient.toml", R"(
    duration = "10s"
    patience = "0s"
    fault = [{ at = "0s", kind = "partition", nodes = 1, lasts = "1m" }])");
  const Outcome outcome = run_sim({"run", file, "--json", "--html", path() / "page.html"});
  BOOST_TEST(outcome.exit_code == 1);
  const Json report = outcome.json();
  BOOST_TEST(!report.at("converged").get<bool>());
  BOOST_TEST(report.at("violations").size() == 1U);
  BOOST_TEST(report.at("latency_ms").at("all").at("max").is_null());
  BOOST_TEST(mentions(read_file(path() / "page.html"), "never reached some member"));
  BOOST_TEST(mentions(run_sim({"run", file}).out, "VIOLATION"));
}

BOOST_AUTO_TEST_CASE(a_page_loads_nothing_and_keeps_the_scenarios_text_as_text) {
  const std::string file = write_file(path() / "marked.toml", R"(
    name = "</title><script>Sổ đen"
    description = "<img src=x> & co"
    duration = "5s")");
  BOOST_TEST_REQUIRE(run_sim({"run", file, "--html", path() / "page.html"}).exit_code == 0);
  const std::string page = read_file(path() / "page.html");
  BOOST_TEST(mentions(page, "&#60;script&#62;Sổ đen"));
  BOOST_TEST(mentions(page, "&#60;img src=x&#62; &#38; co"));
  for (const char* unwanted : {"<script", "<img", "<link", "href", "url(", "//"}) {
    BOOST_TEST(!mentions(page, unwanted), unwanted);
  }
}

BOOST_AUTO_TEST_CASE(a_page_with_little_to_plot_has_no_broken_coordinates) {
  for (const Words& flags : {Words{"--nodes", "1"}, {"--writes", "0"}, {"--latency", "0", "--jitter", "0"}}) {
    Words command{"run", "--duration", "2s", "--html", path() / "page.html"};
    command.insert(command.end(), flags.begin(), flags.end());
    BOOST_TEST(run_sim(command).exit_code == 0, flags[0]);
    const std::string page = read_file(path() / "page.html");
    BOOST_TEST((mentions(page, "<svg") && !mentions(page, "nan") && !mentions(page, "inf")), flags[0]);
  }
}

BOOST_AUTO_TEST_CASE(a_page_never_replaces_its_scenario_and_a_bad_path_fails_before_the_run) {
  const std::string file = write_file(path() / "mine.toml", "nodes = 3");
  BOOST_TEST(run_sim({"run", file, "--html", path() / "." / "mine.toml"}).exit_code == 2);
  BOOST_TEST(read_file(file) == "nodes = 3");

  const Outcome outcome = run_sim({"run", "--trace", "--html", path() / "missing" / "page.html"});
  BOOST_TEST(outcome.exit_code == 2);
  BOOST_TEST(outcome.err.starts_with("soden-sim: cannot write"), outcome.err);
}

BOOST_AUTO_TEST_CASE(a_bad_command_line_exits_2_and_names_what_is_wrong) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "no command"},
      {{"run", "--nodes", "1001"}, "--nodes"},
      {{"run", "--seed", "-1"}, "--seed"},
      {{"run", "--latency", "50"}, "with its unit"},
      {{"run", "--nodes", "3", "--outbound-only", "3"}, "--outbound-only"},
      {{"run", "--colour"}, "--colour"},
      {{"run", path() / "absent.toml"}, "No such file"},
      {{"run", path()}, "Is a directory"},
      {{"fuzz", "--seeds", "0"}, "--seeds"},
      {{"fuzz", "--seeds", "2", "--first-seed", "18446744073709551615"}, "past the largest"},
      {{"compare", "--nodes", "5,,50"}, "--nodes"}};
  for (const auto& [arguments, expected] : cases) {
    const Outcome outcome = run_sim(arguments);
    BOOST_TEST((outcome.exit_code == 2 && outcome.out.empty() && mentions(outcome.err, expected)),
               outcome.err);
  }
  const Json error = Json::parse(run_sim({"run", "--mode", "fast", "--json"}).err).at("error");
  BOOST_TEST(error.at("code").get<std::string>() == "bad_scenario");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
