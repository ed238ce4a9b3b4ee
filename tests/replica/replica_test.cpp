#include <atomic>
#include <thread>

#include <boost/test/unit_test.hpp>

#include "daemon/replica/verify.hpp"
#include "daemon/store/lmdb_store.hpp"
#include "tests/replica/offline_member.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::test {
namespace {

auto fails_with(const std::string& code) {
  return [code](const Error& error) { return error.code() == code; };
}

std::size_t count_listed(const OfflineMember& member, std::size_t first, std::size_t count) {
  std::size_t listed = 0;
  for (std::size_t number = first; number < first + count; ++number) listed += member.lists(number) ? 1 : 0;
  return listed;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(replicas)

BOOST_AUTO_TEST_CASE(filters_grow_and_shrink_with_the_list_and_never_change_an_answer) {
  Assembly assembly{1};
  OfflineMember member{assembly, 1};
  const std::uint64_t empty = member.replica.index().filters().memory_bytes();
  for (std::size_t first = 0; first < 100'000; first += 20'000)
    member.edit(Intent::import, phones(first, 20'000));
  const std::uint64_t full = member.replica.index().filters().memory_bytes();
  BOOST_TEST(full > 100'000U * 3);
  BOOST_TEST(full < 100'000U * 5);
  BOOST_TEST(count_listed(member, 0, 100'000) == 100'000U);
  BOOST_TEST(count_listed(member, 100'000, 100'000) == 0U);

  member.edit(Intent::remove, phones(1000, 99'000));
  BOOST_TEST(member.replica.index().filters().memory_bytes() < 4 * empty);
  BOOST_TEST(count_listed(member, 0, 2000) == 1000U);
}

BOOST_AUTO_TEST_CASE(a_listing_that_passes_between_lenders_is_never_missed) {
  const TempDir folder;
  Assembly assembly{3};
  std::array<OfflineMember, 2> lenders{OfflineMember{assembly, 1}, OfflineMember{assembly, 2}};
  OfflineMember reader{assembly, 3, {}, open_lmdb_store(folder.path(), StoreAccess::scratch)};
  // The lender that a search probes first takes over from the one that it probes last, and then the reverse.
  lenders[1].edit(Intent::add, phones(0, 1));
  lenders[1].send_to(reader);
  std::vector<Update> handovers;
  for (std::size_t turn = 0; turn < 1500; ++turn) {
    lenders[turn % 2].edit(Intent::add, phones(0, 1));
    lenders[1 - turn % 2].edit(Intent::remove, phones(0, 1));
    handovers.push_back(lenders[turn % 2].outbox.back());
    handovers.push_back(lenders[1 - turn % 2].outbox.back());
  }

  std::atomic<bool> done = false;
  std::size_t searches = 0;
  std::size_t misses = 0;
  std::thread checker{[&] {
    // A long search keeps its snapshot while the writer moves on.
    const std::vector<Person> people(64, Person{phone(0)});
    do {
      for (const Matches& matches : reader.replica.finder().find(people, march_14).matches)
        misses += matches.empty();
      ++searches;
    } while (!done);
  }};
  for (const Update& update : handovers) reader.replica.apply({&update, 1});
  done = true;
  checker.join();
  BOOST_TEST(searches > 0U);
  BOOST_TEST(misses == 0U);
}

BOOST_AUTO_TEST_CASE(a_failed_commit_changes_nothing_and_the_same_update_applies_later) {
  Assembly assembly{2};
  OfflineMember lender{assembly, 1};
  OfflineMember peer{assembly, 2};
  lender.edit(Intent::import, phones(0, 10));
  lender.send_to(peer);
  lender.edit(Intent::replace, phones(5, 10));

  auto& disk = dynamic_cast<MemoryStore&>(*peer.store);
  disk.before_commit = [] { throw Error{"store_unwritable", "full", "free some"}; };
  BOOST_CHECK_EXCEPTION(peer.replica.apply(lender.outbox), Error, fails_with("store_unwritable"));
  BOOST_TEST(!peer.replica.committer.failure().empty());
  BOOST_TEST((peer.lists(0) && !peer.lists(14)));

  disk.before_commit = nullptr;
  lender.send_to(peer);
  BOOST_TEST(peer.replica.committer.failure().empty());
  BOOST_TEST((!peer.lists(0) && peer.lists(14)));
}

BOOST_AUTO_TEST_CASE(a_lender_past_the_limit_is_held_up_and_another_is_not) {
  Assembly assembly{3};
  OfflineMember greedy{assembly, 1};
  OfflineMember modest{assembly, 2};
  OfflineMember peer{assembly, 3, {.listings = 100}};
  greedy.edit(Intent::import, phones(0, 101));
  modest.edit(Intent::import, phones(1000, 100));
  BOOST_CHECK_EXCEPTION(greedy.send_to(peer), Error, fails_with("limit_exceeded"));
  modest.send_to(peer);
  BOOST_TEST((!peer.lists(0) && peer.lists(1000)));
}

BOOST_AUTO_TEST_CASE(a_removed_member_cannot_read_a_later_update) {
  Assembly assembly{3};
  OfflineMember lender{assembly, 1};
  assembly.pass({Motion::Kind::remove, 3}, {1, 2});
  lender.replica.adopt(assembly.roster);
  lender.edit(Intent::add, phones(0, 1));
  const Update& update = lender.outbox.back();
  BOOST_TEST(Change::open(update, assembly.roster, assembly.keyring_of(2)).listed.size() == 1U);
  BOOST_TEST(!update.decrypt(*assembly.keyring_of(3).data_key(0)).has_value());
  BOOST_CHECK_EXCEPTION(Change::open(update, assembly.roster, assembly.keyring_of(3)), Error,
                        fails_with("unreadable_update"));
}

BOOST_AUTO_TEST_CASE(a_lost_row_or_update_is_found_by_verify_and_a_lost_row_stops_a_start) {
  Assembly assembly{1};
  OfflineMember member{assembly, 1};
  for (std::size_t first = 0; first < 30; first += 10) member.edit(Intent::import, phones(first, 10));
  const auto without_first_of = [&](Table damaged) {
    auto copy = dynamic_cast<MemoryStore&>(*member.store).clone();
    const auto transaction = copy->write();
    std::uint64_t first = 0;
    transaction->scan(damaged, 0, last_key, [&](std::uint64_t key, ByteView) { return first = key, false; });
    transaction->erase(damaged, first);
    transaction->commit();
    return copy;
  };
  const auto problem_in = [&](const Store& store) {
    MemoryStore scratch;
    return verify_store(store, assembly[1], scratch).at(0).problem;
  };
  BOOST_TEST(problem_in(*member.store) == "");
  BOOST_TEST(problem_in(*without_first_of(table::feed(1))) == "its updates do not form a chain");
  BOOST_TEST(problem_in(*without_first_of(table::listings(1))) == "its listings do not match their digest");
  BOOST_CHECK_EXCEPTION((OfflineMember{assembly, 1, {}, without_first_of(table::listings(1))}), Error,
                        fails_with("store_damaged"));
}

BOOST_AUTO_TEST_CASE(a_removal_leaves_no_trace_in_the_filters_and_takes_nobody_else_with_it) {
  Assembly assembly{2};
  OfflineMember member{assembly, 1};
  OfflineMember other{assembly, 2};
  member.edit(Intent::import, phones(0, 60'000));
  other.edit(Intent::import, phones(0, 500));
  other.send_to(member);
  member.edit(Intent::remove, phones(0, 1500));
  while (member.replica.maintain()) continue;

  BOOST_TEST(count_listed(member, 0, 60'000) == 59'000U);
  const std::uint64_t before = member.replica.finder().false_positives();
  BOOST_TEST(count_listed(member, 500, 1000) == 0U);
  BOOST_TEST(member.replica.finder().false_positives() - before < 6U);
}

BOOST_AUTO_TEST_CASE(a_node_answers_rightly_at_each_step_of_loading_while_its_lists_change) {
  const TempDir folder;
  Assembly assembly{2};
  OfflineMember lender{assembly, 1};
  OfflineMember peer{assembly, 2, {}, open_lmdb_store(folder.path(), StoreAccess::scratch)};
  lender.edit(Intent::import, phones(0, 3000));
  lender.send_to(peer);

  const SystemTime time;
  Replica restarted{*peer.store, assembly[2], time, {.tuning = {.rows_per_load_step = 1000}}};
  std::size_t steps = 0;
  for (bool is_loading = true; is_loading; is_loading = restarted.load_some()) {
    lender.edit(Intent::remove, phones(steps, 1));
    lender.edit(Intent::add, phones(3000 + steps++, 1));
    restarted.apply(std::exchange(lender.outbox, {}));
    std::vector<Person> people;
    for (const Request& request : phones(0, 3100)) people.push_back(request.person);
    const Found found = restarted.finder().find(people, march_14);
    for (std::size_t number = 0; number < people.size(); ++number)
      BOOST_REQUIRE(found.matches[number].empty() == (number < steps || number >= 3000 + steps));
  }
  BOOST_TEST(steps > 20U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
