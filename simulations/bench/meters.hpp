#pragma once

// Measuring, judging and printing.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <sys/types.h>

#include "keys/descriptor.hpp"

namespace soden::bench {

/// How long a step at full size may take before it counts as hung.
inline constexpr std::chrono::minutes long_patience{15};

/// soden did something other than it should.
class Wrong : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws Wrong unless the two are equal.
void expect_count(std::string_view what, std::uint64_t found, std::uint64_t expected);
/// Throws if the user has pressed Ctrl-C, so that the run's files are deleted on the way out.
void stop_if_interrupted();
void catch_interruptions();

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>{Clock::now() - start_}.count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Resident memory that no file backs. 0 for a process that has gone.
[[nodiscard]] double anonymous_bytes(pid_t process);
/// What the files under `folder` take on the disk.
[[nodiscard]] double disk_bytes(const std::filesystem::path& folder);
[[nodiscard]] double percentile(std::vector<double> samples, double percent);
[[nodiscard]] inline double median(const std::vector<double>& samples) { return percentile(samples, 50); }

/// The most anonymous memory that any one of the processes has had, sampled every 20 ms.
class PeakMemory {
 public:
  explicit PeakMemory(std::vector<pid_t> processes);
  [[nodiscard]] double bytes() const { return peak_; }

 private:
  std::atomic<double> peak_ = 0;
  std::jthread sampler_;
};

/// The least that a client can do, so that both servers are timed alike.
class BareClient {
 public:
  explicit BareClient(const std::filesystem::path& socket);
  /// Sends, and reads until the reply ends with `end`. The reply lasts until the next call.
  std::string_view ask(std::string_view request, std::string_view end);

 private:
  FileDescriptor socket_;
  std::string reply_;
};

void print_heading(std::string_view text);
void print_figure(std::string_view name, double value, std::string_view unit, std::string_view remark = {});
/// "target at most 15: met"
[[nodiscard]] std::string against_target(double value, double most);
/// For how many times better than a peer soden is: "soden 2.10 x, target at least 1.5: met"
[[nodiscard]] std::string against_least(double ratio, double least);

}  // namespace soden::bench
