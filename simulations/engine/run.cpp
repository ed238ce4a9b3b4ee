#include "simulations/engine/run.hpp"

#include "simulations/engine/cluster.hpp"

namespace soden::sim {
namespace {

/// Schedules `action` at random times over the scenario's duration, `per_second` on average.
void sprinkle(Cluster& cluster, Dice& dice, Duration duration, double per_second,
              const std::function<void()>& action) {
  const auto count = static_cast<std::size_t>(per_second * std::chrono::duration<double>{duration}.count());
  for (std::size_t done = 0; done < count; ++done)
    cluster.scheduler().after(dice.up_to(Instant{duration}), action);
}

void write_once(Cluster& cluster, Dice& dice, const Scenario& scenario,
                std::vector<std::pair<std::size_t, PersonId>>& listed) {
  const Workload& workload = scenario.workload;
  std::size_t node =
      dice.below(workload.writers == 0 ? cluster.size() : std::min(workload.writers, cluster.size()));
  auto person = static_cast<PersonId>(dice.below(workload.people));
  if (workload.nightly > 0 && dice.chance(workload.nightly)) {
    if (!cluster.run_nightly(node)) return;
    for (const auto& [debtor, row] : cluster.export_of(node)) listed.emplace_back(node, debtor);
    return;
  }
  if (dice.chance(workload.withdrawals)) {
    // Most withdrawals are of what that lender did list.
    if (!listed.empty() && dice.chance(0.9)) std::tie(node, person) = dice.pick(listed);
    cluster.remove(node, person);
    return;
  }
  std::optional<Day> expires;
  if (dice.chance(workload.short_lived)) expires = day_of(cluster[node].wall());
  if (cluster.add(node, person, static_cast<std::uint8_t>(dice.below(scenario.categories)), expires))
    listed.emplace_back(node, person);
}

}  // namespace

Result run(const Scenario& scenario, const Observer& observer) {
  Cluster cluster{scenario, observer};
  Dice dice{~scenario.seed};
  std::vector<std::pair<std::size_t, PersonId>> listed;
  for (const Fault& fault : scenario.faults) {
    if (fault.at <= scenario.duration) cluster.scheduler().after(fault.at, [&] { cluster.inflict(fault); });
  }
  sprinkle(cluster, dice, scenario.duration, scenario.workload.writes_per_second,
           [&] { write_once(cluster, dice, scenario, listed); });
  sprinkle(cluster, dice, scenario.duration, scenario.workload.checks_per_second, [&] {
    const std::size_t node = dice.below(cluster.size());
    if (cluster[node].is_up()) cluster.check(node, cluster.sample(scenario.workload.people_per_check));
  });

  sprinkle(cluster, dice, scenario.duration, scenario.workload.signals_per_second, [&] {
    const std::size_t node = dice.below(cluster.size());
    const auto person = static_cast<PersonId>(dice.below(std::min(scenario.workload.people, signal_people)));
    dice.chance(0.25) ? cluster.set_borrowing(node, person, dice.chance(0.6))
                      : cluster.count_signals(node, person, dice.chance(0.3));
  });

  do {
    cluster.advance(std::min<Duration>(500ms, scenario.duration - cluster.now()));
    cluster.compare_nodes();
    cluster.report_progress();
  } while (cluster.now() < scenario.duration && cluster.violations().empty());
  cluster.stop_counting_bytes();
  if (cluster.violations().empty()) cluster.converge();
  if (observer.progress) observer.progress(1);
  return cluster.result();
}

}  // namespace soden::sim
