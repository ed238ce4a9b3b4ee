#pragma once

#include <functional>
#include <map>
#include <variant>

#include "daemon/replica/facts.hpp"
#include "daemon/risk/subject.hpp"
#include "daemon/risk/vault.hpp"

namespace soden::risk {

struct Event {
  /// The values are stored. The first four are about a watched borrower, and the rest are *alerts*.
  enum class Type : std::uint8_t {
    listed = 1,
    changed = 2,
    withdrawn = 3,
    expired = 4,
    surge = 5,
    dispute_opened = 6,
    dispute_closed = 7,
    import_overdue = 8,
    quota_low = 9,
    member_removed = 10,
  };
  using Details = std::map<std::string, std::variant<std::string, std::uint64_t>>;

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
  Facts facts;
  bool protective = false;
  /// As a check of the borrower's identifiers would say.
  bool same_person = false;
  /// An alert has only a lender and these. They name no person.
  Details details;

  [[nodiscard]] bool is_alert() const { return type > Type::expired; }
};

[[nodiscard]] std::string_view name_of(Event::Type type);

/// The types that a reader wants.
struct EventTypes {
  std::uint32_t bits = 0;

  /// What a reader gets unless it asks, since older ones know no others.
  [[nodiscard]] static EventTypes of_borrowers() { return {0b11110}; }
  /// Those of later releases too.
  [[nodiscard]] static EventTypes all() { return {~0U}; }
  /// Reads "all", or names with commas between. Throws Error `bad_request`.
  [[nodiscard]] static EventTypes named(std::string_view names);

  [[nodiscard]] bool has(Event::Type type) const { return (bits >> static_cast<unsigned>(type) & 1) != 0; }
  /// As `named` reads them.
  [[nodiscard]] std::string names() const;
};

namespace events {

/// Events from `time` on have cursors above this.
[[nodiscard]] inline std::uint64_t cursor_at(WallTime time) { return milliseconds_of(time) * 1000; }

/// Stores an alert.
void raise(Transaction& store, Event::Type type, const std::string& lender, const Event::Details& details,
           WallTime now);

/// Throws Error `store_damaged`.
[[nodiscard]] Event open(const Vault& vault, std::uint64_t cursor, ByteView record);
/// How many of those types come after a cursor, up to `most`.
[[nodiscard]] std::uint64_t count(Snapshot& store, std::uint64_t after, EventTypes types, std::uint64_t most);
/// Visits the events after a cursor, in order, until `visit` returns false.
void read(Snapshot& store, const Vault& vault, std::uint64_t after, const std::function<bool(Event)>& visit);
/// The last `most` of those types before a cursor, newest first.
[[nodiscard]] std::vector<Event> latest(Snapshot& store, const Vault& vault, std::uint64_t before,
                                        EventTypes types, std::size_t most, WallTime now);

}  // namespace events

}  // namespace soden::risk
