#include "daemon/redis/server.hpp"

#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

#include "daemon/redis/session.hpp"
#include "daemon/server/backlog.hpp"
#include "daemon/server/socket_server.hpp"
#include "daemon/services/limits.hpp"

namespace soden {
namespace {

/// Input up to this size is answered at once. More takes its turn in the thread's backlog.
constexpr std::size_t small_input_bytes = 2 << 10;
/// A connection has large buffers only while its client sends pipelines, whose tails can be small.
constexpr std::size_t small_reads_to_shrink = 16;
constexpr std::size_t small_read_bytes = 4 << 10;
constexpr std::size_t large_read_bytes = 64 << 10;
/// Many clients send a whole pipeline before they read, so reading goes on until this much is unsent.
constexpr std::size_t max_unsent_bytes = 64 << 20;
/// Pools keep connections for good, so this is as good as no limit.
constexpr std::chrono::days max_redis_idle{3650};
constexpr std::chrono::hours max_tcp_redis_idle{1};

}  // namespace

class RedisConnection final : public ServedConnection, public std::enable_shared_from_this<RedisConnection> {
 public:
  RedisConnection(Socket socket, const ListeningSocket& listener, Node& node)
      : ServedConnection{std::move(socket), listener},
        session_{node, grant_, listener.authenticate,
                 [this, executor = stream_.get_executor()] { asio::post(executor, [this] { on_ready(); }); },
                 [this] { return account_->try_hold(memory()); }},
        backlog_{asio::use_service<Backlog>(stream_.get_executor().context())} {}

 private:
  void start(std::function<void()> on_end) override {
    on_end_ = std::move(on_end);
    boost::system::error_code failure;
    stream_.socket().non_blocking(true, failure);
    proceed();
  }

  void wind_down() override {
    hung_up_ = true;
    filled_ = 0;
    proceed();
  }

  /// The refusal follows the replies that are due, unless it is those that there is no room for.
  void give_up() override {
    if (idle_ && filled_ == 0) close();
    is_refusal_due_ = true;
    wind_down();
  }

  void on_read(const boost::system::error_code& failure, std::size_t bytes) {
    reading_ = false;
    hung_up_ |= static_cast<bool>(failure);
    if (!hung_up_) filled_ += bytes;
    small_reads_ = filled_ > small_input_bytes ? 0 : small_reads_ + 1;
    take_turn();
  }

  void on_ready() {
    session_.end_wait();
    take_turn();
  }

  void take_turn() {
    if (filled_ <= small_input_bytes && !session_.has_paused()) return run();
    in_backlog_ = true;
    idle_ = false;
    backlog_.push([self = shared_from_this()] {
      self->in_backlog_ = false;
      self->run();
    });
  }

  void run() {
    if (is_open() && !shortage_) {
      if (!is_pipelining() && !reading_ && memory() > small_request_bytes) shrink();
      const std::size_t used = session_.run({input_.data(), filled_});
      std::copy(input_.data() + used, input_.data() + filled_, input_.data());
      filled_ -= used;
      if (listener_.authenticate) account_->belongs_to(grant_.actor = session_.actor());
    }
    proceed();
  }

  /// Sends what it can, and waits for whatever can take the connection further.
  void proceed() {
    if (!session_.is_waiting() && std::exchange(is_refusal_due_, false)) {
      if (shortage_ == Shortage::memory && unsent() > large_read_bytes) close();
      session_.replies.failure(overloaded_error(*shortage_));
    }
    send();
    const bool has_more = session_.has_paused() && !shortage_;
    const bool finished = (hung_up_ && !has_more) || session_.is_over();
    idle_ = !session_.is_waiting() && !in_backlog_ && !has_more && unsent() == 0;
    if ((finished && idle_) || (!session_.is_admitted() && filled_ + unsent() > max_stranger_bytes)) close();
    // The server keeps the connection alive until `on_end`, which is therefore not called during a wait for
    // the node.
    if (session_.is_waiting()) return await_node();
    if (in_backlog_) return;
    if (!is_open()) {
      if (on_end_) std::exchange(on_end_, nullptr)();
      return;
    }
    if (session_.is_admitted() || shortage_)
      await_client(listener_.authenticate ? max_tcp_redis_idle : max_redis_idle);
    const bool wants_more = !finished && !reading_ && unsent() < max_unsent_bytes;
    const std::size_t size = wants_more && !has_more ? size_to_read_into() : input_.size();
    if (!shortage_ && !account_->try_hold(memory() - input_.size() + size)) {
      idle_ = false;  // It is at work, so it is told why.
      return make_way(Shortage::memory);
    }
    if (wants_more) has_more ? take_turn() : read(size);
  }

