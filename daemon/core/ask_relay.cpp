#include "daemon/core/ask_relay.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace soden {

std::vector<following::Request> RelayedInquiries::submit(const std::shared_ptr<Inquiry>& inquiry) {
  // Each request has a stretch of every want, so that the node blinds an identifier once for all lenders.
  const std::size_t stretch =
      following::Request::max_marks / std::max<std::size_t>(inquiry->wants().size(), 1);
  std::vector<following::Request> requests;
  for (const auto& [lender, marks] : inquiry->wants()) {
    for (std::size_t first = 0; first < marks.size(); first += stretch) {
      if (first / stretch == requests.size()) requests.push_back({next_id_++, inquiry->is_background()});
      const auto some = std::span{marks}.subspan(first, std::min(stretch, marks.size() - first));
      requests[first / stretch].wants.push_back({lender, {some.begin(), some.end()}});
    }
  }
  // Bulk jobs leave half of the room to live checks.
  const std::size_t room = following::Request::max_outstanding / (inquiry->is_prompt() ? 1 : 2);
  if (requests.empty() || requests_.size() + requests.size() > room) {
    inquiry->give_up(Why::busy);
    return {};
  }
  const auto relayed = std::make_shared<Relayed>(Relayed{inquiry, requests.size()});
  for (const following::Request& request : requests) requests_[request.id] = relayed;
  return requests;
}

void RelayedInquiries::take(const following::Reply& reply, MarkCache& cache) {
  const auto request = requests_.extract(reply.id);
  if (!request) return;
  for (const auto& [key, open, guarded] : reply.marks) cache.put(key, open, guarded);
  const auto inquiry = request.mapped()->inquiry.lock();
  if (!inquiry) return;
  for (const auto& [lender, spent, failure] : reply.outcomes) {
    if (spent > 0) inquiry->spend(lender, spent);
    if (failure) inquiry->fail(lender, *failure);
  }
  if (--request.mapped()->unanswered == 0) inquiry->finish();
}

void RelayedInquiries::give_up() {
  for (const auto& [id, relayed] : std::exchange(requests_, {})) {
    if (const auto inquiry = relayed->inquiry.lock()) inquiry->give_up(Why::unreachable);
  }
}

following::Reply reply_to(std::uint64_t id, const Inquiry& inquiry, const Replica& replica) {
  following::Reply reply{id};
  auto spent = inquiry.spent();
  const auto failures = inquiry.failures();
  for (const auto& [lender, marks] : inquiry.wants()) {
    for (const ListKeyId key : replica.lender_state(lender).guarding.key_ids()) {
      for (const Mark open : marks) {
        if (const auto guarded = replica.finder().cache().find(key, open))
          reply.marks.push_back({key, open, *guarded});
      }
    }
    const auto failure = failures.find(lender);
    reply.outcomes.push_back(
        {lender, spent[lender], failure == failures.end() ? std::nullopt : std::optional{failure->second}});
  }
  return reply;
}

}  // namespace soden
