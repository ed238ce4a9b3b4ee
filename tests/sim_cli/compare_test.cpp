#include <map>

#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {

BOOST_AUTO_TEST_SUITE(sim_compare)

BOOST_AUTO_TEST_CASE(the_tree_sends_fewer_copies_than_flooding_and_is_quicker_than_a_timer) {
  const TempDir folder;
  const Json report =
      sim_report({"compare", "--nodes", "10", "--idle-nodes", "2", "--html", folder / "page.html"});
  std::map<std::string, Json> rows;
  for (const Json& row : report.at("rows")) rows[row.at("protocol")] = row;
  BOOST_TEST_REQUIRE(rows.size() == 5U);
  const auto figure = [&](const char* protocol, const char* name) {
    return number(rows.at(protocol).at(name));
  };
  BOOST_TEST(figure("flooding", "small_copies") > figure("labels_only", "small_copies"));
  BOOST_TEST(figure("labels_only", "small_copies") > figure("soden", "small_copies"));
  BOOST_TEST(figure("timed", "median_ms") > figure("soden", "median_ms"));
  BOOST_TEST(number(report.at("idle").at("mean_bytes_per_second")) > 0);

  const Json& targets = report.at("targets");
  BOOST_TEST(number(targets.at("small_copies").at("measured")) == figure("soden", "small_copies"));
  BOOST_TEST(targets.at("small_copies").at("met").get<bool>());
  BOOST_TEST(targets.at("bulk_copies").at("met").get<bool>());
  // These name sizes that were not run.
  BOOST_TEST(targets.at("spread_median").at("met").is_null());
  BOOST_TEST(targets.at("idle_mean").at("met").is_null());
  BOOST_TEST(mentions(read_file(folder / "page.html"), "not measured"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
