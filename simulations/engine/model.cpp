#include "simulations/engine/model.hpp"

#include <boost/range/adaptor/reversed.hpp>

namespace soden::sim {
namespace {

std::uint64_t reach_of(const Feed& feed, Incarnation incarnation) {
  const auto found = std::ranges::find(feed.lineage, incarnation, &Coverage::incarnation);
  return found == feed.lineage.end() ? 0 : found->seq;
}

/// Whether the feed has some or all of the request's effects, for all that the requester knows.
bool may_include(const Feed& feed, const Request& request) {
  return request.is_published() && reach_of(feed, request.head.incarnation) > request.past.head.seq;
}

}  // namespace

std::optional<Row> Request::row_of(PersonId person) const {
  if (is_undo) return std::nullopt;
  if (intent != Intent::replace) return row;
  const auto found = file.find(person);
  return found == file.end() ? std::nullopt : std::optional{found->second};
}

void LenderModel::record(Request request) {
  if (request.count == 1 && request.intent != Intent::replace) {
    singles_.emplace(request.first, requests_.size());
  } else {
    files_.push_back(requests_.size());
  }
  requests_.push_back(std::move(request));
}

void LenderModel::allow_loss() {
  losable_ = requests_.size();
  states_before_.clear();
}

void LenderModel::allow_return() {
  returnable_ = requests_.size();
  states_before_.clear();
}

std::vector<std::size_t> LenderModel::about(PersonId person) const {
  std::vector<std::size_t> found;
  for (const std::size_t position : files_) {
    const Request& request = requests_[position];
    if (request.intent == Intent::replace || person - request.first < request.count)
      found.push_back(position);
  }
  const std::ptrdiff_t files = std::ssize(found);
  const auto [first, last] = singles_.equal_range(person);
  for (auto single = first; single != last; ++single) found.push_back(single->second);
  std::ranges::inplace_merge(found, found.begin() + files);
  return found;
}

bool LenderModel::includes(const Feed& feed, const Request& request) {
  return request.acknowledged && reach_of(feed, request.head.incarnation) >= request.head.seq;
}

LenderModel::View LenderModel::past_of(std::size_t position, bool converged) const {
  return {requests_[position].past, position, converged};
}

bool LenderModel::is_in(const View& view, std::size_t position) const {
  const Request& request = requests_[position];
  if (position >= view.end) return false;
  if (request.is_published()) return may_include(view.feed, request);
  return view.converged && !request.node_forgot &&
         (view.end == requests_.size() || requests_[view.end].disk == request.disk);
}

bool LenderModel::has_seen(std::size_t later, std::size_t earlier, const View& view) const {
  const Request& request = requests_[earlier];
  const Feed& past = requests_[later].past;
  if (!is_in(past_of(later, view.converged), earlier)) return false;
  return !request.is_published() || includes(past, request) ||
         reach_of(past, request.head.incarnation) >= reach_of(view.feed, request.head.incarnation) ||
         requests_[later].head.incarnation == request.head.incarnation;
}

LenderModel::States LenderModel::apply(std::size_t position, PersonId person, const States& states) const {
  const Request& request = requests_[position];
  const std::optional<Row> row = request.row_of(person);
  const State listed{row, request.intent == Intent::add, request.epoch, false, request.has_source};
  States next;
  if (position < losable_) next.insert(State{});
  for (const State& state : states) {
    const bool may_be_live = state.listing && state.listing->expires >= request.today;
    const bool may_be_gone = !state.listing || state.listing->expires < request.latest_day;
    if (request.intent == Intent::remove) {
      next.insert(
          {.epoch = request.epoch, .held = request.changes_list() || state.held, .withdrawal = position});
    } else if (request.intent != Intent::replace) {
      next.insert(listed);
    } else if (!row) {
      const bool stays =
          state.listing && (state.by_hand || !may_be_live || state.has_source != request.has_source);
      next.insert(stays ? State{state.listing, state.by_hand, state.epoch, false, state.has_source}
                        : State{.epoch = state.epoch, .withdrawal = state.withdrawal});
    } else {
      if (may_be_live)
        next.insert(state.by_hand && !request.has_source ? State{state.listing, true, request.epoch}
                                                         : listed);
      if (state.held) next.insert(state);
      if (may_be_gone && (!state.held || request.overrides_holds)) next.insert(listed);
    }
  }
  return next;
}

LenderModel::States LenderModel::states_after(std::size_t position, const View& view, PersonId person) const {
  const Request& request = requests_[position];
  const bool is_whole = !request.is_published() || includes(view.feed, request);
  if (is_whole && request.intent == Intent::add) return apply(position, person, {State{}});

  const std::tuple key{position, person, view.converged};
  if (!states_before_.contains(key))
    states_before_.emplace(key, states_in(past_of(position, view.converged), person));
  const States& before = states_before_.at(key);
  States states = apply(position, person, before);
  if (!is_whole) states.insert(before.begin(), before.end());
  return states;
}

LenderModel::States LenderModel::join(const States& earlier, const std::vector<std::size_t>& tips,
                                      std::size_t later_tip, const std::vector<std::size_t>& history,
                                      const View& view, PersonId person) const {
  const auto tips_have_seen = [&](std::size_t position) {
    return std::ranges::any_of(
        tips, [&](std::size_t tip) { return tip == position || has_seen(tip, position, view); });
  };
  // Only a node that remembers its own requests knows that they came after those which it had lost.
  bool is_ordered = std::ranges::none_of(tips, [&](std::size_t tip) { return requests_[tip].may_be_lost; });
  std::vector<std::size_t> since;
  for (const std::size_t position : history) {
    if (position > later_tip || tips_have_seen(position)) continue;
    const Request& request = requests_[position];
    is_ordered &= position > tips.back() && !request.node_forgot &&
                  (!request.is_published() || includes(view.feed, request));
    since.push_back(position);
  }

  // The earlier branch may have been met in steps, one of which ended in a withdrawal that it has since
  // undone.
  const bool may_have_yielded = std::ranges::any_of(history, [&](std::size_t position) {
    return requests_[position].intent == Intent::remove && position < later_tip &&
           !has_seen(later_tip, position, view);
  });

  const bool has_short_addition = std::ranges::any_of(since, [&](std::size_t position) {
    return requests_[position].intent == Intent::add && requests_[position].row.expires < last_day;
  });

  States joined;
  const auto let_withdrawal_stand = [&](const State& withdrawn, const State& other) {
    joined.insert(withdrawn);
    if (other.listing && other.epoch > withdrawn.epoch && told_of_newer_mark_key) {
      joined.insert({other, {other.listing, other.by_hand, other.epoch, true}});
    }
    if (!withdrawn.held && other.listing && !other.by_hand) joined.insert(other);
  };
  for (const State& late : states_after(later_tip, view, person)) {
    for (const State& early : earlier) {
      const bool early_withdrew = early.withdrawal && !has_seen(later_tip, *early.withdrawal, view);
      const bool late_withdrew = late.withdrawal && !tips_have_seen(*late.withdrawal);
      if (early_withdrew) let_withdrawal_stand(early, late);
      if (late_withdrew) let_withdrawal_stand(late, early);
      if (early_withdrew || late_withdrew) continue;

      States in_order{early};
      for (const std::size_t position : since) in_order = apply(position, person, in_order);
      joined.merge(in_order);
      const bool is_across_keys =
          early.listing && late.listing &&
          (early.epoch != late.epoch ||
           (late.by_hand && late.epoch > 0 && requests_[later_tip].intent == Intent::replace));
      // A replacing import passes over whoever is held back or listed by hand at its own node.
      const bool was_passed_over =
          requests_[later_tip].intent == Intent::replace && (late.by_hand || late.held) && !early.by_hand;
      const auto missed_its_mark = [&](std::size_t position) {
        return requests_[position].intent == Intent::remove && requests_[position].epoch < early.epoch;
      };
      if (may_have_yielded || (told_of_newer_mark_key && std::ranges::any_of(since, missed_its_mark)))
        joined.insert(early);
      // An addition that an earlier step of the merge has undone is not made again.
      const auto is_undone = [&](std::size_t position) {
        const auto undoes = [&](std::size_t other) {
          return requests_[other].intent == Intent::remove && !has_seen(position, other, view) &&
                 has_seen(later_tip, other, view);
        };
        return requests_[position].intent == Intent::add &&
               ((late.withdrawal && !has_seen(position, *late.withdrawal, view)) ||
                std::ranges::any_of(history, undoes));
      };
      if (std::ranges::any_of(since, is_undone)) joined.insert(late);
      // Which of two listings stands depends on whether one had expired by the time that they met.
      const auto is_short = [](const State& state) {
        return state.listing && state.listing->expires < last_day;
      };
      const bool may_have_expired =
          has_short_addition || (early.by_hand && is_short(early)) || (late.by_hand && is_short(late));
      // Once a source has dropped a listing, nothing shows that an earlier file of it had taken that over.
      const bool may_have_left = requests_[later_tip].has_source && early.by_hand && !late.listing;
      if (!is_ordered || may_have_left || is_across_keys || was_passed_over || may_have_expired)
        joined.insert({early, late});
    }
  }
  return joined;
}

LenderModel::States LenderModel::states_in(const View& view, PersonId person) const {
  std::vector<std::size_t> history = about(person);
  std::erase_if(history, [&](std::size_t position) { return !is_in(view, position); });
  // A request that changed nothing binds no history that its node could not have known of: a lost one, or a
  // clone's.
  const auto is_blind = [&, all = history](std::size_t position) {
    return !requests_[position].is_published() && std::ranges::any_of(all, [&](std::size_t other) {
      return other < position &&
             (requests_[other].may_be_lost || requests_[other].disk == requests_[position].disk) &&
             !has_seen(position, other, view);
    });
  };
  if (view.converged) std::erase_if(history, is_blind);

  std::vector<std::size_t> tips;
  for (const std::size_t position : boost::adaptors::reverse(history)) {
    if (std::ranges::none_of(tips, [&](std::size_t tip) { return has_seen(tip, position, view); }))
      tips.insert(tips.begin(), position);
  }
  if (tips.empty()) return {State{}};
  States states = states_after(tips.front(), view, person);
  for (auto tip = tips.begin() + 1; tip != tips.end(); ++tip)
    states = join(states, {tips.begin(), tip}, *tip, history, view, person);

  // Once a later file has overruled one lost branch's withdrawal, nothing holds off another's addition.
  const bool is_listed =
      std::ranges::any_of(states, [](const State& state) { return state.listing.has_value(); });
  for (const std::size_t position : tips.size() > 1 && is_listed ? history : std::vector<std::size_t>{}) {
    const auto was_blind_to_it = [&](std::size_t other) {
      return other > position && requests_[other].intent == Intent::remove &&
             requests_[other].disk != requests_[tips.back()].disk && !has_seen(other, position, view);
    };
    if (requests_[position].intent == Intent::add && !has_seen(tips.back(), position, view) &&
        std::ranges::any_of(history, was_blind_to_it))
      states.merge(states_after(position, view, person));
  }

  const auto is_withdrawn = [](const State& state) { return state.withdrawal.has_value(); };
  if (tips.front() < returnable_ || (told_of_guess && !std::ranges::all_of(states, is_withdrawn))) {
    for (const std::size_t position : history) {
      for (const State& state : states_after(position, view, person)) {
        if (state.listing) states.insert(state);
      }
    }
  }
  return states;
}

Expectation LenderModel::expect(const Feed& feed, PersonId person, Day today, Day latest_day,
                                bool converged) const {
  if (is_unknown || feed.base < honest_from) return {true, ~0U};
  const View view{feed, requests_.size(), converged};
  Expectation expectation;
  for (const State& state : states_in(view, person)) {
    expectation.may_be_absent |= !state.listing || state.listing->expires < latest_day;
    if (state.listing && state.listing->expires >= today)
      expectation.categories |= 1U << state.listing->category;
  }
  for (const std::size_t position : about(person)) {
    if (is_in(view, position)) expectation.last = &requests_[position];
  }
  return expectation;
}

bool LenderModel::differs(const Feed& earlier, const Feed& later, PersonId person) const {
  return std::ranges::any_of(about(person), [&](std::size_t position) {
    const Request& request = requests_[position];
    return may_include(later, request) ? !includes(earlier, request) : may_include(earlier, request);
  });
}

bool LenderModel::last_listed(PersonId person) const {
  States states{State{}};
  for (const std::size_t position : about(person)) {
    if (requests_[position].acknowledged) states = apply(position, person, states);
  }
  return std::ranges::all_of(states, [](const State& state) { return state.listing.has_value(); });
}

}  // namespace soden::sim
