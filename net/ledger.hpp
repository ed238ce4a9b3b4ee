#pragma once

#include <span>
#include <vector>

#include "keys/keyring.hpp"
#include "keys/note.hpp"
#include "net/feed.hpp"

namespace soden {

/// What became of the changes on another branch of this lender's feed.
enum class MergeOutcome {
  merged,
  /// Both branches had written, and the list was moving to a new mark key. Nothing links a listing's two
  /// marks, so one that was withdrawn on one branch and moved on the other may have stayed.
  merged_across_mark_keys,
  /// The branches parted too long ago, and the changes were discarded.
  overruled,
};

/// What the protocol asks of a node's storage. A call that changes something is durable when it returns.
/// If the disk or a limit refuses it, it throws Error.
class Ledger {
 public:
  virtual ~Ledger() = default;

  [[nodiscard]] virtual const Roster& roster() const = 0;
  [[nodiscard]] virtual const Keyring& keyring() const = 0;
  /// `longer` extends `roster()`. The lists of members that it lacks go.
  virtual void adopt(Roster longer) = 0;
  /// False after a join, a restore or a lost store, until the node has matched a peer.
  [[nodiscard]] virtual bool caught_up() const = 0;
  /// Whether this key may have cast ballots that the store has no record of, as after a restore.
  [[nodiscard]] virtual bool is_forgetful() const = 0;
  virtual void stop_being_forgetful() = 0;

  [[nodiscard]] virtual const Feed& feed(MemberId lender) const = 0;
  /// Consecutive encoded updates from `from`, or from the base if that is later. It stops at the first to
  /// reach `max_bytes` in all.
  [[nodiscard]] virtual std::vector<Bytes> updates(MemberId lender, std::uint64_t from,
                                                   std::size_t max_bytes) const = 0;
  /// Applies updates of another lender, each of which fits after the one before. If it throws, some of the
  /// first may have been applied.
  virtual void apply(std::span<const Update> updates) = 0;

  // This lender's own updates, met at a peer, are gathered aside as a branch, so that its list changes in
  // one step when the branch is whole.
  [[nodiscard]] virtual const Feed& branch() const = 0;
  /// Like `apply`.
  virtual void extend_branch(std::span<const Update> updates) = 0;
  virtual void drop_branch() = 0;
  /// Afterwards this lender's feed covers the branch, and the branch is empty.
  virtual MergeOutcome merge_branch() = 0;

  /// Those signed by current keys.
  [[nodiscard]] virtual std::vector<Note> saved_notes() const = 0;
  virtual void save(const Note& note) = 0;
};

}  // namespace soden
