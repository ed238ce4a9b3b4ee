#include "daemon/tables/formats/xls.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <simdjson.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/identifiers/text.hpp"
#include "daemon/tables/formats/grid.hpp"
#include "daemon/tables/formats/xls_child.hpp"
#include "daemon/tables/limits.hpp"

namespace soden::tables {
namespace {

constexpr std::chrono::seconds xls_patience{30};

/// A process that reads a workbook, and ends with this object.
class XlsChild {
 public:
  explicit XlsChild(std::string_view bytes) {
    rlim_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error{errno, std::system_category(), "pipe"};
    pid_ = ::fork();
    if (pid_ == 0) run(bytes, ends[1], pages * ::getpagesize() + max_unpacked_bytes);
    const int failure = errno;
    ::close(ends[1]);
    from_child_ = ends[0];
    if (pid_ > 0) return;
    ::close(from_child_);
    throw std::system_error{failure, std::system_category(), "fork"};
  }
  XlsChild(const XlsChild&) = delete;
  XlsChild& operator=(const XlsChild&) = delete;
  ~XlsChild() {
    ::close(from_child_);
    ::kill(pid_, SIGKILL);
    while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  /// All that it says before it ends, says too much, or runs out of time.
  [[nodiscard]] std::string listen(const OnHold& on_hold) const {
    using Clock = std::chrono::steady_clock;
    std::string said;
    std::array<char, std::size_t{64} << 10> block{};
    for (const auto deadline = Clock::now() + xls_patience; Clock::now() < deadline;) {
      pollfd waited{.fd = from_child_, .events = POLLIN};
      if (::poll(&waited, 1, 1000) <= 0) continue;
      const ssize_t count = ::read(from_child_, block.data(), block.size());
      if (count <= 0) break;
      on_hold(count);
      if (said.append(block.data(), count).size() > max_grid_bytes) throw grid_too_large();
    }
    return said;
  }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): one must end the child, and not unwind into the node.
  [[noreturn]] static void run(std::string_view bytes, int out, rlim_t memory) noexcept {
    // It must not hold the node's connections open, run its signal handlers, or leave identifiers in a log
    // or a core file.
    if (::dup2(out, STDOUT_FILENO) < 0) ::_exit(1);
    ::close(STDIN_FILENO);
    ::close_range(STDERR_FILENO, ~0U, 0);
    ::open("/dev/null", O_RDONLY);
    ::open("/dev/null", O_WRONLY);
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    const auto limit = [](int resource, rlim_t most) {
      const rlimit both{most, most};
      ::setrlimit(resource, &both);
    };
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_AS, memory);
    limit(RLIMIT_CPU, xls_patience.count());
    tell_xls(bytes, STDOUT_FILENO);
    ::_exit(0);
  }

  pid_t pid_ = 0;
  int from_child_ = -1;
};

}  // namespace

std::vector<Sheet> xls_sheets(std::string_view bytes, bool keeps_hidden, const OnHold& on_hold) {
  const std::string said = XlsChild{bytes}.listen(on_hold);
  if (!simdjson::validate_utf8(said)) throw damaged_file("its text is unreadable");
  GridBook book{on_hold};
  Format format;
  Grid* grid = nullptr;
  std::size_t column = 0;
  for (std::size_t at = 0, end = 0; (end = said.find('\0', at + 1)) != std::string::npos; at = end + 1) {
    const auto message = static_cast<XlsMessage>(said[at]);
    const std::string_view text = std::string_view{said}.substr(at + 1, end - at - 1);
    if (message == XlsMessage::cell && grid != nullptr) {
      grid->put(column++, text);
    } else if (message == XlsMessage::row_end && grid != nullptr) {
      grid->end_row();
      column = 0;
    } else if (message == XlsMessage::sheet || message == XlsMessage::hidden_sheet) {
      grid = &book.add(std::string{text}, message == XlsMessage::hidden_sheet);
      grid->format = format;
    } else if (message == XlsMessage::merge && text.size() == 15) {
      const auto part = [&](std::size_t i) { return number_of(text.substr(5 * i, 5)).value_or(0); };
      note_merge(format.merges, {part(0), part(1), part(2)});
    } else if (message == XlsMessage::loses_zeros) {
      format.loses_zeros = true;
    } else if (message == XlsMessage::hides && !keeps_hidden) {
      throw Error{"ambiguous_file",
                  phrase("xls_hides_rows", "the workbook has {}, and soden cannot tell where in .xls", text),
                  "save it as xlsx to leave such rows off, or pass --keep hidden to read them all"};
    } else if (message == XlsMessage::unreadable) {
      throw Error{
          "invalid_file",
          phrase("xls_unreadable", "the workbook has {}, which soden cannot read in this kind of file", text),
          "save it as xlsx, with no password"};
    } else if (message == XlsMessage::other_file) {
      throw other_format(text);
    } else if (message == XlsMessage::end) {
      return book.sheets();
    }
  }
  throw damaged_file("it is no readable .xls workbook");
}

}  // namespace soden::tables
