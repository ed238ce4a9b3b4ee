#pragma once

// Accepting and tending clients, whatever they speak. It brings in Asio, so only servers include it.

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "daemon/server/budget.hpp"
#include "daemon/server/client_stream.hpp"
#include "daemon/server/listener.hpp"

namespace soden {

/// One client. Only the thread that serves it may touch it.
class ServedConnection {
 public:
  using Socket = ClientStream::Socket;
  using Clock = std::chrono::steady_clock;

  /// `listener` must outlive it.
  ServedConnection(Socket socket, const ListeningSocket& listener);
  virtual ~ServedConnection() = default;

  /// Shakes hands if there is TLS, serves requests, and calls `on_end` once when the connection has ended.
  void begin(std::shared_ptr<ClientBudget::Account> account, std::function<void()> on_end);
  /// Closes it, unless it has a reply to give.
  void end() { has_started_ ? wind_down() : close(); }
  /// Ends it soon, for the sake of others. A request that has not begun is refused, and one that has is
  /// answered.
  void make_way(Shortage shortage);

  void close();
  [[nodiscard]] bool is_open() const { return stream_.socket().is_open(); }
  /// It waits for a request, or for the client to hang up.
  [[nodiscard]] bool is_idle() const { return idle_; }
  /// When the client will have kept it waiting too long.
  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }
  [[nodiscard]] Clock::time_point waiting_since() const { return account_->waiting_since(); }
  [[nodiscard]] bool is_making_way() const { return shortage_.has_value(); }
  /// Empty for a client with no token.
  [[nodiscard]] const std::string& client() const { return grant_.actor; }

 protected:
  virtual void start(std::function<void()> on_end) = 0;
  virtual void wind_down() = 0;
  /// Called when `shortage_` has been set.
  virtual void give_up() = 0;

  /// The next move is the client's, and it has so long to make it.
  void await_client(Clock::duration patience);
  /// The next move is the node's.
  void await_node();

  ClientStream stream_;
  const ListeningSocket& listener_;
  /// Over TCP it has no scope until a token gives it one.
  Grant grant_;
  Clock::time_point deadline_;
  bool idle_ = true;
  std::shared_ptr<ClientBudget::Account> account_;
  /// Why it is making way.
  std::optional<Shortage> shortage_;

 private:
  bool has_started_ = false;
};

/// Deals a listening socket's clients out to serving threads, in turn. When a thread has its share of
/// `max_connections`, one makes way for each newcomer.
class SocketServer {
 public:
  using Factory =
      std::function<std::shared_ptr<ServedConnection>(ServedConnection::Socket, const ListeningSocket&)>;

  /// `budget` must outlive it.
  SocketServer(ListeningSocket listener, unsigned threads, ClientBudget& budget, const Factory& factory);
  /// Waits briefly for the last replies to leave.
  ~SocketServer();
  SocketServer(const SocketServer&) = delete;
  SocketServer& operator=(const SocketServer&) = delete;

  /// Takes no more clients, and winds down those that it has.
  void wind_down();

 private:
  class Worker;
  ListeningSocket listener_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace soden
