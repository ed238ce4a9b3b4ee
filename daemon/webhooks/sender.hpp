#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "daemon/services/webhooks.hpp"
#include "daemon/webhooks/delivery.hpp"

namespace soden::webhooks {

struct WebhookStatus {
  risk::Webhook webhook;
  /// The events that it has yet to get, counted up to `max_counted`.
  std::uint64_t waiting = 0;
  /// Why the last attempt failed, and when the first of that run did. Empty if it did not.
  std::string failure;
  WallTime failing_since;

  static constexpr std::uint64_t max_counted = 10'000;
};

/// Delivers a node's events to each of its webhooks, in order and at least once. Each has a thread, so a dead
/// receiver holds up no other, and a stored cursor, so it misses nothing however long it is dead. Any thread
/// may call it.
class Sender {
 public:
  explicit Sender(Node& node) : node_{node} { refresh(); }

  /// Call it when a webhook has been added or removed.
  void refresh();
  /// Call it before the node stops.
  void stop();

  /// Posts a message of the type `test` now. If that works, what is waiting is retried at once.
  [[nodiscard]] Attempt test(const risk::Webhook& webhook);
  [[nodiscard]] std::vector<WebhookStatus> status();

 private:
  struct Line {
    /// These three are under the mutex.
    std::string failure;
    WallTime failing_since;
    bool is_roused = false;
    std::jthread thread;
  };

  void deliver_all(std::uint64_t id, Line& line, const std::stop_token& stop);
  /// Delivers a page of events, or up to the first that fails, and moves `cursor` past them.
  Attempt deliver_some(Courier& courier, std::uint64_t id, std::uint64_t& cursor,
                       const std::stop_token& stop);
  void note_outcome(std::uint64_t id, Line& line, const std::string& failure);

  Node& node_;
  std::stop_source stopping_;
  std::mutex mutex_;
  std::condition_variable_any roused_;
  std::map<std::uint64_t, Line> lines_;
};

/// It has the origin and not the URL, whose path can be a secret.
[[nodiscard]] Json json_of(const WebhookStatus& status);
/// A sentence with cause and remedy for each that is failing.
[[nodiscard]] std::vector<Phrase> warnings_of(const std::vector<WebhookStatus>& all);

}  // namespace soden::webhooks
