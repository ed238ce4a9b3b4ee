#pragma once

#include <memory>
#include <string>

#include "daemon/replica/committer.hpp"
#include "daemon/replica/layout.hpp"
#include "daemon/replica/limits.hpp"
#include "daemon/replica/list_index.hpp"
#include "net/gossip/ledger.hpp"

namespace soden {

/// A node's copy of what the consortium has agreed and said: the roster, and every lender's feed, list and
/// notes. One thread calls everything but `finder` and `store`.
class Replica final : public Ledger {
 public:
  /// What only simulations and tests change.
  struct Tuning {
    unsigned shard_bits = 8;
    /// A few tens of milliseconds' worth.
    std::ptrdiff_t rows_per_load_step = 1'000'000;
  };
  struct Options {
    Limits limits;
    Tuning tuning;
    /// Differs from the last run's whenever the store may have been put back to an older copy since.
    std::string continuity;
    /// Takes a line for the operator.
    std::function<void(const std::string&)> log = [](const std::string&) {};
  };

  /// Upgrades the store if it is an earlier release's, and takes the first step of `load_some`, which is all
  /// that small lists need. Throws Error if the store is damaged or of a newer format.
  Replica(Store& store, const Identity& identity, const TimeSource& time, Options options);

  /// Safe on any thread.
  [[nodiscard]] const Finder& finder() const { return index_.finder; }
  [[nodiscard]] const Store& store() const { return store_; }

  [[nodiscard]] const Roster& roster() const override { return *roster_; }
  [[nodiscard]] const Keyring& keyring() const override { return keyring_; }
  void adopt(Roster longer) override;
  [[nodiscard]] const Progress& progress() const override { return local_.progress; }
  void set_progress(Progress progress) override;
  [[nodiscard]] bool is_forgetful() const override { return local_.forgetful; }
  void set_forgetful(bool forgetful) override;
  [[nodiscard]] const Feed& feed(MemberId lender) const override { return lender_state(lender).feed; }
  [[nodiscard]] std::vector<Bytes> updates(MemberId lender, std::uint64_t from,
                                           std::size_t max_bytes) const override;
  void apply(std::span<const Update> updates) override;
  [[nodiscard]] std::vector<Note> saved_notes() const override;
  void save(const Note& note) override;

  /// Commits what `work` does to this lender's own list, and to the local state, in one transaction.
  void change_own(const std::function<Effects(Transaction&, LenderState&, LocalState&)>& work);
  /// Throws Error `limit_exceeded` if a lender's list or feed would grow past a limit.
  void check_limits(MemberId lender, const LenderState& after) const;
  /// Tends the filters, and stores the local state if it is behind. Returns true if there may be more to do.
  bool maintain();
  /// Goes on building the filters and verifying the tables, behind the answers. Returns true if there is more
  /// to do. After Error `store_damaged` the node must stop.
  bool load_some();
  /// Call it before restating this lender's list from its table, which would spread a loss to every member.
  void verify_own_list() { index_.verify(self()); }

  // These three are a follower's.
  [[nodiscard]] bool has_granted_key() const { return has_granted_key_; }
  /// See `save_granted_key`.
  void set_granted_key(std::uint32_t version, ByteView sealed);
  /// Drops a lender's list and feed. The node must already count as catching up.
  void forget(MemberId lender);

  [[nodiscard]] const LocalState& local() const { return local_; }
  void change_local(const std::function<void(LocalState&)>& change);
  /// Takes effect at once, and is stored by `maintain`.
  void suspect_rollback();
  /// Whether the node has caught up with every lender that is not muted.
  [[nodiscard]] bool caught_up() const;
  /// When it was last offered an update of the lender that it could not take, as on a full disk, if it has
  /// taken none since. The end of time while it has had to refuse a roster version, which may hide any list.
  [[nodiscard]] std::optional<WallTime> known_behind_at(MemberId lender) const;

  [[nodiscard]] const LenderState& lender_state(MemberId lender) const { return index_.state(lender); }
  [[nodiscard]] const ListIndex& index() const { return index_; }
  [[nodiscard]] const Limits& limits() const { return options_.limits; }
  /// 0 unless this node's key is a member's.
  [[nodiscard]] MemberId self() const;
  [[nodiscard]] Day today() const { return day_of(time_.wall()); }

  Committer committer;

 private:
  void commit(Transaction& transaction, MemberId lender, LenderState next, const Effects& effects);
  void upgrade();
  void open_keys();
  void publish_view();

  Store& store_;
  const Identity& identity_;
  const TimeSource& time_;
  Options options_;
  std::shared_ptr<const Roster> roster_;
  Keyring keyring_;
  bool has_granted_key_ = false;
  Markers markers_;
  LocalState local_;
  bool local_is_stored_ = true;
  std::map<MemberId, WallTime> refused_at_;
  bool lacks_roster_ = false;
  ListIndex index_;
};

}  // namespace soden
