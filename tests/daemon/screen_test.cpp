#include <sstream>

#include "tests/daemon/fixtures.hpp"

namespace soden::test {
BOOST_FIXTURE_TEST_SUITE(screen, LoneNode)

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, line.find('\r')));
  return lines;
}

BOOST_AUTO_TEST_CASE(every_row_and_column_is_kept_and_formulas_stay_text) {
  node.must({"add", "--phone", "0913582746", "--national-id", "001190000123", "--category", "fraud",
             "--listed", "2024-01-02", "--expires", "2099-01-02"});
  const Outcome outcome = node.run(
      {"screen", "-"}, "name;phone;cccd\n=cmd();0913582746;001190000123\nLe, An;0987654321;\nChi;09xx;\n");
  BOOST_TEST(outcome.exit_code == 0);
  const Words lines = lines_of(outcome.out);
  BOOST_REQUIRE(lines.size() == 4U);
  BOOST_TEST(lines[0] ==
             "name,phone,cccd,verdict,lenders,listed_by,matched_on,gravest_category,first_listed,last_expiry,"
             "same_person,disputed,stale,reason,decision,score,decision_reasons");
  BOOST_TEST(lines[1] ==
             "'=cmd(),0913582746,001190000123,listed,1,lender1,national_id "
             "phone,fraud,2024-01-02,2099-01-02,true,false,,,deny,110,"
             "\"this person is listed for default or fraud (lender1); an identifier is listed (lender1)\"");
  BOOST_TEST(lines[2] == "\"Le, An\",0987654321,,clear,0,,,,,,,,,,allow,0,");
  BOOST_TEST(lines[3].starts_with("Chi,09xx,,invalid,"));
  BOOST_TEST(has(outcome.err, "3 rows: 1 listed, 1 clear, 0 unknown, 1 invalid."));
}

BOOST_AUTO_TEST_CASE(answers_stay_with_their_rows_across_batches) {
  node.must({"import", file(phone_list(1990, 4010))});
  std::string list = "phone\n";
  for (int number = 0; number < 5000; ++number) list += nth_phone(number) + (number % 7 == 6 ? "x\n" : "\n");
  const std::string path = file(list);
  const Words lines = lines_of(node.run({"screen", path}).out);
  const Json answers = node.must({"screen", path}).at("answers");
  BOOST_REQUIRE(lines.size() == 5001U);
  int wrong = 0;
  for (int number = 0; number < 5000; ++number) {
    const std::string verdict = number % 7 == 6                   ? "invalid"
                                : number >= 1990 && number < 4010 ? "listed"
                                                                  : "clear";
    const std::string& line = lines[number + 1];
    const Json& answer = answers.at(number);
    if (!line.starts_with(nth_phone(number)) || !has(line, verdict)) ++wrong;
    if (answer.at("verdict") != verdict || answer.at("line") != number + 2) ++wrong;
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(a_closed_pipe_ends_it_quietly_and_a_full_disk_does_not) {
  const std::string command = fmt::format("'{}' --dir '{}' screen '{}'", soden_program(), node.dir().string(),
                                          file(phone_list(0, 20'000)));
  const Outcome piped = run_program({"bash", "-c", command + " | head -1; exit ${PIPESTATUS[0]}"});
  BOOST_TEST(piped.exit_code == 2);
  BOOST_TEST(piped.err == "");
  BOOST_TEST(has(run_program({"bash", "-c", command + " >/dev/full"}).err, "No space left"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
