#include <map>

#include <boost/algorithm/string.hpp>

#include "tests/daemon/fixtures.hpp"

namespace soden::test {
namespace {

std::string export_named(const std::string& name) { return SODEN_EXPORTS + name; }

Words parts_of(const std::string& text, const char* dividers) {
  Words parts;
  if (!text.empty()) boost::split(parts, text, boost::is_any_of(dividers));
  return parts;
}

struct Stop {
  std::string cause;
  /// What the message names, and then gives the right result. Empty if the file has nobody to list.
  std::string option;
};

/// The `either` cases that stop. All others are read.
const std::map<std::string, Stop> stops{
    {"others-nested-contact.jsonl", {"the file has a contact person too", "--column ignore=3"}},
    {"others-collector.csv", {"it follows column \"Cán bộ thu nợ\"", "--column ignore=4"}},
    {"others-clerk-email.csv", {"whoever fills it in", "--column ignore=2"}},
    {"others-relatives.txt", {"is headed as someone else's"}},
    {"paid-debt-group.csv", {"is not bad debt", "--where 2=3,4,5"}},
    {"filler-tax-codes.txt", {"numbers that identify no borrower"}},
    {"date-loan-maturity.csv", {"the file has column \"Ngày giải ngân\"", "--column ignore=4"}},
    {"date-card-expiry.csv", {"the file has column \"Ngày cấp\"", "--column ignore=5"}},
};

}  // namespace

struct Exports : LoneNode {
  /// `identifier` is KIND=VALUE.
  [[nodiscard]] Json answer_for(const std::string& identifier) const {
    const std::size_t equals = identifier.find('=');
    return node.post("/v1/check", {{identifier.substr(0, equals), identifier.substr(equals + 1)}});
  }

  [[nodiscard]] Outcome run_import(const std::string& name, const std::string& options) const {
    Words command{"import", export_named(name)};
    std::ranges::copy(parts_of(options, " "), std::back_inserter(command));
    return node.run(command);
  }

