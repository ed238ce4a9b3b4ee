#include "daemon/services/asking.hpp"

#include <future>

#include <fmt/format.h>

namespace soden::service {

std::shared_ptr<Inquiry> begin_inquiry(Node& node, std::span<const Person> people, bool is_background) {
  if (!node.finder().has_guarded_lists()) return nullptr;
  return begin_inquiry(node, node.finder().wants(people), is_background);
}

std::shared_ptr<Inquiry> begin_inquiry(Node& node, std::vector<Want> wants, bool is_background) {
  if (wants.empty()) return nullptr;
  auto inquiry = std::make_shared<Inquiry>(std::move(wants), is_background);
  node.post([weak = std::weak_ptr{inquiry}](Role& role) {
    if (const auto wanted = weak.lock()) role.inquire(wanted);
  });
  return inquiry;
}

Wait until_answered(const std::shared_ptr<Inquiry>& inquiry) {
  return {[inquiry](const SyncState&) { return inquiry->is_done(); }, inquiry->patience()};
}

void block(Node& node, const Wait& wait) {
  const auto woken = std::make_shared<std::promise<void>>();
  const auto over = woken->get_future();
  const auto waiter = node.await(wait, [woken] { woken->set_value(); });
  over.wait_for(wait.timeout);
}

std::shared_ptr<Inquiry> answered(Node& node, std::shared_ptr<Inquiry> inquiry) {
  if (inquiry) block(node, until_answered(inquiry));
  return inquiry;
}

std::vector<Unasked> unasked_in(const Found& found, const Node& node, const Inquiry* inquiry) {
  std::vector<Unasked> all;
  if (found.unasked.empty()) return all;
  const auto view = node.finder().view();
  std::map<MemberId, Why> whys = inquiry != nullptr ? inquiry->failures() : std::map<MemberId, Why>{};
  for (const auto& list : view->guarded) {
    if (list.has_lost_key) whys[list.lender] = Why::key_lost;
  }
  // A list that gave all that it was asked has taken another key since.
  const Why usual = inquiry != nullptr && !inquiry->is_done() ? Why::timeout : Why::key_changed;
  for (const auto& [person, lender] : found.unasked) {
    if (const Member* member = view->roster->find(lender))
      all.push_back({person, member->name, whys.try_emplace(lender, usual).first->second});
  }
  return all;
}

std::map<std::string, std::uint64_t> spent_by(const Inquiry* inquiry, const Node& node) {
  std::map<std::string, std::uint64_t> spent;
  if (inquiry == nullptr) return spent;
  const auto view = node.finder().view();
  for (const auto& [lender, units] : inquiry->spent()) {
    if (const Member* member = view->roster->find(lender)) spent[member->name] = units;
  }
  return spent;
}

Error unasked_error(const Unasked& unasked) {
  return {"unasked_lenders",
          phrase("list_unasked", "the guarded list of {} could not be asked ({})", unasked.lender,
                 name_of(unasked.why)),
          unasked.why == Why::quota
              ? "ask that lender for a grant, and run it again; what was obtained is not asked for twice"
              : "see `soden guard status`, and run it again"};
}

}  // namespace soden::service
