#pragma once

// The inside of the LMDB store: its errors, and its handles to tables.

#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <lmdb.h>

#include "daemon/store/store.hpp"

namespace soden::lmdb {

/// Throws the Error for an LMDB or errno code.
[[noreturn]] void fail(int code, const std::filesystem::path& folder);

inline void check(int code, const std::filesystem::path& folder) {
  if (code != MDB_SUCCESS) fail(code, folder);
}

template <auto function>
struct Call {
  void operator()(auto* handle) const { function(handle); }
};
using Env = std::unique_ptr<MDB_env, Call<mdb_env_close>>;
using Txn = std::unique_ptr<MDB_txn, Call<mdb_txn_abort>>;
using Cursor = std::unique_ptr<MDB_cursor, Call<mdb_cursor_close>>;

/// The handle of each table, and since when it exists. LMDB lets only one transaction at a time open handles,
/// and drops them if that one aborts, so readers open none: they look here. Tables are never deleted.
class Handles {
 public:
  using Opened = std::map<Table, MDB_dbi>;

  static constexpr std::size_t capacity =
      2 * (2 * Table::indexes + Table::kinds - 3 + Table::indexes_of_last);

  /// The name of a table's database, such as "0.12", or "0.12b" for its inner one.
  [[nodiscard]] static std::string name_of(Table table);
  /// Empty for a name that this version gives to no table.
  [[nodiscard]] static std::optional<Table> table_named(std::string_view name);

  /// Empty unless the table exists as of transaction `id`.
  [[nodiscard]] std::optional<MDB_dbi> find(Table table, std::uint64_t id) const;

  /// Call it before transaction `id`, which may have changed the table, commits.
  void note_change(Table table, std::uint64_t id);
  /// The last transaction to change the table, or 0. Empty if that is later than `id`.
  [[nodiscard]] std::optional<std::uint64_t> version_of(Table table, std::uint64_t id) const;

  /// Commits `txn`, which opened these handles, and shares them. Returns LMDB's code. One thread at a time.
  [[nodiscard]] int commit(Txn txn, const Opened& opened);

  /// Renews a read transaction so that it can use the handle of every table that it sees. Returns LMDB's
  /// code.
  [[nodiscard]] int renew(MDB_txn* txn) const;

 private:
  struct Slot {
    std::atomic<std::uint64_t> since = UINT64_MAX;
    std::atomic<std::uint64_t> changed_by = 0;
    MDB_dbi handle = 0;
  };

  std::array<Slot, capacity> slots_;
  /// Odd while transaction `committing_` is on its way to sharing handles.
  std::atomic<std::uint64_t> phase_ = 0;
  std::atomic<std::uint64_t> committing_ = 0;
};

}  // namespace soden::lmdb
