#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/feed_exchange.hpp"
#include "net/note_board.hpp"

namespace soden {

/// A motion that some member proposes and that could be enacted now.
struct OpenMotion {
  Bytes encoded;
  Motion motion;
  std::vector<MemberId> proposers;
  std::vector<Vote> approvals;
};

/// Turns members' votes into one chain of roster versions.
///
/// People approve motions, at any time and several at once. Nodes then order the approved ones by
/// single-decree Paxos, one instance for each version. There are no Paxos messages: each member keeps its
/// votes, promise and accepted value in one stored note, and reacts to the others' notes, so no two need be
/// up together.
///
/// Paxos gives one chain as long as members' nodes tell the truth. A node that lies can stall it or, with
/// luck, split it, but can never enact a motion that a majority has not signed. Once a majority has voted to
/// remove or rekey a member, that member's ballots are ignored, so it cannot stall its own removal.
///
/// Paxos also needs nodes to remember. One that is restored or has lost its store could help to decide a
/// version twice, so it casts no ballot until every other member has echoed a challenge in its note. An echo
/// shows that the member has dropped the forgotten note, and comes with any version or ballot that relied on
/// it. Members that a majority has voted out are not waited for.
class Council {
 public:
  Council(Context& context, NoteBoard& board, const FeedExchange& feeds);

  /// By the hash of the encoded motion, which is its id.
  [[nodiscard]] const std::map<Hash, OpenMotion>& open() const { return open_; }

  // Each throws Error if the vote cannot be cast or stored.
  Hash propose(const Motion& motion);
  void approve(const Hash& id);
  /// Takes back this member's proposal and approval. A version that a node has already accepted may still
  /// pass.
  void withdraw(const Hash& id);

  void on_note(MemberId author);
  void on_new_roster();
  /// Call once a neighbour has said which notes it holds, and one of the two has caught up. Until then a node
  /// that was rolled back unawares may have forgotten a promise, so it makes none.
  void on_informed() { informed_ = true; }

  /// Plays this node's part, and returns the next version once a majority has accepted it.
  [[nodiscard]] std::optional<CertifiedVersion> step();
  void warn(std::vector<std::string>& warnings) const;

 private:
  void read_note(MemberId author);
  void list_open();
  [[nodiscard]] Stance own_stance() const;
  void publish(const Stance& stance);
  void vote(const Hash& id, Stance stance);

  /// The stances on the next version, less those of members that a majority has voted out.
  [[nodiscard]] std::map<MemberId, const Stance*> voices() const;
  [[nodiscard]] const OpenMotion* next_motion() const;
  [[nodiscard]] std::optional<CertifiedVersion> decision() const;
  [[nodiscard]] Stance react(Stance stance);
  /// The last update of a member's key that will count. Empty while this node may lack some.
  [[nodiscard]] std::optional<Head> pin_for(MemberId member) const;
  [[nodiscard]] std::optional<Bytes> choose_value(const Ballot& ballot) const;
  void accept(Stance& stance, const Bytes& body) const;
  void drop_closed_votes(Stance& stance) const;
  [[nodiscard]] Duration patience() const;

  /// What a forgetful node does in place of `react`.
  [[nodiscard]] Stance challenge(Stance stance);
  /// The members whose echo a forgetful node still needs.
  [[nodiscard]] std::vector<MemberId> awaited() const;
  void echo_challenges(Stance& stance) const;

  Context& context_;
  NoteBoard& board_;
  const FeedExchange& feeds_;
  std::map<MemberId, Stance> stances_;
  std::map<Hash, OpenMotion> open_;
  bool informed_ = false;
  bool changed_ = true;
  /// When to lead a ballot, if there is still something to decide.
  Duration lead_at_ = never;
  unsigned ballots_led_ = 0;
  /// The last that this run has made, or 0.
  std::uint64_t challenge_ = 0;
  Duration next_challenge_at_{};
};

}  // namespace soden
