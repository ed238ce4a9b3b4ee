#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>

#include "daemon/guard/workers.hpp"

namespace soden {

/// A pool of threads for each urgency, the less urgent at a lower priority. A node that has no guarded list
/// to deal with starts none.
class ThreadWorkers final : public Workers {
 public:
  /// `settle` follows each `then`, on the thread that runs `writer`.
  ThreadWorkers(boost::asio::io_context& writer, std::function<void()> settle)
      : writer_{writer}, settle_{std::move(settle)} {}

  void run(Urgency urgency, Work work, Then then) override;
  [[nodiscard]] unsigned width() const override;
  /// Calls `work` with each number below `count`, as bulk work, and waits. It must not throw. Any thread but
  /// these may call it.
  void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);
  /// Work that has not begun fails from now on. `writer` runs until every `then` has.
  void stop() { is_stopping_ = true; }

 private:
  void post(Urgency urgency, std::function<void()> work);

  boost::asio::io_context& writer_;
  std::function<void()> settle_;
  std::atomic<bool> is_stopping_ = false;
  std::mutex mutex_;
  std::array<std::unique_ptr<boost::asio::thread_pool>, 3> pools_;
};

}  // namespace soden
