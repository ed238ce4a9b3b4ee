#include "daemon/replica/branch_merge.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace soden {
namespace {

/// Calls `visit` with each key that any of the tables has, in order. It may write rows under that key.
template <class Visit>
void for_each_key(Transaction& store, std::initializer_list<Table> tables, const Visit& visit) {
  constexpr std::size_t keys_per_slice = 1 << 16;
  std::vector<std::uint64_t> keys;
  for (std::uint64_t first = 0;;) {
    std::uint64_t last = last_key;
    keys.clear();
    for (const Table table : tables) {
      const std::ptrdiff_t before = std::ssize(keys);
      store.scan(table, first, last, [&](std::uint64_t key, ByteView) {
        keys.push_back(key);
        if (keys.size() - before == keys_per_slice) last = key;
        return key != last;
      });
      std::ranges::inplace_merge(keys, keys.begin() + before);
    }
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    std::for_each(keys.begin(), std::ranges::upper_bound(keys, last), visit);
    if (last == last_key) return;
    first = last + 1;
  }
}

/// The newest that its listings are made from.
std::size_t newest_open_epoch(const LenderState& lender_state) {
  if (!lender_state.guarding.epochs.empty()) return lender_state.guarding.epochs.back();
  return std::max<std::size_t>(lender_state.contents.rows_by_epoch.size(), 1) - 1;
}

/// One side of a fork.
struct Side {
  MemberId tables = 0;
  const LenderState& lender_state;
  const Divergence& divergence;
  bool shows_withdrawals = true;
  bool has_withdrawals = false;
};

/// What one side has of one mark: a listing, a withdrawal or nothing.
struct State {
  const Side& side;
  Mark mark = 0;
  std::optional<Listing> listing;
  Shares shares;
  std::optional<Withdrawal> withdrawal;
  /// The replacing imports that have a say in the mark are later here than all that the other side did.
  bool replaced_last = false;

  State(Snapshot& store, const Side& of, Mark key) : side{of}, mark{key} {
    if (const auto row = store.get(table::listings(side.tables), mark)) listing = Listing::from_row(*row);
    if (listing) shares = shares_in(store, table::shares_of(side.tables), mark);
    if (side.has_withdrawals) withdrawal = withdrawal_in(store, table::withdrawals_of(side.tables), mark);
  }

  [[nodiscard]] bool is_by_hand() const { return listing && listing->by_hand; }
  [[nodiscard]] bool is_imported() const { return listing && !listing->by_hand; }
  [[nodiscard]] bool was_requested() const {
    return std::ranges::binary_search(side.divergence.touched, mark);
  }
  [[nodiscard]] bool was_withdrawn() const {
    return std::ranges::binary_search(side.divergence.withdrawn, mark);
  }
  [[nodiscard]] bool is_touched() const { return was_requested() || (replaced_last && !is_by_hand()); }
  [[nodiscard]] bool may_be_touched() const { return !side.divergence.is_whole || is_touched(); }
  [[nodiscard]] bool is_news_to(const State& other) const {
    return withdrawal && !other.side.lender_state.feed.includes(withdrawal->origin);
  }
};

/// Settles marks by the rules in the header, and counts what the operator must be told.
struct Arbiter {
  Day today;
  Precedence precedence;
  /// Listings asked for on one side that a withdrawal on the other has undone.
  std::uint64_t undone = 0;
  std::uint64_t guessed = 0;
  /// Withdrawals that name no mark in an epoch that the other side has listings in.
  std::uint64_t outrun = 0;

  const State& settle(const State& ours, const State& theirs) {
    for (const auto& [one, other] : {std::pair{&ours, &theirs}, std::pair{&theirs, &ours}}) {
      if (one->is_news_to(*other) && one->withdrawal->epoch < newest_open_epoch(other->side.lender_state))
        ++outrun;
    }
    if (ours.withdrawal && theirs.withdrawal) return between_withdrawals(ours, theirs);
    if (ours.withdrawal) return against_withdrawal(ours, theirs);
    if (theirs.withdrawal) return against_withdrawal(theirs, ours);
    return between_listings(ours, theirs);
  }

  static const State& between_withdrawals(const State& ours, const State& theirs) {
    if (ours.is_news_to(theirs)) return ours;
    if (theirs.is_news_to(ours)) return theirs;
    // Both know of it, and a side that has ended the hold is the later.
    return ours.withdrawal->held ? theirs : ours;
  }

  const State& against_withdrawal(const State& withdrawn, const State& other) {
    // With the hold over, the later file decides.
    if (!withdrawn.withdrawal->held && other.is_imported()) {
      if (other.replaced_last) return other;
      if (withdrawn.replaced_last) return withdrawn;
    }
    if (!other.may_be_touched()) return withdrawn;
    if (!withdrawn.is_news_to(other))
      return other.listing || other.side.shows_withdrawals ? other : withdrawn;
    if (other.listing && other.listing->is_live(today) && withdrawn.side.tables == table::branch) ++undone;
    return withdrawn;
  }

