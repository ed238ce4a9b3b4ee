#include "daemon/store/packed_store.hpp"

#include <algorithm>
#include <forward_list>
#include <map>

#include <boost/container/flat_map.hpp>

#include "daemon/store/block_directory.hpp"
#include "daemon/store/packed_table.hpp"
#include "daemon/store/pieces.hpp"

namespace soden {
namespace {

/// The reading half of a `Snapshot` or a `Transaction`.
template <class Interface>
class PackedReading : public Interface {
 public:
  PackedReading(std::unique_ptr<Interface> beneath, bool may_have_unpacked)
      : beneath_{std::move(beneath)}, may_have_unpacked_{may_have_unpacked} {}

  std::optional<ByteView> get(Table table, std::uint64_t key) override {
    if (PackedTable* rows = packed(table)) return rows->get(key);
    const auto stored = beneath_->get(table, key);
    if (!stored || !stored->empty() || table.kind == 0) return stored;
    Bytes value = pieces::join(*beneath_, table, key);
    return value.empty() ? *stored : joined_.emplace_front(std::move(value));
  }

  void scan(Table table, std::uint64_t first, std::uint64_t last, const Snapshot::Visitor& visit) override {
    if (PackedTable* rows = packed(table)) return rows->scan(first, last, visit);
    if (table.kind == 0) return beneath_->scan(table, first, last, visit);
    beneath_->scan(table, first, last, [&](std::uint64_t key, ByteView stored) {
      return stored.empty() ? visit(key, pieces::join(*beneath_, table, key)) : visit(key, stored);
    });
  }

  std::vector<Table> tables() override {
    std::vector<Table> names = beneath_->tables();
    for (Table& name : names) name.is_inner = false;
    for (const auto& [index, rows] : open_) names.push_back({0, index});
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    std::erase_if(names, [&](Table name) {
      return name.kind == 0 && open_.contains(name.index) && !this->seek(name, 0);
    });
    return names;
  }

 protected:
  /// Null for a table that is stored row by row.
  PackedTable* packed(Table table) {
    if (table.kind != 0) return nullptr;
    if (const auto found = open_.find(table.index); found != open_.end()) return &found->second;
    if (may_have_unpacked_ && beneath_->seek(table, 0)) return nullptr;
    return &open_.try_emplace(table.index, *beneath_, table).first->second;
  }

  std::unique_ptr<Interface> beneath_;
  bool may_have_unpacked_;
  std::map<std::uint32_t, PackedTable> open_;
  /// The long values that `get` has returned.
  std::forward_list<Bytes> joined_;
};

class PackedSnapshot final : public PackedReading<Snapshot> {
 public:
  PackedSnapshot(std::unique_ptr<Snapshot> beneath, bool may_have_unpacked, BlockDirectories& directories)
      : PackedReading{std::move(beneath), may_have_unpacked}, directories_{directories} {}

  /// Each pass starts the loads that the next one needs.
  void get_each(std::span<Lookup> lookups) override {
    if (may_have_unpacked_) return Snapshot::get_each(lookups);
    const auto found = find_blocks(lookups);
    std::vector<Block> blocks;
    blocks.reserve(found.size());
    for (const auto& [lookup, stored] : found) {
      const Block& block = blocks.emplace_back(stored);
      if (block.covers(lookup->key)) block.prefetch(lookup->key);
    }
    for (std::size_t at = 0; at < found.size(); ++at) {
      auto& [table, key, value] = *found[at].first;
      value = blocks[at].covers(key) ? blocks[at].find(key) : get(table, key);
      if (value) __builtin_prefetch(value->data());
    }
  }

 private:
  /// Answers the lookups that have no block.
  std::vector<std::pair<Lookup*, Row>> find_blocks(std::span<Lookup> lookups) {
    struct Use {
      std::size_t lookups = 0;
      std::shared_ptr<const BlockDirectory> directory;
    };
    boost::container::flat_map<std::uint32_t, Use> uses;
    for (const Lookup& lookup : lookups) {
      if (lookup.table.kind == 0) ++uses[lookup.table.index].lookups;
    }
    for (auto& [index, use] : uses)
      use.directory = directories_.find(*beneath_, Table{0, index}.inner(), use.lookups);
    const auto directory_of = [&](Table table) {
      return table.kind == 0 ? uses.at(table.index).directory.get() : nullptr;
    };
    for (const Lookup& lookup : lookups) {
      if (const BlockDirectory* directory = directory_of(lookup.table)) directory->prefetch(lookup.key);
    }

    std::vector<std::pair<Lookup*, Row>> found;
    found.reserve(lookups.size());
    for (Lookup& lookup : lookups) {
      std::optional<Row> stored;
      if (const BlockDirectory* directory = directory_of(lookup.table)) {
        stored = directory->seek(lookup.key);
      } else if (lookup.table.kind == 0) {
        stored = beneath_->seek(lookup.table.inner(), lookup.key);
      }
      if (stored) {
        __builtin_prefetch(found.emplace_back(&lookup, *stored).second.value.data());
      } else {
        lookup.value = get(lookup.table, lookup.key);
      }
    }
    return found;
  }

