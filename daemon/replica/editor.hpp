#pragma once

#include <span>
#include <vector>

#include "daemon/replica/batch.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/replica/leftovers.hpp"
#include "daemon/replica/withdrawal.hpp"

namespace soden {

/// A change to this lender's list that is not yet published.
struct Draft {
  Change change;
  Withdrawals withdrawals;
  /// Set in the last step of a replacing import.
  std::optional<ImportSource> ends_replace;
};

/// Works out what requests mean for this lender's list, as one snapshot has it. It writes nothing, so a dry
/// run on any thread and the real thing on the writer's follow the same rules.
class Editor {
 public:
  /// Whether members hold a branch of this lender's feed that this node lacks. If they may, a request that
  /// changes nothing here is drafted all the same. A plain import is too large to restate unless that is
  /// likely.
  enum class Fork { none, possible, likely };

  Editor(const Store& store, MemberId self, const Roster& roster, Day today, Fork fork = Fork::none);

  /// Adds to the draft what `claims`, all of the batch's on some marks, call for. The draft must not yet
  /// touch their marks or aliases.
  void edit(Intent intent, const Batch& batch, std::span<const Claim> claims, Tally& tally);
  /// Throws Error `invalid_date` if adding the batch would leave an identifier unlisted, as already expired.
  void require_live(const Batch& batch);
  /// Takes those of `marks` that are still its own away from a source, or from imports with none. A listing
  /// goes when no other source has it.
  void drop_imported(SourceId source, std::span<const Mark> marks, Tally& tally);
  /// Notes that those held back have left a source's file. A hold ends when no other's may have it.
  void end_holds(const ImportSource& source, bool plain_imports_are_over, std::span<const Mark> marks,
                 Tally& tally);
  /// Leaves the holds of a source that is being removed to the others: some of them, from `first` on. Returns
  /// where to go on, if there are more.
  [[nodiscard]] std::optional<Mark> pass_on_holds(SourceId source, Mark first);
  void end_replace(const ImportSource& source) { draft_.ends_replace = source; }
  /// Puts back what the latest import found under each mark, unless it has been changed since. See undo.hpp.
  void restore(std::span<const Mark> marks, Tally& tally);
  /// Drops those of the marks that it added, unless they have been listed by hand since.
  void drop_added(std::span<const Mark> marks, Tally& tally);
  /// Each passes over a mark that has no live listing.
  void set_disputed(Mark mark, bool disputed);
  void withdraw(Mark mark);
  // These three move listings to other marks. See conversion.hpp.
  /// Lists under `to` what is live under `from`, with this epoch and these tags, unless a request has been
  /// there first.
  void copy(Mark from, Mark to, Mark open, std::uint8_t epoch, std::vector<Tag> tags);
  /// Drops `from` if its listing lives on under `to`. If it was withdrawn, so is `to`, and the hold passes
  /// to `open`, which outlasts every list key.
  void retire(Mark from, Mark to, Mark open);
  /// Whatever made their listings.
  void drop(std::span<const Mark> marks);

  /// Makes room in the draft, which is otherwise copied several times as it grows.
  void expect_listings(std::size_t count) { draft_.change.listed.reserve(count); }
  [[nodiscard]] const Draft& draft() const { return draft_; }
  [[nodiscard]] Leftovers leftovers(const Batch& batch, Tally& tally) {
    return find_leftovers(*store_, listings_, batch, today_, tally);
  }
  /// Returns the draft, in order, and starts another.
  [[nodiscard]] Draft take();

 private:
  /// The claims on one identifier, and what the list has of it under any epoch's mark.
  struct Case {
    std::span<const Claim> claims;
    std::span<const Batch::Alias> aliases;
    /// The marks that have rows, and the live listing among them: one made by hand first, and then the
    /// newest.
    std::vector<Mark> rows;
    std::optional<Listing> live;
    Shares shares;
    /// `live` is under an alias.
    bool moves = false;

    [[nodiscard]] Mark mark() const { return claims.front().mark; }
    [[nodiscard]] std::uint32_t first_line() const;
  };

  template <class Visit>
  void for_each_case(const Batch& batch, std::span<const Claim> claims, const Visit& visit);
  void look_up(Case& subject);
  void withdraw(std::uint8_t epoch, const Case& subject, Tally& tally);
  void list(Intent intent, const Batch& batch, const Case& subject, Tally& tally);
  /// Whether a file must leave a protective listing as it is, and not make it `next`.
  [[nodiscard]] bool is_protected(Intent intent, const Batch& batch, const Case& subject,
                                  const Listing& next) const;
  [[nodiscard]] Listing combine(Intent intent, std::uint8_t epoch, const Case& subject,
                                const std::optional<Listing>& old) const;
  /// The listing with the source's share as the claims have it.
  [[nodiscard]] std::pair<Listing, Shares> combine_shares(Intent intent, const Batch& batch,
                                                          const Case& subject) const;
  /// Notes that the source's file has an identifier which is held back.
  void join_hold(const ImportSource& source, const Case& subject);
  [[nodiscard]] Shares shares_of(Mark mark) const;
  [[nodiscard]] std::optional<Withdrawal> hold_on(Mark mark) const;
  /// The same for any mark of the identifier with that open one, unless it has been listed again since.
  [[nodiscard]] std::optional<Withdrawal> hold_on(Mark mark, Mark open) const;
  [[nodiscard]] bool is_held_back(const Case& subject);

  std::unique_ptr<Snapshot> store_;
  Table listings_;
  Day today_;
  Day default_expiry_;
  std::uint8_t default_category_ = 0;
  Precedence precedence_;
  bool has_listings_;
  bool has_withdrawals_;
  bool has_shares_;
  std::optional<std::uint8_t> guard_epoch_;
  Fork fork_;
  bool has_moves_ = false;
  Draft draft_;
};

}  // namespace soden
