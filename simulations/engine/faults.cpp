// The part of Cluster that breaks things, and plays the operators who vote and restore.

#include <fmt/format.h>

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
        host.clock_offset += fault.offset;
        judge_.latest_day = std::max(judge_.latest_day, day_of(host.wall()));
      }
      return;
    case join:
      for (std::size_t count = 0; count < fault.count; ++count) admit_newcomer();
      return;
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
      host.clock_offset += fault.offset;
      judge_.latest_day = std::max(judge_.latest_day, day_of(host.wall() + fault.lasts));
      return undo_after(fault.lasts, [this, &host, offset = fault.offset] {
        host.clock_offset -= offset;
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
      return swap_disk(host, std::move(disk));
    }
    case Fault::Kind::lose_store:
      return swap_disk(host, std::make_unique<MemoryStore>());
    case Fault::Kind::checkpoint:
      return checkpoint(host);
    case Fault::Kind::import:
      import(site, fault.count);
      return;
    case Fault::Kind::remove:
      node.belongs = false;
      give_up_on_new_key(host);
      judge_.model(host.name()).dismissed = true;
      agenda_.push_back({{Motion::Kind::remove, host.name()}});
      return judge_.note_loss(member_hosts());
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
  undo_after(downtime, [&host, over] {
    *over = true;
    host.spare();
    host.start();
  });
}

void Cluster::lie(Host& host, const Fault& fault) {
  judge_.members_are_honest = false;
  const bool equivocates = fault.kind == Fault::Kind::equivocate;
  if (equivocates) judge_.model(host.name()).honest_from = max_seq;
  host.tamper = Liar{host, fault.kind, dice_.next()};
  undo_after(fault.lasts, [this, &host, equivocates] {
    host.tamper = nullptr;
    if (equivocates) penitents_.insert(host.site());
  });
}

void Cluster::checkpoint(Host& host) {
  try {
    host.run([&](Core& core) {
      const std::uint64_t start = core.begin_checkpoint(false);
      if (!host.tamper && penitents_.erase(host.site()) > 0) judge_.model(host.name()).honest_from = start;
    });
  } catch (const Error& refusal) {
    trace(host.name(), refusal.what());
  }
}

void Cluster::overrule_lost_repairs() {
  const std::vector<Host*> members = member_hosts();
  for (Host* lender : members) {
    if (!lender->is_up() || lender->core().gossip().feeds().own_heads_elsewhere().empty()) continue;
    const MemberId id = lender->core().gossip().context().self;
    const auto is_whole_and_unknown = [&](const Host* host) {
      const Feed& copy = host->core().replica().feed(id);
      return !copy.partial && !lender->core().replica().feed(id).covers(copy.head);
    };
    if (std::ranges::any_of(members, is_whole_and_unknown)) continue;
    trace(lender->name(), "checkpoint --as-is");
    lender->run([](Core& core) { core.begin_checkpoint(true); });
    LenderModel& model = judge_.model(lender->name());
    model.honest_from = max_seq;
    for (Write& write : model.writes()) write.may_be_lost = true;
  }
}

void Cluster::make_clone(std::size_t site, Duration lifetime) {
  Node& node = nodes_[site];
  if (node.clone != nullptr) return;
  Host::Setup setup = node.host->setup;
  setup.seed = dice_.next();
  judge_.model(node.host->name()).forked = true;
  node.clone = &add_host(std::move(setup), node.host->disk().clone());
  node.clone->start();
  undo_after(lifetime, [this, &node] {
    std::exchange(node.clone, nullptr)->stop();
    judge_.note_loss(member_hosts());
  });
}

void Cluster::swap_disk(Host& host, std::unique_ptr<MemoryStore> disk) {
  host.stop(dice_.chance(0.5));
  host.replace_disk(std::move(disk));
  judge_.model(host.name()).forked = true;
  judge_.note_loss(member_hosts());
  judge_.note_new_disk(host, all_hosts());
  host.start();
}

Card Cluster::card_of(const Host& host) {
  return Card::read(Card::write(host.name(), host.setup.settings.advertise, host.setup.identity, {}));
}

void Cluster::admit_newcomer() {
  Host& host = add_host(setup_for(size()), disk_for_new_key());
  judge_.note_new_disk(host, all_hosts());
  nodes_.push_back({&host});
  if (!host.setup.settings.advertise.empty()) network_.listen(host.setup.settings.advertise, host);
  host.start();
  agenda_.push_back({{Motion::Kind::add, {}, card_of(host)}});
}

void Cluster::replace_key(std::size_t site) {
  Host& host = *nodes_[site].host;
  host.stop();
  give_up_on_new_key(host);
  host.setup.identity = Identity{random_};
  nodes_[site].backup.reset();
  swap_disk(host, disk_for_new_key());
  agenda_.push_back({{Motion::Kind::replace_key, {}, card_of(host)}});
}

// The votes that have been cast stay open, as those of real operators would.
void Cluster::give_up_on_new_key(const Host& host) {
  std::erase_if(agenda_, [&](const Business& business) {
    const Proposal& proposal = business.proposal;
    return proposal.kind == Motion::Kind::replace_key && proposal.card.value().holder.name == host.name();
  });
}

void Cluster::hold_votes() {
  scheduler_.after(200ms, [this] { hold_votes(); });
  std::erase_if(penitents_, [&](std::size_t site) { return !nodes_[site].belongs; });
  for (const std::size_t site : std::set{penitents_}) checkpoint(*nodes_[site].host);
  if (agenda_.empty()) return;
  const std::vector<Host*> members = member_hosts();
  const auto nodes_that_enacted = [&](const Business& business) {
    return std::ranges::count_if(members, [&](const Host* host) {
      const auto is_enacted = [&](const std::string& id) { return host->core().is_enacted(id); };
      return host->is_up() && std::ranges::any_of(business.ids, is_enacted);
    });
  };
  // Voting resumes if the only nodes that knew of the result lose their disks.
  std::erase_if(
      agenda_, [&](const Business& business) { return nodes_that_enacted(business) == std::ssize(members); });
  for (Business& business : agenda_) {
    if (nodes_that_enacted(business) > 0) continue;
    for (std::size_t turn = 0; turn <= members.size() / 8; ++turn) {
      try {
        dice_.pick(members)->run([&](Core& core) {
          if (core.gossip().context().self == 0) return;
          business.ids.insert(core.propose(business.proposal).id);
        });
      } catch (const Error&) {
        // That node has not yet heard of the member or the proposal, or its disk is full. Another will vote.
      }
    }
  }
}

}  // namespace soden::sim
