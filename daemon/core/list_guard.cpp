#include "daemon/core/list_guard.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/replica/undo.hpp"

namespace soden {

bool ListGuard::is_wanted() const {
  return stated().mode == Guarding::Mode::guarded ||
         (stated().mode == Guarding::Mode::undecided && core_.settings().guarded);
}

void ListGuard::add_key(Guarding& guarding) const {
  if (guarding.keys.size() == Guarding::max_keys) {
    throw Error{"limit_exceeded", fmt::format("a list can be under {} keys at once", Guarding::max_keys),
                "run the replacing import, so that the older ones can go"};
  }
  guarding.keys.push_back(keys_.make(guarding.version + 1, context().random));
  guarding.moving = core_.replica().lender_state(context().self).contents.rows() > 0;
}

Guarding ListGuard::completed(Guarding guarding, bool lists) {
  if (guarding.mode == Guarding::Mode::undecided && core_.settings().guarded)
    guarding.mode = Guarding::Mode::guarded;
  for (Guarding::Key& key : guarding.keys) {
    const bool is_stated = std::ranges::count(stated().keys, key) > 0;
    if (is_stated && keys_.find(key.id()) == nullptr) key.sealed_seed.clear();
  }
  if (!DailyQuotas::open(guarding.sealed_quotas, context().identity)) guarding.sealed_quotas.clear();
  if (guarding.mode != Guarding::Mode::guarded || !context().roster().guard_epoch()) return guarding;
  if (guarding.keys.empty() || guarding.keys.back().is_lost()) add_key(guarding);
  // Each epoch costs askers a unit of quota, so a new one waits for a listing that needs it.
  if (lists || guarding.epochs.empty())
    guarding.include({.epochs = {context().roster().open_marking().epoch}});
  return guarding;
}

void ListGuard::state(const Guarding& next, risk::AuditEntry entry) {
  if (next == stated()) return;
  if (next.has_lost_key() && !stated().has_lost_key()) {
    core_.notify(
        "this lender's old identity key held the key of its guarded list, so the members answer `unknown` "
        "until those listings are replaced; run `soden import --replace --yes`, add those made by hand "
        "again, "
        "drop the rest with `soden guard rotate --yes --drop-lacking`, and set the members' quotas again");
  }
  if (next.guards()) entry.details["key"] = fmt::format("{:016x}", next.keys.back().id());
  // What the latest import found is under marks that are about to go.
  const bool ends_undo = next.moving && !stated().moving;
  recorder_.record(
      std::move(entry),
      [&](Transaction& store) {
        if (ends_undo) undo::forget(store);
      },
      [&] { core_.state(next); });
  keys_.remember();
}

void ListGuard::tend() {
  if (!may_guard() && stated().sealed_quotas.empty()) return;
  keys_.remember();
  if (core_.may_write_unasked()) state(completed(stated(), false), {"node", "guard_key"});
}

void ListGuard::require_may_list() const {
  const bool is_allowed = context().roster().guard_epoch().has_value();
  if (is_wanted() && core_.settings().guarded && !is_allowed) {
    throw Error{
        "not_guarded",
        phrase("guard_awaits_vote",
               "this lender's list is to be guarded, but the members have yet to allow guarded lists"),
        "run `soden guard on`, and have them approve its proposal"};
  }
  if (is_allowed && !is_wanted() && core_.replica().progress().catching_up &&
      core_.replica().feed(context().self).head.seq > 0) {
    throw Error{"not_ready",
                "this node is catching up, and cannot yet tell whether its list has been guarded meanwhile",
                "wait until `soden status` shows no warning"};
  }
}

ListKeys ListGuard::keys_for_edit(bool lists) {
  if (auto refusal = core_.write_refusal()) throw std::move(*refusal);
  if (lists) require_may_list();
  if (!may_guard()) return {};
  state(completed(stated(), lists), {"node", "guard_key"});
  return keys_.current();
}

void ListGuard::require_current(const ListKeys& used, const Batch& batch, bool lists) {
  const ListKeys keys = keys_for_edit(lists);
  const bool has_old_epoch =
      keys.guard_epoch && batch.open_epoch() != context().roster().open_marking().epoch;
  if (!keys.are_within(used) || has_old_epoch) throw list_key_changed_error();
}

std::optional<ProposalStatus> ListGuard::turn_on(const risk::Actor& actor) {
  core_.require_settled();
  if (!core_.settings().listen || core_.settings().advertise.empty()) {
    throw Error{
        "not_listening", "members ask a guarded list directly, and this node publishes no address",
        "set `listen` in soden.toml, and `advertise` if they reach it under another address, and restart"};
  }
  Guarding next = stated();
  if (next.mode != Guarding::Mode::guarded) next.moving = !next.keys.empty();
  next.mode = Guarding::Mode::guarded;
  state(completed(next, false), {actor, "guard_on"});
  if (context().roster().guard_epoch()) return std::nullopt;
  return core_.propose({.kind = Motion::Kind::rotate_mark_key, .allows_guarding = true});
}

void ListGuard::turn_off(const risk::Actor& actor) {
  core_.require_settled();
  if (!is_wanted()) return;
  Guarding next = stated();
  next.mode = Guarding::Mode::open;
  next.moving = !next.keys.empty();
  state(next, {actor, "guard_off"});
}

void ListGuard::require_may_rotate() const {
  core_.require_settled();
  if (!stated().guards())
    throw Error{"not_guarded", "this lender's list is not guarded", "run `soden guard on`"};
  if (stated().moving) {
    throw Error{"not_ready",
                phrase("list_moving", "this lender's listings are still moving to their present key"),
                "wait until `soden guard status` says `guarded`"};
  }
}

void ListGuard::rotate(const risk::Actor& actor) {
  require_may_rotate();
  Guarding next = stated();
  add_key(next);
  state(next, {actor, "guard_rotate"});
}

void ListGuard::set_quota(MemberId member, std::uint64_t daily, const risk::Actor& actor) {
  core_.require_settled();
  Guarding next = stated();
  next.sealed_quotas = quota_.sealed_with(member, daily, context().random);
  state(next,
        {actor,
         "guard_quota",
         {{"name", member == DailyQuotas::others ? "*" : context().name_of(member)}, {"daily", daily}}});
}

void ListGuard::grant(MemberId member, std::uint64_t units, const risk::Actor& actor) {
  core_.require_settled();
  quota_.allow_for_forgotten_asks();
  recorder_.record({actor, "guard_grant", {{"name", context().name_of(member)}, {"identifiers", units}}}, {},
                   [&] { quota_.grant(member, units); });
}

}  // namespace soden
