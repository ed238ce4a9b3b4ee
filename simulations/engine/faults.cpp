// The part of Cluster that breaks things.

#include <numeric>

#include <fmt/format.h>

#include "daemon/services/guarding.hpp"
#include "simulations/engine/cluster.hpp"
#include "simulations/engine/liar.hpp"

namespace soden::sim {
namespace {

/// As the first run after `soden init` makes it.
std::unique_ptr<MemoryStore> disk_for_new_key() {
  auto disk = std::make_unique<MemoryStore>();
  start_store(*disk);
  return disk;
}

/// As a share, counted from the start of the minute.
double rest_of_day(WallTime time) {
  return 1 -
         std::chrono::duration<double>{std::chrono::floor<std::chrono::minutes>(time) - day_of(time)} / 24h;
}

}  // namespace

void Cluster::undo_after(Duration time, std::function<void()> undo) {
  undos_[undos_made_] = std::move(undo);
  scheduler_.after(time, [this, id = undos_made_++] {
    if (const auto due = undos_.extract(id)) due.mapped()();
  });
}

void Cluster::heal() {
  trace("world", "heals");
  while (!undos_.empty()) undos_.extract(undos_.begin()).mapped()();
  network_.mend_all();
}

void Cluster::inflict(const Fault& fault) {
  using enum Fault::Kind;
  std::string victims;
  for (const std::size_t site : fault.nodes) victims += fmt::format(" lender{}", site + 1);
  trace("world", fmt::format("{}{}{}", fault.name(), victims,
                             fault.is_lasting() ? fmt::format(" for {} ms", fault.lasts.count()) : ""));
  switch (fault.kind) {
    case partition:
    case one_way: {
      const auto cut = network_.cut({fault.nodes.begin(), fault.nodes.end()}, fault.kind == one_way);
      return undo_after(fault.lasts, [this, cut] { network_.mend(cut); });
    }
    case leap:
      judge_.clocks_are_true = false;
      calendar_offset_ += fault.offset;
      for (Host& host : hosts_) {
        step_clock(host, fault.offset);
        judge_.latest_day = std::max(judge_.latest_day, day_of(host.wall()));
      }
      return;
    case join:
      for (std::size_t count = 0; count < fault.count; ++count) admit_newcomer(true);
      return;
    case no_show:
      return admit_newcomer(false);
    case rotate_data_key:
      return agenda_.push_back({{Motion::Kind::rotate_data_key}});
    case rotate_mark_key:
      return agenda_.push_back({{Motion::Kind::rotate_mark_key}});
    default:
      for (const std::size_t site : fault.nodes) {
        if (site < size() && nodes_[site].belongs) inflict_on(site, fault);
      }
  }
}

void Cluster::inflict_on(std::size_t site, const Fault& fault) {
  Node& node = nodes_[site];
  Host& host = *node.host;
  switch (fault.kind) {
    case Fault::Kind::stall:
      return network_.stall_links_of(host, fault.lasts);
    case Fault::Kind::reset:
      return network_.reset_links_of(host);
    case Fault::Kind::crash:
      return crash(host, fault.lasts);
    case Fault::Kind::full_disk:
      host.disk_is_full = true;
      return undo_after(fault.lasts, [&host] { host.disk_is_full = false; });
    case Fault::Kind::skew:
      judge_.clocks_are_true = false;
      node.was_skewed = true;
      step_clock(host, fault.offset);
      judge_.latest_day = std::max(judge_.latest_day, day_of(host.wall() + fault.lasts));
      return undo_after(fault.lasts, [this, &host, offset = fault.offset] {
        step_clock(host, -offset);
        judge_.latest_day = std::max(judge_.latest_day, day_of(host.wall()));
      });
    case Fault::Kind::clone:
      return make_clone(site, fault.lasts);
    case Fault::Kind::backup:
      node.backup = host.disk().clone();
      return;
    case Fault::Kind::restore: {
      auto disk = node.backup ? node.backup->clone() : std::make_unique<MemoryStore>();
      if (node.backup) mark_restored(*disk);
      if (size() > 1 && load_roster(*disk).members().size() == 1) reach("lone_founder_restored");
      return swap_disk(host, std::move(disk));
    }
    case Fault::Kind::lose_store:
      return swap_disk(host, std::make_unique<MemoryStore>());
    case Fault::Kind::rollback:
      if (!node.backup) return;
      judge_.model(host.name()).reuses_numbers = true;
      return swap_disk(host, node.backup->clone(), false);
    case Fault::Kind::reboot:
      host.stop();
      host.continuity = dice_.next();
      forget_requests(host);
      return host.start();
    case Fault::Kind::nightly:
      run_nightly(site);
      return;
    case Fault::Kind::die:
      node.is_dead = true;
      host.stop(dice_.chance(0.5));
      if (node.clone != nullptr) node.clone->stop();
      return dismiss(node);
    case Fault::Kind::checkpoint:
      return checkpoint(host);
    case Fault::Kind::import:
      import(site, fault.count);
      return;
    case Fault::Kind::erase:
      erase(site, static_cast<PersonId>(dice_.below(scenario_.workload.people)));
      return;
    case Fault::Kind::guard_on:
    case Fault::Kind::guard_off:
    case Fault::Kind::rotate_list_key:
      return change_guard(host, fault.kind);
    case Fault::Kind::signals_on:
    case Fault::Kind::signals_off:
      return switch_signals(host, fault.kind == Fault::Kind::signals_on);
    case Fault::Kind::sweep: {
      std::vector<PersonId> people(fault.count);
      std::iota(people.begin(), people.end(), std::exchange(next_swept_, next_swept_ + fault.count));
      if (host.is_up()) check(site, std::move(people));
      return;
    }
    case Fault::Kind::remove:
      dismiss(node);
      return agenda_.push_back({{Motion::Kind::remove, host.name()}});
    case Fault::Kind::replace_key:
      return replace_key(site);
    default:
      return lie(host, fault);
  }
}

void Cluster::crash(Host& host, Duration downtime) {
  host.crash_at_commit(static_cast<unsigned>(dice_.below(3)), dice_.chance(0.5));
  const auto over = std::make_shared<bool>(false);
  scheduler_.after(std::min<Duration>(1s, downtime / 2), [this, &host, over] {
    if (!*over && host.is_up()) host.stop(dice_.chance(0.5));
  });
  undo_after(downtime, [this, &host, over] {
    *over = true;
    host.spare();
    if (!nodes_[host.site()].is_dead) host.start();
  });
}

void Cluster::lie(Host& host, const Fault& fault) {
  judge_.members_are_honest &= fault.kind == Fault::Kind::miskey;
  const bool equivocates = fault.kind == Fault::Kind::equivocate;
  if (equivocates) judge_.model(host.name()).honest_from = max_seq;
  nodes_[host.site()].has_equivocated |= equivocates;
  judge_.model(host.name()).is_unknown |= equivocates && nodes_[host.site()].clone != nullptr;
  host.tamper = Liar{host, fault.kind, dice_.next()};
  undo_after(fault.lasts, [this, &host, equivocates] {
    host.tamper = nullptr;
    if (equivocates) penitents_.insert(host.site());
  });
}

void Cluster::make_clone(std::size_t site, Duration lifetime) {
  Node& node = nodes_[site];
  if (node.clone != nullptr) return;
  Host::Setup setup = node.host->setup;
  setup.seed = dice_.next();
  LenderModel& model = judge_.model(node.host->name());
  model.forked = model.reuses_numbers = true;
  model.is_unknown |= node.has_equivocated;
  forget_requests(*node.host);
  node.clone = &add_host(std::move(setup), node.host->disk().clone());
  node.clone->continuity = dice_.next();
  wiretap_.refill(*node.host, 1);
  signals_judge_.note_clone(*node.host);
  node.clone->stopped_at = node.clone->wall();
  node.clone->start();
  undo_after(lifetime, [this, &node] {
    std::exchange(node.clone, nullptr)->stop();
    judge_.note_loss(member_hosts());
  });
}

// A running node takes a large step for a sign that it has been resumed from a snapshot.
void Cluster::step_clock(Host& host, Duration step) {
  host.clock_offset += step;
  if (!host.is_up() || std::chrono::abs(step) <= clock_tolerance) return;
  forget_requests(host);
  host.tick();
}

void Cluster::forget_requests(const Host& host) {
  for (Request& request : judge_.model(host.name()).requests()) request.node_forgot = true;
}

void Cluster::swap_disk(Host& host, std::unique_ptr<MemoryStore> disk, bool must_catch_up) {
  Node& node = nodes_[host.site()];
  if (host.is_up()) {
    const Gossip& gossip = host.core().gossip();
    const Note* note = gossip.board().find({gossip.context().self, Topic::council});
    if (note != nullptr && Stance::decode(note->content).number == gossip.context().roster().size())
      reach("disk_lost_in_ballot");
  }
  host.stop(dice_.chance(0.5));
  host.replace_disk(std::move(disk));
  // Only a machine that is rolled back can fail to notice.
  wiretap_.refill(host, must_catch_up ? rest_of_day(host.wall()) : 1);
  host.continuity = node.disk = dice_.next();
  forget_requests(host);
  LenderModel& model = judge_.model(host.name());
  model.forked = true;
  if (node.has_equivocated) {
    model.is_unknown = true;
    model.honest_from = max_seq;
    if (!host.tamper) penitents_.insert(host.site());
  }
  if (judge_.note_loss(member_hosts())) reach("roster_version_lost");
  if (scenario_.nodes > 1) judge_.note_forgetting(member_hosts(), all_hosts());
  judge_.note_new_disk(host);
  records_judge_.note_new_disk(host);
  signals_judge_.note_new_disk(host, must_catch_up);
  if (must_catch_up) judge_.demand_catch_up(host, all_hosts());
  host.start();
}

void Cluster::dismiss(Node& node) {
  node.belongs = false;
  const std::size_t business = agenda_.size();
  give_up_on_new_key(*node.host);
  if (agenda_.size() < business) reach("removed_during_key_vote");
  judge_.model(node.host->name()).dismissed = true;
  judge_.note_forgetting(member_hosts(), all_hosts());
  judge_.note_loss(member_hosts());
}

Card Cluster::card_of(const Host& host) {
  return Card::read(Card::write(host.name(), host.setup.settings.advertise, host.setup.identity, {}));
}

void Cluster::admit_newcomer(bool starts) {
  Host& host = add_host(setup_for(size()), disk_for_new_key());
  nodes_.push_back({.host = &host, .belongs = starts, .is_dead = !starts});
  agenda_.push_back({{Motion::Kind::add, {}, card_of(host)}});
  if (!starts) return;
  host.stopped_at = host.wall();
  judge_.demand_catch_up(host, all_hosts());
  if (!host.setup.settings.advertise.empty()) network_.listen(host.setup.settings.advertise, host);
  host.start();
}

void Cluster::change_guard(Host& host, Fault::Kind kind) {
  if (kind == Fault::Kind::guard_off) judge_.model(host.name()).was_never_open = false;
  try {
    host.serve([&](soden::Node& node) {
      if (kind == Fault::Kind::guard_off) {
        service::guard_off(node, false, "operator");
      } else if (kind == Fault::Kind::rotate_list_key) {
        service::rotate_list_key(node, false, "operator");
      } else if (service::guard_on(node, "operator")) {
        agenda_.push_back({{.kind = Motion::Kind::rotate_mark_key, .allows_guarding = true}});
      }
      reach(std::string{Fault{.kind = kind}.name()});
    });
  } catch (const Error& refusal) {
    trace(host.name(), refusal.what());
  }
}

void Cluster::replace_key(std::size_t site) {
  Host& host = *nodes_[site].host;
  host.stop();
  give_up_on_new_key(host);
  host.setup.identity = Identity{random_};
  nodes_[site].backup.reset();
  wiretap_.reset_quota(host);
  swap_disk(host, disk_for_new_key());
  agenda_.push_back({{Motion::Kind::replace_key, {}, card_of(host)}});
}

}  // namespace soden::sim
