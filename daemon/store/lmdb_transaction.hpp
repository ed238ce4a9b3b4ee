#pragma once

// The inside of the LMDB store: reading and writing within one transaction.

#include <cassert>
#include <cstring>
#include <utility>

#include "daemon/store/lmdb_tables.hpp"

namespace soden::lmdb {

/// The reading half of a `Snapshot` or a `Transaction`. It keeps a cursor on each table that it has used, so
/// a key near the last one is found without a search from the root.
template <typename Interface>
class Reading : public Interface {
 public:
  std::optional<ByteView> get(Table table, std::uint64_t key) override {
    OpenTable* open = find(table);
    MDB_val value{};
    if (open == nullptr || open->ends_before(key) || !move(open->cursor, MDB_SET, key, value)) {
      return std::nullopt;
    }
    return view_of(value);
  }

  std::optional<Snapshot::Row> seek(Table table, std::uint64_t key) override {
    OpenTable* open = find(table);
    MDB_val value{};
    if (open == nullptr || !move(open->cursor, MDB_SET_RANGE, key, value)) return std::nullopt;
    return Snapshot::Row{key, view_of(value)};
  }

  void scan(Table table, std::uint64_t first, std::uint64_t last, const Snapshot::Visitor& visit) override {
    const std::optional<MDB_dbi> handle = handle_of(table);
    if (!handle) return;
    const Cursor cursor = open_cursor(*handle);  // Its own, since the visitor may read.
    std::uint64_t key = first;
    MDB_val value{};
    bool found = move(cursor, MDB_SET_RANGE, key, value);
    while (found && key <= last && visit(key, view_of(value))) found = move(cursor, MDB_NEXT, key, value);
  }

  std::vector<Table> tables() override {
    std::vector<Table> names;
    for (Table table; table.is_valid(); table = {static_cast<std::uint8_t>(table.kind + 1), 0}) {
      for (; table.is_valid(); ++table.index) {
        for (const Table one : {table, table.inner()}) {
          MDB_stat stat{};
          if (const auto handle = handle_of(one)) check(mdb_stat(txn_.get(), *handle, &stat), folder_);
          if (stat.ms_entries > 0) names.push_back(one);
        }
      }
    }
    return names;
  }

 protected:
  struct OpenTable {
    Cursor cursor;
    bool is_changed = false;
    /// Only a writer looks for the end. Once it has, `last_key` is empty only if the table is.
    bool end_is_known = false;
    std::optional<std::uint64_t> last_key;

    [[nodiscard]] bool ends_before(std::uint64_t key) const { return end_is_known && last_key < key; }
  };

  Reading(Txn txn, const Handles& handles, const std::filesystem::path& folder)
      : txn_{std::move(txn)}, handles_{handles}, folder_{folder} {}

  /// Null for a table that does not exist.
  OpenTable* find(Table table) {
    assert(txn_);
    if (const auto found = open_.find(table); found != open_.end()) return &found->second;
    const std::optional<MDB_dbi> handle = handle_of(table);
    return handle ? &open_.emplace(table, OpenTable{open_cursor(*handle)}).first->second : nullptr;
  }

  /// False if there is no such row. Otherwise `key` and `value` are the row's.
  bool move(const Cursor& cursor, MDB_cursor_op to, std::uint64_t& key, MDB_val& value) const {
    MDB_val stored_key{sizeof key, &key};
    const int code = mdb_cursor_get(cursor.get(), &stored_key, &value, to);
    if (code == MDB_NOTFOUND) return false;
    check(stored_key.mv_size == sizeof key ? code : MDB_CORRUPTED, folder_);
    std::memmove(&key, stored_key.mv_data, sizeof key);
    return true;
  }

  /// Ends all use of the transaction, and hands it over.
  Txn release() {
    open_.clear();
    return std::move(txn_);
  }

  Txn txn_;
  const Handles& handles_;
  const std::filesystem::path& folder_;
  Handles::Opened created_;
  std::map<Table, OpenTable> open_;

 private:
  static ByteView view_of(const MDB_val& value) {
    return {static_cast<const std::uint8_t*>(value.mv_data), value.mv_size};
  }

  [[nodiscard]] std::optional<MDB_dbi> handle_of(Table table) const {
    assert(txn_);
    if (const auto found = created_.find(table); found != created_.end()) return found->second;
    return handles_.find(table, mdb_txn_id(txn_.get()));
  }

  [[nodiscard]] Cursor open_cursor(MDB_dbi handle) const {
    MDB_cursor* cursor = nullptr;
    check(mdb_cursor_open(txn_.get(), handle, &cursor), folder_);
    return Cursor{cursor};
  }
};

class Writing final : public Reading<Transaction> {
 public:
  /// Holds `busy` true until it ends.
  Writing(Txn txn, Handles& handles, const std::filesystem::path& folder, bool& busy)
      : Reading{std::move(txn), handles, folder}, registry_{handles}, busy_{busy} {
    busy_ = true;
  }
  ~Writing() override {
    if (txn_) busy_ = false;
  }

  void put(Table table, std::uint64_t key, ByteView value) override {
    // The value may have come from `get`, and so lie in a page that this write moves.
    copy_.assign(value.begin(), value.end());
    OpenTable& open = find_or_create(table);
    open.is_changed = true;
    if (!open.end_is_known) {
      std::uint64_t last = 0;
      MDB_val ignored{};
      open.last_key = move(open.cursor, MDB_LAST, last, ignored) ? std::optional{last} : std::nullopt;
      open.end_is_known = true;
    }
    // Appending skips the search, and fills pages where a split would leave them half empty.
    const bool append = open.ends_before(key);
    if (append) open.last_key = key;
    MDB_val stored_key{sizeof key, &key};
    MDB_val stored_value{copy_.size(), copy_.data()};
    check(mdb_cursor_put(open.cursor.get(), &stored_key, &stored_value, append ? MDB_APPEND : 0), folder_);
  }

  void erase(Table table, std::uint64_t key) override {
    if (!get(table, key)) return;
    OpenTable& open = *find(table);
    open.is_changed = true;
    if (open.last_key == key) open.end_is_known = false;
    check(mdb_cursor_del(open.cursor.get(), 0), folder_);
  }

  void clear(Table table) override {
    OpenTable* open = find(table);
    if (open == nullptr) return;
    open->is_changed = true;
    open->end_is_known = false;
    check(mdb_drop(txn_.get(), mdb_cursor_dbi(open->cursor.get()), 0), folder_);
  }

  void commit() override {
    assert(txn_);
    busy_ = false;
    for (const auto& [table, open] : open_) {
      if (open.is_changed) registry_.note_change(table, mdb_txn_id(txn_.get()));
    }
    check(registry_.commit(release(), created_), folder_);
  }

 private:
  OpenTable& find_or_create(Table table) {
    if (OpenTable* open = find(table)) return *open;
    MDB_dbi handle = 0;
    check(mdb_dbi_open(txn_.get(), Handles::name_of(table).c_str(), MDB_CREATE | MDB_INTEGERKEY, &handle),
          folder_);
    created_.emplace(table, handle);
    return *find(table);
  }

  Handles& registry_;
  bool& busy_;
  Bytes copy_;
};

}  // namespace soden::lmdb
