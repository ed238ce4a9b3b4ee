#include "simulations/engine/signals_judge.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/signals/copies.hpp"

namespace soden::sim {
namespace {

using SignalKind = SignalsJudge::Event::Kind;

bool takes_back(const SignalsJudge::Event& later, const SignalsJudge::Event& signal) {
  return later.kind == SignalKind::all_forgotten ||
         (later.person == signal.person &&
          (later.kind == SignalKind::erased ||
           (later.kind == SignalKind::repaid && signal.kind == SignalKind::borrowed)));
}

}  // namespace

SignalsJudge::Event& SignalsJudge::begin(const Host& host, Event::Kind kind, PersonId person) {
  return lenders_[host.name()].events.emplace_back(
      Event{kind, person, scheduler_.now(), {}, host.wall(), host.wall()});
}

void SignalsJudge::acknowledge(const Host& host, Event& event) const {
  event.ended = scheduler_.now();
  event.earliest = std::min(event.earliest, host.wall());
  event.latest = std::max(event.latest, host.wall());
}

void SignalsJudge::note_new_disk(const Host& host, bool is_noticed) {
  for (Event& event : lenders_[host.name()].events) {
    event.may_be_lost = true;
    event.lost_unseen |= !is_noticed;
  }
}

SignalsJudge::Question SignalsJudge::question_at(const Host& host) const {
  Question question{scheduler_.now(), host.wall()};
  for (const LenderSyncState& lender : host.node().sync_state()->lenders) {
    if (lender.gives_signals && lender.name != host.name()) question.lenders.insert(lender.name);
  }
  return question;
}

void SignalsJudge::bound(const Host& host, const Question& question, const Lender& lender, PersonId person,
                         risk::SignalCounts& least, risk::SignalCounts& most) const {
  const auto& events = lender.events;
  const auto has_arrived = [&](const Event& event) {
    return event.ended && *event.ended + signals::Copies::freshness <= question.at && !lender.was_cloned;
  };
  const auto youngest = [&](const Event& event) {
    return event.ended ? std::min(question.wall, host.wall()) - event.latest : 0s;
  };
  const auto oldest = [&](const Event& event) {
    return std::max(question.wall, host.wall()) - event.earliest + 1min;
  };
  risk::SignalCounts must;
  risk::SignalCounts may;
  for (auto event = events.begin(); event != events.end(); ++event) {
    if (event->person != person || event->kind > SignalKind::borrowed) continue;
    const bool is_gone = std::any_of(event, events.end(), [&](const Event& later) {
      return takes_back(later, *event) && event->ended && *event->ended <= later.began &&
             has_arrived(later) && !later.may_be_lost;
    });
    const bool stands =
        has_arrived(*event) && !event->lost_unseen &&
        std::none_of(event, events.end(), [&](const Event& later) { return takes_back(later, *event); });
    if (event->kind == SignalKind::borrowed) {
      if (!is_gone) may.borrowing = 1;
      // A lender says that it has lost some only for as long as an application would count.
      if (stands && (!event->may_be_lost || oldest(*event) < 28 * 24h)) must.borrowing = 1;
      continue;
    }
    for (std::size_t window = 0; window < may.applied.size(); ++window) {
      const Duration span = risk::SignalCounts::windows.at(window);
      if (!is_gone && youngest(*event) < span) may.applied.at(window) = 1;
      // A later application takes its place. Clocks may be a day out either way.
      const auto is_within = [&](const Event& later) {
        return later.kind != SignalKind::applied || later.person != person ||
               (oldest(later) < std::min<Duration>(span, 29 * 24h) && youngest(later) > -23h);
      };
      if (stands && std::all_of(event, events.end(), is_within)) must.applied.at(window) = 1;
    }
  }
  least += must;
  most += may;
}

void SignalsJudge::examine(const Host& host, const Question& question, PersonId person,
                           const PersonSignals& seen) const {
  const Question now = question_at(host);
  risk::SignalCounts least;
  risk::SignalCounts most;
  for (const auto& [name, lender] : lenders_) {
    const auto named = std::ranges::find(seen.unasked, name, &Unasked::lender);
    if (name == host.name() || (named != seen.unasked.end() && named->why != Why::incomplete)) continue;
    const bool is_owed =
        named == seen.unasked.end() && question.lenders.contains(name) && now.lenders.contains(name);
    risk::SignalCounts unowed;
    bound(host, question, lender, person, is_owed ? least : unowed, most);
  }
  const auto hold = [&](std::string_view what, unsigned count, unsigned low, unsigned high) {
    if (count < low || count > high)
      accuse_(fmt::format("{} counts {} lenders for person {} ({}), where {} to {} is right", host.name(),
                          count, person, what, low, high));
  };
  constexpr std::array names{"in the hour", "in the day", "in the week", "in 30 days"};
  for (std::size_t window = 0; window < names.size(); ++window)
    hold(names.at(window), seen.counts.applied.at(window), least.applied.at(window), most.applied.at(window));
  hold("borrowing", seen.counts.borrowing, least.borrowing, most.borrowing);
}

void SignalsJudge::on_sent(const Host& host, const std::string& peer, const Word& word) {
  const auto* answer = std::get_if<Answer>(&word);
  const auto* sync = std::get_if<SignalSync>(&word);
  const auto step = sync != nullptr ? signals::decode_step(*sync) : std::nullopt;
  const auto* delivery = step ? std::get_if<signals::Delivery>(&*step) : nullptr;
  const bool gives =
      delivery != nullptr ? !delivery->offer.keys.empty() : answer != nullptr && !answer->evaluations.empty();
  if (gives && !(lenders_[host.name()].has_opted_in && lenders_[peer].has_opted_in))
    accuse_(
        fmt::format("{} gives signals to {}, though one of them has never taken part", host.name(), peer));
  if (delivery == nullptr) return;
  for (const voprf::Element& key : delivery->offer.keys) {
    // Its clock may have been a day behind at first.
    if (host.wall() - keys_offered_.try_emplace(key, host.wall()).first->second > 31 * 24h)
      accuse_(fmt::format("{} has kept a key of its signals for over 30 days", host.name()));
  }
}

void SignalsJudge::search_disk(const Host& host) const {
  if (host.node().has_signals()) return;
  for (const Table rows : host.disk().read()->tables()) {
    if (rows == table::own_signals || rows == table::signal_states || rows.kind == table::signals(0).kind)
      accuse_(fmt::format("{} takes no part in signals, and keeps some", host.name()));
  }
}

}  // namespace soden::sim
