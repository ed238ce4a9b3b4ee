#include "daemon/server/socket_server.hpp"

#include <algorithm>
#include <list>
#include <thread>
#include <unordered_map>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include "daemon/server/backlog.hpp"
#include "daemon/services/limits.hpp"

namespace soden {
namespace {

/// What a connection is charged for being there, with a small request; and what TLS's buffers add.
constexpr std::size_t connection_bytes = 2 * small_request_bytes;
constexpr std::size_t tls_bytes = 80 << 10;
/// How long a connection that makes way has to take its last reply.
constexpr std::chrono::seconds parting_time{1};

/// Leaves most of the process's descriptors to the other sockets, the store and the links.
std::size_t affordable_connections() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(max_connections, limit.rlim_cur / 6);
}

}  // namespace

ServedConnection::ServedConnection(Socket socket, const ListeningSocket& listener)
    : stream_{std::move(socket)}, listener_{listener} {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (listener.authenticate ||
      ::getsockopt(stream_.socket().native_handle(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return;
  grant_ = {fmt::format("uid={} pid={}", peer.uid, peer.pid),
            peer.uid == 0 || peer.uid == ::geteuid() ? Scopes{Scope::admin} : listener.group_scope, true};
}

void ServedConnection::begin(std::shared_ptr<ClientBudget::Account> account, std::function<void()> on_end) {
  account_ = std::move(account);
  account_->belongs_to(client());
  await_client(max_stranger_idle);
  auto serve = [this, on_end = std::move(on_end)](const boost::system::error_code& failure) {
    if (failure) return on_end();
    has_started_ = true;
    start(on_end);
  };
  listener_.certificate ? stream_.start_tls(listener_.certificate->context(), std::move(serve)) : serve({});
}

void ServedConnection::make_way(Shortage shortage) {
  if (shortage_ == Shortage::connections || shortage_ == shortage || !is_open()) return;
  shortage_ = shortage;
  if (deadline_ != Clock::time_point::max()) deadline_ = std::min(deadline_, Clock::now() + parting_time);
  has_started_ ? give_up() : close();
}

void ServedConnection::close() {
  await_node();
  stream_.notify_close();
  boost::system::error_code ignored;
  stream_.socket().close(ignored);
}

void ServedConnection::await_client(Clock::duration patience) {
  if (!is_open()) return;
  const auto now = Clock::now();
  deadline_ = now + (shortage_ ? parting_time : patience);
  account_->begin_waiting(now);
}

void ServedConnection::await_node() {
  deadline_ = Clock::time_point::max();
  account_->end_waiting();
}

/// One serving thread. Only the worker whose turn it is waits for a client.
class SocketServer::Worker {
 public:
  Worker(const ListeningSocket& listener, std::size_t capacity, ClientBudget& budget, Factory factory)
      : listener_{listener}, capacity_{capacity}, budget_{budget}, factory_{std::move(factory)} {
    acceptor_.assign({AF_UNSPEC, 0}, ::fcntl(listener.socket.get(), F_DUPFD_CLOEXEC, 0));
    acceptor_.non_blocking(true);
    sweep();
  }

  void start(Worker& next) {
    next_ = &next;
    thread_ = std::thread{[this] { run(); }};
  }

  void take_turn() {
    asio::post(io_, [this] { accept(); });
  }

  void wind_down() {
    asio::post(io_, [this] {
      acceptor_.close();
      for (const auto& connection : connections_) connection->end();
    });
  }

  void finish_by(ServedConnection::Clock::time_point deadline) {
    asio::post(io_, [this, deadline] { finish(deadline); });
    thread_.join();
  }

 private:
  using Clock = ServedConnection::Clock;

  void run() {
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::bad_alloc&) {
        budget_.count_refusal(Shortage::memory, "unknown");  // Its connection's deadline ends it.
      }
    }
  }

  void accept() {
    if (!acceptor_.is_open()) return;
    acceptor_.async_accept(io_,
                           [this](const boost::system::error_code& failure, ServedConnection::Socket socket) {
                             if (!acceptor_.is_open()) return;
                             if (failure) return pause_accepting();
                             asio::post(io_, [this] { pass_turn(); });
                             admit(std::move(socket));
                             if (!backlog_.empty()) admit_those_waiting();
                           });
  }

  /// Taken singly, each client in the kernel's queue would put several long turns ahead of the next.
  void admit_those_waiting() {
    for (boost::system::error_code none_left; !is_overfull();) {
      make_room();
      ServedConnection::Socket socket = acceptor_.accept(io_, none_left);
      if (none_left) return;
      admit(std::move(socket));
    }
  }

  /// Those that are making way may take a moment to go.
  [[nodiscard]] bool is_overfull() const { return connections_.size() > capacity_ + capacity_ / 8; }

  /// With no descriptors left, or too many connections yet to make way, clients wait in the kernel's backlog.
  void pause_accepting() {
    pause_.expires_after(Duration{5});
    pause_.async_wait([this](const boost::system::error_code&) { pass_turn(); });
  }

  void pass_turn() {
    if (!acceptor_.is_open()) return next_->take_turn();
    make_room();
    is_overfull() ? pause_accepting() : next_->take_turn();
  }

  void admit(ServedConnection::Socket socket) {
    const auto connection = factory_(std::move(socket), listener_);
    const auto evict = [this, weak = std::weak_ptr{connection}] {
      asio::post(io_, [weak] {
        if (const auto evicted = weak.lock()) evicted->make_way(Shortage::memory);
      });
    };
    auto account = budget_.open(connection_bytes + (listener_.certificate ? tls_bytes : 0), evict);
    const auto place = connections_.insert(connections_.end(), connection);
    connection->begin(std::move(account),
                      [this, place] { asio::post(io_, [this, place] { connections_.erase(place); }); });
  }

  /// Chooses the connection that has waited longest, and first from a client that crowds out the others.
  /// Spares the newest, whose request is likely on its way.
  void make_room() {
    if (connections_.size() <= capacity_) return;
    std::vector<ServedConnection*> staying;
    std::unordered_map<std::string_view, std::size_t> counts;
    for (const auto& connection : connections_) {
      if (connection->is_making_way() || !connection->is_open()) continue;
      staying.push_back(connection.get());
      ++counts[connection->client()];
    }
    if (staying.size() <= capacity_) return;
    staying.pop_back();
    const auto [crowder, count] =
        *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    const auto rank = [name = crowder, crowds = count > capacity_ / 4](const ServedConnection* connection) {
      return std::pair{!crowds || connection->client() != name, connection->waiting_since()};
    };
    ServedConnection* chosen = *std::ranges::min_element(staying, {}, rank);
    budget_.count_refusal(Shortage::connections, chosen->client());
    chosen->make_way(Shortage::connections);
  }

  /// One timer for all deadlines costs a request nothing.
  void sweep() {
    const auto now = Clock::now();
    for (const auto& connection : connections_) {
      if (connection->deadline() >= now) continue;
      if (!connection->is_idle() && !connection->is_making_way())
        budget_.count_refusal(Shortage::time, connection->client());
      connection->close();
    }
    tick_.expires_after(std::chrono::seconds{1});
    tick_.async_wait([this](const boost::system::error_code& cancelled) {
      if (!cancelled) sweep();
    });
  }

  void finish(Clock::time_point deadline) {
    if (connections_.empty() || Clock::now() > deadline) {
      for (const auto& connection : connections_) connection->close();
      return io_.stop();
    }
    last_call_.expires_after(Duration{5});
    last_call_.async_wait([this, deadline](const boost::system::error_code&) { finish(deadline); });
  }

  const ListeningSocket& listener_;
  std::size_t capacity_;
  ClientBudget& budget_;
  Factory factory_;
  asio::io_context io_{1};
  Backlog& backlog_ = asio::use_service<Backlog>(io_);
  asio::basic_socket_acceptor<asio::generic::stream_protocol> acceptor_{io_};
  asio::steady_timer pause_{io_};
  asio::steady_timer tick_{io_};
  asio::steady_timer last_call_{io_};
  std::list<std::shared_ptr<ServedConnection>> connections_;
  Worker* next_ = nullptr;
  std::thread thread_;
};

SocketServer::SocketServer(ListeningSocket listener, unsigned threads, ClientBudget& budget,
                           const Factory& factory)
    : listener_{std::move(listener)} {
  const std::size_t share = std::max<std::size_t>(affordable_connections() / threads, 1);
  while (workers_.size() < threads)
    workers_.push_back(std::make_unique<Worker>(listener_, share, budget, factory));
  listener_.socket = FileDescriptor{};  // So that clients are refused once the workers have closed theirs.
  for (unsigned index = 0; index < threads; ++index) workers_[index]->start(*workers_[(index + 1) % threads]);
  workers_.front()->take_turn();
}

SocketServer::~SocketServer() {
  wind_down();
  const auto deadline = ServedConnection::Clock::now() + std::chrono::seconds{1};
  for (const auto& worker : workers_) worker->finish_by(deadline);
}

void SocketServer::wind_down() {
  for (const auto& worker : workers_) worker->wind_down();
}

}  // namespace soden
