// The part of Core that tells an operator how the node is doing.

#include <numeric>

#include <fmt/format.h>

#include "daemon/node/core.hpp"

namespace soden {

Status Core::status() const {
  const Roster& roster = replica_.roster();
  const auto state = standing();
  const WallTime now = time_.wall();
  Status status{.name = self() != 0 ? roster.find(self())->name : settings_.name,
                .fingerprint = gossip_.context().identity.public_key().fingerprint(),
                .doubt = state->doubt_at(now),
                .content_hash = replica_.content_hash(),
                .clock = state->clock(),
                .links = gossip_.links().ready_count(),
                .filter_bytes = replica_.filter_bytes()};
  std::vector<std::string>& warnings = status.warnings;
  if (status.doubt) warnings.emplace_back(explain(*status.doubt));
  if (!replica_.write_failure().empty()) warnings.push_back(replica_.write_failure());
  std::ranges::move(gossip_.warnings(), std::back_inserter(warnings));
  if (roster.empty()) return status;

  status.consortium = roster.name();
  status.roster_version = roster.size() - 1;
  status.marking_epoch = roster.markings().back().epoch;
  const std::uint64_t own_seq = state->own_seq();
  for (const LenderStanding& lender : state->lenders) {
    const Member& member = *roster.find(lender.id);
    const Account& account = replica_.account(lender.id);
    const bool is_self = lender.id == self();
    status.listings += account.contents.rows();
    status.lenders.push_back({.name = lender.name,
                              .fingerprint = member.key().fingerprint(),
                              .address = gossip_.directory().address_of(member),
                              .listings = account.contents.rows(),
                              .seq = lender.seq,
                              .feed_bytes = account.log.bytes,
                              .feed_updates = account.log.updates,
                              .self = is_self,
                              .connected = is_self || gossip_.links().reaches(lender.id),
                              .stale = state->is_stale(lender, now, settings_.freshness.epsilon),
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
