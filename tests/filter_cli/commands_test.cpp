#include <future>

#include <boost/test/unit_test.hpp>

#include "filter/file.hpp"
#include "tests/filter_cli/workshop.hpp"

namespace soden::test {
BOOST_FIXTURE_TEST_SUITE(commands, Workshop)

using boost::test_tools::tolerance;

BOOST_AUTO_TEST_CASE(plan_gives_the_classic_size_and_the_sizes_that_build_then_takes) {
  const Json plan = must({"plan", "--items", "5000000", "--fpr", "0.001"});
  BOOST_TEST(plan["bits"] == 71'887'937);
  BOOST_TEST(plan["hashes"] == 10);
  BOOST_TEST(plan["bytes"] == 8'985'993);
  BOOST_TEST(must({"plan", "--items", "5e6", "--fpr", "0.1%"}) == plan);
  BOOST_TEST(has(run({"plan", "--items", "1e9"}).out, "1.8 GB"));

  const Json kinds = must({"plan", "--items", "100000"})["kinds"];
  for (const Words& options : {Words{}, Words{"--items", "100000"}, Words{"--removable"}}) {
    const Json built = build(a, options, users(0, 100'000));
    BOOST_TEST(built["bytes"].get<double>() == kinds[built["kind"].get<std::string>()]["bytes"].get<double>(),
               tolerance(0.002));
  }
}

BOOST_AUTO_TEST_CASE(every_kind_finds_what_was_built_or_added_and_keeps_its_rate) {
  const std::vector<std::pair<std::string, Words>> kinds{
      {"scalable", {"--fpr", "0.01"}},
      {"classic", {"--items", "100000", "--fpr", "0.01"}},
      {"counting", {"--kind", "counting", "--items", "100000", "--fpr", "0.01"}},
      {"mcbf", {"--kind", "mcbf", "--items", "100000", "--fpr", "0.01"}},
      {"mergecbf", {"--kind", "mergecbf", "--arrays", "8", "--items", "100000", "--fpr", "0.01"}},
      {"removable", {"--removable"}}};
  for (const auto& [kind, options] : kinds) {
    BOOST_TEST_INFO_SCOPE(kind);
    BOOST_TEST(build(a, options, users(0, 60'000))["kind"] == kind);
    BOOST_TEST(must({"add", a, write_file(b, users(50'000, 100'000))})["read"] == 50'000);
    BOOST_TEST(found(a, users(0, 100'000)) == 100'000);
    BOOST_TEST(found(a, users(100'000, 150'000)) < 570);
    const Json info = must({"info", a});
    BOOST_TEST(info["entries"].get<double>() == 100'000, tolerance(0.01));
    BOOST_TEST(info["overfull"] == false);
    BOOST_TEST(has(run({"info", a}).out, kind));
  }
}

BOOST_AUTO_TEST_CASE(a_combined_filter_knows_which_attributes_belong_together) {
  const Words combined{"--kind", "combined", "--attributes", "2", "--items", "100"};
  BOOST_TEST(build(a, combined, "ada,1\n\"ben\" ; 2;;\n,\nLe, Cy\t3\n")["read"] == 3);
  must({"add", a, "--entry", "dan,4"});
  BOOST_TEST(run({"query", a}, "ada,1\nada,2\nben,2\nLe, Cy;3\ndan\t4\n").out ==
             "ada,1\nben,2\nLe, Cy;3\ndan\t4\n");
  for (const char* lines : {"ada\n", "ada,1,2\n", "\"ada,1\"\n"})
    BOOST_TEST(has(run({"query", a}, lines).err, "line 1 does not have 2 attributes"));
  BOOST_TEST(has(run({"build", "--out", b, "--kind", "mcbf"}, "ada\n").err, "add --items"));
  BOOST_TEST(
      has(run({"build", "--out", b, "--kind", "cuckoo", "--items", "9"}, "ada\n").err, "--kind is not"));
  BOOST_TEST(
      has(run({"build", "--out", b, "--kind", "combined", "--items", "9"}, "ada\n").err, "go together"));
}

BOOST_AUTO_TEST_CASE(query_prints_the_lines_found_or_the_others_or_their_count) {
  build(a, {"--entry", "ada", "--entry", "say \"hi\""}, "");
  const std::string asked = " ada\nben\nsay \"hi\"\n";
  BOOST_TEST(run({"query", a}, asked).out == " ada\nsay \"hi\"\n");
  BOOST_TEST(run({"query", a, "-", "--absent"}, asked).out == "ben\n");
  BOOST_TEST(run({"query", a, "--count", "--no-verify"}, asked).out == "2\n");
  BOOST_TEST(must({"query", a}, asked) ==
             Json::parse(R"({"lines":[" ada","say \"hi\""],"queried":3,"found":2,"absent":1})"));
  BOOST_TEST(must({"query", a, "--entry", "ben"})["lines"] == Json::array());
}

BOOST_AUTO_TEST_CASE(a_list_gives_the_same_filter_however_it_was_saved) {
  using namespace std::string_literals;
  build(a, {}, "ada\nl\u00ea\n");
  for (const std::string& saved :
       {"ada\r\nl\u00ea"s, "\ufeffada\rl\u00ea\r"s, "\n ada\t\n\n\u00a0le\u0302\u200b\nada\n"s,
        "\xff\xfe"
        "a\0d\0a\0\n\0l\0\xea\0"s}) {
    build(b, {}, saved);
    BOOST_TEST((read_file(b) == read_file(a)), saved);
  }
  build(out, {}, "Van\u00a0An");
  BOOST_TEST(found(out, "Van An") == 1);
  build(b, {"--encoding", "windows-1258"}, "ada\nl\xea\n");
  BOOST_TEST((read_file(b) == read_file(a)));
}

BOOST_AUTO_TEST_CASE(removing_strangers_or_removing_twice_loses_nothing_even_after_a_merge) {
  // At this rate a third of the strangers pass the counters.
  build(a, {"--removable", "--fpr", "0.3"}, users(0, 3'000));
  build(b, {"--removable"}, users(2'000, 5'000));
  must({"merge", a, b, b, "--out", a});
  const Json removal = must({"remove", a}, users(0, 2'500) + users(0, 2'500) + users(5'000, 25'000));
  BOOST_TEST(removal["removed"] == 2'500);
  BOOST_TEST(removal["skipped"] == 22'500);
  BOOST_TEST(found(a, users(2'500, 5'000)) == 2'500);
  BOOST_TEST(found(a, users(0, 2'500)) == 0);
}

BOOST_AUTO_TEST_CASE(filters_built_apart_merge_intersect_and_give_their_distance) {
  for (const Words& options : {Words{}, Words{"--items", "150000"}, Words{"--removable"}}) {
    BOOST_TEST_INFO_SCOPE(build(a, options, users(0, 80'000))["kind"]);
    build(b, options, users(50'000, 150'000));
    must({"merge", a, b, "-o", out});
    BOOST_TEST(found(out, users(0, 150'000)) == 150'000);
    must({"intersect", a, b, "-o", out});
    BOOST_TEST(found(out, users(50'000, 80'000)) == 30'000);
    BOOST_TEST(found(out, users(0, 50'000)) < 50);
    const Json apart = must({"distance", a, b});
    BOOST_TEST(apart["shared"].get<double>() == 30'000, tolerance(0.02));
    BOOST_TEST(apart["distance"].get<double>() == 120'000, tolerance(0.01));
    BOOST_TEST(must({"distance", a, a})["distance"] == 0);
  }
}

BOOST_AUTO_TEST_CASE(costs_make_a_basket_filter_whose_dear_basket_errs_less) {
  const std::string lines = users(0, 5'000, "fraud,") + users(5'000, 20'000, "late\t");
  const Json built =
      build(a, {"--cost", "late=1", "--cost", "fraud=100", "--fpr", "0.02", write_file(b, lines)}, "");
  BOOST_TEST(built["kind"] == "basket");
  BOOST_TEST(built["bits"] == must({"plan", "--items", "20000", "--fpr", "0.02"})["bits"]);
  must({"add", a, "--entry", "fraud,ada"});
  BOOST_TEST(found(a, lines + "fraud, ada") == 20'001);
  const int dear = found(a, users(20'000, 70'000, "fraud,"));
  const int cheap = found(a, users(20'000, 70'000, "late,"));
  BOOST_TEST(100 * dear + cheap < 101 * 1'000 / 4);  // A plain filter errs 1,000 times in each.
  BOOST_TEST(has(refusal({"query", a}, "late,x\nada\n"), "line 2 is not a known basket"));
  BOOST_TEST(has(refusal({"add", a}, "late,ben,2024\n"), "line 1 is not a known basket"));
  BOOST_TEST(found(a, "\"fraud\",\"ada\"\n,,\nfraud;ada;;\n") == 2);
}

BOOST_AUTO_TEST_CASE(a_filter_past_its_size_warns_and_loses_nothing) {
  BOOST_TEST(run({"build", "-o", a, "--items", "1000"}, users(0, 1'000)).err == "");
  BOOST_TEST(has(run({"add", a}, users(1'000, 2'000)).err, "more than it was sized for"));
  BOOST_TEST(must({"add", a}, users(2'000, 50'000))["overfull"] == true);
  BOOST_TEST(found(a, users(0, 50'000)) == 50'000);
}

BOOST_AUTO_TEST_CASE(additions_at_the_same_time_are_all_kept) {
  build(a, {}, "");
  std::vector<std::future<Json>> writers(8);
  for (int i = 0; i < 8; ++i) {
    writers[i] = std::async(std::launch::async, [&, i] {
      return must({"add", a}, users(20'000 * i, 20'000 * (i + 1)));
    });
  }
  for (auto& writer : writers) writer.get();
  BOOST_TEST(found(a, users(0, 160'000)) == 160'000);
}

BOOST_AUTO_TEST_CASE(the_command_and_the_library_read_each_others_files) {
  filter::Mcbf counters{{16}, {7}};
  counters.add(counters.key().mark("ada"));
  filter::save(counters, a);
  filter::save(counters, b);
  must({"add", b, "--entry", "ben"});
  BOOST_TEST(must({"distance", a, b})["distance"] == 1);
  BOOST_TEST(must({"merge", a, b, "-o", out})["kind"] == "merged-mcbf");
  BOOST_TEST(run({"query", out}, "ada\nben\ncy\n").out == "ada\nben\n");
  BOOST_TEST(filter::open_as<filter::Merged<filter::Mcbf>>(out).count(counters.key().mark("ada")) == 1U);
  for (const std::string& path : {a, out}) BOOST_TEST(has(refusal({"remove", path}, "ada"), "not_removable"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
