#include "daemon/risk/event_writer.hpp"

#include <algorithm>
#include <tuple>

#include "daemon/risk/records.hpp"

namespace soden::risk::watchlist {

std::optional<Listing> listing_in(Snapshot& store, MemberId lender, Mark mark) {
  const auto row = store.get(table::listings(lender), mark);
  return row ? std::optional{Listing::from_row(*row)} : std::nullopt;
}

std::optional<Event::Type> what_happened(const std::optional<Listing>& before,
                                         const std::optional<Listing>& after, Day today) {
  const bool was_live = before && before->is_live(today);
  if (!after || !after->is_live(today)) {
    if (was_live) return Event::Type::withdrawn;
    return before && !after ? std::optional{Event::Type::expired} : std::nullopt;
  }
  if (!was_live) return Event::Type::listed;
  const auto shown = [](const Listing& one) {
    return std::tie(one.category, one.listed, one.expires, one.disputed);
  };
  return shown(*before) != shown(*after) ? std::optional{Event::Type::changed} : std::nullopt;
}

std::uint64_t next_cursor(State& state, WallTime now) {
  return state.last_cursor = std::max<std::uint64_t>(state.last_cursor, milliseconds_of(now) * 1000) + 1;
}

void EventWriter::write(Event::Type type, Mark mark, const Listing& listing, const Watchers& watchers) {
  for (const auto& borrower : watchers.sealed_references) {
    store.put(table::events, next_cursor(next, now), codec::encode<schema::Event>([&](auto out) {
                out.setType(static_cast<std::uint8_t>(type));
                out.setTime(milliseconds_of(now));
                out.setMark(mark);
                out.setKind(static_cast<std::uint8_t>(watchers.kind));
                out.setSealedReference(codec::blob(borrower.second));
                out.setLender(roster.find(lender)->name);
                out.setCategory(roster.categories().at(listing.category));
                out.setListed(number_of(listing.listed));
                out.setExpires(number_of(listing.expires));
                out.setDisputed(listing.disputed);
              }));
  }
}

}  // namespace soden::risk::watchlist
