#pragma once

#include <optional>

#include "simulations/bench/meters.hpp"
#include "simulations/bench/population.hpp"
#include "tests/support/harness.hpp"

namespace soden::bench {

/// The peer: a `redis-server` of our own on a Unix socket, which keeps phones in one set and saves nothing.
class Redis {
 public:
  [[nodiscard]] static bool is_installed();
  /// `module` is the path of one to load, or empty.
  explicit Redis(const std::string& module = {});

  /// One SADD a person, through `redis-cli --pipe`. Returns the seconds that it took.
  double add_by_pipe(People people);
  /// The quickest way, for what is not timed.
  void add_in_bulk(People people);
  /// A RedisBloom filter in place of the set, reserved for them all at 0.1% false positives.
  void fill_bloom_filter(People people);
  /// One SISMEMBER.
  [[nodiscard]] bool has(const std::string& phone);
  [[nodiscard]] std::uint64_t size();
  [[nodiscard]] pid_t pid() const { return server_.pid(); }

  [[nodiscard]] const std::filesystem::path& socket() const { return socket_; }

 private:
  void send_in_bulk(std::string_view name, People people);

  test::TempDir folder_;
  std::filesystem::path socket_ = folder_ / "redis.sock";
  Child server_;
  std::optional<BareClient> client_;
};

}  // namespace soden::bench
