#include "daemon/risk/model.hpp"
#include "tests/risk/helpers.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(learning)

constexpr Day applied{std::chrono::days{20'000}};
constexpr std::chrono::days one_day{1};

BOOST_AUTO_TEST_CASE(the_risk_is_that_of_naive_bayes_worked_by_hand) {
  const auto by_ben = [](const char* category) {
    return Matches{{Kind::phone, "ben", category, applied - one_day, applied}};
  };
  risk::Model::Learner past;
  for (int n = 0; n < 50; ++n) past.add({}, true);
  for (int n = 0; n < 3; ++n) past.add(risk::traits_of(by_ben("fraud"), {}, applied), false);
  past.add(risk::traits_of(by_ben("late"), {}, applied), true);
  const risk::Model model = past.fit({});
  // Each factor is P(trait | unpaid) / P(trait | repaid), with one added to each count.
  const double odds = (4.0 / 2) * ((4.0 / 5) / (1.0 / 3)) *
                      ((4.0 / 5) / (1.0 / 3))                               // The prior, fraud, not late.
                      * ((4.0 / 5) / (2.0 / 3))                             // By ben.
                      * ((4.0 / 6) / (2.0 / 4)) * ((4.0 / 7) / (2.0 / 5));  // One lender, and lately.
  BOOST_TEST(std::abs(model.risk(by_ben("fraud"), "ada", applied).value() - odds / (1 + odds)) < 0.0005);
  BOOST_TEST(!model.risk(by_ben("fraud"), "ben", applied).has_value());
  BOOST_TEST(!model.risk({}, "ada", applied).has_value());
}

BOOST_AUTO_TEST_CASE(nothing_that_came_after_an_application_counts_for_it) {
  const Matches kept = risk::as_of(applied,
                                   {{Kind::phone, "ada", "fraud", applied - one_day, applied},
                                    {Kind::phone, "ben", "late", applied - one_day, applied, true, true},
                                    {Kind::national_id, "ben", "fraud", applied, applied, false, true},
                                    {Kind::phone, "cy", "fraud", applied - 9 * one_day, applied - one_day}},
                                   "ada");
  BOOST_TEST_REQUIRE(kept.size() == 1U);
  BOOST_TEST(kept[0].category == "late");
  BOOST_TEST(!kept[0].same_person);
  BOOST_TEST(!kept[0].disputed);
}

/// Invented: of each ten applicants, one was listed for fraud and did not repay, two were listed as late and
/// repaid, one did not repay and was listed only afterwards, and one was on this lender's own list.
struct History : Consortium {
  History() : Consortium{2} {
    std::string theirs = "phone,category,listed\n";
    std::string ours = "phone,listed\n";
    for (int n = 0; n < 1000; ++n) {
      const int sort = n % 10;
      const std::string phone = nth_phone(n);
      if (sort < 4)
        theirs += fmt::format("{},{},{}\n", phone, sort % 3 == 0 ? "fraud" : "late",
                              days_from_now(sort == 3 ? 0 : -1100));
      if (sort == 4) ours += fmt::format("{},{}\n", phone, days_from_now(-1100));
      rows += fmt::format("{},{},{}\n", phone, days_from_now(n - 1000), sort == 0 || sort == 3 ? 0 : 1);
    }
    (*this)[1].must({"import", write_file(file("ours"), ours)});
    (*this)[2].must({"import", write_file(file("theirs"), theirs), "--wait"});
  }
  std::string under(const std::string& header) const {
    return write_file(file("applications"), header + '\n' + rows);
  }

  std::string rows;
};

BOOST_FIXTURE_TEST_CASE(evaluation_holds_out_the_latest_rows_and_gives_each_method_its_due, History) {
  const Json result = (*this)[1].must({"policy", "evaluate", under("phone,date,repaid")});
  EXPECT_JSON(
      only(result, {"learned_from", "held_out"}),
      R"({"learned_from": {"applications": 700, "unpaid": 140}, "held_out": {"applications": 300, "unpaid": 60}})");
  BOOST_TEST(result.at("held_out_from") == days_from_now(-300));
  std::map<std::string, std::string> trials;
  for (const Json& trial : result.at("trials")) {
    trials[trial["method"].get<std::string>() + ' ' + trial["threshold"].dump()] =
        trial["precision"].dump() + ' ' + trial["recall"].dump();
  }
  BOOST_TEST(trials["blacklist 1"] == "0.3333 0.5");
  BOOST_TEST(trials["rules \"review\""] == "0.3333 0.5");
  BOOST_TEST(trials["rules \"deny\""] == "null 0.0");
  BOOST_TEST(trials["score 0.5"] == "1.0 0.5");
  BOOST_TEST(trials["together 0.5"] == "1.0 0.5");
  BOOST_TEST((*this)[1].must({"policy", "show"}).at("model").is_null());
}

BOOST_FIXTURE_TEST_CASE(a_trained_score_is_in_answers_moves_no_decision_unasked_and_survives_a_backup,
                        History) {
  Lender& node = (*this)[1];
  const Json traits = node.must({"policy", "train", under("SĐT,Ngày nộp,Đã trả")}).at("model").at("traits");
  EXPECT_JSON(
      only(traits, {"all", "listed"}),
      R"({"all": {"applications": 1000, "unpaid": 200}, "listed": {"applications": 300, "unpaid": 100}})");
  BOOST_TEST(check_of(node, 0).at("risk") > 0.9);
  BOOST_TEST(check_of(node, 1).at("risk") < 0.1);
  BOOST_TEST(!check_of(node, 4).contains("risk"));
  BOOST_TEST(ruling_of(check_of(node, 0)) == "listed review");

  append_config(node, "[policy]\ndeny = { of = 'risky' }\nrule = [{ name = 'risky', min_risk = 0.8 }]\n");
  node.must({"backup", file("backup")});
  restore(node, file("backup"));
  node.start();
  AWAIT(node.is_ready());
  BOOST_TEST(ruling_of(check_of(node, 0)) == "listed deny");
  BOOST_TEST(ruling_of(check_of(node, 1)) == "listed allow");
}

BOOST_FIXTURE_TEST_CASE(outcomes_are_read_either_way_round_and_refused_where_the_way_is_unclear, History) {
  Lender& node = (*this)[1];
  BOOST_TEST(node.must({"policy", "train",
                        under("phone,date,defaulted")})["model"]["traits"]["all"]["unpaid"] == 800);
  const auto train = [&](const std::string& path) { return node.run({"policy", "train", path}).err; };
  BOOST_TEST(has(train(under("phone,date,outcome")), "for 1 and 0, head the column"));
  BOOST_TEST(
      has(train(under("phone,date,amount")), "no column is known to hold whether each loan was repaid"));
  BOOST_TEST(has(train(write_file(file("few"), "phone,date,outcome\n0910000009,2024-01-01,repaid\n")),
                 "needs some of each"));
  BOOST_TEST(node.must({"policy", "show"})["model"]["traits"]["all"]["unpaid"] == 800);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
