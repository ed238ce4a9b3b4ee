#include "daemon/guard/lister.hpp"

#include <algorithm>
#include <memory>

namespace soden {

namespace {

/// Twice what an honest member has in flight.
constexpr std::size_t max_waiting_asks = 32;
/// An honest member rests after each refusal, and so stays far below this.
constexpr double free_replies_per_second = 200;

}  // namespace

std::optional<Why> Lister::objection_to(MemberId member, const Ask& ask) {
  if (!quota_.is_ready()) return Why::busy;
  if (const auto why = terms_.objection(member)) return why;
  if (std::ranges::any_of(ask.keys, [&](ListKeyId key) { return terms_.key(key) == nullptr; }))
    return Why::key_changed;
  if (quota_.standing(member).left > 0) return std::nullopt;
  (void)quota_.charge(member, ask.elements.size());  // Counts them as refused.
  return Why::quota;
}

void Lister::take(const Link& link, Ask ask) {
  Client& client = clients_[link.member];
  const bool is_prompt = ask.elements.size() <= Ask::max_prompt_elements;
  Queue& queue = is_prompt ? client.prompt : client.bulk;
  const auto refusal = queue.waiting.size() == max_waiting_asks ? Why::busy : objection_to(link.member, ask);
  if (refusal || ask.elements.empty()) {
    if (client.free_replies.is_empty(context_.now(), 1s)) throw Malformed{"it floods this node with asks"};
    client.free_replies.spend(1, free_replies_per_second, context_.now());
    return reply(link.member, link.id, {ask.id, refusal});
  }
  queue.waiting.push_back({link.id, std::move(ask)});
  serve(link.member, queue, is_prompt ? Urgency::prompt : Urgency::answers);
}

void Lister::serve(MemberId member, Queue& queue, Urgency urgency) {
  const unsigned share = urgency == Urgency::prompt ? 1 : workers_.width();
  while (queue.running < share && !queue.waiting.empty()) {
    Pending pending = std::move(queue.waiting.front());
    queue.waiting.pop_front();
    if (links_.all().contains(pending.link)) evaluate(member, std::move(pending), queue, urgency);
  }
}

void Lister::evaluate(MemberId member, Pending pending, Queue& queue, Urgency urgency) {
  // Things may have changed while it waited.
  if (const auto why = objection_to(member, pending.ask))
    return reply(member, pending.link, {pending.ask.id, why});
  const auto answer = std::make_shared<Answer>(Answer{pending.ask.id});
  std::vector<voprf::Element>& elements = pending.ask.elements;
  // Junk is charged too, since it takes work to tell.
  std::size_t allowed = 0;
  try {
    allowed = quota_.charge(member, elements.size());
    if (allowed < elements.size()) answer->refusal = Why::quota;
  } catch (const Error&) {
    answer->refusal = Why::busy;  // The replica keeps the failure for `status`.
  }
  if (allowed == 0) return reply(member, pending.link, *answer);
  elements.resize(allowed);

  std::vector<std::pair<ListKey, voprf::Scalar>> keys;
  keys.reserve(pending.ask.keys.size());
  for (const ListKeyId id : pending.ask.keys)
    keys.emplace_back(*terms_.key(id), voprf::random_scalar(context_.random));
  const auto work = [answer, keys = std::move(keys), elements = std::move(elements)] {
    for (const auto& [key, nonce] : keys) {
      auto evaluation = key.server().blind_evaluate(elements, nonce);
      if (!evaluation) {
        *answer = {answer->id, Why::refused};
        return;
      }
      answer->evaluations.push_back(std::move(*evaluation));
    }
  };
  ++queue.running;
  workers_.run(urgency, work, [=, this, &queue, link = pending.link](const std::optional<Error>& failure) {
    --queue.running;
    reply(member, link, failure ? Answer{answer->id, Why::busy} : std::move(*answer));
    serve(member, queue, urgency);
  });
}

void Lister::announce(MemberId member) {
  if (const Link* link = links_.link_to(member)) reply(member, link->id, {});
}

void Lister::reply(MemberId member, LinkId link, Answer answer) {
  if (!links_.all().contains(link)) return;
  if (quota_.is_ready()) answer.standing = quota_.standing(member);
  answer.matter = quota_.matter();
  context_.send(link, message::Direct{encode_word(answer)});
}

}  // namespace soden
