#include "simulations/engine/cluster.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/canonical.hpp"

namespace soden::sim {
namespace {

/// Imports list people from here on, clear of the workload's.
constexpr PersonId first_imported = 10'000'000;
constexpr std::size_t max_violations = 10;
/// The work of looking in on every commit is spent only on consortia up to this size.
constexpr std::size_t closely_watched = 12;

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
      meter_{scheduler_},
      next_imported_{first_imported} {
  found();
  while (now() < 0s) {
    advance(std::min<Duration>(500ms, -now()));
    report_progress();
  }
  for (Node& node : nodes_) {
    node.host->bytes_sent = node.host->bytes_received = 0;
    node.backup = node.host->disk().clone();
  }
  hold_votes();
}

Host::Setup Cluster::setup_for(std::size_t site) {
  const std::size_t reachable =
      scenario_.topology == Topology::star ? 1 : scenario_.nodes - scenario_.outbound_only;
  Settings settings{
      .name = fmt::format("lender{}", site + 1), .cards = ways_in_, .freshness = scenario_.freshness};
  if (site < reachable || (site >= scenario_.nodes && scenario_.topology != Topology::star)) {
    settings.advertise = settings.name + ":7000";
  }
  const unsigned shard_bits = scenario_.nodes <= closely_watched ? 2 : 0;
  return {site,
          Identity{random_},
          std::move(settings),
          {tuning_for(scenario_), shard_bits, scenario_.rows_per_part},
          dice_.next()};
}

Host& Cluster::add_host(Host::Setup setup, std::unique_ptr<MemoryStore> disk) {
  Host& host = hosts_.emplace_back(scheduler_, network_, std::move(setup), std::move(disk));
  host.clock_offset = calendar_offset_;
  if (observer_.trace) host.on_log = [this, &host](const std::string& line) { trace(host.name(), line); };
  host.on_start = [this, &host] { meter_.on_start(host); };
  host.on_received = [this, &host](const Frame& frame) { meter_.on_received(host, frame); };
  if (scenario_.nodes <= closely_watched) {
    host.on_commit = [this, &host] { judge_.examine_mid_commit(host, sample(8)); };
  }
  if (scenario_.protocol == Protocol::timed) gossip_on_a_timer(host);
  return host;
}

void Cluster::found() {
  Charter charter{
      "simulation", {"late", "default", "fraud"}, {}, {0, Marking::siphash, "VN", canonical_version}};
  for (std::size_t site = 0; site < scenario_.nodes; ++site) {
    Host& host = add_host(setup_for(site), std::make_unique<MemoryStore>());
    nodes_.push_back({&host});
    charter.founders.push_back({host.name(), host.key(), host.setup.settings.advertise});
  }
  const Roster roster = found_consortium(std::move(charter), random_);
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
    hosts.push_back(node.host);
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

bool Cluster::write(std::size_t node, Write request) {
  const Node& lender = nodes_.at(node);
  Host& host = lender.clone != nullptr && dice_.chance(0.5) ? *lender.clone : *lender.host;
  const auto standing = host.is_up() ? host.core().standing() : nullptr;
  if (!standing || standing->write_refusal) {
    ++result_.writes_refused;
    return false;
  }
  const Context& context = host.core().gossip().context();
  const MemberId self = context.self;
  request.at = scheduler_.now();
  request.past = host.core().replica().feed(self);
  request.head = {context.roster().find(self)->terms.back().since, request.past.head.seq + 1,
                  context.incarnation};

  Batch batch{host.core().replica().finder().view()->markers};
  for (std::uint32_t index = 0; index < request.count; ++index) {
    batch.add(person_of(request.first + index), {request.category, {}, request.expires}, index);
  }
  batch.sort();
  const Intent intent = !request.lists ? Intent::remove : request.count == 1 ? Intent::add : Intent::import;
  const auto rows_under_newest_key = [&, epoch = batch.epoch()] {
    const auto& rows = host.core().replica().account(self).contents.rows_by_epoch;
    return epoch < rows.size() ? rows[epoch] : 0;
  };
  const std::uint64_t rows_before = rows_under_newest_key();
  Tally tally;
  try {
    request.acknowledged = host.run([&](Core& core) {
      core.edit([&](Editor& editor) {
        for (const auto& run : batch.runs()) editor.edit(intent, batch, run, tally);
      });
    });
  } catch (const Error&) {
    request.acknowledged = false;
  }
  const bool acknowledged = request.acknowledged;
  ++(acknowledged ? result_.writes_acknowledged : result_.writes_refused);
  request.amends = tally.added == 0 && !(host.is_up() && rows_under_newest_key() > rows_before);
  if (acknowledged) request.head = host.core().replica().feed(self).head;
  trace(host.name() + (&host == lender.clone ? "'" : ""),
        fmt::format("{} {} person {}{}: {} {}", request.lists ? "lists" : "withdraws", request.count,
                    request.first, request.lists && request.amends ? " again" : "",
                    acknowledged ? "update" : "no reply for", request.head.seq));
  if (request.head == request.past.head) return true;  // It changed nothing.

  if (acknowledged) meter_.on_write(host, request.count, now());
  const PersonId person = request.first;
  judge_.model(host.name()).record(std::move(request));
  if (host.is_up()) judge_.examine(host, {&person, 1});
  return acknowledged;
}

bool Cluster::add(std::size_t node, PersonId person, std::uint8_t category, std::optional<Day> expires) {
  return write(node, {.first = person, .category = category, .expires = expires.value_or(last_day)});
}

bool Cluster::remove(std::size_t node, PersonId person) {
  return write(node, {.first = person, .lists = false});
}

PersonId Cluster::import(std::size_t node, std::size_t count) {
  const PersonId first = std::exchange(next_imported_, next_imported_ + count);
  write(node, {.first = first, .count = static_cast<std::uint32_t>(count), .category = 1});
  return first;
}

std::vector<PersonId> Cluster::sample(std::size_t count) {
  std::vector<PersonId> people(count);
  for (PersonId& person : people) {
    const bool imported = next_imported_ > first_imported && dice_.chance(0.25);
    person = static_cast<PersonId>(imported ? first_imported + dice_.below(next_imported_ - first_imported)
                                            : dice_.below(scenario_.workload.people));
  }
  return people;
}

Answers Cluster::ask(std::size_t node, std::span<const PersonId> people) {
  Answers answers = judge_.examine((*this)[node], people);
  const auto second = static_cast<std::size_t>(now() / 1s);
  if (second >= result_.verdicts.size()) result_.verdicts.resize(second + 1);
  Result::Verdicts& counts = result_.verdicts[second];
  for (std::size_t index = 0; index < people.size(); ++index) {
    const Verdict given = answers.verdict(index);
    ++(given == Verdict::clear ? counts.clear : given == Verdict::listed ? counts.listed : counts.unknown);
    if (given == Verdict::clear && judge_.is_wanted(people[index])) ++counts.late_clear;
  }
  return answers;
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
    if (!replica.caught_up()) return host->name() + " has not caught up";
    if (latest_version(replica) != latest_version(first)) return host->name() + " has another roster";
    for (const auto& [id, lender] : replica.roster().members()) {
      const Feed& feed = replica.feed(id);
      if (feed.partial || feed.head != first.feed(id).head) {
        return fmt::format("{} is at update {}{} of {}, and {} at {}", host->name(), feed.head.seq,
                           feed.partial ? " (partial)" : "", lender.name, members.front()->name(),
                           first.feed(id).head.seq);
      }
    }
    if (const auto refusal = host->core().standing()->write_refusal)
      return host->name() + ": " + refusal->what();
  }
  return judge_.missing_write(*members.front());
}

bool Cluster::converge() {
  heal();
  const Duration healed_at = now();
  const Duration step = size() <= closely_watched ? 100ms : 500ms;
  std::optional<std::string> reason;
  while ((reason = disagreement()) && now() - healed_at < scenario_.patience && violations().empty()) {
    advance(step);
    if ((now() - healed_at) % 30s == 0s) overrule_lost_repairs();
  }
  if (reason) {
    if (violations().empty()) accuse(fmt::format("{} s after healing, {}", scenario_.patience / 1s, *reason));
    return result_.converged = false;
  }
  result_.converged_after = now() - healed_at;
  compare_nodes();
  std::vector<PersonId> people = sample(16);
  for (PersonId person = 0; size() <= closely_watched && person < scenario_.workload.people; ++person) {
    people.push_back(person);
  }
  for (const Host* host : member_hosts()) {
    judge_.examine(*host, people);
    judge_.search_disk(*host);
  }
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
    if (!node.host->is_up()) continue;
    const Core& core = node.host->core();
    report.links = core.gossip().links().ready_count();
    report.content_hash = core.replica().content_hash();
    for (const auto& [id, lender] : core.replica().roster().members()) {
      report.listings += core.replica().account(id).contents.rows();
    }
  }
  return result;
}

}  // namespace soden::sim
