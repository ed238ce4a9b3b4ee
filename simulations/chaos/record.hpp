#pragma once

#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>

#include <fmt/format.h>

namespace soden::chaos {

/// What a run has seen: a timeline on standard output, counts, and violations. Thread-safe.
class Record {
 public:
  [[nodiscard]] std::chrono::duration<double> elapsed() const {
    return std::chrono::steady_clock::now() - start_;
  }

  void tell(const std::string& event) const {
    fmt::print("{:7.1f}s  {}\n", elapsed().count(), event);
    std::fflush(stdout);
  }

  void count(const std::string& what, std::uint64_t times = 1) {
    const std::lock_guard lock{mutex_};
    counts_[what] += times;
  }

  void violation(const std::string& what) {
    const std::lock_guard lock{mutex_};
    if (++violations_ <= violations_shown) tell("VIOLATION: " + what);
  }

  [[nodiscard]] std::uint64_t violations() const {
    const std::lock_guard lock{mutex_};
    return violations_;
  }

  void print_counts() const {
    const std::lock_guard lock{mutex_};
    for (const auto& [what, times] : counts_) fmt::print("{:>10}  {}\n", times, what);
    fmt::print("{:>10}  violations\n", violations_);
  }

 private:
  static constexpr std::uint64_t violations_shown = 10;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  mutable std::mutex mutex_;
  std::map<std::string, std::uint64_t> counts_;
  std::uint64_t violations_ = 0;
};

}  // namespace soden::chaos
