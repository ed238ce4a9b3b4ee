#include "simulations/chaos/run.hpp"

#include <deque>
#include <numeric>
#include <thread>

#include "simulations/chaos/clients.hpp"
#include "simulations/chaos/cluster.hpp"
#include "simulations/chaos/faults.hpp"

namespace soden::chaos {
namespace {

constexpr Duration time_between_requests{40};

class Run {
 public:
  explicit Run(const Plan& plan) : plan_{plan} {
    SeededRandom seeds{~plan.seed};
    for (std::size_t lender = 0; lender < lender_count; ++lender) {
      const auto session = [&] {
        return Session{lender, cluster_[lender].client(), SeededRandom{seeds.next()}, model_, record_};
      };
      writers_.emplace_back(session());
      checkers_.emplace_back(session());
    }
  }

  bool go(const std::atomic<bool>& interrupted) {
    guarded([&] { suffer(interrupted); });
    if (interrupted) throw std::runtime_error{"interrupted"};
    if (record_.violations() == 0) guarded([&] { audit(); });
    record_.print_counts();
    if (record_.violations() == 0) return true;
    const auto folder = std::filesystem::temp_directory_path() / fmt::format("soden-chaos-{}", ::getpid());
    cluster_.save_evidence(folder);
    fmt::print("The nodes' logs are in {}\n", folder.string());
    return false;
  }

 private:
  /// A node that hangs, does not start or talks nonsense shows up as an exception.
  void guarded(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& failure) {
      record_.violation(failure.what());
    }
  }

  template <class Client>
  std::jthread keep_busy(Client& client) {
    return std::jthread{[this, &client](const std::stop_token& stop) {
      guarded([&] {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(time_between_requests)) client.step();
      });
    }};
  }

  void suffer(const std::atomic<bool>& interrupted) {
    Faults faults{cluster_, record_, plan_.seed};
    std::vector<std::jthread> load;
    load.reserve(writers_.size());
    for (Writer& writer : writers_) load.push_back(keep_busy(writer));
    for (Checker& checker : checkers_) load.push_back(keep_busy(checker));
    while (record_.elapsed() < plan_.length && record_.violations() == 0 && !interrupted) {
      faults.step();
      std::this_thread::sleep_for(Duration{20});
    }
    faults.end_all();
  }

  void audit() {
    record_.tell("every fault is over");
    if (plan_.sabotage) writers_.front().sabotage();
    for (std::size_t lender = 0; lender < lender_count; ++lender) {
      if (!test::eventually([&] { return writers_[lender].write_one(0, 1); })) {
        return record_.violation(lender_name(lender) + " takes no writes");
      }
    }
    if (!test::eventually([&] { return cluster_.agrees() && are_fresh(); })) {
      return record_.violation("the nodes do not converge within a minute");
    }
    record_.tell("all have one clock and one content hash");

    const test::Json clock = cluster_[0].status().at("clock");
    for (std::size_t lender = 0; lender < lender_count; ++lender) {
      if (clock.at(lender_name(lender)) < model_.acknowledged(lender)) {
        record_.violation("the clock lacks acknowledged writes of " + lender_name(lender));
      }
      std::vector<Key> keys(1'000);
      for (Key first = 0; first < key_count; first = keys.back() + 1) {
        std::iota(keys.begin(), keys.end(), first);
        if (checkers_[lender].check(keys) != keys.size()) {
          return record_.violation(lender_name(lender) + " gives no verdict");
        }
      }
    }
    record_.tell("every key was checked at every node");
  }

  /// Only then do the checkers hold every node to its whole clock.
  bool are_fresh() {
    for (std::size_t lender = 0; lender < lender_count; ++lender) {
      const test::Json status = cluster_[lender].status();
      for (const test::Json& other : status.at("lenders")) {
        if (other.at("stale") == true) return false;
      }
    }
    return true;
  }

  Plan plan_;
  Cluster cluster_;
  Model model_;
  Record record_;
  std::deque<Writer> writers_;
  std::deque<Checker> checkers_;
};

}  // namespace

bool run(const Plan& plan, const std::atomic<bool>& interrupted) { return Run{plan}.go(interrupted); }

}  // namespace soden::chaos
