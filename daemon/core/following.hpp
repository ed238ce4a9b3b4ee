#pragma once

// What a lender's node and a follower say to each other: the messages of following.capnp, as plain values.
// Each `decode` throws Malformed.
//
// It is not the members' gossip, which needs a place in the roster to sign notes and be sent keys. A follower
// has none, so that other lenders never learn of it. The two share updates, their checks and the replica.

#include <optional>
#include <vector>

#include "daemon/core/tokens.hpp"
#include "daemon/guard/asks.hpp"
#include "daemon/replica/finder.hpp"
#include "daemon/risk/allowlist.hpp"
#include "daemon/risk/surge.hpp"
#include "daemon/signals/relay.hpp"
#include "keys/head.hpp"

namespace soden::following {

inline constexpr std::uint16_t format = 1;
/// A poll is answered after this long even if there is no news, which is how each end knows the other is
/// there.
inline constexpr Duration longest_poll = std::chrono::seconds{1};
inline constexpr Duration silence_limit = std::chrono::seconds{15};

struct FeedState {
  MemberId lender = 0;
  Head head;
  std::optional<Duration> age;
  bool muted = false;
  bool restart = false;
  std::vector<Bytes> updates;
  bool lacking = false;
};

/// For guarded marks, which the node obtains on its own quota.
struct Request {
  /// Of all its wants together.
  static constexpr std::size_t max_marks = 2048;
  /// How many a follower may have unanswered.
  static constexpr std::size_t max_outstanding = 512;

  std::uint64_t id = 0;
  bool is_background = false;
  std::vector<Want> wants;
};

struct Reply {
  struct Obtained {
    ListKeyId key = 0;
    Mark open = 0;
    Mark guarded = 0;
  };
  struct Outcome {
    MemberId lender = 0;
    std::uint64_t spent = 0;
    std::optional<Why> failure;
  };

  std::uint64_t id = 0;
  std::vector<Obtained> marks;
  std::vector<Outcome> outcomes;
};

struct Poll {
  std::uint32_t roster_size = 0;
  std::vector<FeedState> feeds;
  Hash briefing{};
  /// If one of these is set, the rest is not.
  std::optional<Request> request;
  std::optional<signals::Request> signal_request;

  [[nodiscard]] Bytes encode() const;
  static Poll decode(ByteView frame);
};

struct Supply {
  bool revoked = false;
  /// The node vouches for its feeds, but for those that it is `lacking`.
  bool informed = false;
  Duration silence{};
  std::vector<Bytes> versions;
  std::uint32_t key_version = 0;
  /// Each is empty unless it is news.
  Bytes sealed_key;
  Bytes briefing;
  std::vector<FeedState> feeds;
  /// The node takes requests.
  bool relays = false;
  /// If one of these is set, the rest is not.
  std::optional<Reply> reply;
  std::optional<signals::Reply> signal_reply;

  [[nodiscard]] Bytes encode() const;
  static Supply decode(ByteView frame);
};

/// All else that a follower needs to give the answers that its lender's node would, to the same clients.
struct Briefing {
  std::string policy;
  /// As the store has it, or empty.
  Bytes model;
  Tokens tokens;
  /// Only their subjects and expiries.
  std::vector<risk::Allowance> allowances;
  /// Those that are held, without their counts of listings.
  std::vector<risk::Surge> surges;

  [[nodiscard]] Bytes encode() const;
  static Briefing decode(ByteView bytes);
};

}  // namespace soden::following
