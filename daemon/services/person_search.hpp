#pragma once

// Finding one person in a store, to show or to erase what it holds.

#include "daemon/services/node.hpp"

namespace soden::service {

/// `open`, with the person's marks in other lenders' guarded lists as far as the cache has them, and under
/// every key that this lender's list has had.
[[nodiscard]] risk::Subjects with_guarded_marks(Node& node, const Person& person, const risk::Subjects& open);

/// Every lender's, whether or not they are muted or have expired.
[[nodiscard]] Matches stored_listings(Snapshot& store, const Roster& roster, const risk::Subjects& subjects);

/// It reads every check record.
[[nodiscard]] std::vector<risk::CheckRecord> checks_about(const Store& store, const risk::Vault& vault,
                                                          std::span<const Mark> marks);

}  // namespace soden::service
