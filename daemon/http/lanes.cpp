#include "daemon/http/lanes.hpp"

#include <algorithm>

namespace soden {

LanePool::LanePool(std::size_t threads, std::size_t max_waiting) : max_waiting_{max_waiting} {
  busy_.reserve(threads);
  while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
}

bool LanePool::submit(Job job) {
  const std::lock_guard lock{mutex_};
  std::size_t& waiting = waiting_[job.client];
  if (waiting == max_waiting_) return false;
  job.was_queued = busy_.size() + jobs_.size() >= threads_.size();
  const std::pair place{job.may_stall, round_ + waiting};
  jobs_.emplace(place, std::move(job));
  ++waiting;
  changed_.notify_one();
  return true;
}

bool LanePool::must_make_way() {
  const std::lock_guard lock{mutex_};
  if (busy_.size() + jobs_.size() <= threads_.size()) return false;
  std::erase(busy_, std::this_thread::get_id());
  return true;
}

void LanePool::join() {
  {
    const std::lock_guard lock{mutex_};
    is_joining_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) {
    if (thread.joinable()) thread.join();
  }
}

void LanePool::work() {
  for (;;) {
    std::unique_lock lock{mutex_};
    std::erase(busy_, std::this_thread::get_id());
    changed_.wait(lock, [&] { return is_joining_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const auto next = jobs_.extract(jobs_.begin());
    round_ = std::max(round_, next.key().second);
    if (--waiting_[next.mapped().client] == 0) waiting_.erase(next.mapped().client);
    busy_.push_back(std::this_thread::get_id());
    lock.unlock();
    next.mapped().run(next.mapped().was_queued);
  }
}

}  // namespace soden
