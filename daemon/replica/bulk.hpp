#pragma once

// A batch of any size, such as the nightly file: first planned against one snapshot, then published in steps.

#include <functional>

#include "daemon/replica/editor.hpp"
#include "daemon/replica/leftovers.hpp"

namespace soden {

/// What a batch would do to the list.
struct BulkPlan {
  Tally tally;
  Leftovers leftovers;
};
[[nodiscard]] BulkPlan plan_bulk(Editor editor, const Batch& batch, Intent intent);

/// Publishes what its argument drafts. `done` and `total` count identifiers.
using BulkStep = std::function<void(const std::function<void(Editor&)>& work, const std::uint64_t& done,
                                    std::uint64_t total)>;
/// `rows` is about the size of the list. Only a replacing import needs a plan. After a crash, planning and
/// publishing again completes it.
Tally publish_bulk(const Batch& batch, Intent intent, const BulkPlan& plan, std::uint64_t rows,
                   const BulkStep& step);

/// Reverses the import that `store` remembers, in such steps. After a crash, the same call completes it.
Tally publish_undo(const Store& store, std::uint64_t rows, const BulkStep& step);

}  // namespace soden
