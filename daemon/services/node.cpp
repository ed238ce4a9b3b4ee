#include "daemon/services/node.hpp"

#include "daemon/services/limits.hpp"

namespace soden {

Error shutting_down_error() {
  return {"shutting_down", "the node is shutting down", "start it and try again"};
}

Error out_of_memory_error() {
  return {"too_large", "this needs more memory than the node can spare",
          "try again when no other file is being read, use a smaller one, or give the node more memory"};
}

std::optional<Canonicalizer> Node::canonicalizer() const {
  const auto state = sync_state();
  return state->region.empty() ? std::nullopt : std::optional{Canonicalizer{state->region}};
}

void Node::require_writable() const {
  if (const auto state = sync_state(); state->write_refusal) throw Error{*state->write_refusal};
}

void Node::require_own_node() const {
  if (settings_.follow) throw read_only_error();
}

void Node::require_memory(std::uint64_t bytes) const {
  if (!machine_.has_memory_for(bytes + memory_kept_from_jobs)) throw out_of_memory_error();
}

void Node::run_task(const std::function<void(Role&)>& task) {
  const auto settled = std::make_shared<std::promise<void>>();
  const auto finished = settled->get_future();
  const bool is_taken = machine_.post([this, &task, settled] {
    task(role_);
    settle();
    settled->set_value();
  });
  if (!is_taken) throw shutting_down_error();
  finished.wait();
}

void Node::post(std::function<void(Role&)> work) {
  (void)machine_.post([this, work = std::move(work)] {
    work(role_);
    settle();
  });
}

std::shared_ptr<Waiters::Waiter> Node::await(Wait wait, std::function<void()> wake) {
  auto waiter = std::make_shared<Waiters::Waiter>(Waiters::Waiter{std::move(wait), std::move(wake)});
  waiters_.add(waiter);
  waiters_.review(*sync_state());
  return waiter;
}

Status Node::status() {
  return run([&](Role& role) {
    Status status = role.status();
    machine_.measure(status);
    return status;
  });
}

void Node::settle() {
  const auto state = role_.settle();
  std::atomic_store(&sync_state_, state);
  has_signals_ = state->signalling != 0;
  waiters_.review(*state);
  machine_.schedule_tick(role_.next_tick());
}

void Node::end_waits() {
  waiters_.close();
  waiters_.review(*sync_state());
}

}  // namespace soden
