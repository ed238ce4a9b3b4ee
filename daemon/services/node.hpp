#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <optional>

#include "daemon/core/role.hpp"
#include "daemon/identifiers/canonical.hpp"
#include "daemon/services/check_queue.hpp"
#include "daemon/services/check_stats.hpp"
#include "daemon/services/edit_queue.hpp"
#include "daemon/services/wait.hpp"

namespace soden {

[[nodiscard]] Error shutting_down_error();
[[nodiscard]] Error out_of_memory_error();

/// What runs a node: the daemon's writer thread, or a simulated host.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Has `work` run, in its turn, on the one thread that drives the role. False once the node is stopping.
  [[nodiscard]] virtual bool post(std::function<void()> work) = 0;
  /// The role's next tick is due no later than this.
  virtual void schedule_tick(Duration due) = 0;
  /// Adds what only the machine knows: its traffic and its disk.
  virtual void measure(Status& status) const = 0;
  /// Whether the process could take so many more bytes. Any thread may ask.
  [[nodiscard]] virtual bool has_memory_for(std::uint64_t /*bytes*/) const { return true; }
  /// Calls `work`, which must not throw, with each number below `count`: on all cores, behind live checks.
  virtual void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    for (std::size_t index = 0; index < count; ++index) work(index);
  }
};

/// A running node, as the services in this folder see it. Any thread may call it, and them. Failures throw
/// Error. A service that takes a `const Node&` never waits for the writer; the others do, unless they say
/// not.
class Node {
 public:
  /// The arguments must outlive it. The machine calls `settle` before anything else does.
  Node(Role& role, Machine& machine, const Settings& settings, const TimeSource& time)
      : edits{*this, machine},
        check_records{role, machine},
        role_{role},
        machine_{machine},
        settings_{settings},
        time_{time} {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] WallTime now() const { return time_.wall(); }
  [[nodiscard]] Day today() const { return day_of(now()); }
  /// Already reflects every change that has been acknowledged.
  [[nodiscard]] std::shared_ptr<const SyncState> sync_state() const { return std::atomic_load(&sync_state_); }
  [[nodiscard]] std::shared_ptr<const DecisionConfig> decision_config() const {
    return role_.config().current();
  }
  [[nodiscard]] const Finder& finder() const { return role_.replica().finder(); }
  [[nodiscard]] const Store& store() const { return role_.replica().store(); }
  [[nodiscard]] Markers markers() const { return finder().view()->markers; }
  /// Whether its lender takes part in signals. Cheaper than the sync state.
  [[nodiscard]] bool has_signals() const { return has_signals_; }
  /// For the consortium's region. Empty until the node has been admitted.
  [[nodiscard]] std::optional<Canonicalizer> canonicalizer() const;
  /// Throws the sync state's `write_refusal`.
  void require_writable() const;
  /// Throws Error `read_only` on a follower.
  void require_own_node() const;
  /// For a job that is about to take `bytes`, or 0 for one that is growing. Throws Error `too_large` unless
  /// enough would be left for the rest of the node. Too slow to call for each row.
  void require_memory(std::uint64_t bytes) const;
  /// See `Machine`.
  void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    machine_.in_parallel(count, work);
  }
  /// See `Recorder`.
  void record_later(risk::AuditEntry entry) const { role_.recorder().record_later(std::move(entry)); }

  /// Runs `work` on the writer's thread and waits for its result, by which time `sync_state` reflects it.
  template <class Work>
  auto run(const Work& work) {
    std::packaged_task<std::invoke_result_t<Work, Role&>(Role&)> task{std::cref(work)};
    auto result = task.get_future();
    run_task(std::ref(task));
    return result.get();
  }
  /// The same without waiting. `work` must not throw, and is dropped if the node is stopping.
  void post(std::function<void(Role&)> work);
  /// Calls `wake`, on any thread, when the wait is over or the node stops, if the result is still held then.
  [[nodiscard]] std::shared_ptr<Waiters::Waiter> await(Wait wait, std::function<void()> wake);
  [[nodiscard]] Status status();

  // These two are the machine's.

  /// Shows other threads what the role has just done.
  void settle();
  void end_waits();

  EditQueue edits;
  CheckQueue check_records;
  /// Held for the whole of a bulk change, so that one runs at a time.
  std::mutex bulk_turn;
  /// The same for a file of borrowers.
  std::mutex book_turn;
  mutable CheckStats check_stats;

 private:
  friend EditQueue;

  void run_task(const std::function<void(Role&)>& task);

  Role& role_;
  Machine& machine_;
  const Settings& settings_;
  const TimeSource& time_;
  std::shared_ptr<const SyncState> sync_state_;
  std::atomic<bool> has_signals_ = false;
  Waiters waiters_;
};

}  // namespace soden
