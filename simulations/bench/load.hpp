#pragma once

// A client that is quick enough to measure a server: every request is made beforehand, and every reply
// checked.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace soden::bench {

/// One write, which may be a pipeline, and what must come back.
struct Volley {
  std::string request;
  /// For each check in it, whether the person is listed.
  std::vector<bool> listed;
};

struct Query {
  std::string phone;
  bool listed = false;
};

/// How a server is asked, and how its replies read.
enum class Dialect { set, bloom, lossy_bloom, http, http_batch, compact_batch };

/// Cuts the queries into volleys of `depth`.
[[nodiscard]] std::vector<Volley> make_volleys(Dialect dialect, const std::vector<Query>& queries,
                                               std::size_t depth);

/// Sends each volley once, keeping one in flight on each connection. Returns checks a second. Throws Wrong.
double checks_per_second(const std::filesystem::path& socket, Dialect dialect,
                         const std::vector<Volley>& volleys, std::size_t connections);

/// Sends volleys one at a time, round and round, for as long as `go_on` says. It is given how many have been
/// sent. Appends each round trip's microseconds.
void time_round_trips(const std::filesystem::path& socket, Dialect dialect,
                      const std::vector<Volley>& volleys, const std::function<bool(std::size_t)>& go_on,
                      std::vector<double>& times);

}  // namespace soden::bench
