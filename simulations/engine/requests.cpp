// The part of Cluster that plays a lender's apps and its nightly job.

#include <fmt/format.h>

#include "daemon/services/erasure.hpp"
#include "daemon/services/imports.hpp"
#include "daemon/services/listings.hpp"
#include "simulations/engine/cluster.hpp"

namespace soden::sim {
namespace {

Terms terms_of(const Row& row, const soden::Node& node) {
  return {row.category, {}, row.expires, facts_of(row.category, *node.sync_state()->roster)};
}

Batch batch_of(const Request& request, const soden::Node& node) {
  Batch batch{node.markers(), node.sync_state()->may_guard};
  const auto add = [&](PersonId person, const Row& row) {
    batch.add(person_of(person), terms_of(row, node), person);
  };
  for (std::uint32_t index = 0; index < request.count; ++index) add(request.first + index, request.row);
  for (const auto& [person, row] : request.file) add(person, row);
  batch.sort();
  return batch;
}

/// The operator confirms whatever the node asks.
Tally carry_out(soden::Node& node, const Batch& batch, Request& request) {
  const risk::Actor actor = "simulated";
  if (request.erases) {
    service::erase(node, person_of(request.first), nullptr, false, actor);
    return {};
  }
  if (request.intent == Intent::add || request.intent == Intent::remove) {
    Tally result;
    service::edit(node, request.intent, std::array{person_of(request.first)}, terms_of(request.row, node),
                  actor, [&](const std::exception_ptr& failure, const Tally& tally) {
                    if (failure) std::rethrow_exception(failure);
                    result = tally;
                  });
    return result;
  }
  if (request.is_undo) return service::undo(node, {}, actor).tally;
  service::BulkOptions options{.actor = actor, .intent = request.intent, .allowed = {risk::Guard::growth}};
  if (request.has_source) options.source = risk::Source{"nightly"};
  try {
    return service::apply(node, batch, options).tally;
  } catch (const Error& refusal) {
    if (refusal.code() != "confirmation_required") throw;
    request.overrides_holds = std::string_view{refusal.what()}.find("withdrawals") != std::string_view::npos;
  }
  options.confirmed = true;
  return service::apply(node, batch, options).tally;
}

std::string describe(const Request& request) {
  if (request.is_undo) return "undoes that";
  if (request.intent != Intent::replace) {
    return fmt::format("{} {} person {} ({})",
                       request.erases                     ? "erases"
                       : request.intent == Intent::remove ? "withdraws"
                                                          : "lists",
                       request.count, request.first, request.row.category);
  }
  std::string text = "replaces with";
  for (const auto& [person, row] : request.file) text += fmt::format(" {}({})", person, row.category);
  return text;
}

}  // namespace

bool Cluster::submit(std::size_t node, Request request) {
  const Node& lender = nodes_.at(node);
  Host& host = lender.clone != nullptr && dice_.chance(0.5) ? *lender.clone : *lender.host;
  if (!host.is_up() || host.core().write_refusal() || (request.erases && !host.core().may_write_unasked())) {
    ++result_.writes_refused;
    return false;
  }
  const Context& context = host.core().gossip().context();
  const MemberId self = context.self;
  const Batch batch = batch_of(request, host.node());
  request.at = scheduler_.now();
  request.today = day_of(host.wall());
  request.latest_day = std::max(judge_.latest_day, request.today);
  request.epoch = batch.epoch();
  request.disk = lender.disk;
  request.node_forgot = lender.clone != nullptr;
  request.past = host.core().replica().feed(self);
  request.head = {context.roster().find(self)->terms.back().since, request.past.head.seq + 1,
                  context.incarnation};

  auto* erasure = request.erases
                      ? &signals_judge_.begin(host, SignalsJudge::Event::Kind::erased, request.first)
                      : nullptr;
  const auto statements = [&] { return host.core().replica().lender_state(self).guarding.version; };
  const std::uint64_t stated_before = statements();
  Tally tally;
  try {
    request.acknowledged =
        host.serve([&](soden::Node& running) { tally = carry_out(running, batch, request); });
  } catch (const Error&) {
    request.acknowledged = false;
  }
  const bool acknowledged = request.acknowledged;
  ++(acknowledged ? result_.writes_acknowledged : result_.writes_refused);
  if (acknowledged) {
    request.head = host.core().replica().feed(self).head;
    request.statements = statements() - stated_before;
  }
  trace(host.name() + (&host == lender.clone ? "'" : ""), fmt::format("{}: {} {}", describe(request),
                                                                      !acknowledged ? "no reply for"
                                                                      : request.is_published() ? "update"
                                                                                               : "still at",
                                                                      request.head.seq));
  if (tally.holds_ended > 0) reach("hold_ended");
  if (request.overrides_holds) reach("withdrawals_lost");

  if (acknowledged && request.is_published()) meter_.on_write(host, batch.size(), now());
  const PersonId person = request.first;
  if (erasure != nullptr && acknowledged) signals_judge_.acknowledge(host, *erasure);
  if (request.erases) records_judge_.note_erasure(host, person, acknowledged);
  judge_.model(host.name()).record(std::move(request));
  if (host.is_up()) judge_.examine(host, {&person, 1});
  return acknowledged;
}

bool Cluster::add(std::size_t node, PersonId person, std::uint8_t category, std::optional<Day> expires) {
  return submit(node, {.first = person, .row = {category, expires.value_or(last_day)}});
}

bool Cluster::remove(std::size_t node, PersonId person) {
  return submit(node, {.intent = Intent::remove, .first = person});
}

bool Cluster::erase(std::size_t node, PersonId person) {
  const bool acknowledged = submit(node, {.intent = Intent::remove, .first = person, .erases = true});
  if (acknowledged) reach("person_erased");
  return acknowledged;
}

PersonId Cluster::import(std::size_t node, std::size_t count) {
  const PersonId first = std::exchange(next_imported_, next_imported_ + count);
  submit(node,
         {.intent = Intent::import, .first = first, .count = static_cast<std::uint32_t>(count), .row = {1}});
  return first;
}

bool Cluster::replace(std::size_t node, std::map<PersonId, Row> file) {
  return submit(node, {.intent = Intent::replace,
                       .count = 0,
                       .file = std::move(file),
                       .has_source = scenario_.workload.mistakes > 0});
}

bool Cluster::run_nightly(std::size_t node) {
  constexpr double turnover = 0.3;
  std::map<PersonId, Row>& file = nodes_.at(node).nightly_file;
  const Day today = day_of((*this)[node].wall());
  const bool is_new = dice_.chance(0.8);
  for (PersonId person = 0; is_new && person < scenario_.workload.people; ++person) {
    if (!dice_.chance(turnover) || file.erase(person) > 0) continue;
    file[person] = {static_cast<std::uint8_t>(dice_.below(scenario_.categories)),
                    dice_.chance(scenario_.workload.short_lived) ? today : last_day};
  }
  // A debtor who is still in the export has the listing renewed.
  for (auto& [person, row] : file) row.expires = std::max(row.expires, today);
  if (!replace(node, file)) return false;
  // Only the node that took an import can undo it, and a clone might take either request.
  if (scenario_.workload.mistakes == 0 || nodes_[node].clone != nullptr ||
      !dice_.chance(scenario_.workload.mistakes))
    return true;
  Request mistake{.intent = Intent::import,
                  .first = std::exchange(next_imported_, next_imported_ + 30),
                  .count = 30,
                  .row = {2}};
  if (!submit(node, mistake)) return false;
  mistake.is_undo = true;
  if (submit(node, mistake)) reach("import_undone");
  return (*this)[node].is_up();
}

}  // namespace soden::sim
