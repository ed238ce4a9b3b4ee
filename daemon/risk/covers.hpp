#pragma once

#include <map>
#include <optional>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/listing.hpp"
#include "keys/list_key.hpp"

namespace soden::risk::watchlist {

// The stored guarded marks of watched identifiers.

/// One watched mark's standing in one lender's guarded list.
struct Cover {
  std::map<ListKeyId, Mark> marks;
  /// The listing as its borrowers' events have left it.
  std::optional<Listing> told;

  bool operator==(const Cover&) const = default;
};

using Covers = std::map<MemberId, Cover>;

[[nodiscard]] Covers covers_of(Snapshot& store, Mark open);
/// The watched mark that a guarded one stands for, if any.
[[nodiscard]] std::optional<Mark> covered_by(Snapshot& store, Mark guarded);
void save_covers(Transaction& store, Mark open, const Covers& covers);
inline void forget_covers(Transaction& store, Mark open) { save_covers(store, open, {}); }

}  // namespace soden::risk::watchlist
