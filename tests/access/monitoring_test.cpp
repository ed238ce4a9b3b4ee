#include <csignal>
#include <regex>

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "daemon/http/routes.hpp"
#include "tests/access/tcp_node.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(monitoring)

Outcome promtool(Words words, std::string_view input = {}) {
  words.insert(words.begin(), source_file(".cache/tools/usr/bin/promtool"));
  return run_program(words, input);
}

double sample_of(const std::string& metrics, const std::string& series) {
  const std::size_t at = metrics.find('\n' + series + ' ');
  BOOST_TEST_REQUIRE(at != std::string::npos, series);
  return std::stod(metrics.substr(at + series.size() + 2));
}

/// The checks that found a fault, and what they said.
std::string faults_of(const Lender& lender) {
  const Outcome outcome = lender.run({"doctor", "--json"});
  std::string faults;
  const Json report = outcome.json();
  for (const Json& finding : report.at("findings")) {
    if (finding.at("ok") == false)
      faults +=
          fmt::format("{}: {}\n", finding["check"].get<std::string>(), finding["message"].get<std::string>());
  }
  BOOST_TEST(outcome.exit_code == (faults.empty() ? 0 : 1));
  return faults;
}

BOOST_AUTO_TEST_CASE(the_metrics_are_true_and_promtool_accepts_them_and_the_alerts_that_use_them) {
  Consortium net{2};
  net[2].must({"import", net.list(0, 200'000), "--wait"});
  BOOST_TEST(answers(net[1], 199'000, 260'000) == "199000-199999 lender2, 200000-259999 clear");
  Lender& follower = net.vacancy("f1");
  follower.must({"init", "--name", "f1", "--follow", net[1].card()});
  net[1].must({"follower", "add", follower.card(), "--yes"});
  const std::string metrics = net[1].client().get("/metrics").body;
  BOOST_TEST(sample_of(metrics, R"(soden_checks_total{verdict="listed"})") == 1000);
  BOOST_TEST(sample_of(metrics, "soden_filter_unlisted_total") == 60'000);
  BOOST_TEST(sample_of(metrics, "soden_filter_false_positives_total") > 0);
  BOOST_TEST(sample_of(metrics, "soden_filter_false_positive_ratio") < 0.002);
  BOOST_TEST(std::abs(sample_of(metrics, "soden_filter_fill_ratio") - 0.85) < 0.15);
  BOOST_TEST(sample_of(metrics, "soden_check_duration_seconds_count") > 0);
  BOOST_TEST(sample_of(metrics, "soden_store_bytes") ==
             std::filesystem::file_size(net[1].dir() / "store/data.mdb"));
  const Outcome linted = promtool({"check", "metrics"}, metrics);
  BOOST_TEST(linted.exit_code == 0, linted.out << linted.err);

  const Outcome tested = promtool({"test", "rules", source_file("tests/access/alerts_test.yml")});
  BOOST_TEST(tested.exit_code == 0, tested.out << tested.err);
  const std::string rules = read_file(source_file("packaging/alerts.yml"));
  const std::regex name{"soden_\\w+"};
  for (std::sregex_iterator used{rules.begin(), rules.end(), name}; used != std::sregex_iterator{}; ++used) {
    BOOST_TEST(std::regex_search(metrics, std::regex{'\n' + used->str() + "[ {]"}), used->str());
  }
}

BOOST_AUTO_TEST_CASE(a_feed_that_is_held_up_shows_as_lag) {
  Consortium net{2};
  net.stop({1});
  write_file(net[1].dir() / "soden.toml",
             std::regex_replace(read_file(net[1].dir() / "soden.toml"), std::regex{"# listings = \\d+"},
                                "listings = 5"));
  net[1].start();
  net[2].must({"import", net.list(0, 10)});
  AWAIT(sample_of(net[1].client().get("/metrics").body, R"(soden_lag_updates{lender="lender2"})") == 1);
  BOOST_TEST(has(faults_of(net[1]), "status: updates from lender2 are held up"));
}

BOOST_AUTO_TEST_CASE(doctor_finds_each_fault_says_what_to_do_and_is_content_once_it_is_mended) {
  Consortium net{3};
  AWAIT(faults_of(net[1]).empty());
  const std::string config = read_file(net[1].dir() / "soden.toml");
  prepend_config(net[1], "thread = 2\n");
  BOOST_TEST(has(faults_of(net[1]), "soden.toml line 1: `thread` is not a setting"));
  write_file(net[1].dir() / "soden.toml", config);
  ::chmod((net[1].dir() / "identity.key").c_str(), 0644);
  BOOST_TEST(has(faults_of(net[1]), "run `chmod 600 "));
  ::chmod((net[1].dir() / "identity.key").c_str(), 0600);

  net.stop({3});
  AWAIT(has(faults_of(net[1]), "peer lender3: " + net.address(3) + " cannot be reached: Connection refused"));
  net.stop({1});
  const std::string while_down = faults_of(net[1]);
  BOOST_TEST(has(while_down, "start it with `soden run"));
  BOOST_TEST((has(while_down, "peer lender3") && !has(while_down, "peer lender2")), while_down);
  net[3].start();
  net[1].start(days_later(1));
  AWAIT(has(faults_of(net[1]), "ahead of lender3; run NTP here"));
  net.stop({1});
  net[1].start();
  AWAIT(faults_of(net[1]).empty());
}

BOOST_AUTO_TEST_CASE(a_node_tells_systemd_when_it_is_ready_and_logs_json_on_request) {
  Testnet net{1};
  const FileDescriptor manager{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  sockaddr_un address{.sun_family = AF_UNIX};
  net.file("notify").string().copy(address.sun_path, sizeof address.sun_path - 1);
  BOOST_TEST_REQUIRE(::bind(manager.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  Child daemon{{"env", "NOTIFY_SOCKET=" + net.file("notify").string(), soden_program(), "run", "--json",
                "--dir", net[1].dir()},
               {.err = net.file("log")}};
  std::array<char, 64> said{};
  AWAIT(::recv(manager.get(), said.data(), said.size() - 1, MSG_DONTWAIT) > 0);
  BOOST_TEST(said.data() == "READY=1");
  BOOST_TEST(net[1].is_ready());
  daemon.signal(SIGTERM);
  BOOST_TEST(daemon.wait(patience).value_or(-1) == 0);

  std::istringstream log{read_file(net.file("log"))};
  Json lines = Json::array();
  for (std::string line; std::getline(log, line);) lines.push_back(Json::parse(line));
  BOOST_TEST(each(lines, "level") == "info info");
  BOOST_TEST(lines.back().at("message") == "stopping");
}

BOOST_FIXTURE_TEST_CASE(the_openapi_document_that_a_node_serves_names_exactly_its_routes_and_their_scopes,
                        LoneNode) {
  std::set<std::string> real;
  for (const Route& route : declared_routes())
    real.insert(fmt::format("{} {} {}", route.method, route.path, name_of(route.scope)));
  std::set<std::string> documented;
  const Json document = Json::parse(node.client().get("/openapi.json").body);
  for (const auto& path : document.at("paths").items()) {
    for (const auto& operation : path.value().items()) {
      documented.insert(fmt::format("{} {} {}", operation.key() == "get" ? "GET" : "POST", path.key(),
                                    operation.value().at("x-least-scope").get<std::string>()));
    }
  }
  BOOST_TEST(documented == real, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
