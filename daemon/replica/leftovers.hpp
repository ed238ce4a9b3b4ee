#pragma once

#include "daemon/replica/batch.hpp"

namespace soden {

/// What a list has of a source, or of imports with none, that a batch lacks. Both lists ascend.
struct Leftovers {
  /// Those with live listings.
  SpillVector<Mark> marks;
  /// Those that are held back.
  SpillVector<Mark> holds;
  /// All that the source has. With no source, the whole list.
  std::uint64_t live_listings = 0;
  /// No listing of a plain import is left, so no hold need wait for one.
  bool plain_imports_are_over = false;
};

/// Leaves out what the batch spares. Counts that in `tally`, and the listings that the batch cannot move to
/// the newest mark key.
[[nodiscard]] Leftovers find_leftovers(Snapshot& store, Table listings, const Batch& batch, Day today,
                                       Tally& tally);

}  // namespace soden
