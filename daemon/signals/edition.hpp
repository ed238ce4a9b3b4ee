#pragma once

#include <map>
#include <optional>

#include "daemon/replica/layout.hpp"
#include "daemon/risk/signal_counts.hpp"
#include "keys/list_key.hpp"

namespace soden::signals {

/// What one lender says of one identifier.
struct Signal {
  /// Of the latest application, since 1970, or 0. Answers count lenders, so earlier ones do not matter.
  std::uint32_t minute = 0;
  bool borrowing = false;

  [[nodiscard]] static std::uint32_t minute_of(WallTime time);
  /// Empty if there is no application, or it is to be forgotten: too old, or dated by a clock that was far
  /// ahead.
  [[nodiscard]] std::optional<Duration> age_at(WallTime now) const;

  [[nodiscard]] bool empty() const { return packed() == 0; }
  [[nodiscard]] std::uint32_t packed() const { return minute << 1 | (borrowing ? 1 : 0); }
  [[nodiscard]] static Signal unpacked(std::uint32_t packed) { return {packed >> 1, (packed & 1) != 0}; }

  bool operator==(const Signal&) const = default;
};

/// By guarded mark. An empty signal takes its row away.
using Rows = std::map<Mark, Signal>;

/// All of one lender's signals under one key, in a table of their own.
struct Edition {
  /// Tables below this number are this lender's own.
  static constexpr std::uint32_t first_copied = 2;

  voprf::Element public_key{};
  std::uint32_t number = 0;
  /// How many rows have each signal.
  std::uint64_t applied = 0;
  std::uint64_t borrowing = 0;

  [[nodiscard]] ListKeyId id() const { return id_of(public_key); }
  [[nodiscard]] Table table() const { return table::signals(number); }
  // Each throws Error `store_damaged`.
  [[nodiscard]] Signal find(Snapshot& store, Mark mark) const;
  /// Adds up to `most` rows from `first` on, and returns where the rest begin, if there are more.
  [[nodiscard]] std::optional<Mark> read(Snapshot& store, Mark first, std::size_t most, Rows& rows) const;
  void write(Transaction& store, const Rows& rows);
};

}  // namespace soden::signals
