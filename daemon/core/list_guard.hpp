#pragma once

#include <optional>
#include <string>

#include "daemon/core/core.hpp"
#include "daemon/core/recorder.hpp"
#include "daemon/guard/own_keys.hpp"
#include "daemon/guard/quota.hpp"

namespace soden {

/// Decides what this lender's feed says of how its list is marked. `Converter` then moves the listings. Only
/// the writer's thread calls it. Failures throw Error.
class ListGuard {
 public:
  ListGuard(Core& core, Recorder& recorder, OwnKeys& keys, Quota& quota)
      : core_{core}, recorder_{recorder}, keys_{keys}, quota_{quota} {}

  [[nodiscard]] const Guarding& stated() const {
    return core_.replica().lender_state(core_.replica().self()).guarding;
  }
  /// Whether new listings are meant to be guarded, though the members may have yet to allow it.
  [[nodiscard]] bool is_wanted() const;
  [[nodiscard]] bool may_guard() const { return is_wanted() || !stated().keys.empty(); }

  /// States what has fallen due: a first key once the members allow it, or one in place of a lost one.
  void tend();

  /// Refuses if a new listing might be published open against the lender's wish.
  void require_may_list() const;
  /// The keys to mark a change with. For one that `lists`, it first states what that needs.
  [[nodiscard]] ListKeys keys_for_edit(bool lists);
  /// Refuses a step of a batch that was marked with `used`, if the list has moved on.
  void require_current(const ListKeys& used, const Batch& batch, bool lists);

  // All that follows needs a node that is settled: see `Core`.
  /// Returns the vote that it waits for, if it does.
  std::optional<ProposalStatus> turn_on(const risk::Actor& actor);
  void turn_off(const risk::Actor& actor);
  /// What `rotate` would refuse, but for the state of the private index.
  void require_may_rotate() const;
  void rotate(const risk::Actor& actor);
  /// `member` may be `DailyQuotas::others`.
  void set_quota(MemberId member, std::uint64_t daily, const risk::Actor& actor);
  void grant(MemberId member, std::uint64_t units, const risk::Actor& actor);

 private:
  [[nodiscard]] const Context& context() const { return core_.gossip().context(); }

  void add_key(Guarding& guarding) const;
  /// With all that has fallen due.
  [[nodiscard]] Guarding completed(Guarding guarding, bool lists);
  void state(const Guarding& next, risk::AuditEntry entry);

  Core& core_;
  Recorder& recorder_;
  OwnKeys& keys_;
  Quota& quota_;
};

}  // namespace soden
