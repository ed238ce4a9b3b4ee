// The part of Core that tells an operator how the node is doing.

#include <numeric>

#include <fmt/format.h>

#include "daemon/node/core.hpp"

namespace soden {

Status status_of(const Replica& replica, const Standing& standing, WallTime now, Duration epsilon) {
  const Roster& roster = replica.roster();
  Status status{.doubt = standing.doubt_at(now),
                .content_hash = replica.content_hash(),
                .clock = standing.clock(),
                .filter_bytes = replica.filter_bytes(),
                .filter_fill = replica.filter_fill(),
                .unlisted_probes = replica.finder().unlisted(),
                .false_positives = replica.finder().false_positives()};
  std::vector<std::string>& warnings = status.warnings;
  if (status.doubt) warnings.emplace_back(explain(*status.doubt));
  if (!replica.write_failure().empty()) warnings.push_back(replica.write_failure());
  if (roster.empty()) return status;

  status.consortium = roster.name();
  status.roster_version = roster.size() - 1;
  status.marking_epoch = roster.markings().back().epoch;
  const std::uint64_t own_seq = standing.own_seq();
  for (const LenderStanding& lender : standing.lenders) {
    const Account& account = replica.account(lender.id);
    const bool is_self = lender.id == standing.self;
    status.listings += account.contents.rows();
    status.lenders.push_back({.name = lender.name,
                              .fingerprint = roster.find(lender.id)->key().fingerprint(),
                              .listings = account.contents.rows(),
                              .seq = lender.seq,
                              .feed_bytes = account.log.bytes,
                              .feed_updates = account.log.updates,
                              .self = is_self,
                              .stale = standing.is_stale(lender, now, epsilon),
                              .partial = lender.partial,
                              .muted = lender.muted,
                              .holds_latest = is_self || lender.holds_ours >= own_seq});
    if (lender.fresh_at) status.lenders.back().age = std::max<Duration>(now - *lender.fresh_at, 0s);
    if (lender.muted) {
      warnings.push_back(fmt::format(
          "{0} is muted, so its listings are in no answer; `soden unmute {0}` undoes that", lender.name));
    }
    if (lender.partial && !is_self) {
      warnings.push_back(fmt::format(
          "the list of {} is part way through a checkpoint; content hashes can be compared once it is whole",
          lender.name));
    }
  }
  return status;
}

Status Core::status() const {
  const Roster& roster = replica_.roster();
  Status status = status_of(replica_, *standing(), time_.wall(), settings_.freshness.epsilon);
  status.name = self() != 0 ? roster.find(self())->name : settings_.name;
  status.fingerprint = gossip_.context().identity.public_key().fingerprint();
  status.links = gossip_.links().ready_count();
  std::vector<std::string>& warnings = status.warnings;
  std::ranges::move(gossip_.warnings(), std::back_inserter(warnings));
  if (roster.empty()) return status;

  auto next_lender = status.lenders.begin();
  for (const auto& [id, member] : roster.members()) {
    LenderStatus& lender = *next_lender++;
    lender.address = gossip_.directory().address_of(member);
    lender.connected = lender.self || gossip_.links().reaches(id);
    lender.lag = std::max(gossip_.presence().announced_seq(id), lender.seq) - lender.seq;
    for (const auto& [link_id, link] : gossip_.links().all()) {
      if (link.member == id) lender.skew = link.skew;
    }
  }
  for (const auto& [id, open] : gossip_.council().open()) status.proposals.push_back(describe(id, open));

  const auto& rows = replica_.account(self()).contents.rows_by_epoch;
  const auto older_epochs =
      static_cast<std::ptrdiff_t>(std::min<std::size_t>(rows.size(), status.marking_epoch));
  if (const std::uint64_t older = std::reduce(rows.begin(), rows.begin() + older_epochs); older > 0) {
    warnings.push_back(fmt::format(
        "{} of this lender's listings are under an older mark key; import or add them again to move them",
        older));
  }
  return status;
}

}  // namespace soden
