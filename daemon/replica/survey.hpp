#pragma once

#include <set>

#include "daemon/replica/private_index.hpp"

namespace soden {

/// How this lender's list stands to its list keys and its private index, on one snapshot.
struct Survey {
  /// The identifiers that have a listing or a hold, as far as they are known. Ascending.
  SpillVector<OpenMark> known;
  /// How many listings are known to be under another mark than a new one would get.
  std::uint64_t to_move = 0;
  /// The guarded listings that the index lacks, as after a lost store. Nothing can move those.
  std::vector<Mark> lacking;
  /// The open epochs that the other guarded listings, and those that `undo` would bring back, are made from.
  std::set<std::uint8_t> epochs;
  /// Entries of the index that have been of no use for two days, by when an import has listed what it wrote.
  std::vector<Mark> unused;

  /// Reads the whole list and index, and takes about 60 bytes of memory a listing.
  Survey(Snapshot& store, MemberId self, const Roster& roster, const ListKeys& keys, Day today);
};

}  // namespace soden
