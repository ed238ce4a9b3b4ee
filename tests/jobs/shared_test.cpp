#include "tests/jobs/jobs.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(shared_identifiers)

std::string nth_id(int n) { return fmt::format("001088{}", 204'871 + 7 * n); }

std::string one_phone_with(Consortium& net, int ids) {
  return table_at(net.file("list"), "phone,national_id", 0, ids,
                  [](int n) { return nth_phone(4821) + ',' + nth_id(n); });
}

/// How the phone's match reads for each of the first national IDs, as "3 same_person, 1 shared, 0 neither".
std::string readings(const Lender& lender, int ids) {
  Json people = Json::array();
  for (int n = 0; n < ids; ++n) people.push_back({{"phone", nth_phone(4821)}, {"national_id", nth_id(n)}});
  std::map<std::string, int> counts;
  const Json reply = lender.post("/v1/check/batch", {{"people", people}});
  for (const Json& answer : reply.at("answers")) {
    for (const Json& match : answer.at("matches")) {
      if (match.at("kind") != "phone") continue;
      ++counts[match.at("same_person") == true ? "same_person"
               : match.contains("shared")      ? "shared"
                                               : "neither"];
    }
  }
  return fmt::format("{} same_person, {} shared, {} neither", counts["same_person"], counts["shared"],
                     counts["neither"]);
}

BOOST_AUTO_TEST_CASE(a_phone_with_thousands_of_national_ids_reads_alike_for_all_and_the_importer_is_told) {
  Consortium net{2};
  const Words nightly{
      "import", "--replace", "--yes", "--wait", "--keep", "shared", one_phone_with(net, 5000)};
  EXPECT_JSON(only(net[1].must(nightly), {"shared", "shared_lines"}),
              R"({"shared": 1, "shared_lines": [2]})");
  BOOST_TEST(readings(net[2], 5000) == "0 same_person, 5000 shared, 0 neither");
  BOOST_TEST(ruling_of(check_of(net[2], 4821, nth_id(4999))) == "listed deny");
  BOOST_TEST(has(net[2].run({"check", "--phone", nth_phone(4821)}).out, "listed with many national IDs"));

  const Json clock = net[1].status().at("clock");
  BOOST_TEST(has(net[1].run(nightly).out, "Shared: 1 identifier listed with over 16 national IDs"));
  BOOST_TEST(net[1].status().at("clock").dump() == clock.dump());

  one_phone_with(net, 3);
  BOOST_TEST(!net[1].must(nightly).contains("shared"));
  BOOST_TEST(readings(net[2], 4) == "3 same_person, 0 shared, 1 neither");
}

BOOST_AUTO_TEST_CASE(the_seventeenth_id_makes_it_shared_and_it_stays_so_through_a_lost_store) {
  Consortium net{2};
  BOOST_TEST(!net[1].must({"import", "--keep", "shared", one_phone_with(net, 16)}).contains("shared"));
  BOOST_TEST(readings(net[1], 17) == "16 same_person, 1 shared, 0 neither");
  BOOST_TEST(add(net[1], 4821, {"--national-id", nth_id(16), "--wait"}).at("shared") == 1);
  lose_store(net[1]);
  net[1].start();
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(add(net[1], 4821, {"--national-id", nth_id(17)}).at("shared") == 1);
  BOOST_TEST(readings(net[1], 18) == "0 same_person, 18 shared, 0 neither");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
