#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>

#include "daemon/config/settings.hpp"
#include "daemon/core/status.hpp"
#include "daemon/guard/workers.hpp"
#include "daemon/replica/publisher.hpp"
#include "net/gossip/gossip.hpp"

namespace soden {

// As much of each as a replica alone can say, which a follower starts from too.
[[nodiscard]] SyncState sync_state_of(const Replica& replica);
[[nodiscard]] Status status_of(const Replica& replica, const SyncState& sync_state, WallTime now,
                               Duration epsilon);

[[nodiscard]] Error follower_card_error();
/// The version that enacts the proposal with this id, or null.
[[nodiscard]] const Version* version_enacting(const Roster& roster, const std::string& id);

/// A change of membership or keys, as an operator asks for it.
struct Proposal {
  Motion::Kind kind = Motion::Kind::add;
  /// For `remove`. This lender's own name means leaving, which needs nobody's approval.
  std::string name;
  /// For `add`, and for `replace_key` of the member that the card names.
  std::optional<Card> card;
  /// For `refound`: the names of the members to go on without.
  std::vector<std::string> absent;
  /// For `rotate_mark_key`: the new epoch is that of guarded listings, and open ones keep their key.
  bool allows_guarding = false;
  /// For `rotate_data_key`: see `Motion`.
  std::optional<Category> category;
  bool allows_facts = false;
};

/// A member of the consortium, with no thread, clock, socket or disk of its own: the replica, the protocol
/// and this lender's publisher, wired together. Not thread-safe.
class Core {
 public:
  struct World {
    Store& store;
    Wire& wire;
    const TimeSource& time;
    Random& random;
    std::function<void(const std::string&)> log;
    /// See `Replica::Options`.
    std::string continuity;
    Workers& workers;
  };
  /// What only simulations change. The settings take the place of their twins in `gossip`.
  struct Tuning {
    GossipOptions gossip;
    Replica::Tuning replica;
    std::size_t rows_per_part = usual_rows_per_part;
    /// Between steps of loading, which take no time in a simulation.
    Duration load_pause{};
  };

  /// Throws Error if the store cannot be used.
  Core(const World& world, const Identity& identity, Settings settings, Tuning tuning);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  /// Where the wire reports.
  [[nodiscard]] WireEvents& events() { return gossip_; }
  /// Call it no later than `next_tick`, which any other call or event may bring forward. Each call does a
  /// bounded piece of the background work. It throws only as `Replica::load_some` does.
  void tick();
  [[nodiscard]] Duration next_tick() const;

  [[nodiscard]] std::shared_ptr<SyncState> sync_state() const;
  /// Without the byte counts, which only the wire knows.
  [[nodiscard]] Status status() const;
  [[nodiscard]] const Replica& replica() const { return replica_; }
  [[nodiscard]] Replica& replica() { return replica_; }
  [[nodiscard]] const Gossip& gossip() const { return gossip_; }
  [[nodiscard]] Gossip& gossip() { return gossip_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  [[nodiscard]] std::optional<Error> write_refusal() const;
  /// Whether the node may change its list of its own accord: it must be the only holder of its history.
  [[nodiscard]] bool may_write_unasked() const;
  /// See `OwnFeed`.
  [[nodiscard]] std::uint64_t merges() const { return own_feed_.merges(); }
  /// Call when the running machine may have been put back to an earlier state.
  void suspect_rollback();

  // The rest throw Error if they are refused. A change is durable, and on its way, when its call returns.

  [[nodiscard]] const Member& member_named(const std::string& name) const;
  /// Refuses at a node that may not know the latest of what its own feed says.
  void require_settled() const;
  /// Publishes whatever `work` drafts against this lender's list as it now is.
  void edit(const std::function<void(Editor&)>& work);
  /// Publishes how this lender's list is marked from now on, as the next version of that.
  void state(Guarding guarding);
  /// Starts a checkpoint, which ticks complete, and returns its first number. See
  /// `service::begin_checkpoint`.
  std::uint64_t begin_checkpoint(bool as_is);
  void request_receipts() { gossip_.request_receipts(); }
  void mute(const std::string& lender, bool muted);
  /// Keeps a warning in `status` until the operator dismisses it.
  void notify(const std::string& notice);
  /// Returns the notices.
  std::vector<std::string> dismiss_notices();
  void post(Bytes content) { gossip_.post(std::move(content)); }

  /// How much longer a node that has just started must listen before it can call a member absent.
  [[nodiscard]] Duration time_to_hear_members() const;
  /// The proposal as it would stand with this lender's vote.
  [[nodiscard]] ProposalStatus preview(const Proposal& proposal) const;
  /// Each votes, and returns the proposal as it then stood, which may be gone by the time that it returns.
  ProposalStatus propose(const Proposal& proposal);
  ProposalStatus approve(const std::string& id);
  void cancel(const std::string& id);

 private:
  [[nodiscard]] MemberId self() const { return gossip_.context().self; }
  [[nodiscard]] std::optional<Doubt> doubt() const;

  [[nodiscard]] Editor::Fork fork() const;
  void require_member() const;

  [[nodiscard]] Motion motion_for(const Proposal& proposal) const;
  /// The open motion that says the same, or else this one under an id that no vote names.
  [[nodiscard]] Motion open_or_fresh(Motion motion) const;
  [[nodiscard]] Hash open_motion(const std::string& id) const;
  [[nodiscard]] ProposalStatus describe(const Hash& id, const OpenMotion& open) const;
  [[nodiscard]] ProposalStatus with_own_vote(const Hash& id, OpenMotion open, bool proposes) const;

  /// The members that are not in touch with this one.
  [[nodiscard]] std::vector<std::string> silent_members() const;
  [[nodiscard]] std::vector<Phrase> risks_of(const Motion& motion) const;
  void warn_of_recovery(std::vector<Phrase>& warnings) const;
  void warn_of_majority(std::vector<Phrase>& warnings) const;

  /// Takes back this lender's vote to go on without a member that has returned.
  void cancel_needless_refounding();
  /// Tells the operator what the replacement of this lender's key has made void. Call it before writing.
  void report_void_updates();
  /// Returns true if there is more to do at once.
  bool tend_own_feed();

  const TimeSource& time_;
  Settings settings_;
  Replica replica_;
  OwnFeed own_feed_;
  Gossip gossip_;
  Publisher publisher_;
  Duration load_pause_;
  Duration started_at_ = time_.steady();
  Duration next_chores_{};
  Duration next_tidy_{};
  /// The motions that this run has cancelled, for which an approval may still be on its way.
  std::set<Hash> cancelled_;
};

}  // namespace soden
