#pragma once

#include <functional>
#include <optional>
#include <span>

#include "daemon/http/http.hpp"
#include "daemon/server/listener.hpp"
#include "keys/time.hpp"

namespace soden {

/// A blocking HTTP client for a node's socket. It connects when first used, and again if the server has
/// closed the connection between requests. Throws Error `node_down` if it cannot, and `connection_lost`.
class HttpClient {
 public:
  using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;
  /// Fills the start of the buffer and returns how much. 0 is the end.
  using Source = std::function<std::size_t(std::span<char>)>;

  /// `patience` bounds each silence of the server.
  explicit HttpClient(std::filesystem::path socket, std::optional<Duration> patience = std::nullopt)
      : path_{std::move(socket)}, patience_{patience} {}

  void connect();
  /// Sends the token with every request from now on.
  void authorise(std::string_view token) {
    headers_.append("Authorization: Bearer ").append(token) += "\r\n";
  }
  Reply get(std::string_view target);
  Reply post(std::string_view target, std::string_view body);
  /// Posts in chunks, and stops early if the server answers early. If `source` throws, the server sees a
  /// body that was cut short.
  Reply upload(std::string_view target, const Source& source, const Progress& progress);

  // The two halves of a request, on a connected client.

  /// False if the server no longer listens, though it may have answered.
  bool send(std::string_view bytes);
  /// The next final reply. Interim ones go to `progress`.
  Reply receive(const Progress& progress = {});

 private:
  [[nodiscard]] bool is_readable(int milliseconds) const;
  void read_more();

  std::filesystem::path path_;
  std::optional<Duration> patience_;
  FileDescriptor socket_;
  std::string headers_ = "Host: soden\r\n";
  std::string unparsed_;
};

}  // namespace soden