  [[nodiscard]] bool is_pipelining() const { return small_reads_ < small_reads_to_shrink; }
  [[nodiscard]] std::size_t unsent() const { return session_.replies.bytes.size() + sending_.size(); }
  [[nodiscard]] std::size_t memory() const { return input_.size() + sending_.capacity() + session_.memory(); }

  void shrink() {
    session_.shrink();
    resize_input(std::max(filled_, small_read_bytes));
  }

  [[nodiscard]] std::size_t size_to_read_into() const {
    const std::size_t piece = is_pipelining() ? large_read_bytes : small_read_bytes;
    if (filled_ == 0 && input_.size() > 2 * large_read_bytes) return piece;
    return input_.size() >= filled_ + piece / 2 ? input_.size() : filled_ + std::max(piece, filled_ / 2);
  }

  void resize_input(std::size_t size) {
    if (size == input_.size()) return;
    std::vector<char> resized(size);
    std::copy_n(input_.begin(), filled_, resized.begin());
    input_.swap(resized);
  }

  void read(std::size_t size) {
    resize_input(size);
    reading_ = true;
    // A turn is as long as what one read brings.
    stream_.async_read_some(
        asio::buffer(asio::buffer(input_) + filled_, large_read_bytes),
        [self = shared_from_this()](const boost::system::error_code& failure, std::size_t bytes) {
          self->on_read(failure, bytes);
        });
  }

  void send() {
    std::string& replies = session_.replies.bytes;
    if (replies.empty() || !sending_.empty() || !is_open()) return;
    // Nearly always the socket takes it all at once, and no handler is needed. A failure shows again below.
    boost::system::error_code ignored;
    const std::size_t sent =
        stream_.has_tls() ? 0 : stream_.socket().write_some(asio::buffer(replies), ignored);
    if (sent == replies.size()) return replies.clear();
    sending_.swap(replies);
    asio::async_write(stream_, asio::buffer(sending_) + sent,
                      [self = shared_from_this()](const boost::system::error_code& failure, std::size_t) {
                        std::string{}.swap(self->sending_);
                        if (failure) self->close();
                        self->proceed();
                      });
  }

  RedisSession session_;
  Backlog& backlog_;
  std::function<void()> on_end_;
  std::vector<char> input_;
  std::size_t filled_ = 0;
  std::string sending_;
  bool reading_ = false;
  /// In a row.
  std::size_t small_reads_ = small_reads_to_shrink;
  bool in_backlog_ = false;
  bool is_refusal_due_ = false;
  bool hung_up_ = false;
};

RedisServer::RedisServer(std::vector<ListeningSocket> listeners, Node& node, ClientBudget& budget) {
  const auto connect = [&node](ServedConnection::Socket socket, const ListeningSocket& listener) {
    return std::make_shared<RedisConnection>(std::move(socket), listener, node);
  };
  for (ListeningSocket& listener : listeners)
    servers_.push_back(
        std::make_unique<SocketServer>(std::move(listener), node.settings().threads, budget, connect));
}

RedisServer::~RedisServer() = default;

void RedisServer::wind_down() {
  for (const auto& server : servers_) server->wind_down();
}

}  // namespace soden
