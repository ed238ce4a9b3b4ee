#pragma once

// The inside of HttpServer. It brings in Asio and Beast, so nothing else should include it.

#include <array>
#include <atomic>
#include <optional>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "daemon/api/http_server.hpp"

namespace soden {

namespace asio = boost::asio;

/// What a server's connections share.
struct HttpService {
  std::vector<Route> routes;
  HttpServer::Explain explain = nullptr;
  std::atomic<bool> winding_down = false;
  asio::io_context io{1};
  /// By Lane.
  std::array<asio::thread_pool, 4> lanes{asio::thread_pool{2}, asio::thread_pool{2}, asio::thread_pool{4},
                                         asio::thread_pool{4}};
};

/// One client. Only the serving thread may touch it.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  using Socket = asio::local::stream_protocol::socket;
  using Clock = std::chrono::steady_clock;

  HttpConnection(HttpService& service, Socket socket)
      : service_{service}, socket_{std::move(socket)}, wake_{service.io} {}

  /// Serves requests until the connection ends.
  asio::awaitable<void> serve();
  void close();
  /// Closes it, unless it has a reply to give.
  void wind_down();

  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  /// It waits for a request, or for the client to hang up.
  [[nodiscard]] bool is_idle() const { return idle_; }
  /// When the client will have kept it waiting too long.
  [[nodiscard]] Clock::time_point deadline() const { return deadline_; }

 private:
  class Request;
  using Parser = boost::beast::http::request_parser<boost::beast::http::buffer_body>;

  asio::awaitable<Reply> answer(Parser& parser);
  [[nodiscard]] const Route& route_for(Parser& parser);
  asio::awaitable<void> await_reply(Parser& parser, Request& request);
  /// Returns bytes that last until the next call.
  asio::awaitable<std::string_view> read_some(Parser& parser, Duration patience);
  asio::awaitable<void> write(std::string_view head, std::string_view body = {});
  asio::awaitable<void> linger();
  /// Ends whatever `await_reply` is waiting for.
  void wake();

  HttpService& service_;
  Socket socket_;
  asio::steady_timer wake_;
  boost::beast::flat_buffer input_{128 << 10};
  std::vector<char> piece_;
  std::string extra_headers_;
  std::weak_ptr<Request> request_;
  Clock::time_point deadline_ = Clock::now() + max_idle;
  bool idle_ = true;
  bool reading_upload_ = false;
};

}  // namespace soden
