#pragma once

#include <array>
#include <optional>
#include <vector>

#include "daemon/replica/guarding.hpp"
#include "daemon/replica/listing.hpp"
#include "daemon/store/store.hpp"
#include "net/gossip/feed.hpp"

namespace soden {

/// What a table of listings holds, in brief. Equal tables give equal contents, however they came about.
struct Contents {
  /// With no trailing zeros.
  std::vector<std::uint64_t> rows_by_epoch;
  /// The sums, in two lanes, of a 128-bit hash of each row. It shows accidents, not forgeries.
  std::array<std::uint64_t, 2> digest{};

  void add(Mark mark, ByteView row);
  void remove(Mark mark, ByteView row);
  /// Takes in the contents of other rows.
  Contents& operator+=(const Contents& other);
  [[nodiscard]] std::uint64_t rows() const;
  [[nodiscard]] std::uint64_t rows_in(std::optional<std::uint8_t> epoch) const {
    return epoch && *epoch < rows_by_epoch.size() ? rows_by_epoch[*epoch] : 0;
  }
  bool operator==(const Contents&) const = default;
};

/// The size of a run of stored updates.
struct LogSize {
  std::uint64_t updates = 0;
  std::uint64_t bytes = 0;
  std::uint64_t entries = 0;
  /// When the first of them that removes a listing was applied here.
  std::optional<Day> first_removal;
  /// How many of the updates are parts of checkpoints.
  std::uint64_t parts = 0;
};

/// All that a node records of one lender beside the rows, committed with every change to them.
struct LenderState {
  Feed feed;
  Contents contents;
  LogSize log;
  /// What the log will be when the checkpoint under way is whole.
  LogSize log_since_checkpoint;
  /// The feed is partial and the list had marks of an older epoch or list key, so one part may have dropped
  /// an identifier's old mark while its new one is still to come.
  bool changing_epoch = false;
  Guarding guarding;

  [[nodiscard]] Bytes encode() const;
  /// Throws Error `store_damaged`.
  static LenderState decode(ByteView record);
  /// Empty for a lender that has written nothing.
  static LenderState load(Snapshot& store, MemberId lender);
};

}  // namespace soden
