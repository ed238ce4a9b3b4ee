#include "daemon/store/memory_store.hpp"

#include <cassert>
#include <set>
#include <utility>

namespace soden {
namespace {

template <typename Tables>
const auto& rows_in(const Tables& tables, Table table) {
  static const typename Tables::mapped_type::element_type none;
  assert(table.is_valid());
  const auto found = tables.find(table);
  return found == tables.end() ? none : std::as_const(*found->second);
}

template <typename Rows>
std::optional<ByteView> row_in(const Rows& rows, std::uint64_t key) {
  const auto found = rows.find(key);
  if (found == rows.end()) return std::nullopt;
  return bytes_of(found->second);
}

/// Shows each value in the place of the last, so that tests catch a visitor which keeps one.
auto fleeting(const Snapshot::Visitor& visit) {
  return [&visit, shown = std::string{}](std::uint64_t key, const std::string& value) mutable {
    return visit(key, bytes_of(shown = value));
  };
}

/// Makes `shared` safe to change, by copying it if anything else holds it.
template <typename Value>
Value& unshare(std::shared_ptr<Value>& shared) {
  if (shared.use_count() > 1) shared = std::make_shared<Value>(*shared);
  return *shared;
}

}  // namespace

class MemoryStore::Reader final : public Snapshot {
 public:
  explicit Reader(const MemoryStore& store) : mutex_{store.mutex_} {
    const std::lock_guard lock{mutex_};
    tables_ = store.tables_;
  }
  ~Reader() override {
    const std::lock_guard lock{mutex_};
    tables_.reset();
  }

  std::optional<ByteView> get(Table table, std::uint64_t key) override {
    return row_in(rows_in(*tables_, table), key);
  }

  void scan(Table table, std::uint64_t first, std::uint64_t last, const Visitor& visitor) override {
    auto visit = fleeting(visitor);
    const Rows& rows = rows_in(*tables_, table);
    for (auto row = rows.lower_bound(first); row != rows.end() && row->first <= last; ++row) {
      if (!visit(row->first, row->second)) return;
    }
  }

  std::vector<Table> tables() override {
    std::vector<Table> names;
    for (const auto& [table, rows] : *tables_) names.push_back(table);
    return names;
  }

 private:
  std::mutex& mutex_;
  std::shared_ptr<const Tables> tables_;
};

/// Keeps its changes aside until `commit`. It reads the store with no lock, since nothing else changes it.
class MemoryStore::Writer final : public Transaction {
 public:
  explicit Writer(MemoryStore& store) : store_{store} {
    assert(!store_.writing_);
    store_.writing_ = true;
  }
  ~Writer() override {
    if (open_) store_.writing_ = false;
  }

  std::optional<ByteView> get(Table table, std::uint64_t key) override {
    const Changes& changes = changes_to(table);
    if (const auto changed = changes.rows.find(key); changed != changes.rows.end()) {
      if (!changed->second) return std::nullopt;
      return bytes_of(*changed->second);
    }
    if (changes.cleared) return std::nullopt;
    return row_in(rows_in(*store_.tables_, table), key);
  }

  void scan(Table table, std::uint64_t first, std::uint64_t last, const Visitor& visitor) override {
    auto visit = fleeting(visitor);
    const Changes& changes = changes_to(table);
    const Rows& rows = rows_in(*store_.tables_, table);
    auto row = changes.cleared ? rows.end() : rows.lower_bound(first);
    auto change = changes.rows.lower_bound(first);
    while (row != rows.end() || change != changes.rows.end()) {
      if (change == changes.rows.end() || (row != rows.end() && row->first < change->first)) {
        if (row->first > last || !visit(row->first, row->second)) return;
        ++row;
        continue;
      }
      const auto& [key, value] = *change++;
      if (key > last || (value && !visit(key, *value))) return;
      if (row != rows.end() && row->first == key) ++row;
    }
  }

  std::vector<Table> tables() override {
    std::set<Table> candidates;
    for (const auto& [table, rows] : *store_.tables_) candidates.insert(table);
    for (const auto& [table, changes] : changes_) candidates.insert(table);
    std::vector<Table> names;
    for (const Table table : candidates) {
      scan(table, 0, UINT64_MAX, [&](std::uint64_t, ByteView) {
        names.push_back(table);
        return false;
      });
    }
    return names;
  }

  void put(Table table, std::uint64_t key, ByteView value) override {
    auto& rows = changes_to(table).rows;
    rows.insert_or_assign(rows.end(), key, std::string{text_of(value)});
  }
  void erase(Table table, std::uint64_t key) override { changes_to(table).rows[key].reset(); }
  void clear(Table table) override { changes_to(table) = {.cleared = true}; }

  void commit() override {
    assert(open_);
    open_ = store_.writing_ = false;
    if (store_.before_commit) store_.before_commit();
    {
      const std::lock_guard lock{store_.mutex_};
      for (auto& [table, changes] : changes_) {
        if (changes.cleared || !changes.rows.empty()) apply(table, changes);
      }
    }
    if (store_.after_commit) store_.after_commit();
  }

 private:
  struct Changes {
    bool cleared = false;
    /// No value means erased.
    std::map<std::uint64_t, std::optional<std::string>> rows;
  };

  Changes& changes_to(Table table) {
    assert(open_ && table.is_valid());
    return changes_[table];
  }

  void apply(Table table, Changes& changes) {
    Tables& all = unshare(store_.tables_);
    std::shared_ptr<Rows>& shared = all[table];
    if (changes.cleared || !shared) shared = std::make_shared<Rows>();
    Rows& rows = unshare(shared);
    for (auto& [key, value] : changes.rows) {
      if (value) {
        rows.insert_or_assign(rows.end(), key, std::move(*value));
      } else {
        rows.erase(key);
      }
    }
    if (rows.empty()) all.erase(table);
  }

  MemoryStore& store_;
  std::map<Table, Changes> changes_;
  bool open_ = true;
};

std::unique_ptr<Snapshot> MemoryStore::read() const { return std::make_unique<Reader>(*this); }

std::unique_ptr<Transaction> MemoryStore::write() { return std::make_unique<Writer>(*this); }

std::unique_ptr<MemoryStore> MemoryStore::clone() const {
  auto copy = std::make_unique<MemoryStore>();
  const std::lock_guard lock{mutex_};
  for (const auto& [table, rows] : *tables_) copy->tables_->emplace(table, std::make_shared<Rows>(*rows));
  return copy;
}

}  // namespace soden
