#pragma once

#include <optional>
#include <vector>

#include "daemon/replica/list_writer.hpp"

namespace soden {

/// Which marks this lender's recent updates touched. A checkpoint erases that from the feed, yet merging a
/// fork needs it: to tell what this node did from what the other branch did. An entry goes once every member
/// holds its update and it is two days old. By then no branch without that update is left, even at a member
/// that a restored roster had forgotten.
namespace journal {

/// What this node did that some branch does not include. Both ascend.
struct Divergence {
  /// Marks that it listed where it had no listing.
  std::vector<Mark> added;
  /// Every mark that it listed, changed, removed or was asked to remove.
  std::vector<Mark> touched;
};

/// Notes what reaching `head` did. `position` is the number that members must hold before the entry can go.
void record(Transaction& store, std::uint64_t position, const Head& head, const Effects& effects,
            const std::vector<Mark>& also_touched, Day today);

/// Empty if entries that `branch` does not cover have already gone.
[[nodiscard]] std::optional<Divergence> divergence_from(Snapshot& store, const Feed& branch);

/// Whether `trim` would drop anything.
[[nodiscard]] bool can_trim(Snapshot& store, std::uint64_t confirmed, Day today, std::uint64_t max_bytes);
/// Drops the old entries up to position `confirmed`, and then the oldest until `max_bytes` remain, so that a
/// member that never returns cannot fill the disk.
void trim(Transaction& store, std::uint64_t confirmed, Day today, std::uint64_t max_bytes);

}  // namespace journal
}  // namespace soden
