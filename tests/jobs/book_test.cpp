#include "tests/jobs/jobs.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(large_books)

std::string book(Consortium& net, int first, int end) {
  return table_at(net.file(fmt::format("book{}-{}", first, end)), "reference,phone", first, end,
                  [](int n) { return "HD-" + std::to_string(n) + ',' + quick_phone(n); });
}

int watched(const Lender& lender) {
  return lender.post("/v1/watch/remove", {{"phone", "0987650999"}}).at("watched");
}

std::string references_of(const Lender& lender, int phone) {
  return lender.must({"audit", "show", "--phone", nth_phone(phone)}).at("watched_as").dump();
}

BOOST_AUTO_TEST_CASE(writes_go_on_while_a_book_is_stored_and_an_unchanged_one_writes_nothing) {
  Consortium net{1};
  const std::string file = book(net, 0, 700'000);
  BusyApp app{net[1]};
  BOOST_TEST(net[1].must({"watch", file}).at("watched") == 700'000);
  BOOST_TEST(app.finish() < 1000);
  if (memory_is_own) BOOST_TEST(memory_mb(net[1], "RssAnon") < 60U);

  const auto size = std::filesystem::file_size(store_file(net[1]));
  const Json audit = net[1].must({"audit", "verify"});
  EXPECT_JSON(only(net[1].must({"watch", "--replace", file}), {"added", "new", "dropped", "watched"}),
              R"({"added": 700000, "new": 0, "dropped": 0, "watched": 700000})");
  BOOST_TEST(net[1].must({"audit", "verify"}).dump() == audit.dump());
  BOOST_TEST(std::filesystem::file_size(store_file(net[1])) <= size + (1 << 20));
}

BOOST_AUTO_TEST_CASE(
    a_replacement_that_is_killed_keeps_those_in_both_books_and_running_it_again_completes_it) {
  Consortium net{2};
  net[1].must({"watch", book(net, 0, 40'000)});
  const std::string next = book(net, 39'000, 300'000);
  {
    const Child job{{soden_program(), "--dir", net[1].dir(), "watch", "--replace", next},
                    {.out = net.file("out"), .err = net.file("err")}};
    AWAIT(watched(net[1]) > 60'000);
    net[1].kill();
  }
  net[1].start();
  BOOST_TEST(watched(net[1]) < 261'000);
  net[2].must({"import", net.list(39'000, 40'000), "--wait"});
  BOOST_TEST(net[1].must({"events"}).at("events").size() == 1000U);

  BOOST_TEST(net[1].must({"watch", "--replace", next}).at("watched") == 261'000);
  net[2].must({"import", net.list(0, 39'000), "--wait"});
  net[2].must({"import", net.list(299'000, 301'000), "--wait"});
  BOOST_TEST(net[1].must({"events"}).at("events").size() == 2000U);
  net[1].must({"audit", "verify"});
}

BOOST_AUTO_TEST_CASE(a_replacement_changes_references_and_puts_the_count_right_after_a_new_mark_key) {
  Consortium net{1};
  net[1].must({"watch", book(net, 0, 100)});
  net.pass({"rotate-mark-key"}, {1});
  net[1].must({"watch", book(net, 90, 100)});
  BOOST_TEST(warns(net[1], "watched under an older mark key"));
  BOOST_TEST(net[1].must({"watch", "--replace", book(net, 5, 100)}).at("watched") == 95);
  BOOST_TEST(!warns(net[1], "watched under an older mark key"));
  BOOST_TEST(references_of(net[1], 4) == "[]");

  const std::string renamed = table_at(net.file("renamed"), "reference,phone", 5, 100, [](int n) {
    return (n == 7 ? "NEW" : "HD-" + std::to_string(n)) + ',' + nth_phone(n);
  });
  BOOST_TEST(net[1].run({"watch", "--replace", renamed}).out ==
             "1 identifier added, 1 removed; 95 watched in all.\n");
  BOOST_TEST(references_of(net[1], 7) == R"(["NEW"])");
}

BOOST_AUTO_TEST_CASE(one_identifier_cannot_have_more_borrowers_than_a_commit_can_tell_of) {
  Consortium net{1};
  const auto crowd = [&](int first, int end) {
    return table_at(net.file("crowd"), "reference,phone", first, end,
                    [](int n) { return "HD-" + std::to_string(n) + ",0913582746"; });
  };
  BOOST_TEST(refusal_of(net[1].run({"watch", crowd(0, 50'001), "--json"})) == "limit_exceeded");
  BOOST_TEST(net[1].must({"watch", crowd(0, 50'000)}).at("watched") == 50'000);
  BOOST_TEST(refusal_of(net[1].run({"watch", crowd(50'000, 50'001), "--json"})) == "limit_exceeded");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
