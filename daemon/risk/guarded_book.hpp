#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "daemon/replica/finder.hpp"
#include "daemon/replica/lender_state.hpp"
#include "daemon/risk/covers.hpp"
#include "daemon/risk/event_writer.hpp"

namespace soden::risk::watchlist {

// In a guarded list an identifier's listing may be under any of several marks, may move between them, and is
// seen only once the mark has been obtained. So its events come from comparing what the list has under all of
// them with what was last told.

/// One lender's list, as it bears on watched marks.
class GuardedView {
 public:
  GuardedView(Snapshot& store, const Roster& roster, MemberId lender, Day today);

  [[nodiscard]] bool is_guarded() const { return !state_.guarding.keys.empty(); }
  /// Whether the list may hold anything under guarded marks of this one.
  [[nodiscard]] bool concerns(const Watchers& watchers) const;
  [[nodiscard]] bool has_every_key(const Cover& cover) const;

  struct Outcome {
    /// Empty if nothing need be kept.
    std::optional<Cover> cover;
    std::optional<Event::Type> event;
  };
  /// A listing that has gone raises no event while it may have moved out of sight, unless it `was_withdrawn`.
  [[nodiscard]] Outcome reconcile(Mark open, const Watchers& watchers, Cover cover, bool was_withdrawn) const;

  [[nodiscard]] const std::vector<ListKeyId>& keys() const { return keys_; }

 private:
  [[nodiscard]] std::optional<Listing> listing_of(Mark open, const Cover& cover) const;

  Snapshot& store_;
  MemberId lender_;
  Day today_;
  LenderState state_;
  std::vector<ListKeyId> keys_;
  std::uint8_t open_epoch_;
  /// The book has every borrower's mark in each epoch that the list uses.
  bool book_is_current_;
};

/// Raises the events of one lender's guarded list.
class GuardedBook {
 public:
  explicit GuardedBook(EventWriter& events)
      : events_{events}, list_{events.store, events.roster, events.lender, day_of(events.now)} {}

  /// Takes a watched or covered mark whose row was `before`. False if it is an open list's, and so not for
  /// this to tell of.
  [[nodiscard]] bool notice(Mark mark, const std::optional<Listing>& before, bool may_have_moved);
  /// Stores what `cache` has for a watched mark, and tells of what that shows. Returns whether it is covered.
  bool cover(Mark open, MarkCache& cache);

 private:
  void settle(Mark open, Covers covers, bool was_withdrawn);

  EventWriter& events_;
  GuardedView list_;
  /// A list that has just been opened may show one identifier under two marks, and the first ends its cover.
  std::set<Mark> settled_;
};

/// Of the watched marks that a guarded list may hold, how many this node would see it list.
struct Coverage {
  std::uint64_t watched = 0;
  std::uint64_t covered = 0;
};

/// What a stretch of the book needs, few enough for one commit.
struct BookSlice {
  std::map<MemberId, Coverage> coverage;
  std::map<MemberId, std::vector<Mark>> uncovered;
  /// Those that have an event to raise, or something to forget.
  std::map<MemberId, std::vector<Mark>> unsettled;
  std::optional<Mark> next;

  /// It counts for `listers`, and gathers the uncovered marks of those that are `askable`.
  BookSlice(Snapshot& store, const Roster& roster, const std::vector<MemberId>& listers,
            const std::vector<MemberId>& askable, Mark first, Day today);

  /// Returns how many of each lender's `uncovered` are now covered.
  std::map<MemberId, std::uint64_t> write(Transaction& store, const Finder& finder, WallTime now) const;
};

}  // namespace soden::risk::watchlist
