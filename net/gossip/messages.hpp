#pragma once

// The messages of messages.capnp as plain values.

#include <map>
#include <variant>
#include <vector>

#include "keys/note.hpp"
#include "keys/time.hpp"
#include "net/gossip/trace_label.hpp"

namespace soden {

inline constexpr std::uint16_t wire_format = 1;

/// What a node has of one feed: it can serve every update from `base` to `head`.
struct Holding {
  MemberId lender = 0;
  Head head;
  std::uint64_t base = 1;
  bool partial = false;
  /// Only to the lender: this is a branch that the sender's neighbour holds, and the sender can fetch for it.
  bool relayed = false;
};

struct NoteStamp {
  NoteKey key;
  std::uint64_t version = 0;
};

namespace message {

struct Hello {
  std::uint16_t protocol = wire_format;
  Hash consortium{};
  std::uint32_t roster_size = 0;
  Hash roster_hash{};
  Incarnation incarnation = 0;
  WallTime time;
  /// It knows `Repeat`, `Overdue` and `SameSummary`.
  bool takes_repeats = false;
};

/// The last word on a link. Only a hint: a removal is believed from the roster alone.
enum class Refusal : std::uint16_t { protocol = 1, not_member, retired_key, conflicting_roster, busy };

struct Versions {
  std::vector<Bytes> versions;
  std::uint32_t first = 0;
  std::uint32_t roster_size = 0;
};
struct MoreVersions {};

struct Ping {
  WallTime time;
};

/// Everything that the sender holds. Sent when a link opens, and at intervals.
struct Summary {
  std::vector<Holding> holdings;
  std::vector<NoteStamp> notes;
  /// The sender is neither catching up nor cut off, so it vouches for its holdings, but for those of
  /// `lacking`.
  bool informed = false;
  std::vector<MemberId> lacking;
};

struct Announce {
  Holding holding;
  /// The update is on its way along the tree, so wait a moment before fetching it.
  bool on_tree = false;
};

/// The sender's newest update of a feed.
struct Push {
  Holding holding;
  Bytes update;
  TraceLabel label;
};

/// Where the sender is in the tree that carries pushes.
struct TreePlace {
  MemberId root = 0;
  std::uint16_t depth = 0;
  /// The receiver is its parent.
  bool under_you = false;

  bool operator==(const TreePlace&) const = default;
};

struct Fetch {
  MemberId lender = 0;
  std::uint64_t from = 0;
  /// "And push to me for a while."
  bool graft = false;
  /// For the branch of a relayed holding.
  bool relayed = false;
};

/// The one reply to a Fetch.
struct Updates {
  Holding holding;
  std::vector<Bytes> updates;
};

struct NoteOffer {
  std::vector<NoteStamp> stamps;
};
struct NoteRequest {
  std::vector<NoteStamp> stamps;
};
struct Notes {
  std::vector<Bytes> notes;
};

/// A heartbeat that says what its author's last one did, and so travels without its content.
struct Repeat {
  MemberId author = 0;
  std::uint64_t version = 0;
  Signature signature{};
};
/// The newest that the sender has of heartbeats whose successors are late.
struct Overdue {
  std::vector<NoteStamp> stamps;
};
/// The last summary on this link still stands, but for its heartbeats.
struct SameSummary {};

/// For the peer alone, and never relayed. Its content means nothing to this protocol.
struct Direct {
  Bytes content;
};

/// A kind of message from a later release.
struct Unknown {};

}  // namespace message

using Message =
    std::variant<message::Hello, message::Refusal, message::Versions, message::MoreVersions, message::Ping,
                 message::Summary, message::Announce, message::Push, message::TreePlace, message::Fetch,
                 message::Updates, message::NoteOffer, message::NoteRequest, message::Notes, message::Direct,
                 message::Repeat, message::Overdue, message::SameSummary, message::Unknown>;

inline constexpr std::size_t max_updates_per_reply = 1024;

[[nodiscard]] Bytes encode_message(const Message& message);
/// Throws Malformed, as do the other decoders here.
[[nodiscard]] Message decode_message(ByteView frame);

/// The content of a heartbeat note, whose version is the lender's time in milliseconds.
struct Heartbeat {
  Incarnation incarnation = 0;
  Head head;
  /// If false, the lender itself may not yet know its true head.
  bool caught_up = false;
  bool wants_receipts = false;
  /// The heads, without digests, of the other feeds that it holds whole.
  std::vector<std::pair<MemberId, Head>> receipts;

  [[nodiscard]] Bytes encode() const;
  static Heartbeat decode(ByteView content);
};

/// The content of a council note: a member's votes, and its Paxos state for one version of the roster.
struct Stance {
  static constexpr std::size_t max_proposed = 32;
  static constexpr std::size_t max_approvals = 256;

  std::vector<Bytes> proposed;
  std::map<Hash, Signature> approvals;

  std::uint32_t number = 0;
  Ballot promised;
  /// Round 0 if it has accepted nothing.
  Ballot accepted;
  Bytes accepted_body;
  Signature acceptance{};

  /// Unless 0, a random number that the author, which may have forgotten ballots, asks everyone to echo.
  std::uint64_t challenge = 0;
  /// Other members' challenges.
  std::map<MemberId, std::uint64_t> echoes;

  /// A version that refounds the consortium, if the author has signed one. It is no part of any ballot.
  Bytes refounding_body;
  Signature refounding_acceptance{};

  bool operator==(const Stance&) const = default;

  [[nodiscard]] Bytes encode() const;
  static Stance decode(ByteView content);
};

}  // namespace soden
