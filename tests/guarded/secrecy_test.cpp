// What a member can learn of a guarded list, by asking and from its own folder.

#include <sstream>

#include "daemon/replica/change.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/replica/lender_state.hpp"
#include "daemon/runtime/folder.hpp"
#include "tests/consortium/outsider.hpp"
#include "tests/guarded/guarded.hpp"

namespace soden::test {
BOOST_AUTO_TEST_SUITE(secrecy)

/// lender2 lists every fifth of 5,000 phones, and lender1 tries them all.
struct Sweep : Guarded {
  static constexpr int size = 5000;

  Sweep() {
    std::string defaulters = "phone\n";
    for (int phone = 0; phone < size; phone += 5) defaulters += nth_phone(phone) + '\n';
    lister.must({"import", write_file(file("defaulters.csv"), defaulters), "--wait"});
  }

  /// Screens the phones from `first` on, notes those that it learns of, and returns standard error.
  std::string sweep(const Lender& node, int first) {
    const Outcome outcome = node.run({"screen", list(first, size)});
    std::istringstream rows{outcome.out};
    std::string row;
    std::getline(rows, row);
    int phone = first;
    for (; std::getline(rows, row); ++phone) {
      if (row.find(",unknown") != std::string::npos) continue;
      BOOST_TEST_REQUIRE(has(row, phone % 5 == 0 ? ",listed" : ",clear"));
      learned.insert(phone);
    }
    BOOST_TEST_REQUIRE(phone == size, outcome.err);
    return outcome.err;
  }

