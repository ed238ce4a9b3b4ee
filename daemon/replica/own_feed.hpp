#pragma once

#include "daemon/replica/branch_merge.hpp"
#include "daemon/replica/replica.hpp"

namespace soden {

/// What only this lender's own node does to its feed in the replica: it commits new updates with their
/// journal and withdrawals, and gathers and merges a branch that a disaster has left at its peers.
class OwnFeed final : public BranchLedger {
 public:
  OwnFeed(Replica& replica, const Identity& identity) : replica_{replica}, identity_{identity} {}

  /// Commits the next update, whose plaintext is `change`, with `withdrawals` sealed in it.
  void append(const Update& update, const Change& change, const Withdrawals& withdrawals);
  /// Has the feed owe a checkpoint that overrules these heads, unseen.
  void overrule(const std::vector<Head>& heads);
  /// Forgets how the updates up to `confirmed`, which every member holds, came about, and any branch that was
  /// abandoned.
  void tidy(std::uint64_t confirmed);

  [[nodiscard]] const Feed& branch() const override { return branch_.lender_state.feed; }
  void extend_branch(std::span<const Update> updates) override;
  /// The rows stay until the next branch begins or `tidy` finds them, so this cannot fail.
  void drop_branch() override { branch_ = {}; }
  void merge_branch() override;
  /// How many branches it has merged since the node started.
  [[nodiscard]] std::uint64_t merges() const { return merges_; }

 private:
  Replica& replica_;
  const Identity& identity_;
  Branch branch_;
  std::uint64_t merges_ = 0;
};

}  // namespace soden
