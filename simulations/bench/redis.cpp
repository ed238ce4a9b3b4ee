#include "simulations/bench/redis.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace soden::bench {
namespace {

std::string set_command(std::string_view name, std::uint64_t phones) {
  return fmt::format("*{}\r\n${}\r\n{}\r\n$5\r\nphone\r\n", phones + 2, name.size(), name);
}
std::string argument(const std::string& phone) {
  return "$" + std::to_string(phone.size()) + "\r\n" + phone + "\r\n";
}

test::Words server_command(const std::string& socket, const std::string& folder, const std::string& module) {
  test::Words command{"redis-server", "--port", "0", "--unixsocket", socket, "--save", "", "--dir", folder};
  if (!module.empty()) command.insert(command.end(), {"--loadmodule", std::filesystem::absolute(module)});
  return command;
}

}  // namespace

bool Redis::is_installed() { return test::run_program({"redis-server", "--version"}).exit_code == 0; }

Redis::Redis(const std::string& module) : server_{server_command(socket_, folder_.path(), module), {}} {
  if (!test::eventually([&] { return static_cast<bool>(connect_to_socket(socket_)); })) {
    throw std::runtime_error{"redis-server does not start"};
  }
  client_.emplace(socket_);
}

double Redis::add_by_pipe(People people) {
  const std::string add = set_command("SADD", 1);
  const std::string commands =
      write_rows(folder_ / "commands", "", people,
                 [&](std::string& out, auto person) { (out += add) += argument(phone_of(person)); });
  const Stopwatch watch;
  Child pipe{{"redis-cli", "-s", socket_, "--pipe"}, {.in = commands}};
  if (pipe.wait(long_patience) != 0) throw std::runtime_error{"`redis-cli --pipe` failed"};
  return watch.seconds();
}

void Redis::add_in_bulk(People people) { send_in_bulk("SADD", people); }

void Redis::fill_bloom_filter(People people) {
  if (client_->ask(fmt::format("BF.RESERVE phone 0.001 {}\r\n", people.count), "\r\n") != "+OK\r\n") {
    throw std::runtime_error{"the module is not RedisBloom"};
  }
  send_in_bulk("BF.MADD", people);
}

void Redis::send_in_bulk(std::string_view name, People people) {
  constexpr std::uint64_t per_command = 5'000;
  for (std::uint64_t first = 0; first < people.count; first += per_command) {
    stop_if_interrupted();
    const std::uint64_t count = std::min(per_command, people.count - first);
    std::string command = set_command(name, count);
    for (std::uint64_t index = first; index < first + count; ++index)
      command += argument(phone_of(people[index]));
    client_->ask(command + "PING\r\n", "+PONG\r\n");
  }
}

bool Redis::has(const std::string& phone) {
  static const std::string is_member = set_command("SISMEMBER", 1);
  return client_->ask(is_member + argument(phone), "\r\n") == ":1\r\n";
}

std::uint64_t Redis::size() {
  return std::stoull(std::string{client_->ask(set_command("SCARD", 0), "\r\n").substr(1)});
}

}  // namespace soden::bench
