#include "daemon/signals/applications.hpp"

namespace soden::signals {

void Applications::publish(const std::vector<OpenMark>& marks, Done done) {
  constexpr std::size_t max_waiting = 200'000;
  Queue& queue = marks.size() <= Ask::max_prompt_elements ? prompt_ : bulk_;
  if (queue.waiting.size() + marks.size() > max_waiting) return done(false);
  const auto request = std::make_shared<Request>(Request{std::move(done), marks.size()});
  for (const OpenMark& open : marks) queue.waiting.emplace_back(open, request);
  run(queue);
}

void Applications::run(Queue& queue) {
  if (queue.is_running || queue.waiting.empty()) return;
  struct Group {
    std::vector<OwnSignals::Edit> edits;
    std::vector<std::shared_ptr<Request>> requests;
    OwnSignals::Evaluated evaluated;
  };
  const auto group = std::make_shared<Group>();
  const std::size_t most = queue.urgency == Urgency::prompt ? 64 : 1024;
  for (; !queue.waiting.empty() && group->edits.size() < most; queue.waiting.pop_front()) {
    group->edits.push_back({queue.waiting.front().first});
    group->requests.push_back(std::move(queue.waiting.front().second));
  }
  const auto evaluate = [group, keys = own_.keys()] {
    for (const auto& key : keys) {
      std::vector<Mark>& marks = group->evaluated[key->id()];
      for (const OwnSignals::Edit& edit : group->edits) marks.push_back(key->mark(edit.open.mark));
    }
  };
  queue.is_running = true;
  workers_.run(queue.urgency, evaluate, [this, group, &queue](const std::optional<Error>& failure) {
    bool is_published = !failure && own_.choice().is_on && own_.has_begun();
    try {
      if (is_published) own_.commit(group->edits, group->evaluated);
    } catch (const Error&) {
      is_published = false;  // The replica keeps the failure for `status`.
    }
    queue.is_running = false;
    for (const auto& request : group->requests) {
      request->has_failed |= !is_published;
      if (--request->left == 0) request->done(!request->has_failed);
    }
    run(queue);
  });
}

}  // namespace soden::signals
