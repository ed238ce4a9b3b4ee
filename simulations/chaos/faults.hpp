#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "keys/random.hpp"
#include "simulations/chaos/cluster.hpp"
#include "simulations/chaos/record.hpp"

namespace soden::chaos {

/// Starts and ends faults, which overlap. The seed fixes their order, targets and lengths. Use it from the
/// cluster's thread.
class Faults {
 public:
  Faults(Cluster& cluster, Record& record, std::uint64_t seed)
      : cluster_{cluster}, record_{record}, random_{seed} {}

  /// Does what is due by now, and notes any daemon that has died unasked.
  void step();
  void end_all();

 private:
  using Rules = std::multimap<std::size_t, std::string>;
  struct Fault {
    std::string kind;
    std::string target;
    std::function<void()> end;
  };

  void start_one();
  void began(Fault fault, Duration longest);
  void end_until(Duration time);

  void split(std::size_t first, std::size_t second);
  void cut_one_way(std::size_t from, std::size_t to);
  void disturb_packets(const std::string& kind, std::size_t host, const std::string& rule);
  void add_rules(Fault fault, const Rules& rules);
  void apply_rules() const;

  void take_down(std::size_t lender, bool cleanly);
  void pause(std::size_t lender);
  void fill_disk();
  void crowd(std::size_t lender);
  void checkpoint(std::size_t lender);

  Cluster& cluster_;
  Record& record_;
  SeededRandom random_;
  /// The schedule's own time, which a slow step does not shift.
  Duration next_at_{};
  std::multimap<Duration, Fault> ends_;
  std::multiset<Rules> rules_;
  std::set<std::size_t> out_of_action_;
  std::set<std::size_t> full_;
  std::set<std::size_t> crowded_;
};

}  // namespace soden::chaos
