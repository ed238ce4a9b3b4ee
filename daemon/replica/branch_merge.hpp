#pragma once

#include "daemon/replica/journal.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/replica/list_writer.hpp"

namespace soden {

/// Another branch of this lender's own feed, gathered in the tables of `table::branch`.
struct Branch {
  LenderState lender_state;
  /// What it has that this node's history does not.
  Divergence divergence;
  /// False if some of its withdrawals were sealed by another key, or left out of its checkpoint.
  bool shows_withdrawals = true;
  /// Some of those may be withdrawals that this node never had.
  bool hides_news = false;

  /// Applies an update that fits. `own` is this node's feed.
  void extend(Transaction& store, const Update& update, const Change& change, const Identity& identity,
              const Feed& own, Day today);
};

/// Brings a whole branch into this lender's list, and returns the effects on the list. What the operator
/// should know is added to `local`.
///
/// If the branch includes all of this node's history, it simply becomes the feed. Otherwise the two have
/// forked, and the feed is left partial, owing a checkpoint above both. The first of these rules that fits
/// settles a mark:
///
///  1. A withdrawal that the other side has not heard of stands. One that it has heard of, and undone, does
///     not.
///  2. If only one side touched the mark, that side's state stands. A replacing import that this node ran
///     after it was restored touches every mark that is not listed by hand.
///  3. A listing made by hand stands, unless the other side withdrew the mark in between, or it is not
///     protective and a source has taken it over.
///  4. A side that is known to have touched the mark prevails, and this node if both are.
///  5. Neither history reaches back to the fork. The listing that runs longer stands, and the operator is
///     told.
Effects merge_branch_into(Transaction& store, MemberId self, LenderState& own, Branch& branch,
                          LocalState& local, const Precedence& precedence, Day today);

/// Has `own` claim another history as included, which its next checkpoint tells the members. `unused` are the
/// numbers of updates whose effects that brings none of.
void supersede(LenderState& own, const std::vector<Coverage>& other, const std::vector<Range>& unused);

}  // namespace soden
