#include <random>

#include "daemon/risk/enrolment.hpp"
#include "daemon/store/memory_store.hpp"
#include "tests/risk/helpers.hpp"
#include "tests/support/assembly.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(watching)

BOOST_AUTO_TEST_CASE(another_lenders_doings_become_durable_events_and_nothing_else_does) {
  Consortium net{2};
  EXPECT_JSON(
      only(net[1].must({"watch", write_file(net.file("book"), book_of(0, 10))}), {"added", "watched"}),
      R"({"added": 10, "watched": 10})");
  add(net[1], 2);
  add(net[2], 50);
  add(net[2], 1, {"--category", "late", "--wait"});
  net[2].must({"checkpoint", "--wait"});
  net[1].kill();
  add(net[2], 1, {"--category", "fraud"});
  withdraw(net[2], 1);
  add(net[2], 1);
  withdraw(net[2], 1);
  net[1].start();
  AWAIT(net.agree({1, 2}));
  net[1].must({"mute", "lender2"});
  add(net[2], 6, {"--wait"});
  net[1].must({"unmute", "lender2"});
  BOOST_TEST(story_of(net[1]) == "HD-1 listed, HD-1 changed, HD-1 withdrawn, HD-1 listed, HD-1 withdrawn");
  const Json page = net[1].must({"events"});
  EXPECT_JSON(only(page["events"][1], {"lender", "kind", "category"}),
              R"({"lender": "lender2", "kind": "phone", "category": "fraud"})");

  net[1].must({"watch", "--reference", "HD-second", "--phone", nth_phone(3)});
  BOOST_TEST(net[1].must({"unwatch", "--phone", nth_phone(4)}).at("watched") == 10);
  net[2].must({"import", net.list(3, 5), "--wait"});
  const std::string latest = story_of(net[1], page.at("cursor"));
  BOOST_TEST((latest == "HD-3 listed, HD-second listed" || latest == "HD-second listed, HD-3 listed"),
             latest);
  net.stop({1});
  BOOST_TEST(!has(traces_of(net[1]), "HD-second"));
}

BOOST_AUTO_TEST_CASE(a_listing_that_moves_to_a_new_mark_key_is_not_withdrawn) {
  for (const bool book_moves_first : {false, true}) {
    for (const bool sleeps_through_it : {false, true}) {
      BOOST_TEST_INFO_SCOPE(book_moves_first << " " << sleeps_through_it);
      Consortium net{2};
      const Words watch{"watch", "--replace", write_file(net.file("book"), book_of(0, 8))};
      net[2].must({"import", net.list(0, 8), "--wait"});
      net[1].must(watch);
      net.pass({"rotate-mark-key"}, {1, 2});
      if (book_moves_first) net[1].must(watch);
      if (sleeps_through_it) net.stop({1});
      EXPECT_JSON(only(net[2].must({"import", "--replace", net.list(1, 8)}), {"moved", "removed"}),
                  R"({"moved": 7, "removed": 1})");
      net[2].must({"checkpoint"});
      if (sleeps_through_it) net[1].start();
      AWAIT(net.agree({1, 2}));

      const std::string story = story_of(net[1]);
      for (int n = 1; n < 8; ++n) BOOST_TEST(!has(story, fmt::format("HD-{} withdrawn", n)));
      if (book_moves_first) BOOST_TEST(has(story, "HD-0 withdrawn"));
    }
  }
}

