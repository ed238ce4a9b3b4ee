#include <map>

#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {

BOOST_AUTO_TEST_SUITE(sim_fuzz)

BOOST_AUTO_TEST_CASE(a_hundred_random_schedules_break_no_promise) {
  const Json report = sim_report({"fuzz", "--seeds", "100"});
  BOOST_TEST(number(report.at("passed")) == 100);
  for (const char* work : {"faults", "writes", "answers"}) BOOST_TEST(number(report.at(work)) > 100, work);
}

BOOST_AUTO_TEST_CASE(schedules_with_guarded_lists_and_records_break_no_promise) {
  const Json report = sim_report({"fuzz", "--guarded", "--records", "--seeds", "40"});
  BOOST_TEST(number(report.at("passed")) == 40);
  for (const char* situation : {"guard_on", "guard_off", "rotate_list_key", "unasked_quota",
                                "unasked_bad_proof", "check_recorded", "person_erased"})
    BOOST_TEST(report.at("situations").contains(situation), situation);
}

BOOST_AUTO_TEST_CASE(schedules_with_signals_and_richer_listings_break_no_promise) {
  const Json report = sim_report({"fuzz", "--signals", "--seeds", "20"});
  BOOST_TEST(number(report.at("passed")) == 20);
  for (const char* situation :
       {"application_counted", "loan_counted", "signals_incomplete", "signals_unreachable"})
    BOOST_TEST(report.at("situations").contains(situation), situation);
}

BOOST_AUTO_TEST_CASE(forks_across_a_change_of_guarding_break_no_promise) {
  for (const char* seed : {"118", "136", "1436"})
    BOOST_TEST(
        number(sim_report({"fuzz", "--guarded", "--seeds", "1", "--first-seed", seed}).at("passed")) == 1,
        seed);
}

BOOST_AUTO_TEST_CASE(a_removal_that_only_states_the_list_key_holds_nobody_back) {
  const Json report =
      sim_report({"fuzz", "--guarded", "--records", "--signals", "--seeds", "1", "--first-seed", "920089"});
  BOOST_TEST(number(report.at("passed")) == 1);
}

// A change to the schedules moves these. `fuzz --json` names a seed that reaches each.
BOOST_AUTO_TEST_CASE(rare_schedules_reach_their_situations_and_break_no_promise) {
  const std::map<std::string, std::string> seeds{{"declared_alone", "100081"},
                                                 {"disk_lost_in_ballot", "100022"},
                                                 {"import_undone", "100004"},
                                                 {"lone_founder_restored", "100081"},
                                                 {"long_absence", "100014"},
                                                 {"merge_guessed", "100262"},
                                                 {"overruled", "106995"},
                                                 {"refounded", "113729"},
                                                 {"roster_split", "104783"},
                                                 {"roster_version_lost", "100058"},
                                                 {"updates_voided", "111105"},
                                                 {"value_taken_over", "100079"},
                                                 {"withdrawal_missed_a_move", "118867"},
                                                 {"withdrawals_lost", "102735"}};
  for (const auto& [situation, seed] : seeds) {
    const Json report = sim_report({"fuzz", "--seeds", "1", "--first-seed", seed});
    BOOST_TEST(number(report.at("passed")) == 1, seed);
    BOOST_TEST(report.at("situations").contains(situation), seed << " does not reach " << situation);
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
