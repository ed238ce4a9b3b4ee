// Each numbered folder here is a node, with its backup and a member's card, as a release wrote them. They
// must open in every later release, so they are never written again. Their keys and people are invented.

#include <boost/test/unit_test.hpp>

#include "daemon/node/folder.hpp"
#include "daemon/replica/lmdb_store.hpp"
#include "daemon/replica/replica.hpp"
#include "tests/support/harness.hpp"

namespace soden::test {
namespace {

namespace fs = std::filesystem;

/// It has a checkpoint, a withdrawal, two marking epochs and an open proposal.
void expect_first_node(const Folder& folder) {
  BOOST_TEST(Lender{folder.path()}.run({"verify"}).exit_code == 0);
  BOOST_TEST(folder.settings().cards.size() == 3U);

  const auto store = open_lmdb_store(folder.store_folder(), StoreAccess::read_write);
  const Identity identity = folder.identity();
  const SystemTime time;
  const Replica replica{*store, identity, time, {}};
  BOOST_TEST(replica.content_hash() == "22eb6133ae3dbedf8390546138d6266c");
  BOOST_TEST(replica.feed(2).head.seq == 3U);
  BOOST_TEST(replica.saved_notes().size() >= 2U);
  BOOST_TEST(has_rows(*store->read(), table::held_back));

  const std::vector<Person> people{{{Kind::phone, "+84913582746"}, {Kind::national_id, "079093582746"}},
                                   {{Kind::phone, "+84987654321"}},
                                   {{Kind::phone, "+84987654322"}}};
  const std::vector<Matches> matches = replica.finder().find(people, day_of(time.wall())).matches;
  const Match& debtor = matches[0].at(0);
  BOOST_TEST((debtor.lender == "lender2" && debtor.category == "fraud" && debtor.same_person));
  BOOST_TEST((debtor.listed == std::chrono::year{2026} / 3 / 14));
  BOOST_TEST(matches[1].at(0).lender == "lender1");
  BOOST_TEST(matches[2].empty());
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_folder_of_format_1_opens_whole) {
  const TempDir copy;
  fs::copy(RELEASED_FOLDER "/1", copy.path(), fs::copy_options::recursive);
  fs::permissions(copy / "identity.key", fs::perms::owner_read);
  expect_first_node(Folder{copy.path()});
}

BOOST_AUTO_TEST_CASE(a_backup_of_format_1_restores_whole) {
  const TempDir parent;
  Lender{parent / "node"}.must(
      {"restore", RELEASED_FOLDER "/1/backup", "--keys", RELEASED_FOLDER "/1/identity.key"});
  expect_first_node(Folder{parent / "node"});
}

BOOST_AUTO_TEST_CASE(a_card_of_format_1_is_read) {
  const Card card = Card::read(read_file(RELEASED_FOLDER "/1/card"));
  BOOST_TEST(card.holder.key.fingerprint() == "651a4-ed0b1-fc165-3fef3-21c87-26440");
  BOOST_TEST(card.pin.value().number == 1U);
}

}  // namespace soden::test
