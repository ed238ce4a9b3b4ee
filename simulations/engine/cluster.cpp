#include "simulations/engine/cluster.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/canonical.hpp"
#include "daemon/services/guarding.hpp"
#include "daemon/services/signals.hpp"

namespace soden::sim {
namespace {

constexpr std::size_t max_violations = 10;

Hash latest_version(const Replica& replica) { return replica.roster().hash(replica.roster().size() - 1); }

GossipOptions tuning_for(const Scenario& scenario) {
  GossipOptions options = scenario.tuning;
  const Protocol protocol = scenario.protocol;
  options.trace_labels = protocol == Protocol::soden || protocol == Protocol::labels_only;
  options.tree = protocol == Protocol::soden || protocol == Protocol::no_labels;
  if (protocol == Protocol::timed) options.max_push_bytes = 0;
  return options;
}

}  // namespace

Cluster::Cluster(Scenario scenario, Observer observer)
    : scenario_{std::move(scenario)},
      observer_{std::move(observer)},
      dice_{scenario_.seed},
      random_{dice_.next()},
      network_{scheduler_, scenario_, dice_.next()},
      judge_{scheduler_, [this](const std::string& what) { accuse(what); }},
      meter_{scheduler_} {
  found();
  while (now() < 0s) {
    advance(std::min<Duration>(500ms, -now()));
    report_progress();
  }
  const bool votes_first = scenario_.categories > 3;
  if (votes_first) hold_votes();
  prepare();
  for (Node& node : nodes_) {
    node.host->bytes_sent = node.host->bytes_received = 0;
    node.backup = node.host->disk().clone();
  }
  if (!votes_first) hold_votes();
}

Host::Setup Cluster::setup_for(std::size_t site) {
  const std::size_t reachable =
      scenario_.topology == Topology::star ? 1 : scenario_.nodes - scenario_.outbound_only;
  Settings settings{
      .name = fmt::format("lender{}", site + 1), .cards = ways_in_, .freshness = scenario_.freshness};
  if (site < reachable || (site >= scenario_.nodes && scenario_.topology != Topology::star)) {
    settings.listen = settings.advertise = settings.name + ":7000";
    settings.guarded = site < scenario_.guarded;
  }
  const unsigned shard_bits = scenario_.nodes <= closely_watched ? 2 : 0;
  // So that checks, writes and faults meet a node that is still loading its lists.
  constexpr std::ptrdiff_t rows_per_load_step = 200;
  constexpr Duration load_pause = 200ms;
  return {site,
          Identity{random_},
          std::move(settings),
          {tuning_for(scenario_), {shard_bits, rows_per_load_step}, scenario_.rows_per_part, load_pause},
          dice_.next()};
}

Host& Cluster::add_host(Host::Setup setup, std::unique_ptr<MemoryStore> disk) {
  Host& host = hosts_.emplace_back(scheduler_, network_, std::move(setup), std::move(disk));
  host.clock_offset = calendar_offset_;
  if (observer_.trace) host.on_log = [this, &host](const std::string& line) { trace(host.name(), line); };
  host.on_start = [this, &host] { on_start(host); };
  host.on_received = [this, &host](const Frame& frame) { meter_.on_received(host, frame); };
  host.on_sent = [this, &host](LinkId link, const Frame& frame) { wiretap_.on_sent(host, link, frame); };
  if (scenario_.nodes <= closely_watched) {
    host.on_commit = [this, &host] { judge_.examine_mid_commit(host, sample(8)); };
  }
  host.on_step = [this, &host] {
    judge_.read_notices(host);
    if (!agenda_.empty() && size() <= closely_watched) watch_ballots(host);
  };
  if (scenario_.protocol == Protocol::timed) gossip_on_a_timer(host);
  return host;
}

void Cluster::on_start(Host& host) {
  meter_.on_start(host);
  judge_.read_notices(host);
  if (now() <= 0s || size() > closely_watched) return;
  if (host.wall() - host.stopped_at >= 24h && !nodes_[host.site()].was_skewed) {
    reach("long_absence");
    judge_.demand_catch_up(host, all_hosts());
  }
  // The moments in which its links open are too short for chance to ask in.
  for (Duration delay = 5ms; delay < 3s; delay = delay * 3 / 2) {
    scheduler_.after(delay, [this, &host] {
      if (host.is_up()) judge_.examine(host, {});
    });
  }
}

void Cluster::watch_ballots(const Host& host) {
  const Gossip& gossip = host.core().gossip();
  const Note* note = gossip.board().find({gossip.context().self, Topic::council});
  if (note == nullptr || std::exchange(notes_read_[&host], note->version) == note->version) return;
  const Stance stance = Stance::decode(note->content);
  if (stance.accepted.round == 0) return;
  if (first_ballots_.try_emplace(hash_of(stance.accepted_body), stance.accepted).first->second !=
      stance.accepted)
    reach("value_taken_over");
}

void Cluster::found() {
  Charter charter{
      "simulation", {"late", "default", "fraud"}, {}, {0, Marking::siphash, "VN", canonical_version}};
  for (std::size_t site = 0; site < scenario_.nodes; ++site) {
    Host& host = add_host(setup_for(site), std::make_unique<MemoryStore>());
    nodes_.push_back({&host});
    charter.founders.push_back({host.name(), host.key(), host.setup.settings.advertise});
  }
  Roster roster = found_consortium(std::move(charter), random_);
  if (scenario_.guarded > 0) {
    std::vector<Identity> founders;
    for (const Host& host : hosts_) {
      founders.push_back(host.setup.identity);
      if (host.setup.settings.guarded) judge_.model(host.name()).was_never_open = true;
    }
    allow_guarding(roster, founders, random_);
  }
  MemoryStore founding_disk;
  found_store(founding_disk, roster, dawn);
  for (std::size_t site = 0; site < std::min<std::size_t>(size(), 8); ++site) {
    const Host::Setup& setup = nodes_[site].host->setup;
    ways_in_.push_back(
        Card::read(Card::write(setup.settings.name, setup.settings.advertise, setup.identity, roster)));
  }
  for (Host& host : hosts_) {
    host.setup.settings.cards = ways_in_;
    host.replace_disk(founding_disk.clone());
    if (!host.setup.settings.advertise.empty()) network_.listen(host.setup.settings.advertise, host);
    scheduler_.after(dice_.up_to(std::min<Duration>(500ms, scenario_.warm_up)), [&host] { host.start(); });
  }
}

void Cluster::prepare() {
  if (!scenario_.quota && scenario_.workload.listings == 0 && scenario_.signals == 0 &&
      scenario_.categories == 3)
    return;
  const auto settle = [&] {
    const Duration limit = scenario_.warm_up + scenario_.patience;
    do {
      scenario_.warm_up += 100ms;
      advance(100ms);
    } while (disagreement() && scenario_.warm_up < limit);
  };
  settle();
  for (std::size_t number = 3; number < scenario_.categories; ++number) {
    agenda_.push_back(
        {{.kind = Motion::Kind::rotate_data_key, .category = Category{fmt::format("added{}", number), 2}}});
    if (number == 3) agenda_.push_back({{.kind = Motion::Kind::rotate_data_key, .allows_facts = true}});
  }
  if (!agenda_.empty()) settle();
  for (Host& host : hosts_) {
    if (host.site() < scenario_.signals) switch_signals(host, true);
    if (const auto daily = scenario_.quota) {
      host.serve([&](soden::Node& node) { service::set_quota(node, "*", *daily, "operator"); });
      if (host.site() < scenario_.signals)
        host.serve([&](soden::Node& node) { service::set_signal_quota(node, "*", *daily, "operator"); });
      wiretap_.set_quota(host, *daily, host.site() < scenario_.signals);
    }
    if (scenario_.workload.listings > 0) import(host.site(), scenario_.workload.listings);
  }
  settle();
  result_.writes_acknowledged = 0;
}

void Cluster::gossip_on_a_timer(Host& host) {
  constexpr Duration period = 200ms;
  constexpr std::size_t fanout = 3;
  host.tamper = [](LinkId, const Frame& frame) {
    return std::holds_alternative<message::Announce>(decode_message(*frame)) ? nullptr : frame;
  };
  scheduler_.after(period / 2 + dice_.up_to(period), [this, &host] {
    gossip_on_a_timer(host);
    if (!host.is_up()) return;
    const Gossip& gossip = host.core().gossip();
    std::vector<LinkId> links;
    for (const auto& [id, link] : gossip.links().all()) {
      if (link.is_ready()) links.push_back(id);
    }
    while (links.size() > fanout)
      links.erase(links.begin() + static_cast<std::ptrdiff_t>(dice_.below(links.size())));
    const Frame digest = Context::frame_of(message::Summary{gossip.feeds().holdings()});
    for (const LinkId link : links) host.inject(link, digest);
  });
}

std::vector<Host*> Cluster::all_hosts() const {
  std::vector<Host*> hosts;
  for (const Node& node : nodes_) {
    if (!node.is_dead) hosts.push_back(node.host);
    if (node.clone != nullptr) hosts.push_back(node.clone);
  }
  return hosts;
}

std::vector<Host*> Cluster::member_hosts() const {
  std::vector<Host*> hosts;
  for (const Node& node : nodes_) {
    if (node.belongs) hosts.push_back(node.host);
  }
  return hosts;
}

Duration Cluster::now() const { return std::chrono::floor<Duration>(scheduler_.now()) - scenario_.warm_up; }

void Cluster::report_progress() const {
  // Converging, whose length is not known, counts as the last second.
  const auto whole = scenario_.warm_up + scenario_.duration + 1s;
  if (observer_.progress) observer_.progress(std::chrono::duration<double>{scheduler_.now()} / whole);
}

void Cluster::trace(const std::string& who, const std::string& line) const {
  if (observer_.trace) observer_.trace(now(), who, line);
}

void Cluster::accuse(const std::string& what) {
  trace("judge", what);
  if (result_.violations.size() < max_violations) result_.violations.push_back({now(), what});
}

std::optional<std::string> Cluster::disagreement() {
  if (!agenda_.empty()) return "a change of roster has not taken effect everywhere";
  if (!penitents_.empty()) return "an equivocator has not checkpointed";
  const std::vector<Host*> members = member_hosts();
  for (const Host* host : members) {
    if (!host->is_up()) return host->name() + " is down";
  }
  const Replica& first = members.front()->core().replica();
  for (const Host* host : members) {
    const Replica& replica = host->core().replica();
    const auto doubt = host->core().sync_state()->doubt_at(host->wall());
    if (doubt) return fmt::format("{} says `unknown`: {}", host->name(), name_of(*doubt));
    for (const Node& node : nodes_) {
      if (node.is_dead && replica.roster().find(node.host->key()) != nullptr)
        return fmt::format("{} has not gone on without {}", host->name(), node.host->name());
    }
    if (latest_version(replica) != latest_version(first)) return host->name() + " has another roster";
    for (const auto& [id, lender] : replica.roster().members()) {
      const Feed& feed = replica.feed(id);
      if (feed.partial || feed.head != first.feed(id).head) {
        return fmt::format("{} is at update {}{} of {}, and {} at {}", host->name(), feed.head.seq,
                           feed.partial ? " (partial)" : "", lender.name, members.front()->name(),
                           first.feed(id).head.seq);
      }
    }
    const Guarding& own = replica.lender_state(replica.self()).guarding;
    if (own.moving || own.has_lost_key()) return host->name() + " has not moved its list to one key";
    if (const auto refusal = host->core().sync_state()->write_refusal)
      return host->name() + ": " + refusal->what();
  }
  return judge_.missing_write(*members.front());
}

bool Cluster::converge() {
  heal();
  const Duration healed_at = now();
  const Duration step = size() <= closely_watched ? 100ms : 500ms;
  for (Node& node : nodes_) node.unasked = "has not been answered by the listers";
  std::vector<PersonId> people;
  const auto obstacle = [&] {
    if (auto reason = disagreement()) return reason;
    if (people.empty()) people = closing_sample();
    return unasked_list(people);
  };
  std::optional<std::string> reason;
  while ((reason = obstacle()) && now() - healed_at < scenario_.patience && violations().empty()) {
    advance(step);
    if ((now() - healed_at) % 500ms == 0s && size() <= closely_watched) compare_nodes();
    if (judge_.has_split) {
      reach("roster_split");
      return result_.converged = violations().empty();
    }
    if (now() - healed_at == 45s) let_forks_meet();
    if ((now() - healed_at) % 30s == 0s) overrule_lost_repairs();
    if ((now() - healed_at) % 5s == 0s && operators_act) drop_lost_listings();
  }
  if (reason) {
    if (violations().empty()) accuse(fmt::format("{} s after healing, {}", scenario_.patience / 1s, *reason));
    return result_.converged = false;
  }
  result_.converged_after = now() - healed_at;
  judge_.converged = true;
  compare_nodes();
  for (const Host* host : member_hosts()) {
    judge_.examine(*host, people);
    judge_.search_disk(*host);
    records_judge_.examine(*host);
  }
  judge_.converged = false;
  examine_signals();
  result_.converged = true;
  return violations().empty();
}

void Cluster::stop_counting_bytes() {
  for (Node& node : nodes_) {
    node.bytes_at_end = {.bytes_sent = node.host->bytes_sent, .bytes_received = node.host->bytes_received};
  }
}

Result Cluster::result() {
  Result result = result_;
  result.events = scheduler_.events_run();
  result.spreads = meter_.spreads();
  for (const Node& node : nodes_) {
    Result::Node& report = result.nodes.emplace_back(node.bytes_at_end.value_or(Result::Node{}));
    report.name = node.host->name();
    report.member = node.belongs;
    meter_.report(*node.host, report);
    const LenderModel& list = judge_.model(report.name);
    if (list.told_of_guess) result.situations.insert("merge_guessed");
    if (list.told_of_newer_mark_key) result.situations.insert("withdrawal_missed_a_move");
    if (list.told_of_void_updates) result.situations.insert("updates_voided");
    if (!node.host->is_up()) continue;
    const Core& core = node.host->core();
    report.links = core.gossip().links().ready_count();
    report.content_hash = core.replica().index().content_hash();
    for (const auto& [id, lender] : core.replica().roster().members()) {
      if (lender.terms.size() > 2) result.situations.insert("key_replaced_twice");
      report.listings += core.replica().lender_state(id).contents.rows();
    }
  }
  return result;
}

}  // namespace soden::sim
