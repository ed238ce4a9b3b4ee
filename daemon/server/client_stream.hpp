#pragma once

// A client's connection, with or without TLS. It brings in Asio, so only servers include it.

#include <memory>
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/stream.hpp>

namespace soden {

namespace asio = boost::asio;

/// One stream type for Unix, TCP and TLS clients, so that each server is compiled once.
class ClientStream {
 public:
  /// It is named, since dispatching through a polymorphic one costs each request allocations.
  using executor_type = asio::io_context::executor_type;
  using Socket = asio::basic_stream_socket<asio::generic::stream_protocol, executor_type>;
  using Done = std::function<void(const boost::system::error_code&, std::size_t)>;

  explicit ClientStream(Socket socket) : socket_{std::move(socket)} {}
  ClientStream(const ClientStream&) = delete;
  ClientStream& operator=(const ClientStream&) = delete;

  [[nodiscard]] executor_type get_executor() { return socket_.get_executor(); }
  [[nodiscard]] Socket& socket() { return socket_; }
  [[nodiscard]] const Socket& socket() const { return socket_; }
  [[nodiscard]] bool has_tls() const { return tls_ != nullptr; }

  /// Shakes hands as a server. All that follows is encrypted.
  void start_tls(std::shared_ptr<asio::ssl::context> context,
                 std::function<void(const boost::system::error_code&)> done);

  /// Sends TLS's `close_notify`, by which a client tells the end from a cut. It never blocks, and sends
  /// nothing in the middle of a write, which is a cut. Nothing can be written after it.
  void notify_close();

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    return asio::async_initiate<Token, void(boost::system::error_code, std::size_t)>(
        [this](auto handler, const Buffers& into) {
          if (!tls_) return socket_.async_read_some(into, std::move(handler));
          tls_read(first_of<asio::mutable_buffer>(into), erased(std::move(handler)));
        },
        token, buffers);
  }

  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    return asio::async_initiate<Token, void(boost::system::error_code, std::size_t)>(
        [this](auto handler, const Buffers& from) {
          if (!tls_) return socket_.async_write_some(from, std::move(handler));
          tls_write(first_of<asio::const_buffer>(from), erased(std::move(handler)));
        },
        token, buffers);
  }

 private:
  template <class Buffer, class Buffers>
  static Buffer first_of(const Buffers& buffers) {
    for (auto one = asio::buffer_sequence_begin(buffers); one != asio::buffer_sequence_end(buffers); ++one) {
      if (const Buffer buffer{*one}; buffer.size() > 0) return buffer;
    }
    return {};
  }

  /// Keeps Asio's TLS machinery from being instantiated for every kind of handler. One thread serves a
  /// connection, so the handler needs no executor of its own.
  template <class Handler>
  static Done erased(Handler handler) {
    return [shared = std::make_shared<Handler>(std::move(handler))](
               const boost::system::error_code& failure, std::size_t bytes) { (*shared)(failure, bytes); };
  }
  void tls_read(asio::mutable_buffer into, Done done);
  void tls_write(asio::const_buffer from, Done done);

  Socket socket_;
  std::shared_ptr<asio::ssl::context> context_;
  std::unique_ptr<asio::ssl::stream<Socket&>> tls_;
  bool may_notify_ = false;
};

}  // namespace soden
