#include "simulations/sim/jobs.hpp"

#include <condition_variable>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include <fmt/format.h>

namespace soden::sim {

void run_jobs(std::uint64_t count, std::size_t threads, const std::function<Sequel(std::uint64_t)>& work,
              const std::function<void()>& tick) {
  std::mutex mutex;
  std::condition_variable finished;
  std::uint64_t next = 0;
  std::map<std::uint64_t, Sequel> sequels;

  const auto work_on = [&](const std::stop_token& stop) {
    std::unique_lock lock{mutex};
    while (next < count && !stop.stop_requested()) {
      const std::uint64_t job = next++;
      lock.unlock();
      Sequel sequel;
      try {
        sequel = work(job);
      } catch (...) {
        sequel = [failure = std::current_exception()]() -> bool { std::rethrow_exception(failure); };
      }
      lock.lock();
      sequels.emplace(job, std::move(sequel));
      finished.notify_one();
    }
  };
  std::vector<std::jthread> workers;
  while (workers.size() < std::min<std::uint64_t>(threads, count)) workers.emplace_back(work_on);

  for (std::uint64_t job = 0; job < count; tick()) {
    std::unique_lock lock{mutex};
    if (!finished.wait_for(lock, 100ms, [&] { return sequels.contains(job); })) continue;
    const auto done = sequels.extract(job++);
    lock.unlock();
    if (!done.mapped()()) break;
  }
  const std::lock_guard lock{mutex};
  next = count;
}

Result run_caught(const Scenario& scenario, const Observer& observer) {
  try {
    return run(scenario, observer);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& failure) {
    return {.violations = {{.what = fmt::format("the run ended with an exception: {}", failure.what())}}};
  }
}

void print_trace(Duration at, const std::string& who, const std::string& line) {
  std::cerr << fmt::format("{:9.3f} {:<10} {}\n", std::chrono::duration<double>{at}.count(), who, line);
}

}  // namespace soden::sim
