#pragma once

#include <string>
#include <vector>

#include "net/gossip/branch_relay.hpp"
#include "net/gossip/catch_up.hpp"
#include "net/gossip/council.hpp"
#include "net/gossip/dialer.hpp"
#include "net/gossip/feed_exchange.hpp"
#include "net/gossip/presence.hpp"

namespace soden {

/// The peer protocol as a state machine: events and ticks go in, and calls on the context's wire and ledger
/// come out. It has no clock, socket, disk or randomness of its own, so the daemon and the simulator drive
/// the same code. Not thread-safe.
class Gossip final : public WireEvents, private Links::Observer {
 public:
  /// Draws this run's incarnation.
  explicit Gossip(Context context);
  Gossip(const Gossip&) = delete;
  Gossip& operator=(const Gossip&) = delete;

  void on_open(LinkId link, const PublicKey& key, bool dialled) override;
  void on_dial_failed(const PublicKey& key, const std::string& reason) override;
  void on_frame(LinkId id, ByteView frame) override;
  void on_progress(LinkId id) override;
  void on_close(LinkId link) override;

  /// Call it no later than `next_tick`, which any other call may bring forward.
  void tick();
  [[nodiscard]] Duration next_tick() const;

  /// Spreads an update that this node has just committed to its own feed.
  void published(const Update& update) { feeds_.published(update); }
  void request_receipts() { presence_.request_receipts(); }
  /// Tells the neighbours what this node holds, as it otherwise does at intervals.
  void send_summaries();

  // Each throws Error if the vote cannot be cast.
  Hash propose(const Motion& motion);
  void approve(const Hash& id);
  void withdraw(const Hash& id) { council_.withdraw(id); }

  /// Replaces this member's post note, whose content means nothing to the protocol. Throws Error if it cannot
  /// be stored.
  void post(Bytes content) { board_.publish(Topic::post, std::move(content)); }

  /// Keeps a link to each of these members, wherever it is on the ring. With `to_all`, no member is turned
  /// away as one too many.
  void keep_linked(std::vector<MemberId> members, bool to_all) {
    partners_ = std::move(members);
    links_.admits_all = to_all;
  }
  /// Takes the content of each `message::Direct`. It throws Malformed to close the link.
  std::function<void(const Link&, ByteView)> on_direct = [](const Link&, ByteView) {};

  /// See `CatchUp`. Throws Error if what it finds cannot be stored.
  void update_progress();
  /// Goes on as a new incarnation that has heard from nobody, for a machine that may have been rolled back.
  void start_again();
  void forget_old_key_heads() { presence_.forget_old_key_heads(); }

  [[nodiscard]] WallTime last_heard() const { return catch_up_.last_heard(); }
  [[nodiscard]] bool is_informed() const { return catch_up_.is_informed(); }
  /// Whether the member is this one, is linked, or is heard through others.
  [[nodiscard]] bool is_in_touch(MemberId member) const;
  [[nodiscard]] std::vector<std::string> warnings() const;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Links& links() const { return links_; }
  [[nodiscard]] const NoteBoard& board() const { return board_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }
  [[nodiscard]] const FeedExchange& feeds() const { return feeds_; }
  [[nodiscard]] const Presence& presence() const { return presence_; }
  [[nodiscard]] const Council& council() const { return council_; }

 private:
  void on_ready(const Link& link) override;
  void on_gone(const Link& link) override;
  void on_new_roster() override;

  void dispatch(Link& link, const Message& message);
  /// Does nothing for null.
  void on_note(const Note* note);
  void on_summary(const Link& link, const message::Summary& summary);
  void on_holding(const Link& link, const Holding& holding);
  [[nodiscard]] message::Summary summary() const;
  void convene();
  void do_rounds();

  Context context_;
  Links links_{context_, *this};
  SpanningTree tree_{context_};
  Repeats repeats_{context_, tree_};
  NoteBoard board_{context_, repeats_};
  Directory directory_{context_, board_};
  Dialer dialer_{context_, links_, directory_};
  FeedExchange feeds_{context_, tree_};
  BranchRelay relay_{context_, links_, feeds_};
  Presence presence_{context_, board_};
  CatchUp catch_up_{context_, feeds_, presence_};
  Council council_{context_, board_, feeds_, presence_};
  std::vector<MemberId> partners_;
  Duration next_round_{};
  Duration next_summary_{};
};

}  // namespace soden
