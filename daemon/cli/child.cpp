#include "daemon/cli/child.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "keys/error.hpp"
#include "keys/random.hpp"

namespace soden {
namespace {

bool redirect(int stream, const std::filesystem::path& path, int flags) {
  const FileDescriptor file{::open(path.c_str(), flags | O_CLOEXEC, 0600)};
  return file && ::dup2(file.get(), stream) == stream;
}

FileDescriptor hold_port(unsigned port) {
  FileDescriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  // Binding without SO_REUSEADDR fails if anyone has the port. Setting it afterwards lets the server in.
  const int on = 1;
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
    return FileDescriptor{};
  }
  return socket;
}

}  // namespace

Child::Child(const std::vector<std::string>& command, const ChildStreams& streams) {
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(),
                         [](const auto& word) { return const_cast<char*>(word.c_str()); });
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw Error{"no_process", "cannot start a process: " + errno_text(), "free some memory"};
  if (pid_ > 0) return;

  constexpr int append = O_WRONLY | O_CREAT | O_APPEND;
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent && ::setpgid(0, 0) == 0 &&
      redirect(STDIN_FILENO, streams.in, O_RDONLY) && redirect(STDOUT_FILENO, streams.out, append) &&
      redirect(STDERR_FILENO, streams.err, append)) {
    ::execvp(argv[0], argv.data());
  }
  ::_exit(127);
}

Child::~Child() {
  if (exit_code_) return;
  signal(SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Child::signal(int number) const {
  if (!exit_code_) ::kill(pid_, number);
}

std::optional<int> Child::wait(Duration timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!exit_code_) {
    int status = 0;
    if (::waitpid(pid_, &status, WNOHANG) == pid_) {
      exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (std::chrono::steady_clock::now() >= deadline) {
      break;
    } else {
      std::this_thread::sleep_for(Duration{2});
    }
  }
  return exit_code_;
}

FreePorts::FreePorts(std::size_t count) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    // Below the range from which Linux draws the ports of outgoing connections.
    first_ = 20'000 + static_cast<unsigned>(system_random().below(10'000));
    held_.clear();
    while (held_.size() < count) {
      FileDescriptor port = hold_port(first_ + static_cast<unsigned>(held_.size()));
      if (!port) break;
      held_.push_back(std::move(port));
    }
    if (held_.size() == count) return;
  }
  throw Error{"no_ports", "cannot find free ports on 127.0.0.1", "check that the loopback interface is up"};
}

}  // namespace soden