  BlockDirectories& directories_;
};

class PackedTransaction final : public PackedReading<Transaction> {
 public:
  using PackedReading::PackedReading;

  void put(Table table, std::uint64_t key, ByteView value) override {
    // The value may have come from `get`, and so lie where this write moves it.
    copy_.assign(value.begin(), value.end());
    if (PackedTable* rows = packed(table)) {
      rows->edit(*beneath_, key, copy_);
    } else if (table.kind == 0) {
      beneath_->put(table, key, copy_);
    } else {
      pieces::put(*beneath_, table, key, copy_);
    }
    let_go_of_all_but(table);
  }

  void erase(Table table, std::uint64_t key) override {
    if (PackedTable* rows = packed(table)) {
      if (rows->get(key)) rows->edit(*beneath_, key, std::nullopt);
    } else if (table.kind == 0) {
      beneath_->erase(table, key);
    } else {
      pieces::erase(*beneath_, table, key);
    }
    let_go_of_all_but(table);
  }

  void clear(Table table) override {
    beneath_->clear(table);
    beneath_->clear(table.inner());
    if (table.kind == 0) open_.erase(table.index);
    let_go_of_all_but(table);
  }

  void commit() override {
    for (auto& [index, rows] : open_) {
      rows.let_go();
      rows.flush(*beneath_);
    }
    beneath_->commit();
  }

 private:
  void let_go_of_all_but(Table written) {
    joined_.clear();
    for (auto& [index, rows] : open_) {
      if (Table{0, index} != written) rows.let_go();
    }
  }

  Bytes copy_;
};

class PackedStore final : public Store {
 public:
  explicit PackedStore(std::unique_ptr<Store> beneath) : beneath_{std::move(beneath)} {}

  [[nodiscard]] std::unique_ptr<Snapshot> read() const override {
    return std::make_unique<PackedSnapshot>(beneath_->read(), may_have_unpacked_, directories_);
  }

  std::unique_ptr<Transaction> write() override {
    return std::make_unique<PackedTransaction>(beneath_->write(), may_have_unpacked_);
  }

  void upgrade_layout(const std::function<void(double)>& progress) override {
    std::vector<Table> unpacked = beneath_->read()->tables();
    std::erase_if(unpacked, [](Table table) { return table.kind != 0 || table.is_inner; });
    for (std::size_t done = 0; done < unpacked.size(); ++done) {
      for (std::optional<std::uint64_t> next = 0; next;) {
        next = pack_some(unpacked[done], *next);
        const double share_of_table = next ? static_cast<double>(*next) / 0x1p64 : 1;
        progress((static_cast<double>(done) + share_of_table) / static_cast<double>(unpacked.size()));
      }
    }
    may_have_unpacked_ = false;
  }

 private:
  /// Returns where to go on, if there are more.
  std::optional<std::uint64_t> pack_some(Table table, std::uint64_t first) {
    constexpr std::size_t rows_per_commit = 1 << 19;
    const auto transaction = beneath_->write();
    if (first == 0) transaction->clear(table.inner());
    PackedTable packed{*transaction, table};
    std::optional<std::uint64_t> next;
    std::size_t rows = 0;
    std::optional<std::uint64_t> previous;
    transaction->scan(table, first, UINT64_MAX, [&](std::uint64_t key, ByteView value) {
      if (std::exchange(previous, key) >= key) throw_damaged("its listings are out of order");
      if (rows++ == rows_per_commit) next = key;
      if (!next) packed.edit(*transaction, key, value);
      return !next;
    });
    packed.flush(*transaction);
    if (!next) transaction->clear(table);
    transaction->commit();
    return next;
  }

  std::unique_ptr<Store> beneath_;
  bool may_have_unpacked_ = true;
  mutable BlockDirectories directories_;
};

}  // namespace

std::unique_ptr<Store> make_packed_store(std::unique_ptr<Store> beneath) {
  return std::make_unique<PackedStore>(std::move(beneath));
}

}  // namespace soden
