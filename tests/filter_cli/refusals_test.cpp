#include <filesystem>

#include <boost/test/unit_test.hpp>

#include "tests/filter_cli/workshop.hpp"

namespace soden::test {
BOOST_FIXTURE_TEST_SUITE(refusals, Workshop)

BOOST_AUTO_TEST_CASE(unlike_filters_do_not_combine_and_the_reason_is_given) {
  build(a, {"--items", "1000"}, "ada");
  const std::vector<std::pair<Words, std::string>> others{
      {{"--items", "2000"}, "differ in positions: 14377 and 28755"},
      {{"--items", "1000", "--key", "k"}, "differ in key"},
      {{}, "differ in kind: classic and scalable"}};
  for (const auto& [options, reason] : others) {
    build(b, options, "ben");
    for (const Words& command :
         {Words{"merge", a, b, "-o", out}, Words{"intersect", a, b, "-o", out}, Words{"distance", a, b}}) {
      const std::string said = refusal(command);
      BOOST_TEST((said.starts_with("filter_mismatch") && has(said, reason)), said);
    }
  }
  BOOST_TEST(!std::filesystem::exists(out));
}

BOOST_AUTO_TEST_CASE(every_command_refuses_a_damaged_file_and_leaves_it) {
  build(a, {"--removable"}, users(0, 100));
  const std::string whole = read_file(a);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, whole.substr(0, whole.size() - 100)}) {
    write_file(b, damaged);
    for (const Words& command :
         {Words{"info", b}, Words{"query", b}, Words{"add", b}, Words{"remove", b}, Words{"distance", a, b},
          Words{"merge", a, b, "-o", out}, Words{"intersect", b, a, "-o", out}}) {
      BOOST_TEST(refusal(command, "ada").starts_with("filter_damaged: " + b), command.front());
    }
    BOOST_TEST((read_file(b) == damaged));
  }
  BOOST_TEST(has(refusal({"info", write_file(b, "")}), "the file is empty"));
  BOOST_TEST(refusal({"info", out}).starts_with("file_unreadable"));
}

BOOST_AUTO_TEST_CASE(only_a_removable_filter_can_be_removed_from) {
  for (const Words& options : {Words{}, Words{"--items", "10"}, Words{"--cost", "late=1"}}) {
    build(a, options, "late,ada");
    BOOST_TEST(refusal({"remove", a}, "late,ada").starts_with("not_removable"));
    BOOST_TEST(found(a, "late,ada") == 1);
  }
}

BOOST_AUTO_TEST_CASE(arguments_the_wrong_way_round_destroy_nothing) {
  build(a, {}, "ada");
  write_file(b, "ben\n");
  for (const Words& command : {Words{"build", a, "-o", b}, Words{"add", b, a}, Words{"query", b, a},
                               Words{"merge", a, a, "-o", b}}) {
    BOOST_TEST(refusal(command).starts_with("not_a_filter"), command.front());
  }
  BOOST_TEST(has(refusal({"add", a, a}), "is a filter, not a file of lines"));
  BOOST_TEST(read_file(b) == "ben\n");
}

BOOST_AUTO_TEST_CASE(a_bad_line_an_empty_export_or_a_full_disk_leaves_the_filter_as_it_was) {
  build(a, {}, "ada");
  const std::string before = read_file(a);
  BOOST_TEST(has(refusal({"add", a}, users(0, 10'000) + "l\xea\n"), "standard input: line 10001"));
  BOOST_TEST(refusal({"build", "-o", a}, std::string(2 << 20, 'x')).starts_with("too_large"));
  BOOST_TEST(has(refusal({"add", a}, "\x1f\x8b\x08"), "compressed"));
  BOOST_TEST(refusal({"build", "-o", a}, "\n").starts_with("empty_input"));
  const Outcome full = run_program({"prlimit", "--fsize=4096", soden_program(), "filter", "add", a}, "ben");
  BOOST_TEST((full.exit_code == 2 && has(full.err, "cannot write " + a)), full.err);
  BOOST_TEST((read_file(a) == before));
  BOOST_TEST(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
}

BOOST_AUTO_TEST_CASE(options_that_make_no_sense_are_named) {
  const std::vector<Words> wrong{{"--items", "0"},
                                 {"--items", "-5"},
                                 {"--items", "5.000"},
                                 {"--items", "5,000"},
                                 {"--items", "1e30"},
                                 {"--fpr", "0"},
                                 {"--fpr", "1"},
                                 {"--fpr", "nan"},
                                 {"--fpr", "0,01"},
                                 {"--cost", "late"},
                                 {"--cost", "late=0"},
                                 {"--cost", "=1"},
                                 {"--cost", "a=1", "--cost", "a=2"},
                                 {"--cost", "a=1", "--removable"},
                                 {"--entry", " "},
                                 {"--entry", "a\nb"},
                                 {"--encoding", "none"}};
  for (Words words : wrong) {
    const std::string option = words.front();
    words.insert(words.begin(), {"build", "-o", a});
    const std::string said = refusal(words);
    BOOST_TEST((said.starts_with("invalid_option") && has(said, option)), said);
  }
  BOOST_TEST(!std::filesystem::exists(a));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
