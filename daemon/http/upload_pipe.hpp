#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <string>

namespace soden {

/// Carries a body from a thread that must not block to one that may, in bounded memory.
class UploadPipe {
 public:
  static constexpr std::size_t capacity = 1 << 20;
  /// With both buffers full, each of which may have doubled to pass `capacity`.
  static constexpr std::size_t max_memory = 4 * capacity;

  /// The writer must wait while this holds.
  [[nodiscard]] bool is_full() {
    const std::scoped_lock lock{mutex_};
    return arriving_.size() >= capacity;
  }

  void write(std::string_view bytes) {
    const std::scoped_lock lock{mutex_};
    if (!failure_) arriving_ += bytes;
    changed_.notify_one();
  }

  /// With a `failure`, reading throws it from now on.
  void close(const std::exception_ptr& failure = nullptr) {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    if (!failure_) failure_ = failure;
    if (failure_) std::string{}.swap(arriving_);
    changed_.notify_one();
  }

  /// Returns 0 at the end. Calls `wake_writer` when it has made room, and `on_stall`, which may throw, now
  /// and then while the body has stopped or only trickles.
  std::size_t read(std::span<char> out, const std::function<void()>& wake_writer,
                   const std::function<void()>& on_stall) {
    if (position_ == leaving_.size()) {
      std::unique_lock lock{mutex_};
      while (!closed_ && arriving_.empty()) {
        if (starved_for_ > stall_time) on_stall();
        const auto start = std::chrono::steady_clock::now();
        changed_.wait_for(lock, std::chrono::milliseconds{50});
        starved_for_ += std::chrono::steady_clock::now() - start;
      }
      if (failure_) std::rethrow_exception(failure_);
      if ((trickled_ += arriving_.size()) >= stall_bytes) {
        trickled_ = 0;
        starved_for_ = {};
      }
      leaving_.clear();
      leaving_.swap(arriving_);
      position_ = 0;
      if (leaving_.size() >= capacity) wake_writer();
    }
    const std::size_t size = leaving_.copy(out.data(), out.size(), position_);
    position_ += size;
    return size;
  }

 private:
  /// A body has stalled when the reader has waited this long for this much.
  static constexpr std::chrono::seconds stall_time{2};
  static constexpr std::size_t stall_bytes = 64 << 10;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string arriving_;
  bool closed_ = false;
  std::exception_ptr failure_;

  // The reader's own.
  std::string leaving_;
  std::size_t position_ = 0;
  std::size_t trickled_ = 0;
  std::chrono::steady_clock::duration starved_for_{};
};

}  // namespace soden
