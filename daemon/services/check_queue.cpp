#include "daemon/services/check_queue.hpp"

#include "daemon/services/node.hpp"

namespace soden {

void CheckQueue::push(std::vector<risk::CheckRecord> records, std::shared_ptr<const DecisionConfig> config,
                      const Done& done) {
  const bool is_taken =
      machine_.post([this, request = Request{std::move(records), std::move(config), done}]() mutable {
        queue_.push_back(std::move(request));
        if (queue_.size() == 1) commit_soon();
      });
  if (!is_taken) done(std::make_exception_ptr(shutting_down_error()), {});
}

// Posting it lets the requests that are already on their way join in.
void CheckQueue::commit_soon() {
  if (!machine_.post([this] { commit(); })) commit();
}

void CheckQueue::commit() {
  constexpr std::size_t records_per_commit = 2000;
  std::vector<Request> group;
  for (std::size_t records = 0; !queue_.empty() && records < records_per_commit; queue_.pop_front())
    records += group.emplace_back(std::move(queue_.front())).records.size();
  std::exception_ptr failure;
  try {
    role_.recorder().commit([&](Transaction& store) {
      for (Request& request : group)
        risk::checks::append(store, request.config->vault(), request.config->policy, request.records);
    });
  } catch (const Error&) {
    failure = std::current_exception();
  }
  for (const Request& request : group) request.done(failure, request.records);
  if (!queue_.empty()) commit_soon();
}

}  // namespace soden
