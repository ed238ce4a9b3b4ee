#pragma once

// Clients that take what they can of a node, for tests and the chaos run.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "keys/descriptor.hpp"

namespace soden::test {

/// Connections that each send the same bytes, and then neither send, read nor hang up until the crowd goes.
class Crowd {
 public:
  using Dial = std::function<FileDescriptor()>;

  /// Returns when the node has taken all the bytes, or will take no more. Throws if it cannot connect.
  Crowd(const Dial& dial, std::size_t size, std::string_view bytes);
  Crowd(const std::filesystem::path& socket, std::size_t size, std::string_view bytes);

  /// How many have by now been sent `text`, near the start of what they have not read.
  [[nodiscard]] std::size_t told(std::string_view text) const;
  /// Sends more on each, as far as there is room.
  void send(std::string_view bytes) const;

 private:
  std::vector<FileDescriptor> connections_;
};

/// Sends everything, in pieces of `piece` bytes, before it reads anything; then reads until the server hangs
/// up.
std::string converse(const std::filesystem::path& socket, std::string_view bytes,
                     std::size_t piece = 1 << 20);

[[nodiscard]] std::string repeated(std::string_view text, std::size_t times);

/// A POST of `body`, which declares `missing` bytes more than it has.
[[nodiscard]] std::string post_of(std::string_view target, std::string_view body, std::size_t missing = 0);

}  // namespace soden::test
