#include "daemon/risk/event_writer.hpp"

#include <algorithm>
#include <tuple>

#include "daemon/risk/covers.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk::watchlist {

namespace {

/// A lender's live listings of the identifier with a watched mark, under that or its guarded ones.
std::map<Mark, Listing> listings_of_watched(Snapshot& store, MemberId lender, Mark open, Day today) {
  std::vector<Mark> marks{open};
  Covers covers = covers_of(store, open);
  for (const auto& [key, mark] : covers[lender].marks) marks.push_back(mark);
  std::map<Mark, Listing> listings;
  for (const Mark mark : marks) {
    if (auto listing = live_listing(store, table::listings(lender), mark, today))
      listings[mark] = std::move(*listing);
  }
  return listings;
}

/// Whether any of `listings` was made with one of `national_ids`.
bool are_paired(const std::map<Mark, Listing>& listings, const std::map<Mark, Listing>& national_ids,
                const Markers& markers) {
  for (const auto& [mark, listing] : listings) {
    for (const auto& national_id : national_ids) {
      if (listing.has_tag_of(mark, national_id.first, markers)) return true;
    }
  }
  return false;
}

}  // namespace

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
    return std::tie(one.category, one.listed, one.expires, one.disputed, one.facts);
  };
  return shown(*before) != shown(*after) ? std::optional{Event::Type::changed} : std::nullopt;
}

std::uint64_t next_cursor(State& state, WallTime now) {
  return state.last_cursor = std::max<std::uint64_t>(state.last_cursor, events::cursor_at(now)) + 1;
}

void EventWriter::write(Event::Type type, Mark mark, const Listing& listing, const Watchers& watchers) {
  const bool is_gone = type == Event::Type::withdrawn || type == Event::Type::expired;
  const auto listings_of = [&](Mark open) {
    return listings_of_watched(is_gone && earlier != nullptr ? *earlier : store, lender, open,
                               std::min(day_of(now), listing.expires));
  };
  const auto own = watchers.partners.empty() ? std::map<Mark, Listing>{} : listings_of(mark);
  const auto bears_it_out = [&](Mark partner) {
    return watchers.kind == Kind::national_id ? are_paired(listings_of(partner), own, markers)
                                              : are_paired(own, listings_of(partner), markers);
  };
  for (const auto& borrower : watchers.sealed_references) {
    const auto partners = watchers.partners.find(borrower.first);
    const bool same_person =
        partners != watchers.partners.end() && std::ranges::any_of(partners->second, bears_it_out);
    store.put(table::events, next_cursor(next, now), codec::encode<schema::Event>([&](auto out) {
                out.setType(static_cast<std::uint8_t>(type));
                out.setTime(milliseconds_of(now));
                out.setMark(mark);
                out.setKind(static_cast<std::uint8_t>(watchers.kind));
                out.setSealedReference(codec::blob(borrower.second));
                out.setLender(roster.find(lender)->name);
                out.setCategory(roster.categories().at(listing.category).name);
                out.setFacts(listing.facts.packed());
                out.setProtective(roster.categories().at(listing.category).is_protective);
                out.setListed(number_of(listing.listed));
                out.setExpires(number_of(listing.expires));
                out.setDisputed(listing.disputed);
                out.setSamePerson(same_person);
              }));
  }
}

}  // namespace soden::risk::watchlist
