#include "tests/daemon/fixtures.hpp"

namespace soden::test {

struct Importing : LoneNode {
  /// As "rows added changed removed unchanged rejected".
  std::string import_counts(std::string_view list, Words options = {}) {
    options.insert(options.begin(), {"import", file(list)});
    const Json result = node.must(options);
    std::vector<int> counts;
    for (const char* key : {"rows", "added", "changed", "removed", "unchanged", "rejected"})
      counts.push_back(result.at(key));
    return fmt::format("{}", fmt::join(counts, " "));
  }
  std::string refusal_to_replace(std::string_view list, Words options = {}) {
    options.insert(options.begin(), {"import", file(list), "--replace", "--json"});
    return refusal_of(node.run(options));
  }

  const std::string flawed = "name,phone\nAn,0910000000\nBinh,8.49E+10\nChi,910000001\nDung,091xxx0002\n";
};

BOOST_FIXTURE_TEST_SUITE(imports, Importing)

BOOST_AUTO_TEST_CASE(a_bad_row_stops_the_import_and_is_shown_with_its_line) {
  const Outcome outcome = node.run({"import", file(flawed)});
  BOOST_TEST(outcome.exit_code == 2);
  BOOST_TEST(has(outcome.err, "line 3: "));
  BOOST_TEST(has(outcome.err, "line 5: "));
  BOOST_TEST(has(outcome.err, "--skip-invalid"));
  BOOST_TEST(seq() == 0);
}

BOOST_AUTO_TEST_CASE(skipped_rows_are_saved_so_that_they_can_be_corrected_and_imported) {
  const std::string rejects = net.file("rejects.csv");
  const Json result = node.must({"import", file(flawed), "--skip-invalid", "--rejects", rejects});
  EXPECT_JSON(only(result, {"rows", "added", "rejected", "repairs", "columns"}),
              R"({"rows": 4, "added": 2, "rejected": 2, "repairs": 1,
                  "columns": [{"header": "name", "read_as": "ignore"}, {"header": "phone", "read_as": "phone"}]})");
  std::string saved = read_file(rejects);
  BOOST_TEST(has(saved, "name,phone,line,reason"));
  BOOST_TEST(has(saved, "Binh,8.49E+10,3,"));
  saved.replace(saved.find("8.49E+10"), 8, nth_phone(5)).replace(saved.find("xxx"), 3, "000");
  BOOST_TEST(import_counts(saved) == "2 2 0 0 0 0");
}

BOOST_AUTO_TEST_CASE(rejects_that_cannot_be_saved_stop_the_import_first) {
  const std::string list = file(flawed);
  BOOST_TEST(
      node.run({"import", list, "--skip-invalid", "--rejects", net.file("no/such/folder")}).exit_code == 2);
  BOOST_TEST(node.run({"import", list, "--skip-invalid", "--rejects", list}).exit_code == 2);
  BOOST_TEST(read_file(list) == flawed);
  BOOST_TEST(seq() == 0);
}

BOOST_AUTO_TEST_CASE(replace_publishes_only_the_difference) {
  BOOST_TEST(import_counts(phone_list(0, 10), {"--replace"}) == "10 10 0 0 0 0");
  const int before = seq();
  BOOST_TEST(import_counts(phone_list(0, 10), {"--replace"}) == "10 0 0 0 10 0");
  BOOST_TEST(import_counts(phone_list(2, 13), {"--replace", "--dry-run"}) == "11 3 0 2 8 0");
  BOOST_TEST(seq() == before);
  BOOST_TEST(import_counts(phone_list(2, 13), {"--replace"}) == "11 3 0 2 8 0");
  BOOST_TEST(node.verdict(nth_phone(1)) == "clear");
  BOOST_TEST(node.verdict(nth_phone(12)) == "listed");
}

