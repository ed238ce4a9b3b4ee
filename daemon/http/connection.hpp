#pragma once

// The inside of HttpServer. It brings in Asio and Beast, so nothing else should include it.

#include <array>
#include <atomic>
#include <optional>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "daemon/http/lanes.hpp"
#include "daemon/http/server.hpp"
#include "daemon/server/socket_server.hpp"

namespace soden {

/// For each client.
inline constexpr std::size_t max_waiting_batches = 256;
inline constexpr std::size_t max_waiting_files = 16;

/// What a server's connections share.
struct HttpService {
  std::vector<Route> routes;
  Api& api;
  std::atomic<bool> winding_down = false;

  /// By Lane. A call may be the second half of a change, so none is refused.
  std::array<LanePool, 6> lanes{LanePool{2, max_waiting_batches},
                                LanePool{2},
                                LanePool{4},
                                LanePool{4, max_waiting_files},
                                LanePool{2, max_waiting_files},
                                LanePool{2, max_waiting_files}};
};

class HttpConnection final : public ServedConnection, public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(HttpService& service, Socket socket, const ListeningSocket& listener)
      : ServedConnection{std::move(socket), listener}, service_{service}, wake_{stream_.get_executor()} {}

 private:
  void start(std::function<void()> on_end) override;
  void wind_down() override;
  void give_up() override;
  class Request;
  template <class Result>
  using Task = asio::awaitable<Result, Socket::executor_type>;
  using Parser = boost::beast::http::request_parser<boost::beast::http::buffer_body>;

  Task<void> serve();
  /// Drops empty lines that a request failed to begin with. False if there are none.
  bool skip_empty_lines();
  Task<Reply> answer(Parser& parser);
  /// Takes the grant that the request's token now has.
  void authenticate(const Parser& parser);
  void require(Scope scope);
  [[nodiscard]] const Route& route_for(Parser& parser, std::string_view target);
  void require_ready() const;
  /// Runs the route at once, or for a batch when its turn comes, so that single checks pass it.
  void handle(const Route& route, const std::shared_ptr<Request>& request);
  Task<void> await_reply(Parser& parser, Request& request);
  /// Charges for `bytes` of a body, and the buffers that it passes through. Throws Error `overloaded`.
  void hold_body(std::size_t bytes);
  /// Throws Error if no more of a body is to be read.
  void require_welcome() const;
  /// Returns bytes that last until the next call.
  Task<std::string_view> read_some(Parser& parser, Duration patience);
  Task<void> write(std::string_view head, std::string_view body = {});
  Task<void> stream(Reply reply, const Parser& parser);
  Task<void> linger();
  /// Ends whatever `await_reply` is waiting for.
  void wake();
  [[nodiscard]] bool has_hung_up();

  /// What the kernel says of a Unix socket's client, while a member of staff's token stands in for that.
  std::optional<Grant> peer_grant_;
  HttpService& service_;
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Socket::executor_type> wake_;
  boost::beast::flat_buffer input_{128 << 10};
  std::vector<char> piece_;
  std::string extra_headers_;
  std::weak_ptr<Request> request_;
  std::size_t body_bytes_ = 0;
  bool reading_body_ = false;
  bool reading_upload_ = false;
  bool writing_ = false;
};

}  // namespace soden
