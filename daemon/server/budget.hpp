#pragma once

// What all of a node's clients together may make it hold. docs/clients.md states the rules.

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "keys/error.hpp"

namespace soden {

inline constexpr std::size_t max_client_bytes = 256 << 20;
/// What a connection may hold without asking. It covers a check or a change of one person.
inline constexpr std::size_t small_request_bytes = 16 << 10;

/// What there was too little of, when a client was turned away.
enum class Shortage { memory, connections, threads, time };
inline constexpr std::array<std::string_view, 4> shortage_names{"memory", "connections", "threads", "time"};

/// Error `overloaded`, for a request that has changed nothing.
[[nodiscard]] Error overloaded_error(Shortage shortage);

/// Shares memory among the connections of every socket, and counts refusals. Any thread may call it.
///
/// Refusing whoever asks last would let one client that stalls lock out the rest. So when memory is spent,
/// room is first sought among connections that the node is waiting for, from the client that holds most.
class ClientBudget {
 public:
  using Clock = std::chrono::steady_clock;
  class Account;

  struct Usage {
    std::size_t bytes = 0;
    /// By Shortage.
    std::array<std::uint64_t, shortage_names.size()> refusals{};
  };

  /// Charges a new connection its `base`, which is never refused. `evict` is called at most once, on any
  /// thread and under a lock, and must only arrange for the connection to end. The budget must outlive the
  /// account.
  [[nodiscard]] std::shared_ptr<Account> open(std::size_t base, std::function<void()> evict);

  /// For the metrics and, at most every few seconds, the log.
  void count_refusal(Shortage shortage, std::string_view client);
  [[nodiscard]] Usage usage() const;

 private:
  /// Evicts accounts that together hold `needed`, so that `asker` can grow by `growth`. Evicts none, and
  /// returns false, if that cannot be done fairly.
  bool make_room(const Account& asker, std::size_t growth, std::size_t needed);
  void note(Shortage shortage, std::string_view client);

  mutable std::mutex mutex_;
  std::list<Account*> accounts_;
  Usage usage_;
  std::array<Clock::time_point, shortage_names.size()> quiet_until_{};
};

/// What one connection holds. One thread at a time may resize it.
class ClientBudget::Account {
 public:
  Account(ClientBudget& budget, std::function<void()> evict) : budget_{budget}, evict_{std::move(evict)} {}
  ~Account();
  Account(const Account&) = delete;
  Account& operator=(const Account&) = delete;

  /// Accounts of one name are one client. Only the connection's thread may call it.
  void belongs_to(const std::string& client);

  /// Sets what it holds. False, and counted as a refusal, if there is no room. Up to `small_request_bytes`
  /// it never fails, and takes no lock.
  [[nodiscard]] bool try_hold(std::size_t bytes) { return hold(bytes, false); }
  /// The same for what cannot be refused, such as the reply to a change that has been made.
  void must_hold(std::size_t bytes) { hold(bytes, true); }

  /// Only an account that waits, for its client or on its behalf, can be evicted.
  void begin_waiting(Clock::time_point now) { waiting_since_.store(now, std::memory_order_relaxed); }
  void end_waiting() { begin_waiting(Clock::time_point::max()); }
  /// The end of time, if it does not wait.
  [[nodiscard]] Clock::time_point waiting_since() const {
    return waiting_since_.load(std::memory_order_relaxed);
  }

 private:
  friend ClientBudget;

  bool hold(std::size_t bytes, bool insists);

  ClientBudget& budget_;
  std::function<void()> evict_;
  std::atomic<Clock::time_point> waiting_since_{Clock::time_point::max()};

  // Written under the budget's lock.
  std::list<Account*>::iterator place_;
  std::string client_;
  std::size_t base_ = 0;
  std::atomic<std::size_t> extra_ = 0;
  bool is_evicted_ = false;
};

}  // namespace soden
