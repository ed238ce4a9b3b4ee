// The part of Cluster that plays the operators, who vote and follow the runbook.

#include "daemon/services/guarding.hpp"
#include "daemon/services/operations.hpp"
#include "daemon/services/votes.hpp"
#include "simulations/engine/cluster.hpp"

namespace soden::sim {

void Cluster::checkpoint(Host& host) {
  try {
    host.serve([&](soden::Node& node) {
      const std::uint64_t start = service::begin_checkpoint(node, false, "operator");
      if (!host.tamper && penitents_.erase(host.site()) > 0) judge_.model(host.name()).honest_from = start;
    });
  } catch (const Error& refusal) {
    trace(host.name(), refusal.what());
  }
}

void Cluster::drop_lost_listings() {
  for (Host* host : member_hosts()) {
    if (!host->is_up()) continue;
    const Replica& replica = host->core().replica();
    const Guarding own = replica.lender_state(replica.self()).guarding;
    if (!own.has_lost_key()) continue;
    trace(host->name(), "guard rotate --drop-lacking");
    reach("list_key_lost");
    judge_.model(host->name()).allow_loss();
    try {
      host->serve([&](soden::Node& node) {
        (own.guards() ? service::rotate_list_key : service::guard_off)(node, true, "operator");
      });
    } catch (const Error& refusal) {
      trace(host->name(), refusal.what());
    }
  }
}

void Cluster::let_forks_meet() {
  const auto reports_fork = [](const Host* host) {
    const auto is_fork = [](const std::string& warning) {
      return warning.find("has forked") != std::string::npos;
    };
    return host->is_up() && std::ranges::any_of(host->core().gossip().warnings(), is_fork);
  };
  const bool has_long_paths = scenario_.topology == Topology::line || scenario_.topology == Topology::ring;
  if (has_long_paths && std::ranges::any_of(member_hosts(), reports_fork)) network_.open_up();
}

void Cluster::overrule_lost_repairs() {
  const std::vector<Host*> members = member_hosts();
  for (Host* lender : members) {
    const MemberId id = lender->is_up() ? lender->core().gossip().context().self : 0;
    if (id == 0) continue;
    const auto refusal = lender->core().write_refusal();
    const bool lacks_pin =
        refusal && std::string_view{refusal->what()}.find("--as-is") != std::string_view::npos;
    if (!lacks_pin && lender->core().gossip().feeds().own_heads_elsewhere().empty()) continue;
    const Member& member = *lender->core().replica().roster().find(id);
    const auto is_whole_and_unknown = [&](const Host* host) {
      const Feed& copy = host->core().replica().feed(id);
      const bool has_left_pin =
          is_void(copy.head, member) && copy.base > member.term(copy.head.term)->pin->seq;
      return !copy.partial && !has_left_pin && !lender->core().replica().feed(id).covers(copy.head);
    };
    if (std::ranges::any_of(members, is_whole_and_unknown)) continue;
    trace(lender->name(), "checkpoint --as-is");
    reach("overruled");
    lender->serve([](soden::Node& node) { service::begin_checkpoint(node, true, "operator"); });
    LenderModel& model = judge_.model(lender->name());
    model.is_unknown = true;
    for (Request& request : model.requests()) request.may_be_lost = true;
  }
}

// The votes that have been cast stay open, as those of real operators would.
void Cluster::give_up_on_new_key(const Host& host) {
  std::erase_if(agenda_, [&](const Business& business) {
    const Proposal& proposal = business.proposal;
    return proposal.kind == Motion::Kind::replace_key && proposal.card.value().holder.name == host.name();
  });
}

void Cluster::vote_out_the_dead() {
  if (std::ranges::none_of(nodes_, &Node::is_dead)) return;
  try {
    dice_.pick(member_hosts())->serve([&](soden::Node& voter) {
      const auto state = voter.sync_state();
      if (!state->roster) return;
      const Roster& roster = *state->roster;
      Proposal refounding{Motion::Kind::refound};
      for (const Node& node : nodes_) {
        if (node.is_dead && roster.find_named(node.host->name()) != nullptr)
          refounding.absent.push_back(node.host->name());
      }
      if (!refounding.absent.empty() &&
          roster.members().size() - refounding.absent.size() < roster.majority()) {
        service::propose(voter, refounding, "operator");
        return reach("refounded");
      }
      for (const std::string& name : refounding.absent)
        service::propose(voter, {Motion::Kind::remove, name}, "operator");
    });
  } catch (const Error&) {
    // That node still hears one of them, or its disk is full.
  }
}

void Cluster::declare_solitude() {
  // Until the network has been quiet for a while, an admission may be on its way to the newcomer.
  if (!undos_.empty()) troubled_at_ = now();
  if (now() - troubled_at_ < 5s) return;
  const std::vector<Host*> members = member_hosts();
  for (Host* host : members) {
    if (!host->is_up() || std::chrono::abs(host->wall() - host->stopped_at) < 5s) continue;
    const Replica& replica = host->core().replica();
    if (replica.roster().members().size() != 1 || !replica.progress().catching_up) continue;
    const auto knows_more = [&](const Host* other) {
      return load_roster(other->disk()).size() > replica.roster().size();
    };
    if (std::ranges::any_of(members, knows_more)) continue;
    trace(host->name(), "restore --alone");
    reach("declared_alone");
    host->stop();
    auto disk = host->disk().clone();
    mark_alone(*disk);
    host->replace_disk(std::move(disk));
    host->start();
  }
}

void Cluster::hold_votes() {
  scheduler_.after(200ms, [this] { hold_votes(); });
  std::erase_if(penitents_, [&](std::size_t site) { return !nodes_[site].belongs; });
  for (const std::size_t site : std::set{penitents_}) checkpoint(*nodes_[site].host);
  if (!operators_act) return;
  vote_out_the_dead();
  declare_solitude();
  if (agenda_.empty()) return;
  const std::vector<Host*> members = member_hosts();
  const auto nodes_that_enacted = [&](const Business& business) {
    return std::ranges::count_if(members, [&](const Host* host) {
      const auto is_enacted = [&](const std::string& id) {
        return version_enacting(host->core().replica().roster(), id) != nullptr;
      };
      if (!host->is_up()) return false;
      return business.proposal.allows_guarding ? host->core().replica().roster().guard_epoch().has_value()
                                               : std::ranges::any_of(business.ids, is_enacted);
    });
  };
  // Voting resumes if the only nodes that knew of the result lose their disks.
  std::erase_if(
      agenda_, [&](const Business& business) { return nodes_that_enacted(business) == std::ssize(members); });
  for (Business& business : agenda_) {
    if (nodes_that_enacted(business) > 0) continue;
    for (std::size_t turn = 0; turn <= members.size() / 8; ++turn) {
      try {
        dice_.pick(members)->serve([&](soden::Node& voter) {
          if (voter.sync_state()->self == 0) return;
          business.ids.insert(service::preview(voter, business.proposal).id);
          service::propose(voter, business.proposal, "operator");
        });
      } catch (const Error&) {
        // That node has not yet heard of the member or the proposal, or its disk is full. Another will vote.
      }
    }
  }
}

}  // namespace soden::sim
