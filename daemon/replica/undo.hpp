#pragma once

// What it takes to reverse this lender's latest import. It is written before each step of the import, and
// stays in this store.

#include "daemon/replica/editor.hpp"

namespace soden::undo {

/// What the list has under one mark.
struct State {
  std::optional<Listing> listing;
  Shares shares;
  std::optional<Withdrawal> withdrawal;

  bool operator==(const State&) const = default;
};
[[nodiscard]] State state_of(Snapshot& store, Table listings, Mark mark);

struct Record {
  State before;
  std::optional<Listing> listing_after;
  bool held_after = false;

  /// Whether nobody has listed or withdrawn the mark since. A dispute does not count.
  [[nodiscard]] bool is_as_left(const State& now) const;
};
/// Empty for a mark that the import did not change, or found nothing under.
[[nodiscard]] std::optional<Record> record_of(Snapshot& store, Mark mark);
/// Whether the import found a listing under the mark.
[[nodiscard]] bool would_list(Snapshot& store, Mark mark);

/// Notes what `draft` is about to change.
void remember(Transaction& store, Table listings, const Draft& draft);
void forget(Transaction& store);
[[nodiscard]] bool is_remembered(Snapshot& store);

/// The marks that have records, and those under which the import found nothing. Both ascend.
[[nodiscard]] SpillVector<Mark> changed_marks(Snapshot& store);
[[nodiscard]] SpillVector<Mark> added_marks(Snapshot& store);

}  // namespace soden::undo
