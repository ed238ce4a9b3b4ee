#pragma once

// Where apps reach a node, and on what terms.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <sys/types.h>

#include "daemon/config/access.hpp"
#include "keys/descriptor.hpp"

namespace boost::asio::ssl {
class context;
}

namespace soden {

/// A certificate chain and its key, in PEM files. Thread-safe.
class Certificate {
 public:
  Certificate(std::filesystem::path chain, std::filesystem::path key)
      : chain_{std::move(chain)}, key_{std::move(key)} {
    reload();
  }

  /// New connections get what the files now hold. Throws Error `bad_certificate`, and the old one stays.
  void reload();
  [[nodiscard]] std::shared_ptr<boost::asio::ssl::context> context() const {
    return std::atomic_load(&context_);
  }

  /// Until it expires. Negative once it has.
  [[nodiscard]] int days_left() const;

 private:
  std::filesystem::path chain_;
  std::filesystem::path key_;
  std::shared_ptr<boost::asio::ssl::context> context_;
};

/// What a token's secret is good for, if anything. Any thread may call it.
using Authenticate = std::function<std::optional<Grant>(std::string_view secret)>;

struct ListeningSocket {
  FileDescriptor socket;
  /// Set for TCP, where each request needs a token. On a Unix socket the kernel says who the client is.
  Authenticate authenticate;
  /// For a Unix socket's clients other than root and the node's own user.
  Scopes group_scope;
  /// Null for no TLS.
  std::shared_ptr<const Certificate> certificate;
  /// For a Unix socket, where a member of staff can show a token to act under their own name.
  Authenticate authenticate_staff;
};

// A socket's path may be longer than an address can hold. Both return nothing, with errno set, on failure.

/// Replaces whatever is at `path` with a listening socket that only its owner can use.
[[nodiscard]] FileDescriptor listen_on_socket(const std::filesystem::path& path);
[[nodiscard]] FileDescriptor connect_to_socket(const std::filesystem::path& path);

/// Binds HOST:PORT. Throws Error `cannot_listen`, or `bad_config` if it is beyond loopback and must not be.
[[nodiscard]] FileDescriptor listen_on_tcp(const std::string& address, bool only_loopback);
[[nodiscard]] unsigned port_of(const FileDescriptor& socket);
/// Why nothing accepts a connection at HOST:PORT within a few seconds. Empty if something does.
[[nodiscard]] std::optional<std::string> failure_to_connect(const std::string& address);

}  // namespace soden
