#include "daemon/risk/guarded_book.hpp"

#include <algorithm>

namespace soden::risk::watchlist {

GuardedView::GuardedView(Snapshot& store, const Roster& roster, MemberId lender, Day today)
    : store_{store},
      lender_{lender},
      today_{today},
      state_{LenderState::load(store, lender)},
      keys_{state_.guarding.key_ids()},
      open_epoch_{roster.open_marking().epoch},
      book_is_current_{!is_guarded() || state_.guarding.epochs.back() <= state(store).oldest_epoch} {}

bool GuardedView::concerns(const Watchers& watchers) const {
  return is_guarded() && (watchers.newer_marks.empty() || state_.guarding.epochs.front() < open_epoch_);
}

bool GuardedView::has_every_key(const Cover& cover) const {
  return std::ranges::all_of(keys_, [&](ListKeyId key) { return cover.marks.contains(key); });
}

std::optional<Listing> GuardedView::listing_of(Mark open, const Cover& cover) const {
  std::optional<Listing> found = listing_in(store_, lender_, open);
  for (const ListKeyId key : keys_) {
    const auto mark = cover.marks.find(key);
    auto listing = mark == cover.marks.end() ? std::nullopt : listing_in(store_, lender_, mark->second);
    if (listing && (!found || listing->is_live(today_))) found = std::move(listing);
  }
  return found;
}

GuardedView::Outcome GuardedView::reconcile(Mark open, const Watchers& watchers, Cover cover,
                                            bool was_withdrawn) const {
  std::erase_if(cover.marks, [&](const auto& entry) { return std::ranges::count(keys_, entry.first) == 0; });
  std::optional<Listing> listing = listing_of(open, cover);
  auto event = what_happened(cover.told, listing, today_);
  if (event == Event::Type::withdrawn && !listing && !was_withdrawn) {
    bool is_in_sight = !state_.feed.partial && !state_.guarding.has_lost_key() &&
                       (!concerns(watchers) || has_every_key(cover)) &&
                       (book_is_current_ || !watchers.newer_marks.empty());
    for (const Mark newer : watchers.newer_marks) {
      const Cover its_cover = covers_of(store_, newer)[lender_];
      is_in_sight &= has_every_key(its_cover);
      if (listing_of(newer, its_cover)) event.reset();
    }
    if (event && !is_in_sight) return {std::move(cover)};
  }
  if (!is_guarded()) return {std::nullopt, event};
  // Only what an event shows is kept, so that a move to another mark changes nothing.
  if (listing)
    listing = {.category = listing->category,
               .disputed = listing->disputed,
               .listed = listing->listed,
               .expires = listing->expires,
               .facts = listing->facts};
  cover.told = std::move(listing);
  return {std::move(cover), event};
}

void GuardedBook::settle(Mark open, Covers covers, bool was_withdrawn) {
  const Watchers watchers = watchers_of(events_.store, open);
  const Cover before = covers[events_.lender];
  const auto [after, event] = list_.reconcile(open, watchers, before, was_withdrawn);
  covers.erase(events_.lender);
  if (after && *after != Cover{}) covers[events_.lender] = *after;
  save_covers(events_.store, open, covers);
  if (event) {
    const auto listing = after ? after->told : listing_in(events_.store, events_.lender, open);
    events_.write(*event, open, listing ? *listing : before.told.value(), watchers);
  }
}

bool GuardedBook::notice(Mark mark, const std::optional<Listing>& before, bool may_have_moved) {
  if (!events_.roster.guard_epoch()) return false;
  const auto behind = covered_by(events_.store, mark);
  if (!list_.is_guarded() && settled_.contains(mark)) return true;
  Covers covers = covers_of(events_.store, behind.value_or(mark));
  if (!covers.contains(events_.lender)) {
    if (behind || !list_.is_guarded()) return behind.has_value();
    covers[events_.lender].told = before;
  }
  settled_.insert(behind.value_or(mark));
  settle(behind.value_or(mark), std::move(covers),
         before && !may_have_moved && !listing_in(events_.store, events_.lender, mark));
  return true;
}

bool GuardedBook::cover(Mark open, MarkCache& cache) {
  if (!events_.store.get(table::watched, open)) return false;
  Covers covers = covers_of(events_.store, open);
  Cover& cover =
      covers.try_emplace(events_.lender, Cover{.told = listing_in(events_.store, events_.lender, open)})
          .first->second;
  for (const ListKeyId key : list_.keys()) {
    if (const auto mark = cache.find(key, open)) cover.marks[key] = *mark;
  }
  const bool is_covered = list_.has_every_key(cover);
  settle(open, std::move(covers), false);
  return is_covered;
}

BookSlice::BookSlice(Snapshot& store, const Roster& roster, const std::vector<MemberId>& listers,
                     const std::vector<MemberId>& askable, Mark first, Day today) {
  constexpr std::size_t max_rows = 65'536;
  constexpr std::size_t max_writes = 2048;
  std::map<MemberId, GuardedView> lists;
  for (const auto& [id, member] : roster.members()) lists.try_emplace(id, store, roster, id, today);
  std::size_t rows = 0;
  std::size_t writes = 0;
  store.scan(table::watched, first, last_mark, [&](Mark open, ByteView record) {
    if (rows++ == max_rows || writes >= max_writes) {
      next = open;
      return false;
    }
    const auto note = [&](std::vector<Mark>& marks) {
      marks.push_back(open);
      ++writes;
    };
    const Watchers watchers = watchers_in(record);
    Covers covers = covers_of(store, open);
    for (const auto& [lender, cover] : covers) {
      const auto list = lists.find(lender);
      if (list == lists.end() || list->second.reconcile(open, watchers, cover, false).cover != cover)
        note(unsettled[lender]);
    }
    for (const MemberId lender : listers) {
      const GuardedView& list = lists.at(lender);
      if (!list.concerns(watchers)) continue;
      ++coverage[lender].watched;
      if (list.has_every_key(covers[lender])) {
        ++coverage[lender].covered;
      } else if (std::ranges::count(askable, lender) > 0) {
        note(uncovered[lender]);
      }
    }
    return true;
  });
}

std::map<MemberId, std::uint64_t> BookSlice::write(Transaction& store, const Finder& finder,
                                                   WallTime now) const {
  const auto view = finder.view();
  const Roster& roster = *view->roster;
  std::map<MemberId, std::uint64_t> gained;
  for (const auto* work : {&uncovered, &unsettled}) {
    for (const auto& [lender, marks] : *work) {
      if (roster.find(lender) == nullptr) {
        for (const Mark open : marks) {
          Covers covers = covers_of(store, open);
          covers.erase(lender);
          save_covers(store, open, covers);
        }
        continue;
      }
      EventWriter events{store, roster, view->markers, lender, now};
      GuardedBook book{events};
      for (const Mark open : marks) {
        if (book.cover(open, finder.cache()) && work == &uncovered) ++gained[lender];
      }
      save_state(store, events.next);
    }
  }
  return gained;
}

}  // namespace soden::risk::watchlist
