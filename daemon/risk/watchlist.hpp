#pragma once

// This lender's current borrowers, as marks, and what other lenders have done to their listings.
// enrolment.hpp adds borrowers.

#include <functional>
#include <string>
#include <vector>

#include "daemon/replica/list_writer.hpp"
#include "daemon/risk/subject.hpp"
#include "daemon/risk/vault.hpp"

namespace soden::risk {

struct Event {
  /// The values are stored.
  enum class Type : std::uint8_t { listed = 1, changed = 2, withdrawn = 3, expired = 4, surge = 5 };

  /// Ascending. It starts from the time, so that a restored node does not give one out twice.
  std::uint64_t cursor = 0;
  Type type = Type::listed;
  WallTime time;
  Subject subject;
  std::string reference;
  std::string lender;
  // The listing as it now is, or last was.
  std::string category;
  Day listed;
  Day expires;
  bool disputed = false;
  // A surge has only a lender and these: the size of its list a day ago, and the listings added since.
  std::uint64_t before = 0;
  std::uint64_t added = 0;
};
[[nodiscard]] std::string_view name_of(Event::Type type);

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
[[nodiscard]] std::vector<std::string> references(Snapshot& store, const Vault& vault, Mark mark);

/// Stores an event for each watched borrower whom another lender's change concerns. `store` has the change,
/// and `committed` does not yet. A listing that has, or may have, moved to a newer mark key is not withdrawn.
void notice(Transaction& store, const Store& committed, const Roster& roster, MemberId lender,
            const Effects& effects, WallTime now);

void tell_of_surge(Transaction& store, const std::string& lender, std::uint64_t before, std::uint64_t added,
                   WallTime now);

/// Visits the events after a cursor, in order, until `visit` returns false.
void events(Snapshot& store, const Vault& vault, std::uint64_t after,
            const std::function<bool(Event)>& visit);

}  // namespace watchlist
}  // namespace soden::risk
