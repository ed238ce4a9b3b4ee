#pragma once

#include <map>
#include <optional>

#include "net/gossip/spanning_tree.hpp"

namespace soden {

/// Spares a link what it has carried before, which is nearly all that an idle node says.
///
/// A heartbeat that says nothing new is pushed along the tree as a time and a signature, from which each node
/// rebuilds and verifies the whole note. A node that misses one, because the tree is broken or someone in it
/// withholds, says so to all its neighbours, which then push that author's to it for a while. A summary that
/// says nothing new is one word.
class Repeats {
 public:
  Repeats(Context& context, const SpanningTree& tree) : context_{context}, tree_{tree} {}

  /// For a link whose peer takes repeats.
  void on_ready(LinkId link);
  void on_gone(LinkId link) { peers_.erase(link); }
  [[nodiscard]] bool serves(LinkId link) const { return peers_.contains(link); }

  /// For each new heartbeat, this node's too. One that `repeats` is sent to the links served, but for `from`.
  void on_heartbeat(const Note& note, bool repeats, std::optional<LinkId> from);
  void receive(LinkId link, const message::Overdue& overdue);

  /// Sends it, or that the last one stands.
  void send_summary(LinkId link, const message::Summary& summary);
  void remember(LinkId link, const message::Summary& summary);
  /// What `SameSummary` stands for. Throws Malformed if there was none.
  [[nodiscard]] message::Summary last_summary(LinkId link) const;

  void tick();

 private:
  struct Peer {
    /// By author, until when the peer wants its repeats whatever the tree says.
    std::map<MemberId, Duration> wants_until;
    /// Encoded without its heartbeats.
    Bytes summary_sent;
    std::optional<message::Summary> summary_received;
  };
  struct Author {
    std::uint64_t version = 0;
    Duration overdue_at{};
    bool is_overdue = false;
  };

  Context& context_;
  const SpanningTree& tree_;
  std::map<LinkId, Peer> peers_;
  std::map<MemberId, Author> authors_;
};

}  // namespace soden