  Lender& asker = (*this)[1];
  Lender& lister = (*this)[2];
  std::set<int> learned;
};

BOOST_FIXTURE_TEST_CASE(a_sweep_learns_no_more_than_its_quota_through_crashes_and_followers, Sweep) {
  set_quota(300);
  const std::string report = sweep(asker, 0);
  BOOST_TEST(learned.size() == 300U);
  BOOST_TEST(has(report, "Spent 300 of the quota with lender2."));
  BOOST_TEST(has(report, "lender2 was not asked about 4,700 rows (quota)."));
  BOOST_TEST(has(report, "4,700 unknown"));

  for (Lender* crashed : {&lister, &asker}) {
    crashed->kill();
    crashed->start();
    settle();
    BOOST_TEST(has(sweep(asker, 4000), "1,000 rows (quota)"));
  }
  const Lender& follower = follower_of(1);
  BOOST_TEST(has(sweep(follower, 4000), "1,000 rows (quota)"));
  BOOST_TEST(learned.size() == 300U);

  lister.must({"guard", "grant", "lender1", "50"});
  AWAIT(left_with(asker, "lender2") == 50);
  BOOST_TEST(has(sweep(follower, 4000), "Spent 50 of the quota with lender2."));
  sweep(asker, 4000);
  BOOST_TEST(learned.size() == 350U);
}

BOOST_FIXTURE_TEST_CASE(a_lister_that_is_killed_again_and_again_during_a_sweep_gives_no_more, Sweep) {
  set_quota(4000);
  for (int crash = 0; crash < 3; ++crash) {
    const int asked = asked_of(lister, "lender1");
    std::jthread killer{[&] {
      (void)eventually([&] { return asked_of(lister, "lender1") > asked; }, 2s);
      lister.kill();
    }};
    sweep(asker, 0);
    killer.join();
    lister.start();
    settle();
  }
  AWAIT(sweep(asker, 0), left_with(asker, "lender2") == 0);
  BOOST_TEST(!learned.empty());
  BOOST_TEST(learned.size() <= 4000U);
}

/// Every mark and tag that a node can read in lender2's rows and in the updates that it keeps of them.
std::set<std::uint64_t> readable_at(const Lender& node) {
  const Secrets secrets{node};
  const Member& lister = *secrets.roster.find_named("lender2");
  std::set<std::uint64_t> readable;
  const auto note = [&](Mark mark, const Listing& listing) {
    readable.insert(mark);
    readable.insert(listing.tags.begin(), listing.tags.end());
  };
  const auto store = Folder{node.dir()}.read_store();
  store->read()->scan(table::listings(lister.id), 0, last_key, [&](Mark mark, ByteView row) {
    note(mark, Listing::from_row(row));
    return true;
  });
  for (const Bytes& encoded : stored_updates(node, lister.id)) {
    const Change change =
        Change::open(Update::verify(encoded, lister, secrets.roster), secrets.roster, secrets.keyring);
    for (const Entry& entry : change.listed) note(entry.mark, entry.listing);
    readable.insert(change.withdrawn.begin(), change.withdrawn.end());
    readable.insert(change.dropped.begin(), change.dropped.end());
  }
  return readable;
}

template <class Marks>
std::ptrdiff_t count_readable(const Lender& node, const Marks& marks) {
  const auto readable = readable_at(node);
  return std::ranges::count_if(marks, [&](Mark mark) { return readable.contains(mark); });
}

BOOST_AUTO_TEST_CASE(a_member_with_its_whole_folder_and_no_quota_can_confirm_no_listing) {
  Guarded net;
  net.set_quota(0);
  const std::vector<Mark> open = Secrets{net[1]}.marks(0, 210);
  const auto expect_nothing = [&] {
    net.settle();
    BOOST_TEST(readable_at(net[1]).size() >= 190U);
    BOOST_TEST(count_readable(net[1], open) == 0);
  };
  net[2].must({"import", net.list(0, 200)});
  add(net[2], 200, {"--national-id", an_id});
  withdraw(net[2], 3);
  withdraw(net[2], 205);
  expect_nothing();
  net[2].must({"import", net.list(2, 200), "--replace"});
  net[2].must({"undo", "--yes"});
  add(net[2], 3);
  expect_nothing();
  net.guard(2, "rotate");
  expect_nothing();
  BOOST_TEST(answers(net[1], 0, 210) == "0-209 unknown: unasked_lenders");

  net.stop({1, 2});
  BOOST_TEST(marks_found(traces_of(net[1]), open) == 0U);
  BOOST_TEST(marks_found(traces_of(net[2]), open) >= 200U);
  const Bytes seed =
      LenderState::load(*Folder{net[1].dir()}.read_store()->read(), 2).guarding.keys.at(0).sealed_seed;
  BOOST_TEST(!Secrets{net[1]}.identity.unseal(seed).has_value());
  BOOST_TEST(Secrets{net[2]}.identity.unseal(seed).has_value());
}

BOOST_AUTO_TEST_CASE(guarding_or_rotating_leaves_no_earlier_mark_or_tag_in_a_members_rows_or_feeds) {
  Unguarded net;
  net[2].must({"import", net.list(0, 200)});
  add(net[2], 200, {"--national-id", an_id});
  withdraw(net[2], 3, {"--wait"});
  const std::vector<Mark> open = Secrets{net[1]}.marks(0, 201);
  BOOST_TEST(count_readable(net[1], open) == 201);
  for (const char* verb : {"on", "rotate"}) {
    const auto earlier = readable_at(net[1]);
    net.guard(2, verb);
    AWAIT(count_readable(net[1], earlier) == 0);
    BOOST_TEST(count_readable(net[1], open) == 0);
    AWAIT(answers(net[1], 0, 202) == "0-2 lender2, 3 clear, 4-200 lender2, 201 clear");
  }
}

BOOST_AUTO_TEST_CASE(no_identifier_reaches_a_disk_and_the_lister_keeps_no_mark_of_what_it_was_asked) {
  constexpr std::string_view shared_digits = "911234";
  Guarded net;
  const Lender& follower = net.follower_of(1);
  const std::string listed = net.list(1'234'000, 1'234'100);
  net[2].must({"import", listed, "--wait"});
  net[1].must(
      {"watch", write_file(net.file("book"), "reference,phone\nloan," + nth_phone(1'234'150) + '\n')});
  AWAIT(guard_line(net[1], "lists", "lender2").at("covered") == 1);
  BOOST_TEST(answers(net[1], 1'234'099, 1'234'200) == "1234099 lender2, 1234100-1234199 clear");
  AWAIT(answers(follower, 1'234'200, 1'234'300) == "1234200-1234299 clear");
  net.guard(2, "rotate");
  net.stop({1, 2, 3});

  BOOST_TEST(has(read_file(listed), shared_digits));
  for (int n = 1; n <= 3; ++n) BOOST_TEST(traces_of(net[n]).find(shared_digits) == std::string::npos);
  BOOST_TEST(marks_found(traces_of(net[2]), Secrets{net[2]}.marks(1'234'000, 1'234'300)) == 100U);
}

BOOST_AUTO_TEST_CASE(the_last_release_never_clears_a_guarded_listing_and_answers_once_it_is_upgraded,
                     *boost::unit_test::precondition(has_release)) {
  Guarded net{0, {}};
  for (const char* name : {"lender1", "lender2", "lender3"}) net.vacancy(name).program = RELEASED_PROGRAM;
  Lender parent{net.file("")};
  parent.program = RELEASED_PROGRAM;
  const std::string address = net.new_address();
  parent.must({"testnet", "--nodes", "3", "--base-port", address.substr(address.rfind(':') + 1)});
  net.start({1, 2, 3});
  net[2].must({"import", net.list(0, 300), "--wait"});
  net[2].program = soden_program();
  net[2].start();
  net.stop({3});
  AWAIT(net.agree({1, 2}));

  Repeater checks{net[1], always({"listed", "unknown"}, 0, 300)};
  const std::string proposal = net[2].must({"guard", "on"}).at("proposal").at("proposal");
  AWAIT(open_proposals(net[1]) == 1);
  net[1].must({"member", "approve", proposal, "--yes"});
  AWAIT(guard_of(net[2]).at("state") == "guarded");
  add(net[2], 300);
  net[2].must({"guard", "rotate", "--yes"});
  withdraw(net[2], 1);
  net[3].start();  // It has slept through it all.
  for (const int n : {1, 3}) {
    AWAIT(net[n].status().at("clock") == net[2].status().at("clock"));
    BOOST_TEST(answers(net[n], 0, 302) == "0-301 unknown: unknown_marking");
  }
  BOOST_TEST(checks.finish() == 0);

  for (const int n : {1, 3}) {
    net[n].program = soden_program();
    net[n].start();
    Repeater upgraded{net[n], always({"listed", "unknown"}, 2, 301)};
    AWAIT(answers(net[n], 0, 302) == "0 lender2, 1 clear, 2-300 lender2, 301 clear");
    BOOST_TEST(upgraded.finish() == 0);
    EXPECT_JSON(net[n].must({"verify"}).at("ok"), "true");
  }
  AWAIT(net.agree({1, 2, 3}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace soden::test
