#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "keys/error.hpp"
#include "keys/head.hpp"
#include "keys/roster.hpp"
#include "keys/time.hpp"
#include "net/gossip/vector_clock.hpp"

namespace soden {

/// Why a node says `unknown` where it would have said `clear`.
enum class Doubt {
  not_admitted,
  removed,
  catching_up,
  cut_off,
  stale_lenders,
  clock_not_reached,
  unknown_marking,
  not_authorised,
  invalid_identifier,
  unasked_lenders,
};

/// The stable snake_case name that programs see.
[[nodiscard]] std::string_view name_of(Doubt doubt);
[[nodiscard]] std::optional<Doubt> doubt_named(std::string_view name);
/// A sentence for people.
[[nodiscard]] std::string_view explain(Doubt doubt);

struct LenderSyncState {
  MemberId id = 0;
  std::string name;
  std::uint64_t seq = 0;
  /// Part way through a checkpoint that it jumped to: good for no receipt, demanded clock or hash.
  bool partial = false;
  bool muted = false;
  /// The time of its newest heartbeat whose head this node holds.
  std::optional<WallTime> fresh_at;
  /// The last of this lender's own updates that the member is known to hold.
  std::uint64_t holds_ours = 0;
  /// Numbers below `seq` that belong to no update here.
  std::vector<Range> skipped;
  /// Where its latest whole checkpoint begins.
  std::uint64_t base = 0;
  /// See `Replica`. No heartbeat from before then shows that the lender is fresh.
  std::optional<WallTime> known_behind_at;
  bool gives_signals = false;
};

/// How far a node has got, at one moment. Immutable once published, so any thread may read it. The replica
/// holds at least what it says.
struct SyncState {
  /// 0 while the node is not a member.
  MemberId self = 0;
  /// These four are empty until the node has a roster.
  std::shared_ptr<const Roster> roster;
  std::string region;
  std::vector<std::string> categories;  ///< By number.
  std::vector<LenderSyncState> lenders;
  /// Why the node cannot say `clear`, whatever the time and the request.
  std::optional<Doubt> doubt;
  /// Why the node refuses changes to its list.
  std::optional<Error> write_refusal;
  /// See `Committer`.
  std::string write_failure;
  /// See `LocalState`.
  bool withdrawals_lost = false;
  /// This lender's list has, or is about to have, a key of its own.
  bool may_guard = false;
  /// The lender's id, at its follower too, if it takes part in signals. Otherwise 0.
  MemberId signalling = 0;
  WallTime last_heard;

  /// Mildest first.
  [[nodiscard]] std::vector<std::string> ranked_categories() const;
  [[nodiscard]] VectorClock clock() const;
  /// `doubt`, or `cut_off` after a day of silence. A node is ready when this is empty.
  [[nodiscard]] std::optional<Doubt> doubt_at(WallTime now) const;
  /// Never true of this node's own lender.
  [[nodiscard]] bool is_stale(const LenderSyncState& lender, WallTime now, Duration epsilon) const;
  /// Whether it holds all that `demanded` names. Muted and former lenders ask for nothing, since their
  /// listings are in no answer. A name that it does not know may be a new member's.
  [[nodiscard]] bool has_reached(const VectorClock& demanded) const;
  /// The members not known to hold this lender's update `seq`.
  [[nodiscard]] std::vector<std::string> lacking(std::uint64_t seq) const;
  /// Empty unless the node is a member.
  [[nodiscard]] LenderSyncState own() const;
};

}  // namespace soden
