#include "daemon/replica/own_feed.hpp"

#include "daemon/replica/undo.hpp"

namespace soden {

void OwnFeed::append(const Update& update, const Change& change, const Withdrawals& withdrawals) {
  const MemberId self = replica_.self();
  const Day today = replica_.today();
  replica_.change_own([&](Transaction& transaction, LenderState& next, LocalState& local) {
    if (next.feed.fit(update) == Fit::jump) local.must_skip = false;
    if (update.header().part == 0) {
      Divergence touches;
      touches.add(transaction, table::listings(self), change, withdrawals, today);
      journal::record(transaction, update.head(), std::move(touches), today);
    }
    apply_own_records(transaction, self, next.feed, update, change, withdrawals, today);
    ListWriter writer{transaction, self, next};
    writer.apply(update, change, today);
    if (!writer.effects().added.empty()) replica_.check_limits(self, next);
    return writer.effects();
  });
}

void OwnFeed::extend_branch(std::span<const Update> updates) {
  const LenderState before = branch_.lender_state;
  try {
    replica_.committer.commit([&](Transaction& transaction) {
      if (before.feed.head.seq == 0) clear_lender(transaction, table::branch);
      for (const Update& update : updates) {
        const Change change = Change::open(update, replica_.roster(), replica_.keyring(), true);
        branch_.extend(transaction, update, change, identity_, replica_.feed(replica_.self()),
                       replica_.today());
      }
    });
  } catch (...) {
    branch_.lender_state = before;  // What else it has noted will be true again when the updates come again.
    throw;
  }
}

void OwnFeed::merge_branch() {
  replica_.change_own([&](Transaction& transaction, LenderState& next, LocalState& local) {
    Effects effects = merge_branch_into(transaction, replica_.self(), next, branch_, local,
                                        replica_.roster().precedence(), replica_.today());
    clear_lender(transaction, table::branch);
    // The branch may hold later imports than the one that this store remembers.
    undo::forget(transaction);
    return effects;
  });
  ++merges_;
  drop_branch();
}

void OwnFeed::overrule(const std::vector<Head>& heads) {
  replica_.change_own([&](Transaction&, LenderState& next, LocalState& local) {
    local.withdrawals_lost |= std::exchange(local.progress.own_feed_missing, false) || !heads.empty();
    std::vector<Coverage> others;
    others.reserve(heads.size());
    for (const Head& head : heads) others.push_back({head.incarnation, head.seq});
    supersede(next, others, Feed{}.unused_numbers());
    return Effects{};
  });
}

void OwnFeed::tidy(std::uint64_t confirmed) {
  const std::uint64_t max_bytes = (64 << 20) + 16 * replica_.lender_state(replica_.self()).contents.rows();
  bool abandoned_branch = false;
  {
    const auto snapshot = replica_.store().read();
    if (branch().head.seq == 0) abandoned_branch = has_rows(*snapshot, table::feed(table::branch));
    if (!abandoned_branch && !journal::can_trim(*snapshot, confirmed, replica_.today(), max_bytes)) return;
  }
  replica_.committer.commit([&](Transaction& transaction) {
    journal::trim(transaction, confirmed, replica_.today(), max_bytes);
    if (abandoned_branch) clear_lender(transaction, table::branch);
  });
}

}  // namespace soden
