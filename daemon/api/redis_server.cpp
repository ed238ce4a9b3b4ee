#include "daemon/api/redis_server.hpp"

#include <utility>

#include <boost/asio/post.hpp>

#include "daemon/api/redis_session.hpp"
#include "daemon/api/socket_server.hpp"

namespace soden {
namespace {

constexpr std::size_t read_bytes = 64 << 10;
/// Many clients send a whole pipeline before they read, so reading goes on until this much is unsent.
constexpr std::size_t max_unsent_bytes = 64 << 20;
/// Pools keep connections for good, so this only orders them for making way.
constexpr std::chrono::days max_redis_idle{3650};

}  // namespace

class RedisConnection final : public ServedConnection, public std::enable_shared_from_this<RedisConnection> {
 public:
  RedisConnection(Socket socket, Node& node)
      : ServedConnection{std::move(socket)},
        session_{node, actor_, [this, executor = socket_.get_executor()] {
                   asio::post(executor, [this] { on_written(); });
                 }} {}

  void start(std::function<void()> on_end) override {
    on_end_ = std::move(on_end);
    boost::system::error_code failure;
    socket_.non_blocking(true, failure);
    proceed();
  }

  void wind_down() override {
    hung_up_ = true;
    filled_ = 0;
    proceed();
  }

 private:
  void on_read(const boost::system::error_code& failure, std::size_t bytes) {
    reading_ = false;
    hung_up_ |= static_cast<bool>(failure);
    if (!hung_up_) filled_ += bytes;
    run();
  }

  void on_written() {
    session_.finish_writes();
    run();
  }

  void run() {
    if (is_open()) {
      const std::size_t used = session_.run({input_.data(), filled_});
      std::copy(input_.data() + used, input_.data() + filled_, input_.data());
      filled_ -= used;
    }
    proceed();
  }

  /// Sends what it can, and waits for whatever can take the connection further.
  void proceed() {
    send();
    const std::size_t unsent = session_.replies.bytes.size() - sent_;
    const bool finished = hung_up_ || session_.is_over();
    idle_ = !session_.is_waiting() && unsent == 0;
    deadline_ = Clock::now() + max_redis_idle;
    if (finished && idle_) close();
    // The server keeps the connection alive until `on_end`, which is therefore not called while the node
    // writes.
    if (session_.is_waiting()) return;
    if (!is_open()) {
      if (on_end_) std::exchange(on_end_, nullptr)();
    } else if (!finished && !reading_ && unsent < max_unsent_bytes) {
      read();
    }
  }

  void read() {
    if (filled_ == 0 && input_.size() > 2 * read_bytes) input_ = {};
    if (input_.size() < filled_ + read_bytes / 2) input_.resize(filled_ + read_bytes);
    reading_ = true;
    socket_.async_read_some(
        asio::buffer(input_) + filled_,
        [self = shared_from_this()](const boost::system::error_code& failure, std::size_t bytes) {
          self->on_read(failure, bytes);
        });
  }

  void send() {
    std::string& replies = session_.replies.bytes;
    if (blocked_ || !is_open()) return;
    boost::system::error_code failure;
    while (sent_ < replies.size() && !failure)
      sent_ += socket_.write_some(asio::buffer(replies) + sent_, failure);
    if (sent_ >= replies.size() / 2) replies.erase(0, std::exchange(sent_, 0));
    if (replies.empty() && replies.capacity() > 16 * read_bytes) replies.shrink_to_fit();
    if (!failure) return;
    if (failure != asio::error::would_block) return close();
    blocked_ = true;
    socket_.async_wait(Socket::wait_write, [self = shared_from_this()](const boost::system::error_code&) {
      self->blocked_ = false;
      self->proceed();
    });
  }

  RedisSession session_;
  std::function<void()> on_end_;
  std::vector<char> input_;
  std::size_t filled_ = 0;
  std::size_t sent_ = 0;
  bool reading_ = false;
  bool blocked_ = false;
  bool hung_up_ = false;
};

RedisServer::RedisServer(const FileDescriptor& listener, Node& node)
    : server_{std::make_unique<SocketServer>(
          listener, node.settings().threads, [&node](ServedConnection::Socket socket) {
            return std::make_shared<RedisConnection>(std::move(socket), node);
          })} {}

RedisServer::~RedisServer() = default;

void RedisServer::wind_down() { server_->wind_down(); }

}  // namespace soden
