#pragma once

#include "daemon/guard/inquiry.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

struct Erasure {
  /// Something about the person that this node cannot take away.
  struct Remainder {
    /// A stable name for programs.
    std::string what;
    std::string where;
    /// Its last day, if that is known.
    std::optional<Day> until;
    /// All of that for people, with what would end it.
    std::string text;
  };

  /// How many of each sort of record went, by its name.
  std::map<std::string, std::uint64_t> erased;
  std::vector<Remainder> remains;
};

/// Withdraws this lender's listings of the person, and removes them from all that this node keeps for its
/// lender. A follower has only its own check records and audit chain to erase. It reads all of those, and the
/// events, and writes in steps: after a crash, the same call completes it.
///
/// `inquiry` is one for the person that has been answered, without which guarded lists are named as unasked.
Erasure erase(Node& node, const Person& person, const Inquiry* inquiry, bool dry_run,
              const risk::Actor& actor);

}  // namespace soden::service
