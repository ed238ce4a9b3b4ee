#include <algorithm>
#include <csignal>

#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "daemon/api/api.hpp"
#include "daemon/api/redis_server.hpp"
#include "daemon/cli/commands.hpp"
#include "daemon/cli/damage_guard.hpp"
#include "daemon/node/desk.hpp"
#include "daemon/node/folder.hpp"

namespace soden::command {
namespace {

void start_logging(const std::string& level_name) {
  const auto level = spdlog::level::from_str(level_name);
  if (level == spdlog::level::off)
    throw Error{"usage", "there is no such log level", "use debug, info, warning or error"};
  spdlog::set_default_logger(spdlog::stderr_logger_mt("soden"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(level);
}

void set_process_limits() {
  // A core dump would put keys and identifiers on the disk. The limit alone does not stop a piped one.
  const rlimit none{};
  ::setrlimit(RLIMIT_CORE, &none);
  ::prctl(PR_SET_DUMPABLE, 0);
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

/// A listening socket, whose name is removed when it goes.
struct LocalSocket {
  explicit LocalSocket(std::filesystem::path name) : path{std::move(name)}, listener{listen_on_socket(path)} {
    if (!listener) {
      throw Error{"socket_unusable", fmt::format("cannot make {}: {}", path.string(), errno_text()),
                  "keep the node's folder on a local disk that this user can write"};
    }
  }
  ~LocalSocket() { ::unlink(path.c_str()); }

  std::filesystem::path path;
  FileDescriptor listener;
};

}  // namespace

int run(const Arguments& arguments) {
  // Blocked before any thread starts, so that they wait for `sigwait`.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  set_process_limits();
  start_logging(arguments.log_level);

  const Folder folder{arguments.dir};
  const Settings settings = folder.settings();
  const Identity identity = folder.identity();
  const FileDescriptor lock = folder.lock();
  const DamageGuard guard{arguments};
  if (settings.cards.empty() && folder.roster().empty()) {
    throw Error{"no_consortium", fmt::format("the node in {} belongs to no consortium yet", arguments.dir),
                "give it a member's card with `soden join CARD`"};
  }

  // Listening first lets clients queue while the lists load.
  LocalSocket redis_socket{folder.redis_socket_file()};
  LocalSocket socket{folder.socket_file()};
  Node node{folder.store_folder(), identity, settings};
  DamageGuard::narrow();
  const Reload reload = [&](const risk::Actor& actor) {
    const Settings fresh = folder.settings();
    node.at_desks([&](Desks desks) { desks.desk.reload(fresh, actor); });
    spdlog::info("loaded policy {}", fresh.policy.id());
  };
  HttpServer server{std::exchange(socket.listener, FileDescriptor{}), settings.threads,
                    api_routes(node, reload), explain_failure};
  RedisServer redis_server{std::exchange(redis_socket.listener, FileDescriptor{}), node};
  spdlog::info("soden {} runs {}: apps use {}, and {}", SODEN_VERSION, settings.name, socket.path.string(),
               settings.listen ? "members dial " + *settings.listen : "it only dials out");

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
    try {
      reload("signal");
    } catch (const Error& error) {
      spdlog::error("the old settings stay: {}", error.what());
    }
  }
  spdlog::info("stopping");
  server.wind_down();
  redis_server.wind_down();
  node.stop();
  return 0;
}

}  // namespace soden::command