BOOST_AUTO_TEST_CASE(replace_does_not_undo_the_days_work) {
  import_counts(phone_list(0, 10));
  node.must({"add", "--phone", nth_phone(50)});
  node.must({"add", "--file", file(phone_list(51, 52))});
  node.must({"remove", "--phone", nth_phone(3)});
  const Outcome night = node.run({"import", file(phone_list(0, 10)), "--replace"});
  BOOST_TEST(has(night.out, "Held back: 1 identifier"));
  BOOST_TEST(has(night.out, "(line 5)"));
  BOOST_TEST(node.verdict(nth_phone(3)) == "clear");
  BOOST_TEST(node.verdict(nth_phone(50)) == "listed");
  BOOST_TEST(node.verdict(nth_phone(51)) == "listed");

  node.must({"add", "--phone", nth_phone(3)});
  BOOST_TEST(node.must({"import", file(phone_list(0, 10)), "--replace"}).value("held_back", -1) == 0);
}

BOOST_AUTO_TEST_CASE(a_plain_import_says_when_it_lists_again_what_was_withdrawn) {
  import_counts(phone_list(0, 2));
  node.must({"remove", "--phone", nth_phone(0)});
  BOOST_TEST(has(node.run({"import", file(phone_list(0, 2))}).out, "Listed again: 1 identifier"));
}

BOOST_AUTO_TEST_CASE(a_truncated_empty_or_garbled_export_does_no_harm) {
  import_counts(phone_list(0, 10));
  BOOST_TEST(refusal_to_replace(phone_list(0, 7)) == "confirmation_required");
  BOOST_TEST(refusal_to_replace("phone\n") == "confirmation_required");
  BOOST_TEST(refusal_to_replace("") == "invalid_file");
  BOOST_TEST(refusal_to_replace(phone_list(0, 9) + "091000???9\n", {"--skip-invalid"}) ==
             "confirmation_required");
  BOOST_TEST(import_counts(phone_list(0, 7), {"--replace", "--dry-run"}) == "7 0 0 3 7 0");
  BOOST_TEST(listings() == 10);
  BOOST_TEST(import_counts("phone\n", {"--replace", "--yes"}) == "0 0 0 10 0 0");
}

BOOST_AUTO_TEST_CASE(a_terminal_gets_a_progress_bar_and_a_question) {
  BOOST_TEST(!has(node.run({"import", file(phone_list(0, 10))}).err, "\r"));
  const Words shrinking{"import", file(phone_list(0, 5)), "--replace"};
  BOOST_TEST(run_on_terminal(node, shrinking, "n\n").exit_code == 2);
  BOOST_TEST(listings() == 10);
  BOOST_TEST(has(run_on_terminal(node, shrinking, "y\n").out, "Reading    ["));
  BOOST_TEST(listings() == 5);
}

BOOST_AUTO_TEST_CASE(standard_input_and_options_reach_the_reader) {
  const std::string list = "Khách;Số liên lạc & Zalo;Ngày\nAn;0913582746;03/04/2024\n";
  const Outcome outcome =
      node.run({"import", "-", "--column", "phone=Số liên lạc & Zalo", "--date-format", "mdy"}, list);
  BOOST_TEST(outcome.out == "1 row: 1 added, 0 changed, 0 removed, 0 unchanged, 0 rejected.\n", outcome.err);
  EXPECT_JSON(node.post("/v1/check", {{"phone", "0913582746"}}).at("matches").at(0).at("listed"),
              R"("2024-03-04")");
}

BOOST_AUTO_TEST_CASE(repeats_keep_the_gravest_category_and_the_latest_expiry) {
  BOOST_TEST(
      import_counts("phone,category,expires\n0913582746,fraud,2090-01-01\n+84913582746,late,2099-01-01\n") ==
      "2 1 0 0 0 0");
  EXPECT_JSON(
      only(node.post("/v1/check", {{"phone", "0913582746"}}).at("matches").at(0), {"category", "expires"}),
      R"({"category": "fraud", "expires": "2099-01-01"})");
}

BOOST_AUTO_TEST_CASE(no_identifier_reaches_the_folder_or_the_log) {
  node.run({"import", file("phone,email\n0913582746,hoa.tran@example.com\n913582746x,\n"), "--skip-invalid"});
  BOOST_TEST(node.verdict("0913582746") == "listed");
  std::string everything = node.log();
  for (const auto& entry : std::filesystem::recursive_directory_iterator{node.dir()}) {
    if (entry.is_regular_file()) everything += read_file(entry.path());
  }
  BOOST_TEST(everything.find("913582746") == std::string::npos);
  BOOST_TEST(everything.find("hoa.tran") == std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
