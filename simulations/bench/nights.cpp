// The disk that a list takes when it is replaced every night by another of its size.

#include "simulations/bench/answers.hpp"
#include "simulations/bench/calendar.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {
namespace {

constexpr unsigned nights = 30;

/// `changed` of the rows go each night, and as many come.
void replace_nightly(std::uint64_t rows, std::uint64_t changed) {
  print_heading(fmt::format("{} rows, of which {} are new each night: the lender's store, and a peer's", rows,
                            changed));
  const Calendar calendar;
  test::Testnet net{2};
  for (const unsigned node : {1, 2}) {
    // The audit chain names every mark that changes, and by default is kept for good.
    const auto config = net[node].dir() / "soden.toml";
    test::write_file(config, test::read_file(config) + "\n[retention]\naudit = \"7d\"\n");
    calendar.start(net[node]);
  }
  std::vector<std::array<double, 2>> sizes;
  for (unsigned night = 0; night <= nights; ++night) {
    calendar.set_ahead(std::chrono::days{night});
    if (!net.converges(long_patience)) throw Wrong{"the nodes do not converge"};
    const std::string file = write_phones(net.file("list.csv"), {night * changed, rows});
    const test::Json done = net[1].must({"import", "--replace", "--yes", "--wait", file}, long_patience);
    expect_count("the number removed", done.at("removed"), night == 0 ? 0 : changed);
    const auto [own, peer] = sizes.emplace_back(
        std::array{disk_bytes(net[1].dir() / "store"), disk_bytes(net[2].dir() / "store")});
    if (night % 5 == 0)
      print_figure(fmt::format("Night {}", night), own / 1e6, "MB", fmt::format("{:.1f} MB", peer / 1e6));
  }
  for (const unsigned node : {0, 1}) {
    const double growth = sizes[nights].at(node) / sizes[nights / 2].at(node);
    print_figure(fmt::format("Night 30 over night 15, {}", node == 0 ? "the lender" : "the peer"), growth,
                 "x", against_target(growth, 1.05));
  }
  Truth truth;
  truth.list(1, {nights * changed, rows});
  expect_answers(net[2], truth, {0, (nights * changed + 2 * rows) / 100, 100});
}

}  // namespace

void run_nights(std::uint64_t rows) {
  replace_nightly(rows, rows / 50);
  replace_nightly(rows, rows / 5);
}

}  // namespace soden::bench
