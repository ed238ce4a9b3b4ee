#include "tests/support/rude_clients.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/server/listener.hpp"

namespace soden::test {

Crowd::Crowd(const Dial& dial, std::size_t size, std::string_view bytes) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);

  std::vector<pollfd> sending;
  std::vector<std::string_view> unsent(size, bytes);
  const auto send_more = [&](std::size_t index) {
    std::string_view& rest = unsent[index];
    const auto sent = ::send(sending[index].fd, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) rest.remove_prefix(sent);
    if (rest.empty() || (sent < 0 && errno != EAGAIN)) sending[index].fd = -1;
  };
  while (connections_.size() < size) {
    if (!connections_.emplace_back(dial()))
      throw std::system_error{errno, std::generic_category(), "connect"};
    sending.push_back({.fd = connections_.back().get(), .events = POLLOUT});
    send_more(sending.size() - 1);
  }
  constexpr int patience_ms = 500;
  while (std::ranges::count(sending, -1, &pollfd::fd) < std::ssize(sending) &&
         ::poll(sending.data(), sending.size(), patience_ms) > 0) {
    for (std::size_t index = 0; index < size; ++index) {
      if (sending[index].revents != 0) send_more(index);
    }
  }
}

Crowd::Crowd(const std::filesystem::path& socket, std::size_t size, std::string_view bytes)
    : Crowd{Dial{[&] { return connect_to_socket(socket); }}, size, bytes} {}

std::size_t Crowd::told(std::string_view text) const {
  return std::ranges::count_if(connections_, [&](const FileDescriptor& connection) {
    std::array<char, 4096> bytes{};
    const auto size = ::recv(connection.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_PEEK);
    return size > 0 && std::string_view(bytes.data(), size).find(text) != std::string_view::npos;
  });
}

void Crowd::send(std::string_view bytes) const {
  for (const FileDescriptor& connection : connections_)
    ::send(connection.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  for (; times > 0; --times) all += text;
  return all;
}

std::string post_of(std::string_view target, std::string_view body, std::size_t missing) {
  return fmt::format("POST {} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", target, body.size() + missing, body);
}

std::string converse(const std::filesystem::path& socket, std::string_view bytes, std::size_t piece) {
  const FileDescriptor line = connect_to_socket(socket);
  for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size()))) {
    ::send(line.get(), bytes.data(), std::min(piece, bytes.size()), MSG_NOSIGNAL);
  }
  ::shutdown(line.get(), SHUT_WR);
  std::string replies;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = ::read(line.get(), buffer.data(), buffer.size())) > 0;) {
    replies.append(buffer.data(), count);
  }
  return replies;
}

}  // namespace soden::test
