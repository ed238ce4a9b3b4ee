#include "daemon/risk/watchlist.hpp"

#include <set>

#include "daemon/risk/event_writer.hpp"
#include "daemon/risk/guarded_book.hpp"
#include "daemon/risk/records.hpp"
#include "daemon/risk/watchers.hpp"

namespace soden::risk {

namespace watchlist {
namespace {

/// Walks the table beside the marks while the two are about as dense, and seeks where the table is denser. So
/// an import costs about one pass over the table, and a single listing one lookup.
void find_watched(Snapshot& store, Table table, std::span<const Mark> marks, std::set<Mark>& watched) {
  constexpr int rows_worth_a_seek = 16;
  while (!marks.empty()) {
    const std::span<const Mark> ascending{marks.begin(), std::is_sorted_until(marks.begin(), marks.end())};
    marks = marks.subspan(ascending.size());
    for (auto next = ascending.begin(); next != ascending.end();) {
      int rows_passed = 0;
      store.scan(table, *next, ascending.back(), [&](Mark mark, ByteView) {
        if (mark < *next) return ++rows_passed < rows_worth_a_seek;
        rows_passed = 0;
        while (*next < mark) ++next;
        if (*next == mark) watched.insert(mark);
        return true;
      });
      if (rows_passed < rows_worth_a_seek) break;
    }
  }
}

/// A listing that has gone, of which it is too soon to say whether it has moved.
struct Pending {
  MemberId lender = 0;
  Mark mark = 0;
  Listing listing;
};

std::vector<Pending> load_pending(Snapshot& store) {
  const auto record = store.get(table::meta, table::pending_events_key);
  if (!record) return {};
  return read_record<schema::PendingEvents>(*record, [&](auto in) {
    return codec::read_each(in.getEntries(), record->size(), [](auto one) {
      return Pending{one.getLender(), one.getMark(), Listing::from_row(codec::view(one.getListing()))};
    });
  });
}

void save(Transaction& store, const std::vector<Pending>& pending) {
  if (pending.empty()) return store.erase(table::meta, table::pending_events_key);
  Bytes row;
  store.put(table::meta, table::pending_events_key, codec::encode<schema::PendingEvents>([&](auto out) {
              codec::write_each(out.initEntries(codec::count(pending)), pending,
                                [&](auto one, const Pending& entry) {
                                  entry.listing.to_row(row);
                                  one.setLender(entry.lender);
                                  one.setMark(entry.mark);
                                  one.setListing(codec::blob(row));
                                });
            }));
}

/// Takes a mark out of the records of its borrowers' other identifiers.
void forget_partner(Transaction& store, Mark mark, const Watchers& watchers) {
  std::set<Mark> partners;
  for (const auto& [id, marks] : watchers.partners) partners.insert(marks.begin(), marks.end());
  for (const Mark partner : partners) {
    Watchers other = watchers_of(store, partner);
    for (auto& [id, marks] : other.partners) std::erase(marks, mark);
    save_watchers(store, partner, other);
  }
}

/// How many mark keys have come after that of an epoch.
std::size_t epochs_after(const Roster& roster, std::uint8_t epoch) {
  return std::ranges::count_if(roster.markings(), [&](const Marking& marking) {
    return marking.epoch > epoch && marking.epoch != roster.guard_epoch();
  });
}

}  // namespace

State state(Snapshot& store) {
  const auto record = store.get(table::meta, table::watch_state_key);
  if (!record) return {};
  return read_record<schema::WatchState>(*record, [](auto in) {
    return State{in.getIdentifiers(), in.getOldestEpoch(), in.getLastCursor()};
  });
}

std::uint64_t remove(Transaction& store, const Subjects& subjects) {
  std::uint64_t removed = 0;
  std::vector<Pending> pending = load_pending(store);
  for (const Subject& subject : subjects) {
    const Watchers watchers = watchers_of(store, subject.mark);
    removed = std::max<std::uint64_t>(removed, watchers.sealed_references.size());
    forget_partner(store, subject.mark, watchers);
    save_watchers(store, subject.mark, {});
    std::erase_if(pending, [&](const Pending& gone) { return gone.mark == subject.mark; });
  }
  save(store, pending);
  State next = state(store);
  next.identifiers -= std::min(removed, next.identifiers);
  save_state(store, next);
  return removed;
}

std::vector<std::string> references(Snapshot& store, const Vault& vault, Mark mark) {
  std::vector<std::string> found;
  for (const auto& [id, sealed] : watchers_of(store, mark).sealed_references)
    found.push_back(vault.open_text(sealed, table::watched));
  std::ranges::sort(found);
  return found;
}

std::vector<Mark> marks_of_reference(const Store& store, const Vault& vault, std::string_view reference) {
  const std::uint64_t id = vault.id_of(reference);
  std::vector<Mark> marks;
  scan_in_slices(store, table::watched, [&](Mark mark, ByteView record) {
    if (watchers_in(record).sealed_references.contains(id)) marks.push_back(mark);
  });
  return marks;
}

std::uint64_t remove_reference(Transaction& store, const Vault& vault, std::string_view reference,
                               std::span<const Mark> marks) {
  const std::uint64_t id = vault.id_of(reference);
  std::uint64_t removed = 0;
  for (const Mark mark : marks) {
    Watchers watchers = watchers_of(store, mark);
    if (watchers.sealed_references.erase(id) == 0) continue;
    if (watchers.newer_marks.empty()) ++removed;
    save_watchers(store, mark, watchers);
  }
  State next = state(store);
  next.identifiers -= std::min(removed, next.identifiers);
  save_state(store, next);
  return removed;
}

void notice_removal(Transaction& store, const Store& committed, const Roster& roster, const Markers& markers,
                    MemberId lender, WallTime now) {
  const auto earlier = committed.read();
  EventWriter events{store, roster, markers, lender, now, earlier.get()};
  earlier->scan(table::watched, 0, last_mark, [&](Mark mark, ByteView record) {
    const Covers covers = roster.guard_epoch() ? covers_of(*earlier, mark) : Covers{};
    const auto cover = covers.find(lender);
    const auto listing = cover != covers.end() ? cover->second.told : listing_in(*earlier, lender, mark);
    if (const auto type = what_happened(listing, std::nullopt, day_of(now)))
      events.write(*type, mark, *listing, watchers_in(record));
    return true;
  });
  save_state(store, events.next);
}

void notice(Transaction& store, const Store& committed, const Roster& roster, const Markers& markers,
            MemberId lender, const Effects& effects, WallTime now) {
  const auto watched_among = [&](std::initializer_list<std::span<const Mark>> runs) {
    std::set<Mark> found;
    for (const auto marks : runs) {
      find_watched(store, table::watched, marks, found);
      if (roster.guard_epoch()) find_watched(store, table::covered, marks, found);
    }
    return found;
  };
  const std::set<Mark> watched = watched_among({effects.added, effects.changed, effects.removed});
  if (watched.empty() && !store.get(table::meta, table::pending_events_key)) return;
  const std::set<Mark> maybe_moved = watched_among({effects.maybe_moved});

  const auto earlier = committed.read();
  EventWriter events{store, roster, markers, lender, now, earlier.get()};
  GuardedBook guarded{events};
  std::vector<Pending> pending = load_pending(store);
  for (const Mark mark : watched) {
    const auto before = listing_in(*earlier, lender, mark);
    if (guarded.notice(mark, before, maybe_moved.contains(mark))) continue;
    const auto after = listing_in(store, lender, mark);
    const auto type = what_happened(before, after, day_of(now));
    if (!type) continue;
    const Listing& listing = after ? *after : *before;
    const Watchers watchers = watchers_of(store, mark);
    const std::size_t later_epochs = epochs_after(roster, listing.epoch);
    if (type != Event::Type::withdrawn || later_epochs == 0 || !maybe_moved.contains(mark)) {
      events.write(*type, mark, listing, watchers);
    } else if (watchers.newer_marks.size() >= later_epochs) {
      pending.push_back({lender, mark, listing});
    }
  }

  const auto lender_state = store.get(table::lender_states, lender);
  const bool is_whole = !lender_state || !LenderState::decode(*lender_state).feed.partial;
  std::erase_if(pending, [&](const Pending& gone) {
    if (gone.lender != lender || !is_whole) return roster.find(gone.lender) == nullptr;
    const Watchers watchers = watchers_of(store, gone.mark);
    const auto lists = [&](Mark mark) {
      return live_listing(store, table::listings(lender), mark, day_of(now)).has_value();
    };
    if (!lists(gone.mark) && std::ranges::none_of(watchers.newer_marks, lists))
      events.write(Event::Type::withdrawn, gone.mark, gone.listing, watchers);
    return true;
  });
  save(store, pending);
  save_state(store, events.next);
}

}  // namespace watchlist
}  // namespace soden::risk
