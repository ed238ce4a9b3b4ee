#pragma once

#include <memory>

#include "daemon/core/config_publisher.hpp"
#include "daemon/core/core.hpp"

namespace soden {

class DisputeExchange;
class FollowerServer;
class GuardedLists;
class Inquiry;
class SignalExchange;
namespace signals {
class SignalInquiry;
}  // namespace signals

/// What a follower says to any change.
inline Error read_only_error() {
  return {"read_only", "this node is a read-only follower", "send that to the node that it follows"};
}

/// A node's whole state machine: a member of the consortium, or a follower of one. It has no thread, clock,
/// socket or disk of its own, so the daemon and the simulator run the same code. Not thread-safe.
class Role : public WireEvents {
 public:
  /// Call it no later than `next_tick`.
  virtual void tick() = 0;
  [[nodiscard]] virtual Duration next_tick() const = 0;
  /// Passes on what events, ticks and requests have changed, and returns the sync state.
  virtual std::shared_ptr<const SyncState> settle() = 0;
  [[nodiscard]] virtual Status status() = 0;
  /// Gets guarded marks into the finder's cache, and sees the inquiry finished.
  virtual void inquire(const std::shared_ptr<Inquiry>& inquiry) = 0;
  /// Counts signals, publishes applications, and sees the inquiry finished.
  virtual void inquire(const std::shared_ptr<signals::SignalInquiry>& inquiry) = 0;
  /// Stores what it holds in memory, before a clean stop. Throws Error.
  virtual void stop() = 0;

  [[nodiscard]] virtual const Replica& replica() const = 0;
  [[nodiscard]] virtual Recorder& recorder() = 0;
  [[nodiscard]] virtual ConfigPublisher& config() = 0;

  // Only a member has these.
  [[nodiscard]] virtual Core& core() { throw read_only_error(); }
  [[nodiscard]] virtual DisputeExchange& disputes() { throw read_only_error(); }
  [[nodiscard]] virtual FollowerServer& followers() { throw read_only_error(); }
  [[nodiscard]] virtual GuardedLists& guard() { throw read_only_error(); }
  [[nodiscard]] virtual SignalExchange& signal_exchange() { throw read_only_error(); }
  /// Call it after each change to the watched book.
  virtual void book_has_changed() { throw read_only_error(); }
};

// Each throws Error if the store cannot be used. The arguments must outlive the result.

[[nodiscard]] std::unique_ptr<Role> make_member(const Core::World& world, const Identity& identity,
                                                const Settings& settings, const Core::Tuning& tuning = {});
/// A read-only copy of the node whose card is `settings.follow`. It links to that node alone, and takes from
/// it the roster, the keys, every lender's signed feed, and what decides answers.
[[nodiscard]] std::unique_ptr<Role> make_follower(const Core::World& world, const Identity& identity,
                                                  const Settings& settings);

}  // namespace soden
