#pragma once

#include <deque>
#include <functional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

namespace soden {

/// A serving thread's long turns, such as pipelines. It takes one for each pass of the event loop, so a small
/// request waits for one of them and not for all. Get it with `use_service`, on that thread.
class Backlog final : public boost::asio::io_context::service {
 public:
  static inline boost::asio::io_context::id id;

  explicit Backlog(boost::asio::io_context& io) : service{io} {}

  void push(std::function<void()> turn) {
    turns_.push_back(std::move(turn));
    schedule();
  }

  [[nodiscard]] bool empty() const { return turns_.empty(); }

 private:
  void shutdown() override { turns_.clear(); }

  void schedule() {
    if (turns_.empty() || std::exchange(is_scheduled_, true)) return;
    boost::asio::post(get_io_context(), [this] {
      const std::function<void()> turn = std::move(turns_.front());
      turns_.pop_front();
      is_scheduled_ = false;
      turn();
      schedule();
    });
  }

  std::deque<std::function<void()>> turns_;
  bool is_scheduled_ = false;
};

}  // namespace soden
