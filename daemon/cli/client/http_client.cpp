#include "daemon/cli/client/http_client.hpp"

#include <charconv>
#include <limits>
#include <utility>
#include <vector>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include "keys/error.hpp"

namespace soden {
namespace {

constexpr std::size_t transfer_size = 128 << 10;

[[noreturn]] void throw_lost(const std::string& cause) {
  throw Error{"connection_lost", cause,
              "see its log, start it again if it has stopped, and repeat the command"};
}

void pass_on_progress(std::string_view text, const HttpClient::Progress& progress) {
  const std::size_t slash = text.find('/');
  if (!progress || slash == std::string_view::npos) return;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  std::from_chars(text.data(), text.data() + slash, done);
  std::from_chars(text.data() + slash + 1, text.data() + text.size(), total);
  progress(done, total);
}

}  // namespace

void HttpClient::connect() {
  // Between requests, only the end of the connection can be waiting.
  if (socket_ && !is_readable(0)) return;
  unparsed_.clear();
  socket_ = connect_to_socket(path_);
  if (socket_) return;
  const int failure = errno;
  const std::string folder = path_.parent_path().string();
  if (failure == ENOENT || failure == ECONNREFUSED) {
    throw Error{"node_down", fmt::format("the node in {} is not running", folder),
                fmt::format("start it with `soden run --dir {}`", folder)};
  }
  throw Error{
      "socket_unusable",
      fmt::format("cannot connect to {}: {}", path_.string(), std::generic_category().message(failure)),
      "run this as the user who runs the node"};
}

Reply HttpClient::get(std::string_view target) {
  connect();
  send(fmt::format("GET {} HTTP/1.1\r\n{}\r\n", target, headers_));
  return receive();
}

Reply HttpClient::post(std::string_view target, std::string_view body) {
  connect();
  send(
      fmt::format("POST {} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", target, headers_, body.size(), body));
  return receive();
}

Reply HttpClient::upload(std::string_view target, const Source& source, const Progress& progress) {
  connect();
  try {
    std::vector<char> chunk(transfer_size);
    bool more =
        send(fmt::format("POST {} HTTP/1.1\r\n{}Transfer-Encoding: chunked\r\n\r\n", target, headers_));
    while (more && !is_readable(0)) {
      const std::size_t size = source(chunk);
      more = send(fmt::format("{:x}\r\n{}\r\n", size, std::string_view{chunk.data(), size})) && size > 0;
    }
    return receive(progress);
  } catch (...) {
    socket_ = FileDescriptor{};
    throw;
  }
}

bool HttpClient::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

Reply HttpClient::receive(const Progress& progress) {
  namespace http = boost::beast::http;
  for (;;) {
    http::response_parser<http::string_body> parser;
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    while (!parser.is_done()) {
      if (unparsed_.empty()) read_more();
      boost::beast::error_code failure;
      unparsed_.erase(0, parser.put(boost::asio::buffer(unparsed_), failure));
      if (failure == http::error::need_more) {
        read_more();
      } else if (failure) {
        throw_lost("the node's reply is not HTTP");
      }
    }
    auto& reply = parser.get();
    if (reply.result_int() < 200) {
      pass_on_progress(std::string{reply[progress_header]}, progress);
      continue;
    }
    if (!reply.keep_alive()) socket_ = FileDescriptor{};
    return {reply.result_int(), std::move(reply.body()), std::string{reply[http::field::content_type]}};
  }
}

bool HttpClient::is_readable(int milliseconds) const {
  pollfd watched{.fd = socket_.get(), .events = POLLIN};
  int ready = 0;
  do {
    ready = ::poll(&watched, 1, milliseconds);
  } while (ready < 0 && errno == EINTR);
  return ready != 0;
}

void HttpClient::read_more() {
  if (!socket_) throw_lost("the node has closed the connection");
  if (!is_readable(patience_ ? static_cast<int>(patience_->count()) : -1)) {
    socket_ = FileDescriptor{};
    throw_lost("the node does not answer");
  }
  std::array<char, 32 << 10> bytes;
  const auto size = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (size <= 0) throw_lost("the node closed the connection before it answered");
  unparsed_.append(bytes.data(), size);
}

}  // namespace soden
