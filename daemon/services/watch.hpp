#pragma once

#include "daemon/risk/watchlist.hpp"
#include "daemon/services/file_intake.hpp"

namespace soden::service {

// Each returns how many identifiers it added, or removed.
std::uint64_t watch(Node& node, const Person& person, const std::string& reference, const risk::Actor& actor);
std::uint64_t unwatch(Node& node, const Person& person, const risk::Actor& actor);
/// For one borrower alone. With no identifiers it reads the whole book for all of that borrower's.
std::uint64_t unwatch_reference(Node& node, const std::string& reference, const Person& person,
                                const risk::Actor& actor);

/// In pairs of a borrower and an identifier.
struct BookChange {
  /// A replacement counts all that the file has.
  std::uint64_t added = 0;
  std::uint64_t fresh = 0;
  std::uint64_t dropped = 0;
};
/// Writes what differs, in steps between which the node goes on working. After a crash, the same call
/// completes it. Unless `confirmed`, throws `confirmation_required` if `replace` would drop over a fifth of
/// the book.
BookChange watch_file(Node& node, FileIntake& file, bool replace, bool confirmed, const risk::Actor& actor);

[[nodiscard]] std::uint64_t identifiers_watched(const Node& node);
[[nodiscard]] std::vector<risk::Event> events_after(const Node& node, std::uint64_t cursor,
                                                    risk::EventTypes types, std::size_t most);

}  // namespace soden::service
