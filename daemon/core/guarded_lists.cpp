#include "daemon/core/guarded_lists.hpp"

#include <fmt/format.h>

namespace soden {

namespace {

constexpr Duration guard_chore_interval = 100ms;

std::string state_of(const Guarding& stated, bool is_wanted) {
  if (stated.keys.empty()) return is_wanted ? "awaiting_vote" : "open";
  if (!stated.guards()) return "opening";
  if (!stated.moving) return "guarded";
  return stated.keys.size() > 1 ? "rotating" : "guarding";
}

void warn_of_own_list(const GuardStatus& guard, std::vector<Phrase>& warnings) {
  if (guard.state == "awaiting_vote" && !guard.allowed) {
    warnings.push_back(phrase(
        "guard_awaits_vote",
        "this lender's list is not guarded until the members allow guarded lists; `soden guard on` proposes "
        "that, and `soden member list` shows the vote"));
  }
  if (!guard.failure.empty())
    warnings.push_back(phrase("list_cannot_move", "this lender's listings cannot move to their new marks: {}",
                              guard.failure));
  if (guard.lacking > 0) {
    warnings.push_back(phrase(
        "index_lacks",
        "the private index lacks {} of this lender's guarded listings, so their key cannot change; run the "
        "replacing import, and add those made by hand again",
        guard.lacking));
  }
  for (const AskerStatus& asker : guard.askers) {
    if (!asker.runs_low()) continue;
    warnings.push_back(
        phrase("asker_runs_low",
               "{0} has asked about {1} identifiers today, and has {2} left; if that is honest use, run "
               "`soden guard grant {0} N` or raise its quota",
               asker.name, asker.asked, asker.left));
  }
}

void warn_of_list(const ListerStatus& list, std::vector<Phrase>& warnings) {
  if (list.trouble == Why::key_lost) {
    warnings.push_back(
        phrase("list_key_lost",
               "{0} has lost the key of its guarded list, so checks are `unknown` until it lists them again; "
               "`soden mute {0}` answers without it",
               list.name));
  } else if (!list.reachable || list.trouble == Why::timeout) {
    warnings.push_back(
        phrase("list_unreachable",
               "the guarded list of {0} {1}, so new applicants are `unknown`; ask its operator, or set "
               "`max_unasked`",
               list.name, list.reachable ? "answers too slowly" : "cannot be reached"));
  } else if (list.runs_low()) {
    warnings.push_back(phrase(
        "quota_runs_low",
        "{} of today's quota of {} with {} is left, after which new applicants are `unknown`; ask it for a "
        "grant or a higher quota",
        list.standing->left, list.standing->daily, list.name));
  }
}

}  // namespace

MemberId quota_holder(const Core& core, const std::string& name, std::uint64_t units) {
  if (units > DailyQuotas::most) {
    throw Error{"invalid_request",
                phrase("quota_too_large", "a quota or a grant is at most {} identifiers", DailyQuotas::most),
                "give a smaller one"};
  }
  const MemberId id = name == "*" ? DailyQuotas::others : core.member_named(name).id;
  if (id == core.replica().self())
    throw Error{"invalid_request", "a lender needs no quota with itself", "name another member"};
  return id;
}

void report_bad_proof(Core& core, MemberId lender) {
  const Member* member = core.replica().roster().find(lender);
  if (member == nullptr) return;
  try {
    core.notify(fmt::format(
        "{} answered an ask with a proof that does not hold, as it would to hide a listing from this lender; "
        "the answer was not used; tell the other members",
        member->name));
  } catch (const Error&) {
    // The replica keeps the failure for `status`, and the next such answer raises it again.
  }
}

GuardedLists::GuardedLists(Core& core, Recorder& recorder, Workers& workers)
    : core_{core},
      workers_{workers},
      keys_{core.replica(), context().identity},
      quota_{core.replica(), context().identity, context().time},
      guard_{core, recorder, keys_, quota_},
      lister_{context(),
              core.gossip().links(),
              {[this](ListKeyId id) { return keys_.find(id); }},
              quota_,
              workers},
      asker_{context(), core.gossip().links(), core.replica(), sources(), workers},
      converter_{core, recorder, keys_, workers},
      book_{core, asker_, workers} {}

Asker::Listers GuardedLists::sources() {
  const auto keys_of = [this](MemberId lender) {
    std::vector<voprf::Element> keys;
    for (const Guarding::Key& key : core_.replica().lender_state(lender).guarding.keys) {
      if (!key.is_lost() && std::ranges::count(keys, key.id(), id_of) == 0) keys.push_back(key.public_key);
    }
    return keys;
  };
  return {Matter::list, [this] { return listers(); }, keys_of,
          [this](MemberId lender) { report_bad_proof(core_, lender); }, [this] { return keys_.current(); }};
}

std::vector<MemberId> GuardedLists::listers() const {
  const Replica& replica = core_.replica();
  std::vector<MemberId> listers;
  for (const auto& [id, member] : replica.roster().members()) {
    if (id != context().self && !replica.lender_state(id).guarding.keys.empty() &&
        !replica.local().is_muted(id))
      listers.push_back(id);
  }
  return listers;
}

void GuardedLists::take(const Link& link, Word word) {
  if (auto* ask = std::get_if<Ask>(&word)) return lister_.take(link, std::move(*ask));
  asker_.take(link, std::get<Answer>(std::move(word)));
}

void GuardedLists::review_links() {
  if (!asker_.is_idle()) asker_.tick();
}

void GuardedLists::tick() {
  if (context().self == 0) return review_links();
  if (context().now() < next_chores_ && !has_step()) return;
  try {
    if (context().now() >= next_chores_) {
      next_chores_ = context().now() + guard_chore_interval;
      asker_.tick();
      const Progress& progress = core_.replica().progress();
      if (!progress.catching_up && !progress.own_feed_missing) quota_.allow_for_forgotten_asks();
      guard_.tend();
    }
    converter_.tend();
    book_.tend();
  } catch (const Error&) {
    // The replica keeps a failure to write for `status`, and each chore is taken up again.
  }
}

void GuardedLists::set_quota(const std::string& name, std::uint64_t daily, const risk::Actor& actor) {
  const MemberId member = quota_holder(core_, name, daily);
  guard_.set_quota(member, daily, actor);
  if (guard_.stated().keys.empty()) return;
  for (const auto& [id, other] : context().roster().members()) {
    if (member == id || member == DailyQuotas::others) lister_.announce(id);
  }
}

void GuardedLists::grant(const std::string& name, std::uint64_t units, const risk::Actor& actor) {
  const MemberId member = quota_holder(core_, core_.member_named(name).name, units);
  guard_.grant(member, units, actor);
  if (!guard_.stated().keys.empty()) lister_.announce(member);
}

GuardStatus GuardedLists::status() {
  const Guarding& stated = guard_.stated();
  GuardStatus status{.state = state_of(stated, guard_.is_wanted()),
                     .allowed = context().roster().guard_epoch().has_value(),
                     .key = stated.guards() ? fmt::format("{:016x}", stated.keys.back().id()) : "",
                     .progress = converter_.progress(),
                     .failure = stated.keys.empty() ? "" : converter_.failure(),
                     .lacking = stated.keys.empty() ? 0 : converter_.lacking(),
                     .default_quota = quota_.daily().of(DailyQuotas::others)};
  for (const auto& [id, member] : context().roster().members()) {
    if (id == context().self || !guard_.may_guard()) continue;
    const Account account = quota_.account(id);
    const auto [daily, left] = quota_.standing(id);
    status.askers.push_back({member.name, daily, account.asked, account.refused, account.granted, left});
  }
  for (const MemberId lender : asker_.listers()) {
    const Asker::Dealings dealings = asker_.dealings(lender);
    const auto [watched, covered] = book_.coverage(lender);
    const bool has_lost_key = core_.replica().lender_state(lender).guarding.has_lost_key();
    status.lists.push_back(
        {context().name_of(lender), core_.gossip().links().reaches(lender), dealings.standing, dealings.spent,
         has_lost_key ? Why::key_lost : dealings.trouble, watched, covered, dealings.standing_day});
    warn_of_list(status.lists.back(), status.warnings);
  }
  warn_of_own_list(status, status.warnings);
  return status;
}

void GuardedLists::report(Status& status) {
  if (context().self == 0) return;
  std::ranges::copy(status.guard.emplace(this->status()).warnings, std::back_inserter(status.warnings));
}

}  // namespace soden
