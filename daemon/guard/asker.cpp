#include "daemon/guard/asker.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

namespace soden {

namespace {

/// Bulk inquiries beyond this many items are `busy`, which bounds their memory at about 100 MB.
constexpr std::size_t max_pending_items = 400'000;
constexpr unsigned max_tries = 3;
/// How long a lister may be without a link before nothing waits for one.
constexpr Duration link_grace = 2s;
constexpr Duration rest_after_refusal = 250ms;
constexpr Duration probe_interval = 30s;

struct Pace {
  std::size_t elements;
  unsigned in_flight;
  Duration timeout;
};

constexpr Pace pace_of(Urgency urgency) {
  return urgency == Urgency::prompt ? Pace{Ask::max_prompt_elements, 4, 2s}
                                    : Pace{Ask::max_elements, 16, 20s};
}

/// Caches the marks, and returns true, if every evaluation is of the first of `blinded` and under its key.
bool unblind_all(const std::vector<voprf::Evaluation>& evaluations,
                 const std::vector<voprf::Element>& public_keys, const std::vector<voprf::Blinded>& blinded,
                 const std::vector<Mark>& open, MarkCache& cache) {
  if (evaluations.size() != public_keys.size()) return false;
  for (std::size_t key = 0; key < public_keys.size(); ++key) {
    const auto outputs = voprf::finalize(blinded, evaluations[key], public_keys[key]);
    if (!outputs) return false;
    for (std::size_t index = 0; index < open.size(); ++index)
      cache.put(id_of(public_keys[key]), open[index], guarded_mark((*outputs)[index]));
  }
  return true;
}

}  // namespace

Asker::Dealings Asker::dealings(MemberId lender) const {
  const auto found = peers_.find(lender);
  return found == peers_.end() ? Dealings{} : found->second.dealings;
}

Asker::Peer& Asker::peer_of(MemberId lender) {
  const auto [found, is_new] = peers_.try_emplace(lender);
  if (is_new) {
    found->second.id = lender;
    found->second.unlinked_since = context_.now();
  }
  return found->second;
}

bool Asker::is_cached(MemberId lender, Mark open) const {
  return std::ranges::all_of(listers_.keys_of(lender), [&](const voprf::Element& key) {
    return replica_.finder().cache().find(id_of(key), open).has_value();
  });
}

std::optional<Why> Asker::obstacle(const Peer& peer) const {
  if (!peer.link && context_.now() - peer.unlinked_since >= link_grace) return Why::unreachable;
  return context_.now() < peer.rests_until ? peer.dealings.trouble : std::nullopt;
}

std::uint64_t Asker::spare_quota(const Peer& peer) {
  const auto [daily, left] = peer.dealings.standing.value_or(Standing{});
  std::uint64_t kept = daily / 4;
  for (const auto& [id, sent] : peer.sent) kept += sent.items.size();
  return left - std::min(left, kept);
}

bool Asker::has_spare_quota(MemberId lender) const {
  const auto found = peers_.find(lender);
  return found != peers_.end() && found->second.link && spare_quota(found->second) > 0;
}

void Asker::submit(const std::shared_ptr<Inquiry>& inquiry) {
  const Urgency urgency = inquiry->is_prompt() ? Urgency::prompt : Urgency::bulk;
  if (urgency == Urgency::bulk && pending_ > 0 && pending_ + inquiry->size() > max_pending_items)
    return inquiry->give_up(Why::busy);
  if (inquiry->size() == 0) return inquiry->finish();
  const auto task = std::make_shared<Task>(Task{inquiry, inquiry->is_background(), inquiry->size()});
  pending_ += inquiry->size();

  std::vector<std::shared_ptr<Chunk>> chunks;
  std::unordered_map<Mark, std::size_t> numbers;
  for (const auto& [lender, marks] : inquiry->wants()) {
    if (lender == context_.self) {
      evaluate_own(task, marks, urgency);
      continue;
    }
    Peer& peer = peer_of(lender);
    watch_link(peer);
    if (const auto why = obstacle(peer)) {
      settle(lender, *task, why, marks.size());
      continue;
    }
    for (const Mark open : marks) {
      const auto [found, is_new] = numbers.try_emplace(open, numbers.size());
      const std::size_t chunk = found->second / Ask::max_elements;
      if (chunk == chunks.size()) chunks.push_back(std::make_shared<Chunk>(Chunk{task}));
      if (is_new) chunks[chunk]->open.push_back(open);
      (urgency == Urgency::prompt ? peer.prompt : peer.bulk)
          .waiting.push_back({chunks[chunk], static_cast<std::uint16_t>(found->second % Ask::max_elements)});
    }
  }
  for (const auto& chunk : chunks) blind(chunk, urgency);
}

void Asker::evaluate_own(const std::shared_ptr<Task>& task, const std::vector<Mark>& marks, Urgency urgency) {
  const auto keys = std::make_shared<const ListKeys>(listers_.own_keys());
  for (std::size_t first = 0; first < marks.size(); first += Ask::max_elements) {
    const auto some = std::span{marks}.subspan(first, std::min(Ask::max_elements, marks.size() - first));
    const auto work = [keys, inquiry = task->inquiry, open = std::vector(some.begin(), some.end()),
                       &cache = replica_.finder().cache()] {
      if (inquiry.expired()) return;
      for (const ListKey& key : keys->held) {
        for (const Mark mark : open) cache.put(key.id(), mark, key.mark(mark));
      }
    };
    workers_.run(
        urgency, work,
        [this, task, self = context_.self, count = some.size()](const std::optional<Error>& failure) {
          settle(self, *task, failure ? std::optional{Why::busy} : std::nullopt, count);
        });
  }
}

void Asker::blind(const std::shared_ptr<Chunk>& chunk, Urgency urgency) {
  std::vector<voprf::Scalar> blinds(chunk->open.size());
  std::ranges::generate(blinds, [&] { return voprf::random_scalar(context_.random); });
  // Only its items keep a chunk alive, so one that has failed meanwhile costs nothing.
  const std::weak_ptr<Chunk> weak = chunk;
  const auto work = [weak, blinds = std::move(blinds), consortium = replica_.roster().consortium()] {
    const auto alive = weak.lock();
    if (!alive || alive->task->inquiry.expired()) return;
    for (std::size_t place = 0; place < blinds.size(); ++place)
      alive->blinded.push_back(voprf::blind(guarded_input(consortium, alive->open[place]), blinds[place]));
  };
  workers_.run(urgency, work, [this, weak](const std::optional<Error>& /*failure*/) {
    if (const auto alive = weak.lock()) alive->is_ready = true;
    for (auto& [id, peer] : peers_) pump(peer);
  });
}

void Asker::tick() {
  for (const MemberId lender : listers()) {
    Peer& peer = peer_of(lender);
    watch_link(peer);
    if (!peer.link || context_.now() < peer.next_probe) continue;
    peer.next_probe = context_.now() + (peer.dealings.standing ? probe_interval : 1s);
    send(peer, peer.prompt, {});
  }
  for (auto& [id, peer] : peers_) {
    watch_link(peer);
    std::erase_if(peer.sent, [&, &late = peer](const auto& entry) {
      const Sent& sent = entry.second;
      if (context_.now() < sent.deadline) return false;
      --sent.queue->in_flight;
      for (const Item& item : sent.items) settle(late.id, *item.chunk->task, Why::timeout);
      fail_all(late, *sent.queue, Why::timeout);
      if (!late.dealings.standing) fail_all(late, late.bulk, Why::timeout);
      late.dealings.trouble = Why::timeout;
      return true;
    });
    pump(peer);
  }
}

void Asker::watch_link(Peer& peer) {
  if (peer.link && links_.all().contains(*peer.link)) return;
  if (std::exchange(peer.link, std::nullopt)) {
    peer.unlinked_since = context_.now();
    for (auto& [id, sent] : std::exchange(peer.sent, {})) {
      --sent.queue->in_flight;
      for (Item& item : sent.items) retry(peer, *sent.queue, std::move(item), Why::unreachable);
    }
  }
  if (const Link* link = links_.link_to(peer.id)) {
    peer.link = link->id;
    peer.next_probe = peer.rests_until = {};
    peer.dealings.trouble.reset();
  }
}

void Asker::pump(Peer& peer) {
  watch_link(peer);
  for (Queue* queue : {&peer.prompt, &peer.bulk}) {
    if (const auto why = obstacle(peer)) fail_all(peer, *queue, *why);
    while (peer.link && queue->in_flight < pace_of(queue->urgency).in_flight) {
      std::vector<Item> items = next_batch(peer, *queue);
      if (items.empty()) break;
      send(peer, *queue, std::move(items));
    }
  }
}

std::vector<Asker::Item> Asker::next_batch(Peer& peer, Queue& queue) {
  std::vector<Item> items;
  if (queue.waiting.empty()) return items;
  const std::uint64_t spare = spare_quota(peer);
  for (; !queue.waiting.empty() && items.size() < pace_of(queue.urgency).elements;
       queue.waiting.pop_front()) {
    Item& item = queue.waiting.front();
    Task& task = *item.chunk->task;
    if (task.inquiry.expired() || is_cached(peer.id, item.open())) {
      settle(peer.id, task, std::nullopt);
    } else if (task.is_background && peer.dealings.standing && items.size() >= spare) {
      settle(peer.id, task, Why::quota);
    } else if (!item.chunk->is_ready || (task.is_background && !peer.dealings.standing)) {
      break;
    } else if (item.place >= item.chunk->blinded.size()) {
      settle(peer.id, task, Why::busy);
    } else {
      items.push_back(std::move(item));
    }
  }
  return items;
}

void Asker::send(Peer& peer, Queue& queue, std::vector<Item> items) {
  Ask ask{.id = next_id_++, .matter = listers_.matter};
  Sent sent{.queue = &queue,
            .public_keys = listers_.keys_of(peer.id),
            .deadline = context_.now() + pace_of(queue.urgency).timeout};
  std::ranges::transform(sent.public_keys, std::back_inserter(ask.keys), id_of);
  for (const Item& item : items) ask.elements.push_back(item.chunk->blinded[item.place].element);
  sent.items = std::move(items);
  peer.sent.emplace(ask.id, std::move(sent));
  ++queue.in_flight;
  context_.send(peer.link.value(), message::Direct{encode_word(ask)});
}

void Asker::take(const Link& link, Answer answer) {
  const auto found = peers_.find(link.member);
  if (found == peers_.end()) return;
  Peer& peer = found->second;
  if (answer.standing) {
    peer.dealings.standing = answer.standing;
    peer.dealings.standing_day = replica_.today();
    if (answer.standing->left > 0 && peer.dealings.trouble == Why::quota) peer.dealings.trouble.reset();
  }
  if (auto sent = peer.sent.extract(answer.id)) verify(peer, std::move(sent.mapped()), std::move(answer));
  pump(peer);
}

void Asker::verify(Peer& peer, Sent sent, Answer answer) {
  const std::size_t count = answer.evaluations.empty()
                                ? 0
                                : std::min(answer.evaluations.front().elements.size(), sent.items.size());
  if (count < sent.items.size()) {
    // These three are for this node to find, and not for a lister to claim.
    const Why given = answer.refusal.value_or(Why::refused);
    const Why why =
        given == Why::unreachable || given == Why::timeout || given == Why::bad_proof ? Why::refused : given;
    for (const Item& item : std::span{sent.items}.subspan(count)) settle(peer.id, *item.chunk->task, why);
    sent.items.resize(count);

    note_trouble(peer, why);
  } else if (count > 0 || peer.dealings.trouble == Why::timeout) {
    peer.dealings.trouble.reset();
  }
  if (count == 0) {
    --sent.queue->in_flight;
    if (!peer.dealings.standing) fail_all(peer, peer.bulk, answer.refusal.value_or(Why::refused));
    return;
  }

  std::vector<voprf::Blinded> blinded;
  std::vector<Mark> open;
  for (const Item& item : sent.items) {
    blinded.push_back(item.chunk->blinded[item.place]);
    open.push_back(item.open());
    if (const auto inquiry = item.chunk->task->inquiry.lock()) inquiry->spend(peer.id, 1);
  }
  peer.dealings.spent += count;
  const auto holds = std::make_shared<bool>(false);
  const auto work = [holds, evaluations = std::move(answer.evaluations),
                     public_keys = std::move(sent.public_keys), blinded = std::move(blinded),
                     open = std::move(open), &cache = replica_.finder().cache()] {
    *holds = unblind_all(evaluations, public_keys, blinded, open, cache);
  };
  Queue& queue = *sent.queue;
  workers_.run(
      queue.urgency, work,
      [this, holds, &peer, &queue, items = std::move(sent.items)](const std::optional<Error>& failure) {
        --queue.in_flight;
        if (!*holds && !failure) {
          note_trouble(peer, Why::bad_proof);
          listers_.on_bad_proof(peer.id);
        }
        for (const Item& item : items) {
          if (*holds && !is_cached(peer.id, item.open())) {
            retry(peer, queue, item, Why::key_changed);
          } else {
            settle(peer.id, *item.chunk->task,
                   *holds ? std::nullopt : std::optional{failure ? Why::busy : Why::bad_proof});
          }
        }
        pump(peer);
      });
}

void Asker::note_trouble(Peer& peer, Why why) {
  peer.dealings.trouble = why;
  peer.rests_until = context_.now() + rest_after_refusal;
}

void Asker::retry(Peer& peer, Queue& queue, Item item, Why why) {
  if (++item.tries == max_tries) return settle(peer.id, *item.chunk->task, why);
  queue.waiting.push_front(std::move(item));
}

void Asker::settle(MemberId lender, Task& task, std::optional<Why> why, std::size_t count) {
  pending_ -= count;
  task.unsettled -= count;
  const auto inquiry = task.inquiry.lock();
  if (inquiry && why) inquiry->fail(lender, *why);
  if (inquiry && task.unsettled == 0) inquiry->finish();
}

void Asker::fail_all(Peer& peer, Queue& queue, Why why) {
  for (const Item& item : queue.waiting) settle(peer.id, *item.chunk->task, why);
  queue.waiting.clear();
}

}  // namespace soden
