#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/gossip/context.hpp"

namespace soden {

struct Link {
  LinkId id = 0;
  PublicKey key;
  bool dialled = false;
  Duration opened_at{};
  Duration heard_at{};

  /// Set once the link is ready: both ends are members, and the peer has been sent this node's roster.
  MemberId member = 0;
  bool hello_sent = false;
  bool hello_received = false;
  /// Both ends do.
  bool takes_repeats = false;
  Incarnation incarnation = 0;
  /// How many roster versions the peer has, or has been sent.
  std::uint32_t roster_size = 0;
  /// The peer's clock less this node's.
  Duration skew{};
  /// A node with no roster gathers one here, and trusts it only once it passes through its cards' pins.
  Roster draft;

  [[nodiscard]] bool is_ready() const { return member != 0; }
};

/// Decides who may stay on a link, and brings both ends to one roster before anything else is said. From
/// then on each new version is sent ahead of whatever depends on it.
///
///  - A stranger is told nothing, unless it names the consortium and claims a longer roster: it may be a
///    member admitted while this node was away. It can then present versions, and nothing else.
///  - A retired key is sent the versions up to its retirement, which are the proof, and is closed.
///  - A minority can refound, so a node follows a refounding only if it signed it or a card that it trusts is
///  from
///    after it. A key that was left out is sent no versions, and both ends raise an alarm.
///  - Two links to one incarnation become one, the same one at both ends. A link to a second incarnation is
///    kept, so that a restarted peer need not wait and two clones do not evict each other for ever.
class Links {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void on_ready(const Link& link) = 0;
    /// For any link, ready or not.
    virtual void on_gone(const Link& link) = 0;
    virtual void on_new_roster() = 0;
  };

  Links(Context& context, Observer& observer) : context_{context}, observer_{observer} {}

  void on_open(LinkId id, const PublicKey& key, bool dialled);
  /// Notes a sign of life. Null if the link is gone.
  Link* heard(LinkId id);
  // Each may close the link, and throws Malformed if the peer broke the protocol.
  void receive(Link& link, const message::Hello& hello);
  void receive(Link& link, message::Refusal refusal);
  void receive(Link& link, const message::Versions& versions);
  void receive(Link& link, message::MoreVersions);
  void receive(Link& link, message::Ping ping);

  /// Stores a roster that extends this node's, passes it on, and closes the links of those it retires.
  void adopt(Roster longer);
  void close(LinkId id);
  /// Sends pings, and closes links that have fallen silent.
  void tick();
  /// Incoming links are refused as busy beyond this many ready ones.
  void set_limit(std::size_t links) { limit_ = links; }
  /// Lifts that limit.
  bool admits_all = false;

  [[nodiscard]] const std::map<LinkId, Link>& all() const { return links_; }
  [[nodiscard]] std::size_t ready_count() const;
  [[nodiscard]] bool reaches(MemberId member) const;
  /// Its ready link that was heard from last, or null.
  [[nodiscard]] const Link* link_to(MemberId member) const;
  /// Whether most linked members, or a lone member's own clock, bear out this node's time.
  [[nodiscard]] bool time_agrees() const;
  /// A peer has refused this node's retired key, so the others need no proof from it.
  [[nodiscard]] bool retirement_is_known() const { return retirement_is_known_; }
  /// Why the holder of `key` last refused this node, if it has not accepted it since.
  [[nodiscard]] std::optional<std::string> refusal_by(const PublicKey& key) const;
  /// Whether some member has a roster that conflicts with this node's.
  [[nodiscard]] bool has_conflict() const;
  void warn(std::vector<std::string>& warnings) const;

 private:
  [[nodiscard]] Hash consortium() const;
  void greet(Link& link);
  void send_versions(Link& link);
  /// Takes the next step on a link after anything that may have changed whether it may stay.
  void review(Link& link);
  /// Closes what `link` duplicates. False if `link` itself is the one to go.
  bool displace_twins(const Link& link, MemberId member);
  void refuse(const Link& link, message::Refusal refusal);
  [[nodiscard]] bool passes_pins(const Roster& draft) const;
  [[nodiscard]] bool may_follow(const Roster& longer) const;
  /// Refuses the link, and returns true, if a refounding left its key out.
  bool refuse_if_left_out(const Link& link);

  Context& context_;
  Observer& observer_;
  std::map<LinkId, Link> links_;
  std::map<PublicKey, message::Refusal> refusals_;
  /// By name, when members that were left out last showed that they are running.
  std::map<std::string, Duration> returned_at_;
  std::size_t limit_ = max_members;
  Duration next_ping_{};
  bool retirement_is_known_ = false;
};

}  // namespace soden