  void try_case(const Words& row) {
    const std::string& name = row.at(0);
    Outcome outcome = run_import(name, row.at(1));
    if (const auto stop = stops.find(name); stop != stops.end()) {
      const auto& [cause, option] = stop->second;
      BOOST_TEST(row.at(2) == "either");
      BOOST_TEST(outcome.exit_code == 2);
      BOOST_TEST(has(outcome.err, cause));
      BOOST_TEST(has(outcome.err, option.empty() ? "--column" : option));
      BOOST_TEST(listings() == 0);
      if (option.empty()) return;
      outcome = run_import(name, option);
    }
    BOOST_TEST(outcome.exit_code == 0, outcome.err);
    for (const std::string& identifier : parts_of(row.at(3), " "))
      BOOST_TEST(answer_for(identifier).value("verdict", "") == "listed", identifier << " is not listed");
    for (const std::string& identifier : parts_of(row.at(4), " "))
      BOOST_TEST(answer_for(identifier).value("verdict", "") == "clear", identifier << " is not clear");
  }
};

BOOST_FIXTURE_TEST_SUITE(exports, Exports)

BOOST_AUTO_TEST_CASE(each_sample_lists_the_right_people_or_stops_with_its_remedy) {
  const Words lines = parts_of(read_file(export_named("cases.tsv")), "\n");
  const std::string nobody = file("phone\n");
  int cases = 0;
  for (const std::string& line : std::span{lines}.subspan(1)) {
    if (line.empty()) continue;
    const Words row = parts_of(line, "\t");
    BOOST_TEST_CONTEXT(row.at(0)) { try_case(row); }
    node.must({"import", nobody, "--replace", "--yes"});
    ++cases;
  }
  BOOST_TEST(cases == 70);
}

BOOST_AUTO_TEST_CASE(a_header_gives_the_order_of_its_dates) {
  node.must({"import", export_named("date-order-in-header.csv")});
  BOOST_TEST(answer_for("phone=0905117263").at("matches").at(0).value("listed", "") == "2025-03-04");
}

BOOST_AUTO_TEST_CASE(a_listed_reference_person_is_not_held_against_the_applicant) {
  node.must({"import", export_named("clean.csv")});
  const Json result = node.must({"screen", export_named("screen-reference-person.csv")});
  BOOST_TEST(result.at("answers").at(0).value("verdict", "") == "clear");
  BOOST_TEST(result.at("left_off").size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_row_with_a_bad_cell_is_listed_or_unknown_but_never_clear) {
  const std::string path = export_named("screen-bad-cell.csv");
  const Json before = node.must({"screen", path}).at("answers").at(0);
  EXPECT_JSON(only(before, {"verdict", "reason", "decision"}),
              R"({"verdict": "unknown", "reason": "invalid_identifier", "decision": "review"})");
  const Outcome written = node.run({"screen", path});
  BOOST_TEST(has(written.out, "an@gmail,unknown,0,"));
  BOOST_TEST(has(written.err, "3 rows: 0 listed, 2 clear, 1 unknown, 0 invalid."));

  node.must({"import", export_named("clean.csv")});
  BOOST_TEST(has(node.run({"screen", path}).err, "3 rows: 3 listed, 0 clear, 0 unknown, 0 invalid."));
}

BOOST_AUTO_TEST_CASE(a_bad_cell_stops_an_import_or_is_saved_while_its_person_is_listed) {
  const std::string path = export_named("cell-bad-email.csv");
  BOOST_TEST(refusal_of(node.run({"import", path, "--json"})) == "invalid_rows");
  const std::string rejects = net.file("rejects.csv");
  EXPECT_JSON(only(node.must({"import", path, "--skip-invalid", "--rejects", rejects}),
                   {"rows", "rejected", "added"}),
              R"({"rows": 3, "rejected": 1, "added": 8})");
  BOOST_TEST(has(read_file(rejects), "an@gmail,2,"));
}

BOOST_AUTO_TEST_CASE(what_is_left_off_is_counted_by_cause_and_may_be_kept) {
  BOOST_TEST(has(run_import("paid-status.csv", "--dry-run").err,
                 "Left off 1 row, from line 3: column \"Trạng thái\": the row is settled"));
  const std::string path = export_named("filler-one-phone-200-people.csv");
  EXPECT_JSON(only(node.must({"import", path}), {"added", "left_off"}),
              R"({"added": 200, "left_off":
                  [{"cause": "the phone stands under many people", "rows": 0, "cells": 200, "first_line": 2,
                    "coded_cause": {"code": "shared_cell", "arguments": ["phone"]}}]})");
  EXPECT_JSON(only(node.must({"import", path, "--keep", "shared"}), {"added", "left_off"}),
              R"({"added": 1, "left_off": []})");
}

BOOST_AUTO_TEST_CASE(a_shared_id_is_taken_back_however_late_it_shows_and_ties_no_phone_to_it) {
  std::string list = "name,phone,cccd\n";
  for (int n = 0; n < 20'000; ++n)
    list += fmt::format("Person {},{},{}\n", n, nth_phone(n), n % 3000 == 2999 ? "048090117263" : "");
  BOOST_TEST(node.must({"import", file(list)}).value("added", 0) == 20'000);
  const Json answer = node.post("/v1/check", {{"phone", nth_phone(2999)}, {"national_id", "048090117263"}});
  BOOST_REQUIRE(answer.at("matches").size() == 1U);
  BOOST_TEST(!answer.at("matches").at(0).value("same_person", true));
}

BOOST_AUTO_TEST_CASE(a_row_is_named_once_however_many_identifiers_it_has) {
  const Outcome outcome = node.run({"remove", "--file", file("phone,cccd\n0905117263,048090117263\n")});
  BOOST_TEST(has(outcome.out, "2 identifiers that this lender had not listed (line 2)."));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