BOOST_AUTO_TEST_CASE(nor_is_one_whose_old_and_new_marks_fall_in_different_parts_of_a_checkpoint) {
  Consortium net{2};
  net[2].must({"import", net.list(0, 300'000), "--wait"});
  net.pass({"rotate-mark-key"}, {1, 2});
  net[1].must({"watch", write_file(net.file("book"), book_of(0, 50))});
  net.stop({1});
  net[2].must({"import", "--replace", net.list(1, 300'000)});
  net[2].must({"checkpoint"});
  net[1].start();
  AWAIT(net.agree({1, 2}));
  const std::string story = story_of(net[1]);
  BOOST_TEST(story.ends_with(", HD-0 withdrawn"));
  BOOST_TEST(story.find("withdrawn") == story.rfind("withdrawn"));
}

BOOST_AUTO_TEST_CASE(a_restored_node_tells_again_what_it_lost_under_cursors_that_it_never_used) {
  Consortium net{2};
  net[1].must({"watch", write_file(net.file("book"), book_of(0, 10))});
  net[1].must({"backup", net.file("backup")});
  add(net[2], 1, {"--wait"});
  const Json cursor = net[1].must({"events"}).at("cursor");
  restore(net[1], net.file("backup"));
  net[1].start();
  AWAIT(net.agree({1, 2}));
  BOOST_TEST(story_of(net[1], cursor) == "HD-1 listed");
}

BOOST_AUTO_TEST_CASE(server_sent_events_resume_from_a_cursor_and_go_on_live) {
  Consortium net{2};
  net[1].must({"watch", write_file(net.file("book"), book_of(0, 3000))});
  net[2].must({"import", net.list(0, 2500), "--wait"});
  const Json events = net[1].must({"events"}).at("events");
  BOOST_TEST_REQUIRE(events.size() == 2500U);

  const Child curl{{"curl", "--silent", "--no-buffer", "--unix-socket", net[1].socket(), "--output",
                    net.file("stream"), "--header", "Accept: text/event-stream", "--header",
                    "Last-Event-ID: " + events[2299]["cursor"].dump(), "http://soden/v1/events?after=0"},
                   {}};
  const auto stream = [&] {
    return std::filesystem::exists(net.file("stream")) ? read_file(net.file("stream")) : "";
  };
  AWAIT(
      has(stream(), fmt::format("id: {}\ndata: {}\n\n", events[2499]["cursor"].dump(), events[2499].dump())));
  add(net[2], 2999);
  AWAIT(has(stream(), "HD-2999"));
  BOOST_TEST(std::ranges::count(stream(), '{') == 201);
  net.stop({1});
}

BOOST_FIXTURE_TEST_CASE(
    a_book_is_refused_whole_if_a_reference_is_missing_or_is_the_identifier_or_it_shrinks_unconfirmed,
    LoneNode) {
  node.must({"watch", file(book_of(0, 10))});
  BOOST_TEST(
      has(node.run({"watch", file(phone_list(0, 3))}).err, "no column is known to hold your reference"));
  BOOST_TEST(has(node.run({"watch", file(book_of(20, 22) + ",0913582746\n")}).err,
                 "line 4: column \"Mã hợp đồng\": the reference is missing"));
  BOOST_TEST(has(node.run({"watch", file("reference,phone\nKH84913582746,0913582746\n")}).err,
                 "repeats one of the borrower's identifiers"));
  BOOST_TEST(has(node.run({"watch", file("reference,phone\nN/A,0913582746\n")}).err, "is missing"));
  BOOST_TEST(has(node.run({"watch", file("reference,phone\n2.02501E+11,0913582746\n")}).err, "scientific"));
  BOOST_TEST(has(node.run({"watch", file("ID,phone\n079190054321,0913582746\n")}).err,
                 "holds a national_id on line 2"));
  BOOST_TEST(refusal_of(node.run({"watch", "--replace", file(book_of(0, 2)), "--json"})) ==
             "confirmation_required");
  EXPECT_JSON(only(node.must({"watch", file(book_of(9, 11))}), {"added", "watched"}),
              R"({"added": 1, "watched": 11})");
  BOOST_TEST(node.must({"watch", "--replace", "--yes", file(book_of(0, 2))}).at("watched") == 2);
}

BOOST_AUTO_TEST_CASE(exactly_the_watched_marks_are_noticed_whichever_side_is_denser) {
  Assembly assembly{2};
  const SecretKey key{assembly.random};
  const risk::Vault vault{key};
  const Markers markers{make_marker({}, key)};
  const auto person = [](int n) { return Person{{Kind::device, std::to_string(n)}}; };
  std::mt19937 dice{3};
  for (const auto& [watch_one_in, list_one_in] : {std::pair{1U, 200U}, {200U, 1U}, {3U, 3U}, {1U, 16U}}) {
    MemoryStore store;
    risk::Borrowers borrowers{markers};
    Effects effects;
    std::multiset<std::string> expected;
    auto transaction = store.write();
    Bytes row;
    Listing{.listed = first_day, .expires = last_day}.to_row(row);
    for (int n = 0; n < 3000; ++n) {
      const bool is_watched = dice() % watch_one_in == 0;
      if (is_watched) borrowers.add(person(n), fmt::format("r{}", n));
      if (dice() % list_one_in != 0) continue;
      transaction->put(table::listings(2),
                       effects.added.emplace_back(risk::subjects_of(person(n), markers)[0].mark), row);
      if (is_watched) expected.insert(fmt::format("r{}", n));
    }
    // Two updates in one commit make two ascending runs.
    const auto middle = effects.added.begin() + std::ssize(effects.added) / 2;
    std::sort(effects.added.begin(), middle);
    std::sort(middle, effects.added.end());
    borrowers.sort();
    for (risk::watchlist::Enrolment enrolment{borrowers, vault, false}; !enrolment.is_done();)
      enrolment.write(*transaction, enrolment.next_step(*transaction));
    risk::watchlist::notice(*transaction, store, assembly.roster, {}, 2, effects, WallTime{first_day});
    std::multiset<std::string> noticed;
    risk::events::read(*transaction, vault, 0, [&](const risk::Event& event) {
      noticed.insert(event.reference);
      return true;
    });
    BOOST_TEST(!expected.empty());
    BOOST_TEST(noticed == expected, boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
