#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

namespace soden::sim {

/// Virtual time since the simulation began.
using Instant = std::chrono::microseconds;

/// Runs events in the order of their times, and those of one time in the order in which they were scheduled.
class Scheduler {
 public:
  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] std::uint64_t events_run() const { return scheduled_ - queue_.size(); }

  void at(Instant time, std::function<void()> action) {
    queue_.push_back({std::max(time, now_), scheduled_++, std::move(action)});
    std::push_heap(queue_.begin(), queue_.end(), later);
  }
  void after(Instant delay, std::function<void()> action) { at(now_ + delay, std::move(action)); }

  void run_until(Instant end) {
    while (!queue_.empty() && queue_.front().time <= end) {
      std::pop_heap(queue_.begin(), queue_.end(), later);
      const Event event = std::move(queue_.back());
      queue_.pop_back();
      now_ = event.time;
      event.action();
    }
    now_ = end;
  }

 private:
  struct Event {
    Instant time;
    std::uint64_t order;
    std::function<void()> action;
  };
  static constexpr auto later = [](const Event& left, const Event& right) {
    return std::pair{left.time, left.order} > std::pair{right.time, right.order};
  };

  std::vector<Event> queue_;
  Instant now_{};
  std::uint64_t scheduled_ = 0;
};

/// Seeded choices. The standard fixes the generator's output but not that of its distributions, so none is
/// used.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : generator_{seed} {}

  std::uint64_t next() { return generator_(); }
  std::size_t below(std::size_t bound) { return next() % bound; }
  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }
  template <class Span>
  Span up_to(Span longest) {
    return Span{below(longest.count() + 1)};
  }
  template <class Items>
  auto pick(const Items& items) {
    return *(std::begin(items) + below(std::size(items)));
  }

 private:
  std::mt19937_64 generator_;
};

}  // namespace soden::sim
