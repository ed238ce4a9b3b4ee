#pragma once

#include "daemon/core/core.hpp"
#include "daemon/core/recorder.hpp"
#include "daemon/guard/lister.hpp"
#include "daemon/signals/counter.hpp"
#include "daemon/signals/supplier.hpp"
#include "daemon/signals/upkeep.hpp"

namespace soden {

/// A member's part in signals, its own and the others', wired to the protocol. Only the writer's thread calls
/// it.
class SignalExchange {
 public:
  SignalExchange(Core& core, Recorder& recorder, Workers& workers);
  SignalExchange(const SignalExchange&) = delete;
  SignalExchange& operator=(const SignalExchange&) = delete;

  /// Call it a few times a second, and at once while it `has_step`.
  void tick();
  [[nodiscard]] bool has_step() const { return upkeep_.has_step() && context().now() >= rests_until_; }
  /// Throws Malformed.
  void take(const Link& link, Word word);
  /// Gives the members back the quota that was reserved for them. Throws Error.
  void stop() { quota_.write_back(); }

  [[nodiscard]] bool is_on() const { return context().self != 0 && own_.choice().is_on; }
  /// The other members that take part, if this one does.
  [[nodiscard]] std::vector<MemberId> partners() const;
  void inquire(const std::shared_ptr<signals::SignalInquiry>& inquiry);
  void book_has_changed();

  // Each throws Error.
  void turn_on(const risk::Actor& actor);
  void turn_off(const risk::Actor& actor);
  void follow_book(bool follows, const risk::Actor& actor);
  /// The name "*" stands for all those without a quota of their own.
  void set_quota(const std::string& name, std::uint64_t daily, const risk::Actor& actor);
  /// `marks` are one person's, in every epoch.
  void set_borrowing(std::span<const OpenMark> marks, bool is_borrowing, const risk::Actor& actor);
  void erase(std::span<const OpenMark> marks);

  /// Empty unless it is on.
  [[nodiscard]] std::optional<SignalStatus> status();

 private:
  [[nodiscard]] const Context& context() const { return core_.gossip().context(); }
  [[nodiscard]] bool takes_part(MemberId member) const {
    return core_.replica().lender_state(member).guarding.signals.is_on;
  }
  [[nodiscard]] Lister::Terms terms();
  [[nodiscard]] Asker::Listers listers();
  [[nodiscard]] signals::Offer offer_to(MemberId member) const;
  void require_on();
  /// Publishes a change to what the feed says of signals.
  void state(risk::AuditEntry entry, const std::function<void(SignalChoice&)>& change);
  void tend_own();

  Core& core_;
  Recorder& recorder_;
  Quota quota_;
  signals::OwnSignals own_;
  signals::Applications applications_;
  signals::Upkeep upkeep_;
  signals::Copies copies_;
  signals::Supplier supplier_;
  Lister lister_;
  Asker asker_;
  signals::Counter counter_;
  Duration next_chores_{};
  Duration rests_until_{};
};

}  // namespace soden
