#include <algorithm>

#include "simulations/engine/run.hpp"
#include "simulations/engine/scheduler.hpp"

namespace soden::sim {
namespace {

using FaultKind = Fault::Kind;

/// Each run draws from a few families only. With everything at once, most faults would hide behind the
/// others.
std::vector<FaultKind> draw_menu(Dice& dice, const Scenario& scenario, bool loses_majority) {
  using enum Fault::Kind;
  std::vector<FaultKind> menu{partition, partition, one_way, stall, reset, crash, crash, checkpoint, import};
  const auto offer = [&](double chance, std::initializer_list<FaultKind> kinds) {
    const bool taken = dice.chance(chance);
    if (taken) menu.insert(menu.end(), kinds);
    return taken;
  };
  offer(0.3, {full_disk, full_disk});
  offer(0.25, {skew, skew});
  offer(0.12, {clone, clone});
  offer(0.25, {rotate_data_key, rotate_mark_key, rotate_mark_key});
  offer(0.6, {backup, backup, restore, restore, restore, lose_store, checkpoint});
  offer(0.25, {backup, rollback, rollback, reboot});
  offer(0.25, {forge, replay, withhold, withhold});
  offer(0.12, {equivocate, equivocate});
  offer(0.25, {leap, leap});
  if (scenario.nodes == 1) offer(1, {restore, restore, join});
  // Survivors who refound must know whom they leave out.
  if (loses_majority) return menu;
  offer(0.35, {join, join, remove});
  offer(0.17, {replace_key, replace_key});
  offer(0.2, {die, die, no_show});
  return menu;
}

bool loses_disk(FaultKind kind) {
  return kind == FaultKind::restore || kind == FaultKind::lose_store || kind == FaultKind::replace_key ||
         kind == FaultKind::clone || kind == FaultKind::rollback;
}

/// Whether a consortium that soden's promises cover could still be left after `fault`.
bool is_fair(const Fault& fault, const Scenario& scenario) {
  using enum Fault::Kind;
  const auto count = [&](auto&& matches) { return std::ranges::count_if(scenario.faults, matches); };
  const auto retires = [](const Fault& other) {
    return other.kind == remove || other.kind == replace_key || other.kind == die || other.kind == no_show;
  };
  // A node that outlives all the others has only its backups, and cannot be told that it has been copied.
  const bool may_be_alone =
      scenario.nodes == 1 ||
      (fault.nodes.front() == 0 && count([](const Fault& other) { return other.kind == die; }) > 1);
  if (may_be_alone && loses_disk(fault.kind) && fault.kind != restore) return false;
  // The first node is everyone's way in, and a majority must be left to vote.
  if (retires(fault)) {
    if (fault.nodes.front() == 0 || scenario.topology == Topology::line) return false;
    if (2 * (count(retires) + 1) >= static_cast<std::ptrdiff_t>(scenario.nodes)) return false;
    if (scenario.topology == Topology::ring && count(retires) > 0) return false;
  }
  // Some disk must survive.
  return !loses_disk(fault.kind) || count([](const Fault& other) { return loses_disk(other.kind); }) < 2;
}

/// Some bugs show only when one fault falls within another, which even chance would seldom arrange.
void add_sequels(const Fault& first, bool loses_disks, Dice& dice, Scenario& scenario) {
  using enum Fault::Kind;
  const auto add_if_fair = [&](const Fault& fault) {
    if (is_fair(fault, scenario)) scenario.faults.push_back(fault);
  };
  if (loses_disk(first.kind) && scenario.workload.nightly > 0 && dice.chance(0.5))
    scenario.faults.push_back({first.at + dice.up_to(3000ms), nightly, first.nodes});
  if (loses_disk(first.kind) && dice.chance(0.25))
    scenario.faults.push_back({first.at - std::min(first.at, dice.up_to(2000ms)), checkpoint, first.nodes});
  if (loses_disk(first.kind) && scenario.nodes > 2 && dice.chance(0.4)) {
    // Its last writes reach one member, which is then away for a while.
    const std::size_t holder = (first.nodes.front() + 1 + dice.below(scenario.nodes - 1)) % scenario.nodes;
    const std::vector both{first.nodes.front(), holder};
    const Duration before = std::min(first.at, 1s + dice.up_to(3000ms));
    if (dice.chance(0.5)) scenario.faults.push_back({first.at - before, backup, first.nodes});
    scenario.faults.push_back({first.at - before, partition, both, before});
    scenario.faults.push_back({std::max(first.at - 1ms, 0ms), reset, both});
    scenario.faults.push_back({first.at, partition, {holder}, 2s + dice.up_to(10'000ms)});
    if (scenario.workload.short_lived > 0 && dice.chance(0.5))
      scenario.faults.push_back({.at = first.at + dice.up_to(2000ms), .kind = leap, .offset = 24h});
    if (dice.chance(0.4))
      add_if_fair({first.at + dice.up_to(5000ms), dice.pick(std::array{restore, lose_store}), first.nodes});
    return;
  }
  if (first.kind == leap && dice.chance(0.5)) {
    // A node is off for all of that time, and misses what came before.
    const Duration before = std::min(first.at, 1s + dice.up_to(2000ms));
    scenario.faults.push_back(
        {first.at - before, crash, {dice.below(scenario.nodes)}, before + dice.up_to(4000ms)});
  } else if ((first.kind == restore || first.kind == rollback) && dice.chance(0.7)) {
    // A restored node writes alone, and may outrun and restate the history that it has lost.
    scenario.faults.push_back({first.at, partition, first.nodes, first.lasts});
    if (!dice.chance(0.6)) return;
    for (std::size_t left = 1 + dice.below(8); left > 0; --left) {
      scenario.faults.push_back({.at = first.at + dice.up_to(first.lasts),
                                 .kind = left % 2 == 1 ? checkpoint : import,
                                 .nodes = first.nodes});
    }
  } else if (first.kind == die && loses_disks && dice.chance(0.4)) {
    // Whatever killed it costs its neighbours their disks.
    for (const std::size_t step : {1, 2})
      add_if_fair({first.at, restore, {(first.nodes.front() + step) % scenario.nodes}});
  } else if (first.kind >= join && loses_disks && scenario.nodes > 2 && dice.chance(0.3)) {
    // A vote passes while one member is away. Of the others one stops and one forgets, and then it is back.
    const std::size_t away = dice.below(scenario.nodes);
    const Duration later = first.at + 2s + dice.up_to(1000ms);
    scenario.faults.push_back({first.at, partition, {away}, later - first.at});
    scenario.faults.push_back({later - 1s, crash, {(away + 1) % scenario.nodes}, 10s});
    scenario.faults.push_back({later - 1ms, reset, {away}});
    add_if_fair({later, dice.pick(std::array{restore, lose_store, rollback}), {(away + 2) % scenario.nodes}});
  } else if (first.kind >= join && dice.chance(0.5)) {
    // Members lose each other in the middle of a ballot, for long enough that another takes the lead.
    for (std::size_t left = 3 + dice.below(8); left > 0; --left) {
      scenario.faults.push_back({.at = first.at + dice.up_to(3000ms),
                                 .kind = dice.pick(std::array{partition, partition, one_way, crash}),
                                 .nodes = {dice.below(scenario.nodes)},
                                 .lasts = 200ms + dice.up_to(4000ms)});
    }
    // One of them may also forget what it has promised and accepted.
    const Fault loss{.at = first.at + dice.up_to(3000ms),
                     .kind = dice.pick(std::array{restore, lose_store, rollback}),
                     .nodes = {dice.below(scenario.nodes)}};
    if (loses_disks && dice.chance(0.5)) add_if_fair(loss);
  }
}

/// Half the members or more die, the first among the survivors.
void lose_majority(Dice& dice, Scenario& scenario) {
  const Duration at = dice.up_to(scenario.duration - 2s);
  const std::size_t survivors = 1 + dice.below(scenario.nodes / 2);
  for (std::size_t node = survivors; node < scenario.nodes; ++node)
    scenario.faults.push_back({at + dice.up_to(dice.chance(0.7) ? 0ms : 2000ms), FaultKind::die, {node}});
}

}  // namespace

Scenario random_scenario(std::uint64_t seed) {
  Dice dice{seed * 0x9e3779b97f4a7c15};
  Scenario scenario{.name = "fuzz", .seed = seed, .warm_up = 2s, .duration = 12s, .patience = 90s};
  scenario.nodes = dice.chance(0.05) ? 10 : 3 + dice.below(3);
  scenario.topology = dice.pick(std::array{Topology::open, Topology::open, Topology::open, Topology::open,
                                           Topology::ring, Topology::line, Topology::star});
  if (scenario.topology == Topology::open && dice.chance(0.3)) scenario.outbound_only = 1 + dice.below(2);
  const bool loses_majority = dice.chance(0.06);
  if (!loses_majority && dice.chance(0.06)) {
    scenario = {.name = scenario.name,
                .seed = seed,
                .nodes = 1,
                .warm_up = scenario.warm_up,
                .duration = scenario.duration,
                .patience = scenario.patience};
    scenario.faults.push_back({.at = dice.up_to(3000ms), .kind = FaultKind::join});
  }
  scenario.link = {.latency = dice.pick(std::array{1ms, 10ms, 50ms, 150ms}),
                   .jitter = dice.pick(std::array{0ms, 5ms, 80ms}),
                   .bytes_per_second = dice.pick(std::array{1e5, 1e7}),
                   .loss = dice.pick(std::array{0.0, 0.0, 0.02})};
  scenario.tuning.max_push_bytes = dice.pick(std::array<std::size_t, 4>{0, 1000, 16 << 10, 16 << 10});
  scenario.freshness = {dice.chance(0.5) ? Mode::sync : Mode::async,
                        dice.pick(std::array<Duration, 2>{2s, 5s})};
  scenario.workload = {.writes_per_second = dice.pick(std::array{2.0, 6.0}),
                       .withdrawals = 0.4,
                       .nightly = dice.pick(std::array{0.0, 0.15, 0.4}),
                       .mistakes = seed % 4 == 0 ? 0.3 : 0,
                       .people = dice.pick(std::array<std::size_t, 2>{6, 24}),
                       .writers = dice.pick(std::array<std::size_t, 3>{0, 0, 2}),
                       .checks_per_second = 12};
  scenario.rows_per_part = dice.pick(std::array<std::size_t, 3>{2, 8, 100});

  const std::vector<FaultKind> menu = draw_menu(dice, scenario, loses_majority);
  if (loses_majority) lose_majority(dice, scenario);
  const bool forks = std::ranges::any_of(menu, loses_disk);
  if (std::ranges::count(menu, FaultKind::leap) > 0) scenario.workload.short_lived = 0.3;
  for (std::size_t wanted = 2 + dice.below(9); wanted > 0; --wanted) {
    Fault fault{.at = dice.up_to(scenario.duration),
                .kind = dice.pick(menu),
                .nodes = {dice.below(scenario.nodes)},
                .lasts = 100ms + dice.up_to(dice.chance(0.5) ? 2000ms : 12000ms)};
    // A lender that writes has more to lose.
    if (loses_disk(fault.kind) && scenario.workload.writers > 0)
      fault.nodes.front() %= scenario.workload.writers;
    if (fault.kind == FaultKind::partition && dice.chance(0.5)) {
      fault.nodes.push_back((fault.nodes.front() + 1) % scenario.nodes);
    }
    if (fault.kind == FaultKind::skew)
      fault.offset = dice.pick(std::array<Duration, 4>{-24h, -20s, 20s, 24h});
    if (fault.kind == FaultKind::leap)
      fault.offset = dice.pick(std::array<Duration, 3>{24h, 6 * 24h, 30 * 24h});
    if (fault.kind == FaultKind::import) fault.count = 2 + dice.below(60);
    if (!is_fair(fault, scenario)) continue;
    scenario.faults.push_back(fault);
    add_sequels(fault, forks, dice, scenario);
  }
  std::erase_if(scenario.faults, [&](const Fault& fault) { return fault.at > scenario.duration; });
  std::set<std::size_t> wiped;
  for (const Fault& fault : scenario.faults) {
    if (fault.kind == FaultKind::die || fault.kind == FaultKind::lose_store)
      wiped.insert(fault.nodes.front());
  }
  // Some disk must keep the roster.
  if (wiped.size() == scenario.nodes)
    std::erase_if(scenario.faults, [](const Fault& fault) { return fault.kind == FaultKind::lose_store; });
  std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
  return scenario;
}

Scenario random_guarded_scenario(std::uint64_t seed) {
  using enum Fault::Kind;
  Scenario scenario = random_scenario(seed);
  Dice dice{~seed * 0x9e3779b97f4a7c15};
  // Every evaluation is real, and their number grows with the square of the listers'.
  const std::size_t listers = std::min<std::size_t>(scenario.nodes, 1 + dice.below(3));
  scenario.guarded = dice.chance(0.7) ? listers : 0;
  if (dice.chance(0.3)) scenario.quota = 10 + dice.below(60);
  scenario.workload.listings = dice.pick(std::array<std::size_t, 2>{0, 5});
  if (scenario.guarded == 0) {
    for (std::size_t node = 0; node < listers; ++node)
      scenario.faults.push_back({dice.up_to(4000ms), guard_on, {node}});
  }
  const std::vector<Fault> others = scenario.faults;
  for (std::size_t left = 1 + dice.below(4); left > 0; --left) {
    Fault fault{
        .at = dice.up_to(scenario.duration),
        .kind = dice.pick(std::array{guard_on, guard_off, rotate_list_key, rotate_list_key, miskey, sweep}),
        .nodes = {dice.below(listers)},
        .lasts = 100ms + dice.up_to(4000ms),
        .count = 40};
    if (fault.kind == sweep) fault.nodes = {dice.below(scenario.nodes)};
    // A conversion is over in moments, so chance alone would seldom have a fault fall within one.
    if (!others.empty() && dice.chance(0.5)) {
      const Duration at = dice.pick(others).at;
      fault.at = at - std::min(at, dice.up_to(150ms));
    }
    scenario.faults.push_back(fault);
  }
  std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
  return scenario;
}

void add_records(Scenario& scenario) {
  Dice dice{scenario.seed ^ 0x5851f42d4c957f2d};
  scenario.workload.references = 0.5;
  for (std::size_t left = 2 + dice.below(6); left > 0; --left)
    scenario.faults.push_back(
        {dice.up_to(scenario.duration), FaultKind::erase, {dice.below(scenario.nodes)}});
  std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
}

void add_signals(Scenario& scenario) {
  using enum Fault::Kind;
  Dice dice{scenario.seed ^ 0x2545f4914f6cdd1d};
  scenario.signals = std::min<std::size_t>(scenario.nodes, 2 + dice.below(3));
  scenario.categories = 4;
  scenario.workload.signals_per_second = 8;
  // A signal is owed only once it is some seconds old.
  const Duration earlier = 6s;
  for (Fault& fault : scenario.faults) fault.at += earlier;
  scenario.duration += 2 * earlier;
  for (std::size_t left = dice.below(5); left > 0; --left) {
    const auto kind = dice.pick(std::array{signals_on, signals_on, signals_off, erase, miskey});
    scenario.faults.push_back(
        {dice.up_to(scenario.duration), kind, {dice.below(scenario.nodes)}, 100ms + dice.up_to(4000ms)});
  }
  // The second leap falls due for a new key, while applications from after the first still count.
  if (dice.chance(0.4)) {
    scenario.faults.push_back({.at = dice.up_to(earlier), .kind = leap, .offset = 27 * 24h + 23h});
    scenario.faults.push_back({.at = earlier + dice.up_to(scenario.duration - earlier),
                               .kind = leap,
                               .offset = dice.pick(std::array<Duration, 3>{2h, 20h, 4 * 24h})});
  }
  std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
}

}  // namespace soden::sim