  const State& between_listings(const State& ours, const State& theirs) {
    const bool are_alike =
        ours.listing == theirs.listing && (ours.shares == theirs.shares || theirs.shares.empty());
    if (are_alike || !theirs.may_be_touched()) return ours;
    if (!ours.may_be_touched()) return theirs;
    const auto is_victim = [&](const State& one, const State& other) {
      return one.is_by_hand() && one.listing->is_live(today) && precedence.protects(one.listing->category) &&
             !other.is_by_hand() && !other.was_withdrawn();
    };
    if (is_victim(ours, theirs)) return ours;
    if (is_victim(theirs, ours)) return theirs;
    const auto is_protected = [&](const State& one, const State& other) {
      const bool was_taken_over = !other.shares.empty() && other.is_touched() && !one.is_touched();
      return !was_taken_over && one.is_by_hand() && one.listing->is_live(today) && !other.is_by_hand() &&
             !other.was_withdrawn();
    };
    if (!ours.is_touched() && !theirs.is_touched()) ++guessed;
    const bool takes_over = ours.replaced_last && !ours.shares.empty();
    if (takes_over || is_protected(ours, theirs)) return ours;
    if (is_protected(theirs, ours)) return theirs;
    if (ours.is_touched()) return ours;
    if (theirs.is_touched() || !ours.listing) return theirs;
    return theirs.listing && theirs.listing->expires > ours.listing->expires ? theirs : ours;
  }

  void report(LocalState& local, const Head& branch) const {
    const auto tell = [&](std::uint64_t count, std::string_view what) {
      if (count > 0)
        local.add_notice(fmt::format(
            "this lender's list was merged with its updates up to number {}, which a peer had: {} {}",
            branch.seq, count, what));
    };
    tell(undone,
         "identifiers were withdrawn there, and stay withdrawn even if they have been listed here since; add "
         "again any that should be listed");
    tell(guessed,
         "identifiers differ with no record of which side changed them, and stay listed; run the replacing "
         "import, and repeat recent corrections");
    tell(outrun,
         "withdrawals may have been made without a newer mark key that the other side had moved to; repeat "
         "the withdrawals made since the two parted");
  }
};

bool includes_history(const Feed& branch, const Feed& own) {
  return std::ranges::all_of(own.lineage, [&](const Coverage& coverage) {
    return branch.covers({own.head.term, coverage.seq, coverage.incarnation});
  });
}

std::vector<Range> intersection_of(const std::vector<Range>& some, const std::vector<Range>& others) {
  std::vector<Range> common;
  for (const Range& one : some) {
    for (const Range& other : others) {
      const Range both{std::max(one.first, other.first), std::min(one.last, other.last)};
      if (both.first <= both.last) common.push_back(both);
    }
  }
  return common;
}

}  // namespace

void Branch::extend(Transaction& store, const Update& update, const Change& change, const Identity& identity,
                    const Feed& own, Day today) {
  const UpdateHeader& header = update.header();
  const bool is_news = !own.includes({header.incarnation, header.seq});
  const bool jumps = lender_state.feed.fit(update) == Fit::jump;
  if (jumps) {
    divergence.is_whole &=
        std::ranges::all_of(header.covers, [&](const Coverage& covered) { return own.includes(covered); });
  }
  const auto opened = Withdrawals::open(change.sealed, identity);
  if (!opened || (header.part != 0 && (jumps || lender_state.feed.partial) && !change.states_withdrawals)) {
    shows_withdrawals = false;
    hides_news |= is_news;
  }
  // It may have ended any hold so far. Without them, a replacing import asks before it lists anyone.
  if (!opened) store.clear(table::withdrawals_of(table::branch));
  const Withdrawals withdrawals = opened.value_or(Withdrawals{});
  // With nothing of its own, a node takes the branch as it is, and need not remember millions of marks.
  if (own.head.seq == 0) {
    divergence.is_whole = false;
  } else if (header.part == 0 && is_news) {
    divergence.add(store, table::listings(table::branch), change, withdrawals, today);
  }
  apply_own_records(store, table::branch, lender_state.feed, update, change, withdrawals, today);
  ListWriter{store, table::branch, lender_state}.apply(update, change, today);
}

void supersede(LenderState& own, const std::vector<Coverage>& other, const std::vector<Range>& unused) {
  Feed& feed = own.feed;
  feed.skipped = intersection_of(feed.unused_numbers(), unused);
  // The last is open, and a short range is the least likely to hold another branch's numbers.
  while (feed.skipped.size() > max_skipped) {
    feed.skipped.erase(std::ranges::min_element(feed.skipped, {},
                                                [](const Range& range) { return range.last - range.first; }));
  }
  for (const Coverage& coverage : other) feed.cover(coverage);
  feed.partial = true;
  feed.checkpoint.reset();
}

