#include <atomic>
#include <csignal>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include <boost/test/unit_test.hpp>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/store/lmdb_store.hpp"
#include "keys/error.hpp"
#include "tests/store/rows.hpp"
#include "tests/support/temp_dir.hpp"

namespace soden::test {

namespace fs = std::filesystem;

struct StoreFolder {
  TempDir dir;
  fs::path folder = dir / "node" / "store";
  fs::path data = folder / "data.mdb";

  [[nodiscard]] std::unique_ptr<Store> open(StoreAccess access = StoreAccess::scratch) const {
    return open_lmdb_store(folder, access);
  }
  [[nodiscard]] std::string file() const {
    std::ostringstream bytes;
    bytes << std::ifstream{data}.rdbuf();
    return bytes.str();
  }
};

namespace {

std::string code_thrown_by(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return "nothing";
}

/// Runs `work` in another process, which ends with no cleaning up. True if `work` was.
bool in_another_process(const std::function<bool()>& work) {
  const pid_t child = ::fork();
  if (child == 0) [&]() noexcept { ::_exit(work() ? 0 : 1); }();
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

void fill(Store& store, std::uint64_t rows) {
  const auto transaction = store.write();
  for (std::uint64_t key = 0; key < rows; ++key) transaction->put(some_table, key, bytes_of("6bytes"));
  transaction->commit();
}

/// So many lookups make a table's directory at once.
constexpr std::uint64_t spread_rows = 3000;
constexpr std::uint64_t spread_step = UINT64_MAX / spread_rows;

std::unique_ptr<Transaction> spread_over(Store& store, Table table, const std::string& value) {
  auto transaction = store.write();
  for (std::uint64_t row = 0; row < spread_rows; ++row)
    transaction->put(table, row * spread_step, bytes_of(value));
  return transaction;
}

bool finds_only(Snapshot& snapshot, const std::string& value) {
  std::vector<Snapshot::Lookup> lookups;
  lookups.reserve(spread_rows);
  for (std::uint64_t row = 0; row < spread_rows; ++row) lookups.push_back({some_table, row * spread_step});
  snapshot.get_each(lookups);
  return std::ranges::all_of(lookups,
                             [&](const auto& one) { return one.value && text_of(*one.value) == value; });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(lmdb_store, StoreFolder)

BOOST_AUTO_TEST_CASE(a_commit_outlives_its_process_and_unfinished_work_does_not) {
  BOOST_TEST(in_another_process([&]() -> bool {
    const auto store = open(StoreAccess::read_write);
    commit_row(*store, some_table, 1, "kept");
    const auto unfinished = store->write();
    unfinished->put(other_table, 2, bytes_of("lost"));
    ::_exit(0);
  }));
  BOOST_TEST((contents_of(*open()) == Contents{{some_table, {{1, "kept"}}}}));
}

BOOST_AUTO_TEST_CASE(only_the_owner_can_read_the_folder_and_its_files) {
  const auto store = open(StoreAccess::read_write);
  BOOST_TEST((fs::status(folder).permissions() == fs::perms{0700}));
  BOOST_TEST((fs::status(data).permissions() == fs::perms{0600}));
  BOOST_TEST((fs::status(folder / "lock.mdb").permissions() == fs::perms{0600}));
}

BOOST_AUTO_TEST_CASE(opening_and_reading_leave_the_data_file_alone) {
  fill(*open(), 1000);
  const std::string before = file();
  for (const StoreAccess access : {StoreAccess::read_write, StoreAccess::read_only}) {
    BOOST_TEST(contents_of(*open(access))[some_table].size() == 1000U);
  }
  BOOST_TEST((file() == before));
}

BOOST_AUTO_TEST_CASE(sorted_rows_of_six_bytes_take_about_fourteen) {
  fill(*open(), 200'000);
  BOOST_TEST(fs::file_size(data) < 200'000U * 15);
}

BOOST_AUTO_TEST_CASE(long_values_among_scattered_writes_reuse_whatever_pages_are_free) {
  const auto store = open();
  std::mt19937_64 dice{1};
  for (std::uint64_t round = 0; round < 40; ++round) {
    for (int commit = 0; commit < 6; ++commit) {
      const auto transaction = store->write();
      for (int row = 0; row < 400; ++row) transaction->put(Table{6}, dice() % 1000, Bytes(4000));
      transaction->commit();
    }
    const auto transaction = store->write();
    transaction->put(other_table, round, Bytes(400'000));
    transaction->erase(other_table, round - 3);
    transaction->commit();
  }
  // The rows take 5.3 MB, and two commits replace 2.7. With whole values the file is over 14 MB.
  BOOST_TEST(fs::file_size(data) < 9'000'000U);
}

BOOST_AUTO_TEST_CASE(every_snapshot_finds_its_own_rows_in_batches_as_pages_are_reused) {
  const auto store = open();
  store->upgrade_layout([](double) {});
  spread_over(*store, some_table, "0")->commit();
  for (int round = 1; round < 12; ++round) {
    const std::string before = std::to_string(round - 1);
    const auto earlier = store->read();
    BOOST_TEST(finds_only(*earlier, before));
    spread_over(*store, some_table, "abandoned").reset();
    spread_over(*store, {0, 8}, "another list")->commit();
    BOOST_TEST(finds_only(*store->read(), before));
    spread_over(*store, some_table, std::to_string(round))->commit();
    BOOST_TEST(finds_only(*earlier, before));
    BOOST_TEST(finds_only(*store->read(), std::to_string(round)));
    BOOST_TEST(finds_only(*earlier, before));
  }
}

BOOST_AUTO_TEST_CASE(batches_on_other_threads_find_their_snapshots_rows_beside_a_writer) {
  const auto store = open();
  store->upgrade_layout([](double) {});
  spread_over(*store, some_table, "0")->commit();
  std::atomic<int> searches = 0;
  std::atomic<int> wrong = 0;
  const auto search = [&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++searches) {
      const auto snapshot = store->read();
      if (!finds_only(*snapshot, std::string{text_of(snapshot->get(some_table, 0).value())})) ++wrong;
    }
  };
  {
    const std::array readers{std::jthread{search}, std::jthread{search}};
    for (int round = 1; round < 200 || searches < 200; ++round)
      spread_over(*store, some_table, std::to_string(round))->commit();
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(read_only_access_creates_and_writes_nothing) {
  BOOST_TEST(code_thrown_by([&] { (void)open(StoreAccess::read_only); }) == "store_missing");
  BOOST_TEST(!fs::exists(folder));
  fill(*open(), 1);
  BOOST_TEST(code_thrown_by([&] { fill(*open(StoreAccess::read_only), 2); }) == "store_unwritable");
}

BOOST_AUTO_TEST_CASE(a_reader_sees_tables_that_another_process_makes_later) {
  commit_row(*open(), some_table, 1, "old");
  const auto store = open(StoreAccess::read_only);
  const auto before = store->read();
  BOOST_TEST(in_another_process([&] {
    commit_row(*open(), other_table, 2, "new");
    return true;
  }));
  BOOST_TEST((contents_of(*store) == Contents{{some_table, {{1, "old"}}}, {other_table, {{2, "new"}}}}));
  BOOST_TEST((contents_of(*before) == Contents{{some_table, {{1, "old"}}}}));
}

BOOST_AUTO_TEST_CASE(a_reader_that_died_does_not_make_the_file_grow) {
  const auto store = open();
  fill(*store, 1);
  BOOST_TEST(in_another_process([&]() -> bool {
    const auto reader = open(StoreAccess::read_only);
    const auto snapshot = reader->read();
    ::_exit(0);
  }));
  for (int i = 0; i < 500; ++i) commit_row(*store, some_table, 0, "again");
  BOOST_TEST(fs::file_size(data) < 100U * ::sysconf(_SC_PAGESIZE));
}

BOOST_AUTO_TEST_CASE(a_file_cut_short_or_overwritten_is_reported_and_left_as_it_is) {
  fill(*open(), 20'000);
  const std::string whole = file();
  const std::size_t metas = 2 * ::sysconf(_SC_PAGESIZE);
  std::string noise = whole;
  std::ranges::generate(noise, [random = std::mt19937{1}]() mutable { return static_cast<char>(random()); });
  for (const std::string& damaged :
       {std::string{}, whole.substr(0, 100), whole.substr(0, metas), whole.substr(0, whole.size() / 2),
        whole.substr(0, whole.size() - 1), noise, whole.substr(0, 24) + noise.substr(24),
        whole.substr(0, metas) + noise.substr(metas), std::string(whole.size(), '\0')}) {
    std::ofstream{data} << damaged;
    for (const StoreAccess access : {StoreAccess::read_write, StoreAccess::read_only}) {
      BOOST_TEST(code_thrown_by([&] { (void)open(access); }) == "store_damaged");
    }
    BOOST_TEST((file() == damaged));
  }
}

BOOST_AUTO_TEST_CASE(a_file_whose_last_pages_were_freed_unwritten_is_not_taken_for_cut_short) {
  constexpr std::size_t large = 8 << 20;
  {
    const auto store = open_bare_lmdb_store(folder, StoreAccess::scratch);
    fill(*store, 20'000);
    for (int i = 0; i < 5; ++i) commit_row(*store, other_table, 0, "so that there are pages to reuse");
    const auto transaction = store->write();
    transaction->put(other_table, 1, Bytes(large));
    transaction->erase(other_table, 1);
    transaction->commit();
  }
  BOOST_REQUIRE(fs::file_size(data) < large);
  BOOST_TEST(contents_of(*open())[some_table].size() == 20'000U);
}

BOOST_AUTO_TEST_CASE(a_full_disk_fails_the_commit_and_the_store_works_again_once_there_is_room) {
  const auto store = open(StoreAccess::read_write);
  commit_row(*store, other_table, 1, "before");
  rlimit roomy{};
  ::getrlimit(RLIMIT_FSIZE, &roomy);
  const rlimit full{fs::file_size(data) + 10'000, roomy.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &full);
  const std::string code = code_thrown_by([&] { fill(*store, 50'000); });
  ::setrlimit(RLIMIT_FSIZE, &roomy);
  std::signal(SIGXFSZ, handler);

  BOOST_TEST(code == "store_unwritable");
  BOOST_TEST((contents_of(*store) == Contents{{other_table, {{1, "before"}}}}));
  fill(*store, 50'000);
  BOOST_TEST(contents_of(*store)[some_table].size() == 50'000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::test
