// The part of Core that tells an operator how the node is doing.

#include <numeric>

#include <fmt/format.h>

#include "daemon/core/core.hpp"
#include "daemon/core/known_sentences.hpp"

namespace soden {

Status status_of(const Replica& replica, const SyncState& sync_state, WallTime now, Duration epsilon) {
  const Roster& roster = replica.roster();
  Status status{.doubt = sync_state.doubt_at(now),
                .content_hash = replica.index().content_hash(),
                .clock = sync_state.clock(),
                .filter_bytes = replica.index().filters().memory_bytes(),
                .filter_fill = replica.index().filters().fill(),
                .is_loading = replica.index().is_loading(),
                .unlisted_probes = replica.finder().unlisted(),
                .false_positives = replica.finder().false_positives()};
  std::vector<Phrase>& warnings = status.warnings;
  if (status.doubt) warnings.push_back(stock_phrase(explain(*status.doubt)));
  if (!replica.committer.failure().empty())
    warnings.push_back(phrase("store_failing", "{}", replica.committer.failure()));
  if (roster.empty()) return status;

  status.consortium = roster.name();
  status.roster_version = roster.size() - 1;
  status.marking_epoch = roster.open_marking().epoch;
  const std::uint64_t own_seq = sync_state.own().seq;
  for (const LenderSyncState& lender : sync_state.lenders) {
    const LenderState& lender_state = replica.lender_state(lender.id);
    const bool is_self = lender.id == sync_state.self;
    status.listings += lender_state.contents.rows();
    status.lenders.push_back({.name = lender.name,
                              .fingerprint = roster.find(lender.id)->key().fingerprint(),
                              .listings = lender_state.contents.rows(),
                              .seq = lender.seq,
                              .feed_bytes = lender_state.log.bytes,
                              .feed_updates = lender_state.log.updates,
                              .self = is_self,
                              .stale = sync_state.is_stale(lender, now, epsilon),
                              .partial = lender.partial,
                              .muted = lender.muted,
                              .holds_latest = is_self || lender.holds_ours >= own_seq});
    if (lender.fresh_at) status.lenders.back().age = std::max<Duration>(now - *lender.fresh_at, 0s);
    if (lender.muted) {
      warnings.push_back(
          phrase("muted", "{0} is muted, so its listings are in no answer; `soden unmute {0}` undoes that",
                 lender.name));
    }
    if (replica.progress().lacks(lender.id) && !lender.muted && !is_self) {
      warnings.push_back(
          phrase("list_missing",
                 "this node has yet to get the whole list of {0}; if no member has it, or it is over a "
                 "limit, `soden mute {0}` "
                 "at this lender's node answers without it",
                 lender.name));
    } else if (lender.partial && !is_self) {
      warnings.push_back(phrase(
          "list_partial",
          "the list of {} is part way through a checkpoint; content hashes can be compared once it is whole",
          lender.name));
    }
  }
  return status;
}

std::vector<std::string> Core::silent_members() const {
  std::vector<std::string> names;
  for (const auto& [id, member] : replica_.roster().members()) {
    if (!gossip_.is_in_touch(id)) names.push_back(member.name);
  }
  return names;
}

void Core::warn_of_recovery(std::vector<Phrase>& warnings) const {
  const LocalState& local = replica_.local();
  for (const std::string& notice : local.notices)
    warnings.push_back(phrase("notice", "{}; then run `soden dismiss`", recognised(notice)));
  if (local.withdrawals_lost) {
    warnings.push_back(phrase(
        "withdrawals_lost",
        "this lender's list came back without its record of withdrawals; take those that were withdrawn out "
        "of the "
        "file, and run `soden import --replace`"));
  }
  if (self() != 0 && local.progress.catching_up && replica_.roster().members().size() == 1) {
    warnings.push_back(phrase(
        "restored_alone",
        "this node was restored as the only member, and cannot know whether others were admitted since; it "
        "answers "
        "and enacts nothing until one reaches it; if there are none, stop it and run `soden restore "
        "--alone`"));
  }
}

void Core::warn_of_majority(std::vector<Phrase>& warnings) const {
  const std::vector<std::string> silent = silent_members();
  if (self() == 0 || silent.empty() || time_to_hear_members() > 0s) return;
  if (gossip_.links().has_conflict()) return;  // They are not gone, and the alarm says what to do.
  const Roster& roster = replica_.roster();
  const std::size_t in_touch = roster.members().size() - silent.size();
  if (in_touch < roster.majority()) {
    warnings.push_back(
        phrase("no_majority",
               "no majority is in touch, for lack of {}, so no vote can pass; if they are gone for "
               "good, run `soden member "
               "refound --without {}` at each member that is left",
               fmt::to_string(fmt::join(silent, ", ")), fmt::to_string(fmt::join(silent, " --without "))));
  } else if (in_touch == roster.majority()) {
    warnings.push_back(
        phrase("bare_majority",
               "with {} out of touch, one more loss would leave no majority, and no vote could pass; "
               "have them start their "
               "nodes, or replace them",
               fmt::to_string(fmt::join(silent, ", "))));
  }
}

Status Core::status() const {
  const Roster& roster = replica_.roster();
  Status status = status_of(replica_, *sync_state(), time_.wall(), settings_.freshness.epsilon);
  status.name = self() != 0 ? roster.find(self())->name : settings_.name;
  status.fingerprint = gossip_.context().identity.public_key().fingerprint();
  status.links = gossip_.links().ready_count();
  std::vector<Phrase>& warnings = status.warnings;
  std::ranges::transform(gossip_.warnings(), std::back_inserter(warnings), recognised);
  warn_of_recovery(warnings);
  if (roster.empty()) return status;
  warn_of_majority(warnings);

  auto next_lender = status.lenders.begin();
  for (const auto& [id, member] : roster.members()) {
    LenderStatus& lender = *next_lender++;
    lender.address = gossip_.directory().address_of(member);
    lender.connected = lender.self || gossip_.links().reaches(id);
    lender.in_touch = gossip_.is_in_touch(id);
    lender.lag = std::max(gossip_.presence().announced_seq(id), lender.seq) - lender.seq;
    for (const auto& [link_id, link] : gossip_.links().all()) {
      if (link.member == id) lender.skew = link.skew;
    }
  }
  for (const auto& [id, open] : gossip_.council().open()) status.proposals.push_back(describe(id, open));

  const Contents& own = replica_.lender_state(self()).contents;
  if (const std::uint64_t older =
          own.rows() - own.rows_in(roster.open_marking().epoch) - own.rows_in(roster.guard_epoch());
      older > 0) {
    warnings.push_back(
        phrase("listings_under_old_key",
               "{} of this lender's listings are under an older mark key; the replacing import moves "
               "those in its file, and names the ones made by hand that stay until they are added again",
               older));
  }
  return status;
}

}  // namespace soden
