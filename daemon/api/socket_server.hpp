#pragma once

// Accepting and tending local clients, whatever they speak. It brings in Asio, so only servers include it.

#include <chrono>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>

#include "keys/descriptor.hpp"

namespace soden {

namespace asio = boost::asio;

/// One client. Only the thread that serves it may touch it.
class ServedConnection {
 public:
  /// The executor is named, since dispatching through a polymorphic one costs each request allocations.
  using Socket = asio::basic_stream_socket<asio::local::stream_protocol, asio::io_context::executor_type>;
  using Clock = std::chrono::steady_clock;

  explicit ServedConnection(Socket socket);
  virtual ~ServedConnection() = default;

  /// Serves requests, and calls `on_end` once when the connection has ended.
  virtual void start(std::function<void()> on_end) = 0;
  /// Closes it, unless it has a reply to give.
  virtual void wind_down() = 0;

  void close() {
    boost::system::error_code ignored;
    socket_.close(ignored);
  }
  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  /// It waits for a request, or for the client to hang up.
  [[nodiscard]] bool is_idle() const { return idle_; }
  /// When the client will have kept it waiting too long.
  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }

 protected:
  Socket socket_;
  /// Who is at the other end, as the audit chain names them.
  std::string actor_;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool idle_ = true;
};

/// Deals a listening socket's clients out to serving threads, in turn. When a thread has its share of
/// `max_connections`, its longest idle one makes way.
class SocketServer {
 public:
  using Factory = std::function<std::shared_ptr<ServedConnection>(ServedConnection::Socket)>;

  SocketServer(const FileDescriptor& listener, unsigned threads, const Factory& factory);
  /// Waits briefly for the last replies to leave.
  ~SocketServer();
  SocketServer(const SocketServer&) = delete;
  SocketServer& operator=(const SocketServer&) = delete;

  /// Takes no more clients, and winds down those that it has.
  void wind_down();

 private:
  class Worker;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace soden
