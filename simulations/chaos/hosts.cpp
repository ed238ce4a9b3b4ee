#include "simulations/chaos/hosts.hpp"

#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>

#include "tests/support/harness.hpp"

namespace soden::chaos {
namespace {

void require_call(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error{errno, std::generic_category(), what};
}

FileDescriptor own_network() {
  FileDescriptor network{::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)};
  require_call(static_cast<bool>(network), "cannot open a network namespace");
  return network;
}

void run_tool(const test::Words& command, const std::string& input) {
  const test::Outcome outcome = test::run_program(command, input);
  if (outcome.exit_code == 0) return;
  throw std::runtime_error{
      fmt::format("`{}` exited {}: {}", fmt::join(command, " "), outcome.exit_code, outcome.err)};
}

}  // namespace

bool enter_sandbox() {
  return ::unshare(CLONE_NEWNET | CLONE_NEWNS) == 0 &&
         ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

Hosts::Hosts(std::size_t count) {
  const FileDescriptor hub = own_network();
  std::string links = "link add name hub up type bridge\n";
  for (std::size_t host = 0; host < count; ++host) {
    require_call(::unshare(CLONE_NEWNET) == 0, "cannot make a network namespace");
    namespaces_.push_back(own_network());
    links += fmt::format("link add name port{} up master hub type veth peer name eth0 netns {}\n", host,
                         path_of(host));
  }
  require_call(::setns(hub.get(), CLONE_NEWNET) == 0, "cannot return to the bridge's namespace");
  run_tool({"ip", "-batch", "-"}, links);
  for (std::size_t host = 0; host < count; ++host) {
    run_inside(host, {"ip", "-batch", "-"},
               fmt::format("address add {}/24 dev eth0\nlink set eth0 up\nlink set lo up\n", address(host)));
  }
}

std::string Hosts::address(std::size_t host) { return fmt::format("10.77.0.{}", host + 1); }

std::string Hosts::path_of(std::size_t host) const {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), namespaces_.at(host).get());
}

std::vector<std::string> Hosts::inside(std::size_t host) const {
  return {"nsenter", "--net=" + path_of(host)};
}

void Hosts::run_inside(std::size_t host, const test::Words& command, const std::string& input) const {
  test::Words whole = inside(host);
  whole.insert(whole.end(), command.begin(), command.end());
  run_tool(whole, input);
}

void Hosts::filter(std::size_t host, const std::vector<std::string>& rules) const {
  // Dropping on the way in is silent; on the way out the sender would be told.
  run_inside(host, {"nft", "-f", "-"},
             fmt::format("flush ruleset\ntable inet chaos {{\nchain arriving {{\n"
                         "type filter hook input priority 0\n{}\n}}\n}}\n",
                         fmt::join(rules, "\n")));
}

SmallDisk::SmallDisk(std::filesystem::path folder) : folder_{std::move(folder)} {
  std::filesystem::create_directory(folder_);
  require_call(::mount("soden-chaos", folder_.c_str(), "tmpfs", 0, "size=128m,mode=0700") == 0,
               "cannot mount a tmpfs");
}

SmallDisk::~SmallDisk() { ::umount2(folder_.c_str(), MNT_DETACH); }

void SmallDisk::fill() const {
  std::ofstream ballast{folder_ / "ballast", std::ios::app};
  for (const std::string block(1 << 16, '\0'); ballast << block << std::flush;) {
  }
}

void SmallDisk::free() const { std::filesystem::remove(folder_ / "ballast"); }

}  // namespace soden::chaos
