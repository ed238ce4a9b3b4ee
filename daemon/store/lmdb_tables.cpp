#include "daemon/store/lmdb_tables.hpp"

#include <algorithm>
#include <cassert>
#include <charconv>
#include <thread>

#include "keys/error.hpp"

namespace soden::lmdb {
namespace {

std::size_t slot_of(Table table) {
  assert(table.is_valid());
  const std::size_t first =
      table.kind < 2 ? table.kind * Table::indexes : 2 * Table::indexes + table.kind - 2;
  return 2 * (first + table.index) + (table.is_inner ? 1 : 0);
}

}  // namespace

void fail(int code, const std::filesystem::path& folder) {
  const std::string store = "the store in " + folder.string();
  switch (code) {
    case MDB_BAD_DBI:
    case MDB_CORRUPTED:
    case MDB_CURSOR_FULL:
    case MDB_INCOMPATIBLE:
    case MDB_INVALID:
    case MDB_KEYEXIST:
    case MDB_PAGE_NOTFOUND:
    case MDB_VERSION_MISMATCH:
      throw Error{"store_damaged", store + " is damaged or cut short (" + mdb_strerror(code) + ")",
                  "restore a backup with `soden restore`, or start afresh from your key with "
                  "`soden init --keys` and `soden join`"};
    case ENOMEM:
      throw Error{"store_unwritable", store + " cannot get memory or address space",
                  "free some memory, and lift any `ulimit -v`"};
    default:
      throw Error{"store_unwritable", store + " cannot be written (" + mdb_strerror(code) + ")",
                  "check that its disk has free space and is healthy, and that this user may write there"};
  }
}

std::string Handles::name_of(Table table) {
  return std::to_string(table.kind) + '.' + std::to_string(table.index) + (table.is_inner ? "b" : "");
}

std::optional<Table> Handles::table_named(std::string_view name) {
  Table table{.is_inner = name.ends_with('b')};
  const char* end = name.data() + name.size();
  const char* dot = std::from_chars(name.data(), end, table.kind).ptr;
  if (dot != end) std::from_chars(dot + 1, end, table.index);
  if (!table.is_valid() || name != name_of(table)) return std::nullopt;
  return table;
}

std::optional<MDB_dbi> Handles::find(Table table, std::uint64_t id) const {
  const Slot& slot = slots_[slot_of(table)];
  if (slot.since > id) return std::nullopt;
  return slot.handle;
}

void Handles::note_change(Table table, std::uint64_t id) { slots_[slot_of(table)].changed_by = id; }

std::optional<std::uint64_t> Handles::version_of(Table table, std::uint64_t id) const {
  const std::uint64_t version = slots_[slot_of(table)].changed_by;
  return version <= id ? std::optional{version} : std::nullopt;
}

int Handles::commit(Txn txn, const Opened& opened) {
  if (opened.empty()) return mdb_txn_commit(txn.release());
  committing_ = mdb_txn_id(txn.get());
  ++phase_;
  const int code = mdb_txn_commit(txn.release());
  if (code == MDB_SUCCESS) {
    for (const auto& [table, handle] : opened) {
      slots_[slot_of(table)].handle = handle;
      slots_[slot_of(table)].since = committing_.load();
    }
  }
  ++phase_;
  return code;
}

int Handles::renew(MDB_txn* txn) const {
  // A commit becomes visible an instant before its handles do, and a reader that starts in between must start
  // again. That instant follows the sync, so no reader waits for the disk.
  for (;; std::this_thread::yield()) {
    const std::uint64_t phase = phase_;
    if (const int code = mdb_txn_renew(txn); code != MDB_SUCCESS) return code;
    if ((phase % 2 == 0 || mdb_txn_id(txn) < committing_) && phase == phase_) return MDB_SUCCESS;
    mdb_txn_reset(txn);
  }
}

}  // namespace soden::lmdb
