#include <random>

#include <boost/test/unit_test.hpp>

#include "daemon/store/memory_store.hpp"
#include "daemon/store/packed_store.hpp"
#include "keys/error.hpp"
#include "tests/store/rows.hpp"

namespace soden::test {

/// A packed store, with the one beneath it in reach.
struct Packed {
  static inline const Table blocks = some_table.inner();

  explicit Packed(std::unique_ptr<MemoryStore> disk = std::make_unique<MemoryStore>())
      : beneath{*disk}, store{make_packed_store(std::move(disk))} {}

  /// In one commit, in the order of the keys. One row in four is longer than the rest.
  void change(Store& target, std::size_t added, std::size_t erased) {
    std::map<std::uint64_t, bool> edits;
    while (edits.size() < erased) {
      if (const auto row = model.lower_bound(dice()); row != model.end()) edits[row->first] = false;
    }
    while (edits.size() < erased + added) edits[dice()] = true;
    const auto transaction = target.write();
    for (const auto& [key, is_added] : edits) {
      if (is_added) {
        transaction->put(some_table, key,
                         bytes_of(model[key].assign(key % 4 == 0 ? 10 : 6, static_cast<char>(key))));
      } else {
        model.erase(key);
        transaction->erase(some_table, key);
      }
    }
    transaction->commit();
  }

  /// Asks for every row. Each answer must be right, or the error of a damaged store. Returns how many were
  /// that.
  [[nodiscard]] std::size_t count_refusals() const {
    std::size_t refusals = 0;
    const auto snapshot = store->read();
    for (const auto& [key, value] : model) {
      try {
        BOOST_REQUIRE(text_of(snapshot->get(some_table, key).value()) == value);
      } catch (const Error& error) {
        refusals += error.code() == "store_damaged" ? 1 : 0;
      }
    }
    return refusals;
  }

  MemoryStore& beneath;
  std::unique_ptr<Store> store;
  Rows model;
  std::mt19937_64 dice{1};
};

BOOST_FIXTURE_TEST_SUITE(packed_store, Packed)

BOOST_AUTO_TEST_CASE(blocks_stay_well_filled_through_any_churn_and_go_with_the_last_row) {
  store->upgrade_layout([](double) {});
  change(*store, 20'000, 0);
  const std::size_t at_first = contents_of(beneath)[blocks].size();
  for (int round = 0; round < 600; ++round) {
    const std::size_t size = round % 100 == 0 ? 3000 : dice() % 20;
    change(*store, size, size);
  }
  BOOST_TEST(contents_of(beneath)[blocks].size() < at_first * 10 / 7);
  BOOST_TEST((contents_of(*store)[some_table] == model));

  std::vector<Snapshot::Lookup> lookups{
      {other_table, 1}, {{0, 8}, 1}, {some_table, 0}, {some_table, UINT64_MAX}};
  for (const auto& [key, value] : model)
    lookups.insert(lookups.end(), {{some_table, key}, {some_table, key + 1}});
  const auto snapshot = store->read();
  snapshot->get_each(lookups);
  BOOST_TEST(std::ranges::all_of(lookups, [&](const Snapshot::Lookup& one) {
    return model.contains(one.key) ? one.value && text_of(*one.value) == model[one.key] : !one.value;
  }));

  while (!model.empty()) {
    const auto transaction = store->write();
    for (int row = 0; row < 500 && !model.empty(); ++row)
      transaction->erase(some_table, model.extract(std::prev(model.end())).key());
    transaction->commit();
  }
  BOOST_TEST(contents_of(beneath).empty());
}

BOOST_AUTO_TEST_CASE(a_block_that_is_flipped_lost_or_misplaced_is_an_error_and_never_a_missing_row) {
  change(*store, 700, 0);
  const Rows sound = contents_of(beneath)[blocks];
  BOOST_REQUIRE(sound.size() == 3U);
  for (const auto& [key, bytes] : sound) {
    for (std::size_t at = 0; at < bytes.size(); at += at < 24 ? 1 : 211) {
      std::string flipped = bytes;
      flipped[at] = static_cast<char>(flipped[at] ^ 1 << dice() % 8);
      commit_row(beneath, blocks, key, flipped);
      BOOST_TEST(count_refusals() > 200U);
    }
    commit_row(beneath, blocks, key, (key == UINT64_MAX ? *sound.begin() : *sound.rbegin()).second);
    BOOST_TEST(count_refusals() > 200U);
    const auto transaction = beneath.write();
    transaction->erase(blocks, key);
    transaction->commit();
    BOOST_TEST(count_refusals() > 200U);
    commit_row(beneath, blocks, key, bytes);
    BOOST_TEST(count_refusals() == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_long_value_is_kept_in_pieces_that_go_with_it_and_a_lost_one_is_an_error) {
  std::string value(10'000, ' ');
  std::ranges::generate(value, [&] { return static_cast<char>(dice()); });
  commit_row(beneath, other_table, 1, value);  // Whole, as an earlier release stored it.
  commit_row(*store, other_table, 2, value);
  commit_row(*store, other_table, 3, "");
  BOOST_TEST((contents_of(*store) == Contents{{other_table, {{1, value}, {2, value}, {3, ""}}}}));
  BOOST_TEST(text_of(store->read()->seek(other_table, 2).value().value) == value);

  const Rows pieces = contents_of(beneath)[other_table.inner()];
  BOOST_TEST(pieces.size() == 4U);
  for (auto piece = std::next(pieces.begin()); piece != pieces.end(); ++piece) {
    const auto transaction = beneath.write();
    transaction->erase(other_table.inner(), piece->first);
    transaction->commit();
    BOOST_CHECK_THROW((void)store->read()->get(other_table, 2), Error);
    commit_row(beneath, other_table.inner(), piece->first, piece->second);
  }
  commit_row(*store, other_table, 2, "");
  BOOST_TEST(store->read()->get(other_table, 2).value().empty());
  BOOST_TEST(!contents_of(beneath).contains(other_table.inner()));
}

BOOST_AUTO_TEST_CASE(an_upgrade_that_is_cut_off_at_any_commit_loses_nothing_and_goes_on) {
  struct Crash {};
  change(beneath, 600'000, 0);  // More than one commit packs.
  commit_row(beneath, {0, 9}, 1, "another list");
  const Contents before = contents_of(*store);
  for (int commits = 1; commits <= 2; ++commits) {
    beneath.after_commit = [left = commits]() mutable {
      if (--left == 0) throw Crash{};
    };
    BOOST_CHECK_THROW(store->upgrade_layout([](double) {}), Crash);
    BOOST_TEST((contents_of(*Packed{beneath.clone()}.store) == before));
  }
  beneath.after_commit = nullptr;
  double done = 0;
  store->upgrade_layout([&](double share) { done = share; });
  BOOST_TEST(done == 1);
  BOOST_TEST((contents_of(*store) == before));
  BOOST_TEST(std::ranges::all_of(beneath.read()->tables(), &Table::is_inner));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
