#include "daemon/api/http_server.hpp"

#include <algorithm>
#include <list>
#include <thread>
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <sys/resource.h>

#include "daemon/api/http_connection.hpp"

namespace soden {
namespace {

/// Leaves half of the process's descriptors to the store and the links.
std::size_t affordable_connections() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(max_connections, limit.rlim_cur / 2);
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(FileDescriptor listener, std::vector<Route> routes, Explain explain)
      : service_{std::move(routes), explain} {
    acceptor_.assign({}, listener.release());
    accept();
    sweep();
    thread_ = std::thread{[this] { service_.io.run(); }};
  }

  ~Listener() {
    wind_down();
    for (auto& lane : service_.lanes) lane.join();
    asio::post(service_.io, [this] { finish(Clock::now() + std::chrono::seconds{1}); });
    thread_.join();
  }

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  void wind_down() {
    if (service_.winding_down.exchange(true)) return;
    asio::post(service_.io, [this] {
      acceptor_.close();
      for (const auto& connection : connections_) connection->wind_down();
    });
  }

 private:
  using Clock = HttpConnection::Clock;

  void accept() {
    acceptor_.async_accept([this](const boost::system::error_code& failure, HttpConnection::Socket socket) {
      if (service_.winding_down) return;
      if (!failure) admit(std::move(socket));
      if (!failure && connections_.size() <= capacity_) return accept();
      pause_accepting(!failure && close_longest_idle());
    });
  }

  /// With every connection busy, or no descriptors left, further clients wait in the kernel's backlog.
  void pause_accepting(bool made_room) {
    pause_.expires_after(Duration{made_room ? 0 : 20});
    pause_.async_wait([this](const boost::system::error_code&) {
      if (service_.winding_down) return;
      if (connections_.size() <= capacity_) return accept();
      pause_accepting(close_longest_idle());
    });
  }

  void admit(HttpConnection::Socket socket) {
    const auto place = connections_.insert(connections_.end(),
                                           std::make_shared<HttpConnection>(service_, std::move(socket)));
    asio::co_spawn(service_.io, (*place)->serve(),
                   [this, place](const std::exception_ptr&) { connections_.erase(place); });
  }

  /// Spares the newest, whose request is likely on its way.
  bool close_longest_idle() {
    HttpConnection* longest = nullptr;
    for (const auto& connection : connections_) {
      if (!connection->is_idle() || !connection->is_open() || connection == connections_.back()) continue;
      if (longest == nullptr || connection->deadline() < longest->deadline()) longest = connection.get();
    }
    if (longest != nullptr) longest->close();
    return longest != nullptr;
  }

  /// One timer for all deadlines costs a request nothing.
  void sweep() {
    const auto now = Clock::now();
    for (const auto& connection : connections_) {
      if (connection->deadline() < now) connection->close();
    }
    tick_.expires_after(std::chrono::seconds{1});
    tick_.async_wait([this](const boost::system::error_code& cancelled) {
      if (!cancelled) sweep();
    });
  }

  void finish(Clock::time_point deadline) {
    if (connections_.empty() || Clock::now() > deadline) return service_.io.stop();
    last_call_.expires_after(Duration{5});
    last_call_.async_wait([this, deadline](const boost::system::error_code&) { finish(deadline); });
  }

  HttpService service_;
  asio::local::stream_protocol::acceptor acceptor_{service_.io};
  asio::steady_timer pause_{service_.io};
  asio::steady_timer tick_{service_.io};
  asio::steady_timer last_call_{service_.io};
  std::list<std::shared_ptr<HttpConnection>> connections_;
  std::size_t capacity_ = affordable_connections();
  std::thread thread_;
};

HttpServer::HttpServer(FileDescriptor listener, std::vector<Route> routes, Explain explain)
    : listener_{std::make_unique<Listener>(std::move(listener), std::move(routes), explain)} {}

HttpServer::~HttpServer() = default;

void HttpServer::wind_down() { listener_->wind_down(); }

}  // namespace soden
