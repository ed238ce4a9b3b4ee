#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace soden {

/// The threads of one Lane. Clients take turns, so one that has queued much delays another by one job.
/// Any thread may call it.
class LanePool {
 public:
  struct Job {
    std::string client;
    /// It will wait for its client, so those that will not go first.
    bool may_stall = false;
    /// Must not throw. It is told whether every thread was busy when it came.
    std::function<void(bool was_queued)> run;
    bool was_queued = false;
  };

  /// Each client may have `max_waiting` jobs that have not begun.
  explicit LanePool(std::size_t threads, std::size_t max_waiting = SIZE_MAX);
  ~LanePool() { join(); }
  LanePool(const LanePool&) = delete;
  LanePool& operator=(const LanePool&) = delete;

  /// False if the client has too many waiting.
  [[nodiscard]] bool submit(Job job);
  /// Whether a job waits that no thread is free for. If so, the caller must end its own job at once, and is
  /// the only one that is told to.
  [[nodiscard]] bool must_make_way();
  /// Runs the jobs that are left, and ends the threads.
  void join();

 private:
  void work();

  std::size_t max_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// By `may_stall`, and then by round. A client's jobs are in successive rounds.
  std::multimap<std::pair<bool, std::uint64_t>, Job> jobs_;
  std::map<std::string, std::size_t> waiting_;
  std::uint64_t round_ = 0;
  /// The threads that have a job, and have not been told to make way.
  std::vector<std::thread::id> busy_;
  bool is_joining_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace soden
