#include "tests/jobs/jobs.hpp"

namespace soden::test {

inline boost::test_tools::assertion_result can_limit_memory(boost::unit_test::test_unit_id) {
  return memory_is_own;
}

BOOST_AUTO_TEST_SUITE(job_memory, *boost::unit_test::precondition(can_limit_memory))

/// Runs a command on what a shell pipes to it.
Outcome run_on_pipe(const Lender& lender, const std::string& input, const std::string& command) {
  return run_program({"sh", "-c",
                      fmt::format("({}) | '{}' --dir '{}' --json {}", input, soden_program(),
                                  lender.dir().string(), command)});
}

BOOST_AUTO_TEST_CASE(one_row_without_end_is_refused_by_every_command_whatever_memory_there_is) {
  Consortium net{1};
  const std::string phones = "yes 0913582746";
  const std::string loans = "echo phone,date,repaid; yes 0913582746,2025-01-01,yes";
  for (const auto& [input, command] : std::vector<std::pair<std::string, std::string>>{
           {phones, "import -"},
           {phones, "add --file -"},
           {phones, "remove --file -"},
           {phones, "dispute list --file -"},
           {phones, "source save loans - --yes"},
           {"echo phone; echo 0913582746; yes 09135", "import - --skip-invalid"},
           {"echo reference,phone; yes HD-1,0913582746", "watch -"},
           {loans, "policy train -"},
           {loans, "policy evaluate -"}}) {
    BOOST_TEST_INFO_SCOPE(command);
    BOOST_TEST(has(run_on_pipe(net[1], input, command).err, "one row over 1000000 times running"));
  }
  BOOST_TEST(memory_mb(net[1], "VmHWM") < 200U);
  BOOST_TEST(net[1].status().at("listings") == 0);
}

BOOST_AUTO_TEST_CASE(files_that_outgrow_the_node_are_refused_while_it_goes_on_and_the_memory_comes_back) {
  Consortium net{1};
  net[1].start({"prlimit", "--data=600000000"});
  BusyApp app{net[1]};
  Repeater checks{net[1], always({"clear"}, 0, 100)};
  const std::vector<std::pair<std::string, std::string>> jobs{
      {"echo reference,phone; yes '" + std::string(120, 'r') + ",0913582746\n" + std::string(120, 's') +
           ",0913582747'",
       "watch -"},
      {"echo '<html><table>'; yes '<tr><td>0913582746</td></tr>'", "import -"}};
  std::vector<Outcome> outcomes(jobs.size());
  {
    std::vector<std::jthread> clients;
    clients.reserve(jobs.size());
    for (std::size_t n = 0; n < jobs.size(); ++n)
      clients.emplace_back([&, n] { outcomes[n] = run_on_pipe(net[1], jobs[n].first, jobs[n].second); });
  }
  for (const Outcome& outcome : outcomes) {
    BOOST_TEST(refusal_of(outcome) == "too_large");
    BOOST_TEST(has(outcome.err, "more memory than the node can spare"));
  }
  BOOST_TEST(app.finish() < 3000);
  BOOST_TEST(checks.finish() == 0);
  BOOST_TEST(
      net[1].must({"import", table_at(net.file("list"), "phone", 0, 500'000, quick_phone)}).at("added") ==
      500'000);
}

BOOST_AUTO_TEST_CASE(an_import_takes_disk_in_place_of_memory_and_leaves_nothing_there) {
  Consortium net{1};
  const std::string eight_million = "seq 84912000000 84919999999";
  // Its marks are 192 MB, and this leaves jobs less than that.
  net[1].start({"prlimit", "--data=480000000"});
  BOOST_TEST(run_on_pipe(net[1], eight_million, "import - --replace").json().at("added") == 8'000'000);
  BOOST_TEST(net[1].verdict("0917999999") == "listed");
  BOOST_TEST(std::distance(std::filesystem::directory_iterator{net[1].dir() / "store"}, {}) == 2);
}

BOOST_AUTO_TEST_CASE(one_that_outgrows_the_disk_is_refused_and_the_node_goes_on) {
  Consortium net{1};
  net[1].start({"prlimit", "--fsize=60000000"});
  const Outcome outcome = run_on_pipe(net[1], "yes '0913582746\n0913582747'", "remove --file -");
  BOOST_TEST(refusal_of(outcome) == "too_large");
  BOOST_TEST(has(outcome.err, "more room in"));
  add(net[1], 1);
}

BOOST_AUTO_TEST_CASE(a_small_workbook_with_huge_cells_is_refused_before_it_takes_the_reserve) {
  Consortium net{1};
  net[1].start({"prlimit", "--data=600000000"});
  const std::string row = R"(<table-row><table-cell number-columns-repeated="1000"><p>)" +
                          std::string(900, 'x') + "</p></table-cell></table-row>";
  std::string sheet =
      R"(<?xml version="1.0"?><document mimetype="application/vnd.oasis.opendocument.spreadsheet">)"
      R"(<spreadsheet><table name="a">)";
  for (int n = 0; n < 280; ++n) sheet += row;
  const Outcome outcome = net[1].run({"import", "-"}, sheet + "</table></spreadsheet></document>");
  BOOST_TEST(has(outcome.err, "more memory than the node can spare"));
  BOOST_TEST(memory_mb(net[1], "VmHWM") < 200U);
}

BOOST_AUTO_TEST_CASE(one_identifier_cannot_have_more_rows_than_a_step_can_take) {
  Consortium net{1};
  const Outcome outcome = run_on_pipe(net[1], "yes '0913582746\n0913582747' | head -n 2000002", "import -");
  BOOST_TEST(has(outcome.err, "is given over 1000000 times"));
}

BOOST_AUTO_TEST_CASE(training_and_evaluating_do_not_keep_the_applications) {
  Consortium net{2};
  net[2].must({"import", "--wait", table_at(net.file("list"), "phone,listed,expires", 0, 1000, [](int n) {
                 return nth_phone(n) + ",2020-01-01,2060-01-01";
               })});
  const std::string past = table_at(net.file("past"), "phone,date,repaid", 0, 600'000, [](int n) {
    return quick_phone(n % 1000) + (n < 420'000 ? ",2024-01-01," : ",2025-01-01,") +
           (n % 4 == 0 ? "no" : "yes");
  });
  const std::uint64_t before = memory_mb(net[1], "VmHWM");
  EXPECT_JSON(net[1].must({"policy", "train", past}).at("model").at("traits").at("listed"),
              R"({"applications": 600000, "unpaid": 150000})");
  EXPECT_JSON(net[1].must({"policy", "evaluate", past}).at("held_out"),
              R"({"applications": 180000, "unpaid": 45000})");
  BOOST_TEST(memory_mb(net[1], "VmHWM") < before + 40);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
