#include "daemon/runtime/thread_workers.hpp"

#include <algorithm>
#include <latch>
#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/services/node.hpp"

namespace soden {

unsigned ThreadWorkers::width() const {
  static const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
  return cores;
}

void ThreadWorkers::post(Urgency urgency, std::function<void()> work) {
  // A member's live asks take one thread at a time, so with a few more than that none waits for another's.
  const unsigned threads = urgency == Urgency::prompt ? std::clamp(width(), 4U, 8U) : width();
  const int niceness = urgency == Urgency::prompt ? 0 : urgency == Urgency::answers ? 12 : 15;
  const std::lock_guard lock{mutex_};
  auto& pool = pools_.at(static_cast<std::size_t>(urgency));
  if (!pool) pool = std::make_unique<boost::asio::thread_pool>(threads);
  boost::asio::post(*pool, [niceness, work = std::move(work)] {
    // On Linux this is the thread's own. If it is refused, the work only competes on equal terms.
    [[maybe_unused]] thread_local const int result =
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + niceness);
    work();
  });
}

void ThreadWorkers::run(Urgency urgency, Work work, Then then) {
  post(urgency, [this, work = std::move(work), then = std::move(then),
                 running = boost::asio::make_work_guard(writer_)]() mutable {
    auto failure = is_stopping_ ? shutting_down_error() : attempt(work);
    work = nullptr;
    boost::asio::post(writer_, [this, then = std::move(then), failure = std::move(failure)] {
      then(failure);
      settle_();
    });
  });
}

void ThreadWorkers::in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  const auto finished = std::make_shared<std::latch>(static_cast<std::ptrdiff_t>(count));
  for (std::size_t index = 0; index < count; ++index) {
    post(Urgency::bulk, [&work, finished, index] {
      work(index);
      finished->count_down();
    });
  }
  finished->wait();
}

}  // namespace soden
