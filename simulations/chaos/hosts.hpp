#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "keys/descriptor.hpp"

namespace soden::chaos {

/// Moves this process, which must have one thread, into network and mount namespaces of its own, so that
/// nothing that it sets up can be seen from outside or can outlive it. False if that is not allowed.
[[nodiscard]] bool enter_sandbox();

/// Network namespaces on one bridge, with no route to anywhere else. They have no names, so the kernel takes
/// them away with the last process in them, however the run ends. Needs the sandbox.
class Hosts {
 public:
  explicit Hosts(std::size_t count);

  [[nodiscard]] static std::string address(std::size_t host);
  /// A command that execs what is appended to it inside the host.
  [[nodiscard]] std::vector<std::string> inside(std::size_t host) const;
  /// Replaces the nftables rules for the packets that reach the host.
  void filter(std::size_t host, const std::vector<std::string>& rules) const;

 private:
  [[nodiscard]] std::string path_of(std::size_t host) const;
  void run_inside(std::size_t host, const std::vector<std::string>& command, const std::string& input) const;

  std::vector<FileDescriptor> namespaces_;
};

/// A small tmpfs, mounted on a new folder. Needs the sandbox.
class SmallDisk {
 public:
  explicit SmallDisk(std::filesystem::path folder);
  ~SmallDisk();
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;

  /// Takes all the room that is left.
  void fill() const;
  void free() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace soden::chaos
