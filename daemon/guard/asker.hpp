#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "daemon/guard/inquiry.hpp"
#include "daemon/guard/workers.hpp"
#include "daemon/replica/replica.hpp"
#include "net/gossip/links.hpp"

namespace soden {

/// Gets guarded marks from their listers, blind, and puts those whose proofs hold into the finder's cache.
///
/// An identifier is blinded once for all lenders. Live checks and bulk jobs have a queue each with every
/// lender, and what waits in one while its asks are in flight shares the next ask, and so its proof.
class Asker {
 public:
  /// What this node knows of its dealings with one lister.
  struct Dealings {
    std::optional<Standing> standing;
    Day standing_day;
    /// Since this node started.
    std::uint64_t spent = 0;
    /// Why its latest ask failed, if it did.
    std::optional<Why> trouble;
  };

  /// Whom it asks, and under which keys.
  struct Listers {
    Matter matter = Matter::list;
    std::function<std::vector<MemberId>()> others;
    /// Distinct public keys.
    std::function<std::vector<voprf::Element>(MemberId)> keys_of;
    /// Is told of each answer that was not made with those.
    std::function<void(MemberId)> on_bad_proof;
    /// For inquiries that want this lender's own marks.
    std::function<ListKeys()> own_keys;
  };

  Asker(const Context& context, const Links& links, const Replica& replica, Listers listers, Workers& workers)
      : context_{context},
        links_{links},
        replica_{replica},
        listers_{std::move(listers)},
        workers_{workers} {}

  /// Sees it finished, however its lenders behave, if `tick` is called a few times a second.
  void submit(const std::shared_ptr<Inquiry>& inquiry);
  void take(const Link& link, Answer answer);
  void tick();
  [[nodiscard]] bool is_idle() const { return pending_ == 0; }

  [[nodiscard]] std::vector<MemberId> listers() const { return listers_.others(); }
  [[nodiscard]] Dealings dealings(MemberId lender) const;
  /// Whether a background inquiry would get anything from the lender now.
  [[nodiscard]] bool has_spare_quota(MemberId lender) const;

 private:
  struct Task {
    std::weak_ptr<Inquiry> inquiry;
    bool is_background = false;
    std::size_t unsettled = 0;
  };
  /// Some of a task's marks, which are blinded together.
  struct Chunk {
    std::shared_ptr<Task> task;
    std::vector<Mark> open;
    std::vector<voprf::Blinded> blinded;
    bool is_ready = false;
  };
  /// One mark that is wanted of one lender.
  struct Item {
    std::shared_ptr<Chunk> chunk;
    std::uint16_t place = 0;
    std::uint8_t tries = 0;

    [[nodiscard]] Mark open() const { return chunk->open[place]; }
  };
  struct Queue {
    Urgency urgency = Urgency::prompt;
    std::deque<Item> waiting;
    /// Asks that have been sent, and whose answers have not yet been verified.
    unsigned in_flight = 0;
  };
  struct Sent {
    Queue* queue = nullptr;
    std::vector<voprf::Element> public_keys;
    std::vector<Item> items;
    Duration deadline{};
  };
  struct Peer {
    MemberId id = 0;
    Queue prompt{Urgency::prompt};
    Queue bulk{Urgency::bulk};
    std::map<std::uint64_t, Sent> sent;
    std::optional<LinkId> link;
    Duration unlinked_since{};
    Duration next_probe{};
    /// Until then, `dealings.trouble` is the answer to everything.
    Duration rests_until{};
    Dealings dealings;
  };

  Peer& peer_of(MemberId lender);
  void evaluate_own(const std::shared_ptr<Task>& task, const std::vector<Mark>& marks, Urgency urgency);
  void blind(const std::shared_ptr<Chunk>& chunk, Urgency urgency);
  [[nodiscard]] bool is_cached(MemberId lender, Mark open) const;
  /// Why there is no use in asking now, if there is none.
  [[nodiscard]] std::optional<Why> obstacle(const Peer& peer) const;
  /// How much a background inquiry may take now.
  [[nodiscard]] static std::uint64_t spare_quota(const Peer& peer);

  void watch_link(Peer& peer);
  void pump(Peer& peer);
  [[nodiscard]] std::vector<Item> next_batch(Peer& peer, Queue& queue);
  void send(Peer& peer, Queue& queue, std::vector<Item> items);
  void verify(Peer& peer, Sent sent, Answer answer);
  void note_trouble(Peer& peer, Why why);
  /// Queues an item again, or fails it if it has been tried often enough.
  void retry(Peer& peer, Queue& queue, Item item, Why why);
  void settle(MemberId lender, Task& task, std::optional<Why> why, std::size_t count = 1);
  void fail_all(Peer& peer, Queue& queue, Why why);

  const Context& context_;
  const Links& links_;
  const Replica& replica_;
  Listers listers_;
  Workers& workers_;
  std::map<MemberId, Peer> peers_;
  std::uint64_t next_id_ = 1;
  /// Items that are not settled.
  std::size_t pending_ = 0;
};

}  // namespace soden
