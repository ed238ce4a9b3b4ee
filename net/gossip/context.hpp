#pragma once

#include <functional>
#include <string>
#include <vector>

#include "keys/card.hpp"
#include "keys/time.hpp"
#include "net/gossip/ledger.hpp"
#include "net/gossip/messages.hpp"
#include "net/wire.hpp"

namespace soden {

using namespace std::chrono_literals;

inline constexpr Duration never = Duration::max();
/// Clocks that differ by less than this agree, and a heartbeat further ahead is from the future.
inline constexpr Duration clock_tolerance = 60s;

struct GossipOptions {
  /// The address to publish, or empty.
  std::string advertise;
  std::vector<Card> cards;
  std::uint32_t updates_per_second = 5'000;

  // The rest are the protocol's tuning, which only simulations change.

  /// Larger updates are announced and pulled.
  std::size_t max_push_bytes = 16 << 10;
  /// How long an announced update is awaited from the tree before it is fetched.
  Duration graft_delay = 300ms;
  bool trace_labels = true;
  /// Without the tree, every link carries pushes, which is flooding.
  bool tree = true;
  /// Links that a node dials besides the one to its successor on the ring.
  unsigned chords = 3;
  /// Without them it speaks as the first release does. See `Repeats`.
  bool repeats = true;
};

/// What every part of the protocol is handed. It is their only way to the world.
struct Context {
  const Identity& identity;
  const TimeSource& time;
  Random& random;
  Wire& wire;
  Ledger& ledger;
  BranchLedger& own_feed;
  GossipOptions options;
  /// Takes a line for the operator.
  std::function<void(const std::string&)> log;
  Incarnation incarnation = 0;
  /// 0 unless this node's key is a current member's.
  MemberId self = 0;

  [[nodiscard]] Duration now() const { return time.steady(); }
  [[nodiscard]] const Roster& roster() const { return ledger.roster(); }
  [[nodiscard]] const std::string& name_of(MemberId member) const {
    return roster().members().at(member).name;
  }

  /// A random time between 75% and 125% of `duration`, so that nodes do not fall into step.
  [[nodiscard]] Duration jittered(Duration duration) const {
    return duration * (750 + static_cast<int>(random.below(501))) / 1000;
  }

  /// Every node hears every heartbeat, and each names every feed, so the interval grows with the square of
  /// the membership: a second up to 15 members, and a minute from 123.
  [[nodiscard]] Duration heartbeat_interval() const {
    const auto members = static_cast<Duration::rep>(roster().members().size());
    return std::clamp<Duration>(4ms * members * members, 1s, 60s);
  }

  static Frame frame_of(const Message& message) {
    return std::make_shared<const Bytes>(encode_message(message));
  }
  void send(LinkId link, const Message& message) const { wire.send(link, frame_of(message)); }
};

}  // namespace soden
