#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "net/gossip/repeats.hpp"
#include "net/gossip/token_bucket.hpp"

namespace soden {

/// Spreads the newest note of each member on each topic. A node sends its own notes to its neighbours; others
/// are offered in batches and fetched from one offerer, so a note crosses about one link per node.
/// Heartbeats that say nothing new go by `Repeats` where they can.
///
/// All but heartbeats are stored. A heartbeat dated in the future is not fetched, kept or passed on: it would
/// displace the true ones that follow it.
class NoteBoard {
 public:
  NoteBoard(Context& context, Repeats& repeats);

  [[nodiscard]] const Note* find(NoteKey key) const;
  [[nodiscard]] std::vector<NoteStamp> stamps() const;
  /// Whether a peer has offered a newer note than the one held.
  [[nodiscard]] bool awaits(NoteKey key) const { return wants_.contains(key); }
  [[nodiscard]] bool awaits_any(Topic topic) const;

  /// Signs, stores and sends a note of this node's. Throws Error if it cannot be stored.
  void publish(Topic topic, Bytes content);

  void on_ready(LinkId link) { links_.insert(link); }
  void on_gone(LinkId link);
  /// Forgets the notes of retired keys.
  void on_new_roster();

  void receive_offer(LinkId link, const std::vector<NoteStamp>& stamps);
  void receive_request(LinkId link, const std::vector<NoteStamp>& stamps);
  /// Returns the note if it was news.
  const Note* receive_note(LinkId link, ByteView encoded);
  /// The same. One that does not repeat the heartbeat held here counts as an offer.
  const Note* receive_repeat(LinkId link, const message::Repeat& repeat);

  void tick();
  [[nodiscard]] Duration next_tick() const { return flush_at_; }

 private:
  struct Pinned {
    Note note;
    PublicKey signer;
  };
  struct Want {
    std::uint64_t version = 0;
    /// The first has been asked. The rest are tried in turn, so one that withholds only delays.
    std::deque<LinkId> offerers;
    Duration deadline{};
  };

  [[nodiscard]] bool is_future(const NoteStamp& stamp) const;
  [[nodiscard]] bool is_news(const NoteStamp& stamp) const;
  /// Hands a heartbeat to `Repeats`. Returns the links that need no more word of it.
  std::set<LinkId> pass_to_repeats(const Note& note, std::optional<LinkId> from);
  void pin(Note note);
  void flush();
  void retry_wants();

  Context& context_;
  Repeats& repeats_;
  std::map<NoteKey, Pinned> notes_;
  std::map<NoteKey, Want> wants_;
  std::set<LinkId> links_;
  /// New notes, each with the links known to have it, until they are offered to the others.
  std::map<NoteKey, std::set<LinkId>> unoffered_;
  Duration flush_at_ = never;
  std::map<MemberId, TokenBucket> budgets_;
};

}  // namespace soden
