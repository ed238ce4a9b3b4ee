#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {

BOOST_AUTO_TEST_SUITE(sim_fuzz)

BOOST_AUTO_TEST_CASE(a_hundred_random_schedules_break_no_promise) {
  const Json report = sim_report({"fuzz", "--seeds", "100"});
  BOOST_TEST(number(report.at("passed")) == 100);
  for (const char* work : {"faults", "writes", "answers"}) BOOST_TEST(number(report.at(work)) > 100, work);
}

BOOST_AUTO_TEST_CASE(rare_schedules_break_no_promise) {
  for (const char* seed : {
           "3853",   // A leader must take over a value that a minority has accepted.
           "8749",   // A node loses its disk in the middle of a ballot.
           "27637",  // A member replaces its key twice.
           "28553",  // A member is removed while its new key is being voted in.
           "41095",  // A listing moves to a new mark key while its withdrawal is on a lost branch.
           "47189",  // The only node that knows a vote's result loses its store.
       }) {
    BOOST_TEST(number(sim_report({"fuzz", "--seeds", "1", "--first-seed", seed}).at("passed")) == 1, seed);
  }
}

BOOST_AUTO_TEST_CASE(the_output_does_not_depend_on_the_number_of_jobs) {
  const auto fuzz = [](const std::string& jobs) {
    return run_sim({"fuzz", "--seeds", "8", "--first-seed", "500", "--jobs", jobs, "--json"}).out;
  };
  const std::string alone = fuzz("1");
  BOOST_TEST(number(Json::parse(alone).at("first_seed")) == 500);
  BOOST_TEST(fuzz("5") == alone);
}

BOOST_AUTO_TEST_CASE(a_seed_replayed_alone_with_a_trace_does_what_it_did_among_others) {
  const Json both = sim_report({"fuzz", "--seeds", "2", "--first-seed", "41", "--jobs", "1"});
  const Json first = sim_report({"fuzz", "--seeds", "1", "--first-seed", "41"});
  const Outcome second = run_sim({"fuzz", "--seeds", "1", "--first-seed", "42", "--trace", "--json"});
  BOOST_TEST(mentions(second.err, "heals"));
  for (const char* work : {"faults", "writes", "answers"}) {
    BOOST_TEST(number(both.at(work)) == number(first.at(work)) + number(second.json().at(work)), work);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
