#include <csignal>
#include <iostream>

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "daemon/cli/damage_guard.hpp"
#include "daemon/cli/logging.hpp"
#include "daemon/cli/terminal.hpp"
#include "daemon/runtime/api_servers.hpp"
#include "daemon/runtime/folder.hpp"
#include "daemon/runtime/writer.hpp"

namespace soden::command {
namespace {

std::string log_level = "info";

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

int run(const Arguments& arguments) {
  set_process_limits();
  start_logging(log_level, arguments.json);
  const Folder folder{arguments.dir};
  const Settings settings = folder.settings();
  const Identity identity = folder.identity();

  // Blocked before any thread starts, so that they wait for `sigwait`.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const FileDescriptor lock = folder.lock();
  const DamageGuard guard{arguments};
  if (!settings.follow && settings.cards.empty() && folder.roster().empty()) {
    throw Error{"no_consortium", fmt::format("the node in {} belongs to no consortium yet", arguments.dir),
                "give it a member's card with `soden join CARD`"};
  }

  Sockets sockets{folder, settings};
  folder.begin_using(identity.public_key());
  Writer writer{folder.store_folder(), identity, settings, [&](const Error& damage) {
                  std::cerr << error_text(arguments, json_of(damage));
                  std::_Exit(2);
                }};
  ApiServers servers{writer.node(), sockets};
  spdlog::info("soden {} runs {}: apps use {}, and {}", SODEN_VERSION, settings.name,
               folder.socket_file().string(),
               settings.follow   ? "it follows " + settings.follow->holder.name
               : settings.listen ? "members dial " + *settings.listen
                                 : "it only dials out");
  for (const auto& address : {settings.tcp.http, settings.tcp.redis}) {
    if (address)
      spdlog::info("apps with a token use {}{}", *address, sockets.certificate ? ", over TLS" : "");
  }
  sd_notify(0, "READY=1");

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
    try {
      servers.reload("signal");
    } catch (const Error& error) {
      spdlog::error("the old settings stay: {}", error.what());
    }
  }
  sd_notify(0, "STOPPING=1");
  spdlog::info("stopping");
  servers.wind_down();
  writer.stop();
  return 0;
}

const Command run_command{Heading::setting_up, "run",
                          "Run the node in the foreground; with --json it logs JSON", run, [](Syntax syntax) {
                            syntax.option("--log-level", "debug|info|warning|error", log_level,
                                          "The least that is logged (default info)");
                          }};

}  // namespace
}  // namespace soden::command
