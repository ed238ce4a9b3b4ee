#pragma once

// This lender's current borrowers, as marks, and what other lenders have done to their listings.
// enrolment.hpp adds borrowers.

#include <functional>
#include <string>
#include <vector>

#include "daemon/replica/list_writer.hpp"
#include "daemon/risk/events.hpp"
#include "daemon/risk/subject.hpp"
#include "daemon/risk/vault.hpp"

namespace soden::risk {

namespace watchlist {

struct State {
  /// Pairs of a borrower and an identifier.
  std::uint64_t identifiers = 0;
  /// The newest epoch in which every one of them has a mark.
  std::uint8_t oldest_epoch = 0;
  std::uint64_t last_cursor = 0;
};
[[nodiscard]] State state(Snapshot& store);

/// Stops watching one identifier, whose marks these are. Returns how many borrowers had it.
std::uint64_t remove(Transaction& store, const Subjects& subjects);
/// The marks that are watched under a reference. It reads the whole book.
[[nodiscard]] std::vector<Mark> marks_of_reference(const Store& store, const Vault& vault,
                                                   std::string_view reference);
/// Stops watching those for that borrower alone. Returns how many identifiers they were.
std::uint64_t remove_reference(Transaction& store, const Vault& vault, std::string_view reference,
                               std::span<const Mark> marks);

[[nodiscard]] std::vector<std::string> references(Snapshot& store, const Vault& vault, Mark mark);

/// Stores an event for each watched borrower whom another lender's change concerns. `store` has the change,
/// and `committed` does not yet. A listing that has, or may have, moved to a newer mark key is not withdrawn.
void notice(Transaction& store, const Store& committed, const Roster& roster, const Markers& markers,
            MemberId lender, const Effects& effects, WallTime now);
/// The same for a lender that leaves the roster, and its whole list with it.
void notice_removal(Transaction& store, const Store& committed, const Roster& roster, const Markers& markers,
                    MemberId lender, WallTime now);

}  // namespace watchlist
}  // namespace soden::risk
