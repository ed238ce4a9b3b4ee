#pragma once

// What it takes to run nodes side by side on one machine, for the demo and the tests.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "keys/descriptor.hpp"
#include "keys/time.hpp"

namespace soden {

/// Files for a child's standard streams. The outputs are appended to.
struct ChildStreams {
  std::filesystem::path in = "/dev/null";
  std::filesystem::path out = "/dev/null";
  std::filesystem::path err = "/dev/null";
};

/// A child process. It is killed when this object goes, or when the thread that started it ends, however
/// that happens. It has a process group of its own, so Ctrl-C reaches only the parent. A session of its own
/// would also be a scheduling group, across which a thread's priority counts for nothing.
class Child {
 public:
  /// A program that cannot be run exits 127.
  Child(const std::vector<std::string>& command, const ChildStreams& streams);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Does nothing once the child has been waited for, when its id may be another's.
  void signal(int number) const;
  /// The exit code, or 128 plus the signal that ended it. Empty if it still runs after `timeout`.
  std::optional<int> wait(Duration timeout);

 private:
  pid_t pid_;
  std::optional<int> exit_code_;
};

/// Consecutive loopback ports that were free. While this lives no other FreePorts takes them, even between
/// a node's restarts, but a server that sets SO_REUSEADDR can listen on them.
class FreePorts {
 public:
  explicit FreePorts(std::size_t count);

  [[nodiscard]] unsigned first() const { return first_; }
  /// `127.0.0.1:PORT`, counting from 0.
  [[nodiscard]] std::string address(std::size_t index) const {
    return "127.0.0.1:" + std::to_string(first_ + index);
  }

 private:
  unsigned first_ = 0;
  std::vector<FileDescriptor> held_;
};

}  // namespace soden
