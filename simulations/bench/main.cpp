#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <string_view>

#include <fmt/format.h>
#include <getopt.h>

#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace {

constexpr std::string_view usage =
    R"(Usage: soden-bench [story|files|peers|scale] [--rows N] [--redisbloom MODULE]

  story      Five real nodes import, check, withdraw and catch up, beside Redis. The default.
  files      One node imports a clean file, a messy one, and a clean one ten times as long.
  peers      Serving, importing and spreading beside Redis and Serf, and beside RedisBloom if given its module.
  scale      One node takes fifty lists.
  --rows N   Rows in a list, from 1000 to 10000000. The default is 5000000.

Every answer is checked. Exits 1 on a wrong one, and 2 if the run fails. A missed target is only printed.
Files go under $TMPDIR, and take up to 2 kB for each of N.
)";

int refuse_arguments() {
  fmt::print(stderr, "{}", usage);
  return 2;
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace soden::bench;
  constexpr std::array<option, 4> options{{{"rows", required_argument, nullptr, 'r'},
                                           {"redisbloom", required_argument, nullptr, 'b'},
                                           {"help", no_argument, nullptr, 'h'},
                                           {}}};
  std::uint64_t rows = 5'000'000;
  std::string bloom_module;
  for (int found = 0; (found = ::getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    if (found == 'h') {
      fmt::print("{}", usage);
      return 0;
    }
    if (found == 'b') {
      bloom_module = optarg;
      continue;
    }
    if (found != 'r') return refuse_arguments();
    char* end = nullptr;
    rows = std::strtoull(optarg, &end, 10);
    if (*end != '\0' || rows < 1'000 || rows > 10'000'000) return refuse_arguments();
  }
  const std::string_view mode = optind < argc ? argv[optind++] : "story";
  const std::map<std::string_view, std::function<void(std::uint64_t)>> modes{
      {"story", run_story},
      {"files", run_files},
      {"peers", [&](std::uint64_t size) { run_peers(size, bloom_module); }},
      {"scale", run_scale}};
  if (optind < argc || !modes.contains(mode)) return refuse_arguments();

  catch_interruptions();
  modes.at(mode)(rows);
  print_heading("Every answer was right.");
  return 0;
} catch (const soden::bench::Wrong& wrong) {
  std::fprintf(stderr, "soden-bench: WRONG: %s\n", wrong.what());
  return 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "soden-bench: %s\n", failure.what());
  return 2;
}
