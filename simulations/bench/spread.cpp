// How soon ten nodes on loopback all have one new item: a listing, or a Serf event.

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"
#include "simulations/bench/population.hpp"
#include "tests/support/harness.hpp"

namespace soden::bench {
namespace {

constexpr std::size_t spread_nodes = 10;
constexpr std::size_t spread_rounds = 21;

/// Asks often enough not to blur a millisecond, and seldom enough to leave the cores to the nodes.
void await_closely(const std::function<bool()>& holds) {
  for (const Stopwatch watch; !holds(); std::this_thread::sleep_for(std::chrono::microseconds{200})) {
    if (watch.seconds() > 30) throw Wrong{"an item does not reach every node"};
  }
}

class SerfCluster {
 public:
  SerfCluster() {
    for (std::size_t node = 0; node < spread_nodes; ++node) {
      test::Words command{"serf", "agent", fmt::format("-node=node{}", node), "-bind=" + ports_.address(node),
                          "-rpc-addr=" + ports_.address(spread_nodes + node)};
      if (node > 0) command.push_back("-join=" + ports_.address(0));
      agents_.emplace_back(command, ChildStreams{.out = log_of(node), .err = log_of(node)});
      await_closely([&] { return has_logged(node, "agent running"); });
    }
    for (std::size_t node = 0; node < spread_nodes; ++node) {
      await_closely(
          [&] { return has_logged(node, fmt::format("EventMemberJoin: node{}", spread_nodes - 1)); });
    }
  }

  /// From when the first agent logs the event, so that starting Serf's command line is not counted against
  /// it.
  double milliseconds_to_spread(std::size_t round) {
    const std::size_t origin = round % spread_nodes;
    const std::string name = fmt::format("round-{}-of", round);
    const Child sender{
        {"serf", "event", "-coalesce=false", "-rpc-addr=" + ports_.address(spread_nodes + origin), name}, {}};
    await_closely([&] { return has_logged(origin, name); });
    const Stopwatch watch;
    for (std::size_t node = 0; node < spread_nodes; ++node)
      await_closely([&] { return has_logged(node, name); });
    return watch.seconds() * 1e3;
  }

 private:
  [[nodiscard]] std::filesystem::path log_of(std::size_t node) const {
    return folder_ / fmt::format("{}.log", node);
  }
  [[nodiscard]] bool has_logged(std::size_t node, const std::string& text) const {
    return std::filesystem::exists(log_of(node)) &&
           test::read_file(log_of(node)).find(text) != std::string::npos;
  }

  test::TempDir folder_;
  FreePorts ports_{2 * spread_nodes};
  std::deque<Child> agents_;
};

}  // namespace

void race_serf() {
  print_heading(fmt::format("One item reaches all of {} nodes", spread_nodes));
  test::Testnet net{spread_nodes};
  net.start();
  SerfCluster serf;
  std::deque<BareClient> clients;
  for (std::size_t node = 1; node <= spread_nodes; ++node)
    clients.emplace_back(net[node].dir() / "resp.sock");

  std::vector<double> ours;
  std::vector<double> theirs;
  for (std::size_t round = 0; round < spread_rounds; ++round) {
    theirs.push_back(serf.milliseconds_to_spread(round));
    const std::string phone = phone_of(round);
    const Stopwatch watch;
    if (clients[round % spread_nodes].ask("SADD phone " + phone + "\r\n", "\r\n") != ":1\r\n")
      throw Wrong{"SADD failed"};
    for (BareClient& client : clients) {
      await_closely([&] { return client.ask("SISMEMBER phone " + phone + "\r\n", "\r\n") == ":1\r\n"; });
    }
    ours.push_back(watch.seconds() * 1e3);
  }
  print_figure("Serf, an event, not durable", median(theirs), "ms");
  print_figure("soden, a listing, on every disk", median(ours), "ms",
               against_least(median(theirs) / median(ours), 10));
}

}  // namespace soden::bench
