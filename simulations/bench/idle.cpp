// What a consortium sends when nobody writes, and how fresh it keeps each list.

#include <numeric>

#include <fmt/format.h>

#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"
#include "simulations/bench/population.hpp"
#include "tests/support/harness.hpp"

namespace soden::bench {
namespace {

/// The most that still send a heartbeat every second.
constexpr unsigned idle_members = 15;

/// Returns the bytes that a node sends in a second, on average.
double measure_idle(const std::string& program) {
  print_heading(fmt::format("{} idle nodes of {}", idle_members, program));
  const test::TempDir folder;
  const FreePorts ports{idle_members};
  test::run_program({program, "testnet", "--nodes", std::to_string(idle_members), "--base-port",
                     std::to_string(ports.first()), folder.path()});
  std::deque<test::Lender> nodes;
  for (unsigned number = 1; number <= idle_members; ++number) {
    nodes.emplace_back(folder / fmt::format("lender{}", number)).program = program;
    nodes.back().start();
  }
  for (unsigned index = 0; index < idle_members; ++index)
    nodes[index].must({"add", "--phone", phone_of(index), "--wait"});
  std::this_thread::sleep_for(std::chrono::seconds{25});  // For links and the tree to settle.

  std::vector<double> ages;
  const auto sample = [&] {
    std::vector<double> sent;
    for (const test::Lender& node : nodes) {
      const test::Json status = node.status();
      sent.push_back(status.at("bytes_sent"));
      for (const test::Json& lender : status.at("lenders")) {
        if (lender.at("self") != true) ages.push_back(lender.at("age_seconds"));
      }
    }
    return sent;
  };
  const std::vector<double> before = sample();
  std::vector<double> rates;
  const Stopwatch watch;
  while (watch.seconds() < 20) {
    std::this_thread::sleep_for(std::chrono::milliseconds{310});
    rates = sample();
  }
  for (unsigned index = 0; index < idle_members; ++index)
    rates[index] = (rates[index] - before[index]) / watch.seconds();
  const double mean = std::reduce(rates.begin(), rates.end()) / idle_members;
  print_figure("a node sends, with TLS, on average", mean / 1e3, "kB/s");
  print_figure("the busiest", std::ranges::max(rates) / 1e3, "kB/s");
  print_figure("the age of a list, p50", median(ages), "s");
  print_figure("the age of a list, p99", percentile(ages, 99), "s");
  return mean;
}

}  // namespace

void run_idle(const std::string& baseline) {
  const double ours = measure_idle(test::soden_program());
  if (baseline.empty()) return;
  const double share = ours / measure_idle(baseline);
  print_figure("this program's traffic over the baseline's", share, "x", against_target(share, 0.25));
}

}  // namespace soden::bench
