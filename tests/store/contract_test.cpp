#include <atomic>
#include <random>
#include <thread>
#include <tuple>

#include <boost/test/unit_test.hpp>

#include "daemon/store/lmdb_store.hpp"
#include "daemon/store/memory_store.hpp"
#include "tests/store/rows.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::test {

struct OnDisk {
  TempDir dir;
  std::unique_ptr<Store> store = open_lmdb_store(dir / "store", StoreAccess::scratch);
};

struct InMemory {
  std::unique_ptr<Store> store = std::make_unique<MemoryStore>();
};

namespace {

/// Does one random thing to both a transaction and a plain model. False if they disagree.
bool agree_on_a_random_step(Transaction& transaction, Contents& model, std::mt19937_64& random) {
  const Table table = std::array{some_table, other_table, Table{1, 4095}, Table{15}}[random() % 4];
  Rows& rows = model[table];
  const std::uint64_t key = random() % 600 - 300;  // Both ends of the range of keys.
  const std::uint64_t run = random() % 8 == 0 ? 200 : 1;
  const std::uint64_t choice = random() % 100;
  bool agree = true;
  if (choice < 40) {
    const std::size_t size = random() % (random() % 20 == 0 ? 6000 : 80);
    for (std::uint64_t i = 0; i < run; ++i) {
      transaction.put(table, key + i, bytes_of(rows[key + i].assign(size, static_cast<char>(random()))));
    }
  } else if (choice < 70) {
    for (std::uint64_t i = 0; i < run; ++i) {
      rows.erase(key + i);
      transaction.erase(table, key + i);
    }
  } else if (choice < 71) {
    rows.clear();
    transaction.clear(table);
  } else if (choice < 90) {
    const auto value = transaction.get(table, key);
    agree = rows.contains(key) ? value && text_of(*value) == rows[key] : !value;
  } else {
    const std::uint64_t last = key + random() % 50;
    auto expected = rows.lower_bound(key);
    transaction.scan(table, key, last, [&](std::uint64_t found, ByteView value) {
      agree = expected != rows.end() && found <= last && found == expected->first &&
              text_of(value) == (expected++)->second;
      return agree;
    });
    agree = agree && (expected == rows.end() || expected->first > last);
  }
  if (rows.empty()) model.erase(table);
  return agree;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(store_contract)

using Stores = std::tuple<OnDisk, InMemory>;

BOOST_FIXTURE_TEST_CASE_TEMPLATE(a_table_never_written_is_empty, Kind, Stores, Kind) {
  const auto transaction = this->store->write();
  transaction->erase(some_table, 1);
  transaction->clear(other_table);
  transaction->commit();
  BOOST_TEST(!this->store->read()->get(some_table, 1));
  BOOST_TEST(this->store->read()->tables().empty());
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(random_work_and_old_snapshots_match_a_plain_model, Kind, Stores, Kind) {
  std::mt19937_64 random{1};
  Contents committed;
  std::array<std::pair<std::unique_ptr<Snapshot>, Contents>, 3> held;
  for (int round = 0; round < 400; ++round) {
    Contents model = committed;
    auto transaction = this->store->write();
    for (auto steps = random() % 100; steps > 0; --steps) {
      BOOST_REQUIRE(agree_on_a_random_step(*transaction, model, random));
    }
    BOOST_REQUIRE(contents_of(*transaction) == model);
    BOOST_REQUIRE(contents_of(*this->store) == committed);
    if (random() % 4 != 0) {
      transaction->commit();
      committed = model;
    }
    transaction.reset();

    auto& [snapshot, then] = held[random() % held.size()];
    BOOST_REQUIRE(!snapshot || contents_of(*snapshot) == then);
    snapshot = random() % 3 == 0 ? this->store->read() : nullptr;
    then = committed;
  }
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(a_snapshot_does_not_see_a_table_made_after_it, Kind, Stores, Kind) {
  const auto before = this->store->read();
  commit_row(*this->store, some_table, 1, "new");
  BOOST_TEST(!before->get(some_table, 1));
  BOOST_TEST(before->tables().empty());
  BOOST_TEST(text_of(this->store->read()->get(some_table, 1).value()) == "new");
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(a_visitor_may_read_the_same_table_and_may_stop, Kind, Stores, Kind) {
  const auto transaction = this->store->write();
  for (std::uint64_t key = 0; key < 1000; ++key) transaction->put(some_table, key, bytes_of("row"));
  const auto visits = [](Snapshot& snapshot) {
    std::vector<std::uint64_t> keys;
    snapshot.scan(some_table, 5, 900, [&](std::uint64_t key, ByteView) {
      keys.push_back(key);
      return snapshot.get(some_table, 999 - key) && key < 7;
    });
    return keys;
  };
  const std::vector<std::uint64_t> expected{5, 6, 7};
  BOOST_TEST(visits(*transaction) == expected);
  transaction->commit();
  BOOST_TEST(visits(*this->store->read()) == expected);
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(a_value_just_read_can_be_written_elsewhere, Kind, Stores, Kind) {
  const std::string value = "a value that is long enough to fill pages and split them";
  const auto transaction = this->store->write();
  transaction->put(some_table, 1000, bytes_of(value));
  for (std::uint64_t key = 1000; key > 0; --key) {
    transaction->put(some_table, key - 1, transaction->get(some_table, key).value());
  }
  BOOST_TEST(text_of(transaction->get(some_table, 0).value()) == value);
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(every_table_can_exist_at_once, Kind, Stores, Kind) {
  std::vector<Table> all;
  const auto transaction = this->store->write();
  for (std::uint8_t kind = 0; kind < Table::kinds; ++kind) {
    for (Table table{kind}; table.is_valid(); ++table.index) transaction->put(all.emplace_back(table), 0, {});
  }
  transaction->commit();
  BOOST_TEST(all.size() == 2U * 4096 + 61 + 512);
  BOOST_TEST((this->store->read()->tables() == all));
}

BOOST_FIXTURE_TEST_CASE_TEMPLATE(readers_see_whole_commits_as_tables_are_made_or_abandoned, Kind, Stores,
                                 Kind) {
  Store& shared = *this->store;
  std::atomic<int> reads = 0;
  std::atomic<int> torn = 0;
  const auto watch = [&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++reads) {
      const auto snapshot = shared.read();
      const auto made = static_cast<std::uint32_t>(snapshot->get(other_table, 0).value().size());
      if (!snapshot->get({0, made}, 1) || snapshot->get({0, made + 1}, 1) || snapshot->get({1, made}, 1))
        ++torn;
    }
  };
  const auto make = [&](std::uint32_t index) {
    shared.write()->put({1, index}, 1, {});
    const auto transaction = shared.write();
    transaction->put({0, index}, 1, {});
    transaction->put(other_table, 0, Bytes(index));
    transaction->commit();
  };
  make(0);
  {
    const std::jthread first{watch};
    const std::jthread second{watch};
    while (reads == 0) std::this_thread::yield();
    for (std::uint32_t index = 1; index < 1500; ++index) make(index);
  }
  BOOST_TEST(torn == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
