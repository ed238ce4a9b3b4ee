#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "keys/bytes.hpp"

namespace soden {

/// Names an ordered map from 64-bit keys to bytes. A table that was never written is empty.
struct Table {
  static constexpr std::uint32_t kinds = 64;
  /// Kinds 0 and 1 have so many tables each, the last kind a few, and the rest one. Kind 0 is for many short
  /// rows under evenly spread keys.
  static constexpr std::uint32_t indexes = 4096;
  static constexpr std::uint32_t indexes_of_last = 512;

  std::uint8_t kind = 0;  ///< Below `kinds`.
  std::uint32_t index = 0;
  /// For the inside of a store: the table that has this one's blocks or pieces. See packed_store.hpp.
  bool is_inner = false;

  [[nodiscard]] Table inner() const { return {kind, index, true}; }
  [[nodiscard]] bool is_valid() const {
    return kind < kinds && index < (kind < 2 ? indexes : kind == kinds - 1 ? indexes_of_last : 1);
  }
  auto operator<=>(const Table&) const = default;
};

/// What work beside the store must leave free on its disk, so that the writer is not the one to find it full.
inline constexpr std::uintmax_t disk_kept_for_store = 256 << 20;

/// The store as it was at one moment. Use it from one thread at a time. The bytes it returns live until it
/// is destroyed or, in a transaction, until the next write.
class Snapshot {
 public:
  /// Returns false to stop the scan. It may read the store, but not write it. `value` lasts for the call.
  using Visitor = std::function<bool(std::uint64_t key, ByteView value)>;
  struct Row {
    std::uint64_t key = 0;
    ByteView value;
  };
  struct Lookup {
    Table table;
    std::uint64_t key = 0;
    std::optional<ByteView> value;
  };

  virtual ~Snapshot() = default;
  [[nodiscard]] virtual std::optional<ByteView> get(Table table, std::uint64_t key) = 0;
  /// Fills in each value, with the cache misses overlapping. It may skip checksums that `get` would verify,
  /// so it is for tables that have been scanned since the store was opened.
  virtual void get_each(std::span<Lookup> lookups);
  /// The first row whose key is `key` or more.
  [[nodiscard]] virtual std::optional<Row> seek(Table table, std::uint64_t key);
  /// Visits the rows with keys in [first, last], in ascending order.
  virtual void scan(Table table, std::uint64_t first, std::uint64_t last, const Visitor& visit) = 0;
  /// The tables that have rows, in ascending order.
  [[nodiscard]] virtual std::vector<Table> tables() = 0;
  /// Snapshots of one store that give a table the same version have its very bytes in common, at the same
  /// addresses, which a scan gives too. Empty if that cannot be told.
  [[nodiscard]] virtual std::optional<std::uint64_t> version_of(Table /*table*/) { return std::nullopt; }
};

/// Changes that take effect together or not at all. It reads its own writes, and destroying it without
/// `commit` discards them. Reads and writes are fastest in ascending key order.
class Transaction : public Snapshot {
 public:
  virtual void put(Table table, std::uint64_t key, ByteView value) = 0;
  /// Erasing an absent key does nothing.
  virtual void erase(Table table, std::uint64_t key) = 0;
  virtual void clear(Table table) = 0;
  /// The changes are durable when this returns.
  virtual void commit() = 0;
};

/// An ordered, transactional store. One thread writes, one transaction at a time; any thread may read
/// meanwhile, and never waits for the writer.
///
/// Failures throw Error: `store_damaged` for corruption, and `store_unwritable` for a full or failing disk,
/// after which the transaction is void and the store stays usable.
class Store {
 public:
  virtual ~Store() = default;
  [[nodiscard]] virtual std::unique_ptr<Snapshot> read() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Transaction> write() = 0;
  /// Rewrites what an earlier release stored, in many commits, none of which changes a row. `progress` is
  /// given the share that is done after each. Nothing else may use the store meanwhile.
  virtual void upgrade_layout(const std::function<void(double)>& /*progress*/) {}
};

/// Throws Error `store_damaged` with the way to recover.
[[noreturn]] void throw_damaged(const std::string& what);

}  // namespace soden
