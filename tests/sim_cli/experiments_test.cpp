#include <cmath>

#include <boost/test/unit_test.hpp>

#include "tests/sim_cli/sim.hpp"

namespace soden::test {
namespace {

const Json& quick_findings(const char* experiment) {
  static const Json report = sim_report({"experiments", "--quick"});
  return report.at("experiments").at(experiment);
}

const Json& quick_rows(const char* experiment, const char* table, std::size_t expected) {
  const Json& rows = quick_findings(experiment).at("tables").at(table);
  BOOST_TEST_REQUIRE(rows.size() == expected);
  return rows;
}

double cell(const Json& row, const char* column) { return number(row.at(column)); }

double times_held(const char* experiment, const char* claim) {
  return cell(quick_findings(experiment).at("claims").at(claim), "held");
}

/// Whether a share of `queries` is as near to `expected` as chance explains.
bool is_about(double share, double expected, double queries) {
  return std::abs(share - expected) <= 0.02 * expected + 4 * std::sqrt(expected * (1 - expected) / queries);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sim_experiments)

BOOST_AUTO_TEST_CASE(false_positives_follow_the_formulas) {
  for (const Json& row : quick_rows("rates", "hashes", 16)) {
    const double hashes = cell(row, "hashes");
    BOOST_TEST(is_about(cell(row, "classic"), std::pow(1 - std::exp(-hashes / 10), hashes), 200'000));
  }
  for (const Json& row : quick_rows("rates", "sizes", 8)) {
    BOOST_TEST(is_about(cell(row, "classic"), cell(row, "classic_formula"), 200'000));
    BOOST_TEST(is_about(cell(row, "mcbf"), cell(row, "mcbf_formula"), 200'000));
  }
}

BOOST_AUTO_TEST_CASE(the_published_filter_holds_one_list_and_not_five) {
  const Json& rows = quick_rows("capacity", "entries", 5);
  BOOST_TEST(is_about(cell(rows.front(), "merge_cbf"), 0.001, 100'000));
  BOOST_TEST(is_about(cell(rows.back(), "merge_cbf"), 0.73, 100'000));
  BOOST_TEST(is_about(cell(rows.back(), "mcbf"), 0.001, 100'000));
  BOOST_TEST(times_held("capacity", "one_list") == 1);
  BOOST_TEST(times_held("capacity", "five_lists") == 0);
}

BOOST_AUTO_TEST_CASE(shared_entries_overflow_a_sum_and_not_a_maximum) {
  const Json& rows = quick_rows("overflow", "overfull", 5);
  BOOST_TEST(cell(rows.front(), "counters_summed") < 0.0001);
  // Five copies of three entries fill a counter, and a position has a Poisson number of entries.
  const double load = 10 * 5e6 / 71'887'937;
  const double three_or_more = 1 - std::exp(-load) * (1 + load + load * load / 2);
  BOOST_TEST(is_about(cell(rows.back(), "counters_summed"), three_or_more, 143'775));
  BOOST_TEST(cell(rows.back(), "mcbf_summed") > 0.01);
  BOOST_TEST(cell(rows.back(), "merge_cbf") == 0);
  BOOST_TEST(cell(rows.back(), "mcbf_by_maximum") == 0);
}

BOOST_AUTO_TEST_CASE(deleting_loses_others_entries_from_a_maximum_and_none_from_a_sum) {
  const Json& rows = quick_rows("deletion", "deleted", 5);
  for (const Json& row : rows) BOOST_TEST(cell(row, "mcbf_summed") == 0);
  BOOST_TEST(cell(rows.back(), "lingering") < 0.002);
  BOOST_TEST(cell(rows.back(), "merge_cbf") > cell(rows.back(), "deleted"));
  BOOST_TEST(cell(rows.back(), "mcbf_by_maximum") > cell(rows.back(), "deleted"));
}

BOOST_AUTO_TEST_CASE(baskets_save_more_as_their_costs_spread) {
  const Json& rows = quick_rows("basket", "spreads", 7);
  for (const Json& row : rows) BOOST_TEST(std::abs(cell(row, "saving") - cell(row, "formula")) < 0.06);
  BOOST_TEST(cell(rows.front(), "formula") < 0.01);
  BOOST_TEST(cell(rows.back(), "saving") > 0.7);
}

BOOST_AUTO_TEST_CASE(a_scalable_filter_outgrows_a_dynamic_one_in_few_layers) {
  const Json& rows = quick_rows("scalable", "growth", 8);
  BOOST_TEST(cell(rows.front(), "ratio") == 1);
  BOOST_TEST(cell(rows.back(), "ratio") < 0.06);
  BOOST_TEST(cell(rows.back(), "scalable_layers") == 8);
  BOOST_TEST(cell(rows.back(), "dynamic_layers") > 200);
}

BOOST_AUTO_TEST_CASE(only_a_combined_filter_refuses_attributes_of_different_records) {
  const Json& mixed = quick_rows("combined", "known", 4).back();
  BOOST_TEST(cell(mixed, "separate") == 1);
  BOOST_TEST(cell(mixed, "separate_same_memory") == 1);
  BOOST_TEST(std::abs(cell(mixed, "combined") - 0.05) < 0.01);
}

BOOST_AUTO_TEST_CASE(or_and_and_lose_nothing_and_the_rest_lose_what_their_contract_says) {
  for (const Json& row : quick_rows("algebra", "safe", 5)) {
    for (const char* column : {"or_wrong_bits", "difference_wrong_bits", "and_missed"}) {
      BOOST_TEST(cell(row, column) == 0);
    }
  }
  for (const Json& row : quick_rows("algebra", "lossy", 5)) {
    for (const char* column : {"xor", "minus", "not"}) {
      BOOST_TEST(is_about(cell(row, column), cell(row, "formula"), 10'000 * cell(row, "load")));
    }
  }
}

BOOST_AUTO_TEST_CASE(counters_give_the_distance_within_a_percent) {
  const Json& rows = quick_rows("distance", "changes", 4);
  for (const Json& row : rows) {
    BOOST_TEST(cell(row, "counters") < 0.01);
    BOOST_TEST(cell(row, "mcbf") < 0.01);
  }
  BOOST_TEST(cell(rows.front(), "bits") > cell(rows.front(), "counters"));
}

BOOST_AUTO_TEST_CASE(a_higher_threshold_sends_less_and_misses_more) {
  const Json& rows = quick_rows("resending", "thresholds", 7);
  BOOST_TEST(cell(rows.front(), "sends") == 500);
  BOOST_TEST(cell(rows.front(), "missed") == 0);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    BOOST_TEST(cell(rows[i], "bytes") < cell(rows[i - 1], "bytes"));
    BOOST_TEST(cell(rows[i], "missed") > cell(rows[i - 1], "missed"));
    BOOST_TEST(cell(rows[i], "missed") < cell(rows[i], "threshold") / 2);
  }
}

BOOST_AUTO_TEST_CASE(findings_depend_on_the_seed_and_not_on_what_else_runs) {
  const auto alone = [](const char* seed) {
    return sim_report({"experiments", "--quick", "--only", "basket", "--jobs", "1", "--seed", seed})
        .at("experiments");
  };
  BOOST_TEST(alone("1").dump() == Json({{"basket", quick_findings("basket")}}).dump());
  BOOST_TEST(alone("2").at("basket").at("tables").dump() != quick_findings("basket").at("tables").dump());
}

BOOST_AUTO_TEST_CASE(a_claim_that_fails_is_shown_on_the_terminal_and_the_page_and_is_no_error) {
  const TempDir folder;
  const Outcome outcome =
      run_sim({"experiments", "--quick", "--only", "deletion,algebra", "--html", folder / "page.html"});
  BOOST_TEST(outcome.exit_code == 0);
  BOOST_TEST(mentions(outcome.out, " entries lost  "));
  BOOST_TEST(mentions(outcome.out, "  NO\n"));
  const std::string page = read_file(folder / "page.html");
  BOOST_TEST(mentions(page, "<p class=\"bad\">A mergeCBF"));
  BOOST_TEST(mentions(page, "<p class=\"good\">OR is exactly"));
  BOOST_TEST(mentions(page, "aria-label=\"entries lost by entries deleted\""));
  // A logarithmic axis must find a place for the zeros. A bare "nan" would match Hunan University.
  for (const char* coordinate : {" nan", ",nan", "-nan"}) BOOST_TEST(!mentions(page, coordinate));
}

BOOST_AUTO_TEST_CASE(an_unknown_experiment_is_refused_with_the_names_of_the_rest) {
  const Outcome outcome = run_sim({"experiments", "--only", "basket,bucket"});
  BOOST_TEST(outcome.exit_code == 2);
  BOOST_TEST(mentions(outcome.err, "bucket"));
  BOOST_TEST(mentions(outcome.err, "rates, capacity"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
