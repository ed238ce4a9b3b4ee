#include "daemon/core/signal_exchange.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/core/guarded_lists.hpp"

namespace soden {
namespace {

using signals::OwnSignals;

constexpr Duration signal_chore_interval = 100ms;

constexpr std::string_view lost_signals_notice =
    "this node has lost some or all of its signals, so the members' answers call them `incomplete` for 30 "
    "days; "
    "repeat each `soden borrowing` and `soden erase` since the backup, and watch the book again";

void warn_of_partner(const SignalPartner& partner, std::vector<Phrase>& warnings) {
  if (partner.trouble && partner.trouble != Why::catching_up && partner.trouble != Why::incomplete) {
    warnings.push_back(phrase("signals_uncounted",
                              "the signals of {} are not being counted ({}); ask its operator", partner.name,
                              name_of(*partner.trouble)));
  } else if (partner.standing && is_nearly_spent(partner.standing->left, partner.standing->daily)) {
    warnings.push_back(
        phrase("signal_quota_runs_low",
               "{} of today's quota of {} for the signals of {} is left, after which they are not "
               "counted; ask it for more",
               partner.standing->left, partner.standing->daily, partner.name));
  }
  if (partner.takes.runs_low()) {
    warnings.push_back(
        phrase("signal_asker_runs_low",
               "{0} has {1} of today's quota for this lender's signals left; if that is honest use, run "
               "`soden signals quota {0} N`",
               partner.name, partner.takes.left));
  }
  // More than the checks with which a lender tries signals out.
  constexpr std::uint64_t trial_asks = 100;
  if (partner.takes.asked > trial_asks && partner.applied + partner.borrowing == 0 && !partner.trouble) {
    warnings.push_back(
        phrase("signals_one_way",
               "{0} has asked for the signals of {1} identifiers today, and publishes none; ask it why, "
               "or run `soden signals quota {0} 0`",
               partner.name, partner.takes.asked));
  }
}

}  // namespace

SignalExchange::SignalExchange(Core& core, Recorder& recorder, Workers& workers)
    : core_{core},
      recorder_{recorder},
      quota_{core.replica(), context().identity, context().time, Matter::signals},
      own_{core.replica(), context()},
      applications_{own_, workers},
      upkeep_{own_, core.replica(), context(), workers},
      copies_{core.replica(), context(), core.gossip().links()},
      supplier_{own_, core.replica().store(), context(), core.gossip().links(),
                [this](MemberId member) { return offer_to(member); }},
      lister_{context(), core.gossip().links(), terms(), quota_, workers},
      asker_{context(), core.gossip().links(), core.replica(), listers(), workers},
      counter_{copies_, asker_, applications_, core.replica(), context()} {
  own_.on_change = [this] { supplier_.tend(); };
}

Lister::Terms SignalExchange::terms() {
  const auto key = [this](ListKeyId id) -> const ListKey* {
    for (const OwnSignals::Keyed* keyed : own_.offered()) {
      if (keyed->edition.id() == id) return keyed->key.get();
    }
    return nullptr;
  };
  return {key, [this](MemberId member) { return offer_to(member).refusal; }};
}

Asker::Listers SignalExchange::listers() {
  const auto unmuted = [this] {
    std::vector<MemberId> lenders = partners();
    std::erase_if(lenders, [&](MemberId id) { return core_.replica().local().is_muted(id); });
    return lenders;
  };
  const auto keys_of = [this](MemberId lender) {
    const signals::Edition* edition = copies_.edition(lender);
    return edition != nullptr ? std::vector{edition->public_key} : std::vector<voprf::Element>{};
  };
  return {Matter::signals, unmuted, keys_of, [this](MemberId lender) { report_bad_proof(core_, lender); }};
}

std::vector<MemberId> SignalExchange::partners() const {
  std::vector<MemberId> others;
  if (!is_on()) return others;
  for (const auto& [id, member] : context().roster().members()) {
    if (id != context().self && takes_part(id)) others.push_back(id);
  }
  return others;
}

signals::Offer SignalExchange::offer_to(MemberId member) const {
  if (!quota_.is_ready()) return {Why::busy};
  if (!is_on() || !takes_part(member)) return {Why::not_sharing};
  signals::Offer offer{.oldest_epoch = own_.oldest_epoch(),
                       .is_incomplete = own_.incomplete_until().has_value()};
  for (const OwnSignals::Keyed* keyed : own_.offered()) offer.keys.push_back(keyed->edition.public_key);
  if (offer.keys.empty()) return {Why::busy};
  // The rows are no use without answers, and each side must be able to go first.
  if (!copies_.gives(member)) offer.refusal = Why::not_sharing;
  return offer;
}

void SignalExchange::take(const Link& link, Word word) {
  if (auto* ask = std::get_if<Ask>(&word)) return lister_.take(link, std::move(*ask));
  if (auto* answer = std::get_if<Answer>(&word)) return asker_.take(link, std::move(*answer));
  const std::optional<signals::Step> step = signals::decode_step(std::get<SignalSync>(word));
  if (!step) return;
  if (const auto* fetch = std::get_if<signals::Fetch>(&*step)) return supplier_.take(link, *fetch);
  const bool gave = copies_.gives(link.member);
  copies_.take(link, std::get<signals::Delivery>(*step));
  if (gave != copies_.gives(link.member)) supplier_.tend();
  counter_.tend();
}

void SignalExchange::tend_own() {
  const Replica& replica = core_.replica();
  const bool knows_its_choice =
      context().self == 0 || !(replica.progress().catching_up || replica.progress().own_feed_missing);
  if (!knows_its_choice) return;
  if (!is_on()) {
    upkeep_.abandon();
    own_.forget_all();
  } else {
    own_.recover();
    if (replica.local().signals_forgotten) {
      own_.note_loss();
      core_.notify(std::string{lost_signals_notice});
    }
  }
  if (context().self != 0) quota_.allow_for_forgotten_asks();
  if (is_on()) upkeep_.tend(core_.gossip().links().time_agrees());
}

void SignalExchange::tick() {
  const bool has_chores = context().now() >= next_chores_;
  if (!has_chores && !has_step()) return;
  try {
    if (context().now() >= rests_until_) tend_own();
  } catch (const Error&) {
    // The replica keeps a failure to write for `status`, and each chore is taken up again.
    rests_until_ = context().now() + 1s;
  }
  if (!has_chores) return;
  next_chores_ = context().now() + signal_chore_interval;
  try {
    copies_.tend(partners());
  } catch (const Error&) {
    // Likewise.
  }
  supplier_.tend();
  asker_.tick();
  counter_.tend();
}

void SignalExchange::inquire(const std::shared_ptr<signals::SignalInquiry>& inquiry) {
  if (!is_on()) return inquiry->give_up(Why::not_sharing);
  try {
    own_.recover();
  } catch (const Error&) {
    // Nothing is published then, and the answer says so.
  }
  counter_.submit(inquiry);
}

void SignalExchange::book_has_changed() {
  if (own_.choice().follows_book) upkeep_.book_has_changed();
}

void SignalExchange::state(risk::AuditEntry entry, const std::function<void(SignalChoice&)>& change) {
  core_.require_settled();
  Guarding next = core_.replica().lender_state(context().self).guarding;
  change(next.signals);
  if (next.signals == own_.choice()) return;
  ++next.signals.version;
  recorder_.record(std::move(entry), {}, [&] { core_.state(next); });
  next_chores_ = {};
}

void SignalExchange::turn_on(const risk::Actor& actor) {
  core_.require_settled();
  if (is_on()) return;
  if (!core_.settings().listen || core_.settings().advertise.empty()) {
    throw Error{
        "not_listening", "members ask for signals directly, and this node publishes no address",
        "set `listen` in soden.toml, and `advertise` if they reach it under another address, and restart"};
  }
  tend_own();
  own_.begin();
  state({actor, "signals_on"}, [](SignalChoice& choice) { choice.is_on = true; });
}

void SignalExchange::turn_off(const risk::Actor& actor) {
  state({actor, "signals_off"}, [](SignalChoice& choice) { choice.is_on = choice.follows_book = false; });
  tend_own();
}

void SignalExchange::require_on() {
  core_.require_settled();
  if (!is_on()) throw Error{"signals_off", "this lender takes no part in signals", "run `soden signals on`"};
  own_.recover();
}

void SignalExchange::follow_book(bool follows, const risk::Actor& actor) {
  require_on();
  state({actor, follows ? "borrowing_follow" : "borrowing_unfollow"},
        [&](SignalChoice& choice) { choice.follows_book = follows; });
  upkeep_.book_has_changed();
}

void SignalExchange::set_quota(const std::string& name, std::uint64_t daily, const risk::Actor& actor) {
  const MemberId member = quota_holder(core_, name, daily);
  state({actor,
         "signals_quota",
         {{"name", member == DailyQuotas::others ? "*" : context().name_of(member)}, {"daily", daily}}},
        [&](SignalChoice& choice) {
          choice.sealed_quotas = quota_.sealed_with(member, daily, context().random);
        });
  for (const MemberId partner : partners()) lister_.announce(partner);
}

void SignalExchange::set_borrowing(std::span<const OpenMark> marks, bool is_borrowing,
                                   const risk::Actor& actor) {
  require_on();
  std::vector<OwnSignals::Edit> edits;
  risk::AuditEntry entry{actor, is_borrowing ? "borrowing_set" : "borrowing_clear"};
  for (const OpenMark& open : marks) {
    const bool is_newest = open.epoch == marks.back().epoch;
    edits.push_back({open, is_borrowing && is_newest ? OwnSignals::Act::borrow : OwnSignals::Act::repay});
    if (is_newest) entry.marks[is_borrowing ? "set" : "cleared"].push_back(open.mark);
  }
  recorder_.record(std::move(entry), {}, [&] { own_.commit(edits); });
}

void SignalExchange::erase(std::span<const OpenMark> marks) {
  std::vector<OwnSignals::Edit> edits;
  for (const OpenMark& open : marks) edits.push_back({open, OwnSignals::Act::erase});
  if (own_.has_begun()) own_.commit(edits);
}

std::optional<SignalStatus> SignalExchange::status() {
  if (!is_on()) return std::nullopt;
  SignalStatus status{.follows_book = own_.choice().follows_book,
                      .incomplete_until = own_.incomplete_until(),
                      .default_quota = quota_.daily().of(DailyQuotas::others)};
  if (const auto offered = own_.offered(); !offered.empty()) {
    const signals::Edition& edition = offered.back()->edition;
    std::tie(status.applied, status.borrowing) = std::tie(edition.applied, edition.borrowing);
    status.key = fmt::format("{:016x}", edition.id());
    status.key_since = offered.back()->made;
  }
  for (const MemberId id : partners()) {
    const Account account = quota_.account(id);
    const auto [daily, left] = quota_.standing(id);
    const Asker::Dealings dealings = asker_.dealings(id);
    SignalPartner& partner = status.partners.emplace_back(
        SignalPartner{.name = context().name_of(id),
                      .takes = {context().name_of(id), daily, account.asked, account.refused, 0, left},
                      .standing = dealings.standing,
                      .trouble = copies_.obstacle(id)});
    if (const signals::Edition* edition = copies_.edition(id)) {
      std::tie(partner.applied, partner.borrowing) = std::tie(edition->applied, edition->borrowing);
      if (!partner.trouble && (dealings.trouble == Why::quota || dealings.trouble == Why::bad_proof))
        partner.trouble = dealings.trouble;
      if (!partner.trouble && copies_.offer(id).is_incomplete) partner.trouble = Why::incomplete;
    }
    if (!core_.replica().local().is_muted(id)) warn_of_partner(partner, status.warnings);
  }
  return status;
}

}  // namespace soden
