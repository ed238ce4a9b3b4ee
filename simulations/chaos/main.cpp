#include <array>
#include <csignal>
#include <cstdlib>
#include <optional>

#include <fmt/format.h>
#include <getopt.h>

#include "simulations/chaos/hosts.hpp"
#include "simulations/chaos/run.hpp"

namespace {

constexpr const char* usage = R"(Usage: soden-chaos [--minutes M] [--seed S] [--sabotage]

Runs five real nodes in network namespaces through partitions, loss, kills, pauses and full disks, under
steady writes and checks, and judges every answer against a plain model.

  --minutes M   How long faults go on, up to 600. The default is 10.
  --seed S      Fixes the faults and the requests, though not how they interleave. The default is 1.
  --sabotage    Loses one acknowledged write on purpose, to show that the run notices.

Exits 1 on a violation, 2 if the run cannot be made, and 77 if it lacks the privilege to make namespaces.
)";

std::atomic<bool> interrupted = false;

std::optional<soden::chaos::Plan> read_plan(int argc, char** argv) {
  constexpr std::array<option, 4> options{{{"minutes", required_argument, nullptr, 'm'},
                                           {"seed", required_argument, nullptr, 's'},
                                           {"sabotage", no_argument, nullptr, 'x'},
                                           {}}};
  soden::chaos::Plan plan;
  for (int found = 0; (found = ::getopt_long(argc, argv, "", options.data(), nullptr)) != -1;) {
    char* end = nullptr;
    if (found == 'm') plan.length = std::chrono::minutes{1} * std::strtod(optarg, &end);
    if (found == 's') plan.seed = std::strtoull(optarg, &end, 10);
    if (found == 'x') plan.sabotage = true;
    if (found == '?' || (end != nullptr && (end == optarg || *end != '\0'))) return std::nullopt;
  }
  const bool is_bounded = plan.length.count() > 0 && plan.length <= std::chrono::minutes{600};
  return optind == argc && is_bounded ? std::optional{plan} : std::nullopt;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool wants_help = argc == 2 && std::string_view{argv[1]} == "--help";
  const auto plan = wants_help ? std::nullopt : read_plan(argc, argv);
  if (!plan) {
    std::fputs(usage, wants_help ? stdout : stderr);
    return wants_help ? 0 : 2;
  }
  if (!soden::chaos::enter_sandbox()) {
    fmt::print("Skipped: cannot make namespaces ({}); run it as root.\n", soden::errno_text());
    return 77;
  }
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, [](int) { interrupted = true; });
  const bool held = soden::chaos::run(*plan, interrupted);
  fmt::print("{} with --seed {}\n", held ? "Every promise held" : "FAILED", plan->seed);
  return held ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "soden-chaos: %s\n", failure.what());
  return 2;
}
