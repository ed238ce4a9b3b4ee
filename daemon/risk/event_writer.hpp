#pragma once

#include <optional>

#include "daemon/replica/listing.hpp"
#include "daemon/risk/watchers.hpp"

namespace soden::risk::watchlist {

// How events are stored, for the files that raise them.

[[nodiscard]] std::optional<Listing> listing_in(Snapshot& store, MemberId lender, Mark mark);

/// Empty if nothing changed that a check would show.
[[nodiscard]] std::optional<Event::Type> what_happened(const std::optional<Listing>& before,
                                                       const std::optional<Listing>& after, Day today);

[[nodiscard]] std::uint64_t next_cursor(State& state, WallTime now);

/// Stores the events of one lender's change. Save `next` afterwards.
struct EventWriter {
  Transaction& store;
  const Roster& roster;
  const Markers& markers;
  MemberId lender = 0;
  WallTime now;
  /// The store before the change, which shows what a listing that has gone was listed with.
  Snapshot* earlier = nullptr;
  State next = state(store);

  void write(Event::Type type, Mark mark, const Listing& listing, const Watchers& watchers);
};

}  // namespace soden::risk::watchlist