Effects merge_branch_into(Transaction& store, MemberId self, LenderState& own, Branch& branch,
                          LocalState& local, const Precedence& precedence, Day today) {
  const Feed& other = branch.lender_state.feed;
  const bool forked = !includes_history(other, own.feed);
  const Divergence divergence = forked ? journal::divergence_from(store, other) : Divergence{};
  branch.divergence.sort();
  // Without a fork, whatever differs is the branch's doing.
  if (!forked) branch.divergence.is_whole = false;
  const LenderState before = own;
  const Side our_side{self, before, divergence, !local.withdrawals_lost, has_rows(store, table::withdrawals)};
  const Side their_side{table::branch, branch.lender_state, branch.divergence, branch.shows_withdrawals,
                        has_rows(store, table::withdrawals_of(table::branch))};

  // Where both sides withdrew a mark, a third branch that has heard of only one must not undo the other. So
  // the joint record comes from the merge itself, which enters the lineage as if it were an incarnation.
  const Coverage merge_origin{own.feed.head.digest ^ other.head.digest, other.head.seq};
  const auto replaced_last = [&](SourceId source) {
    const auto last = local.replaced.find(source);
    return forked && !branch.hides_news && last != local.replaced.end() && !other.includes(last->second);
  };
  Arbiter arbiter{today, precedence};
  ListWriter list{store, self, own};
  std::vector<Mark> yielded;
  Bytes row;
  const auto merge = [&](Mark mark) {
    State ours{store, our_side, mark};
    const State theirs{store, their_side, mark};
    const Shares& shares = theirs.is_imported() ? theirs.shares : ours.shares;
    const bool has_yielded = std::ranges::binary_search(divergence.yielded, mark);
    ours.replaced_last =
        !has_yielded && (shares.empty() ? replaced_last(no_source)
                                        : std::ranges::all_of(shares, replaced_last, &Share::source));
    // A source took it over there, and that source's later file here has left it out.
    if (ours.replaced_last && ours.is_by_hand() && !ours.was_requested() && !theirs.shares.empty() &&
        theirs.was_requested())
      return list.erase(mark);
    const State& winner = arbiter.settle(ours, theirs);
    if (ours.is_news_to(theirs) && theirs.is_news_to(ours)) {
      const Withdrawal both{merge_origin, today, std::max(ours.withdrawal->epoch, theirs.withdrawal->epoch),
                            ours.withdrawal->held || theirs.withdrawal->held};
      store.put(table::withdrawals, mark, both.to_row());
      own.feed.cover(merge_origin);
    }
    if (&winner == &ours) return;
    const bool was_passed_over = forked && (ours.is_by_hand() || (ours.withdrawal && ours.withdrawal->held));
    if (ours.was_requested() || was_passed_over) yielded.push_back(mark);
    if (theirs.listing) theirs.listing->to_row(row);
    theirs.listing ? list.put(mark, row) : list.erase(mark);
    put_shares(store, table::shares, mark, theirs.shares);
    if (theirs.withdrawal) store.put(table::withdrawals, mark, theirs.withdrawal->to_row());
    if (!theirs.withdrawal && ours.withdrawal) store.erase(table::withdrawals, mark);
  };
  for_each_key(store,
               {table::listings(self), table::listings(table::branch), table::withdrawals,
                table::withdrawals_of(table::branch)},
               merge);

  if (forked) {
    // A withdrawal that was undone has left no record of its epoch.
    const auto is_undone = [&](Mark mark) { return !store.get(table::withdrawals, mark); };
    if (newest_open_epoch(branch.lender_state) > 0)
      arbiter.outrun += std::ranges::count_if(divergence.withdrawn, is_undone);
    arbiter.report(local, other.head);
    if (!own.guarding.marks_like(branch.lender_state.guarding)) {
      local.add_notice(
          "this lender's list was merged with updates that guard it differently, so an identifier may be "
          "listed that one side had dropped; run the replacing import, repeat recent withdrawals, and see "
          "`soden guard status`");
    }
    own.guarding = merge_guardings(own.guarding, branch.lender_state.guarding);
    supersede(own, other.lineage, other.unused_numbers());
  } else {
    store.clear(table::feed(self));
    for_each_key(store, {table::feed(table::branch)}, [&](std::uint64_t seq) {
      store.put(table::feed(self), seq, copy_of(store.get(table::feed(table::branch), seq).value()));
    });
    own = branch.lender_state;
  }
  local.withdrawals_lost |= branch.hides_news;
  if (branch.hides_news) local.vetted.clear();
  journal::record_merge(store, own.feed.lineage.back().seq, other.head, yielded, today);
  return list.effects();
}

}  // namespace soden
