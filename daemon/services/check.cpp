#include "daemon/services/check.hpp"

#include <fmt/format.h>

#include "daemon/risk/allowlist.hpp"
#include "daemon/services/asking.hpp"
#include "daemon/services/signals.hpp"

namespace soden::service {
namespace {

bool are_unread(std::span<const Person> people, const CheckOptions& options) {
  return !people.empty() && people.front().empty() && !std::ranges::binary_search(options.incomplete, 0U);
}

void note_unasked(const Node& node, const Found& found, const CheckOptions& options, Answers& answers) {
  if (options.inquiry) answers.spent = spent_by(options.inquiry.get(), node);
  if (found.unasked.empty()) return;
  answers.unasked = unasked_in(found, node, options.inquiry.get());
  for (std::size_t first = 0; first < answers.unasked.size();) {
    const std::size_t person = answers.unasked[first].person;
    const std::size_t count = answers.unasked_about(person).size();
    if (count > options.freshness.max_unasked) answers.too_many_unasked.push_back(person);
    first += count;
  }
}

Answers find_matches(const Node& node, std::span<const Person> people, const CheckOptions& options,
                     WallTime now) {
  // The state is taken before the search, so the search sees at least what it says.
  Answers answers{.sync_state = node.sync_state(), .incomplete = options.incomplete};
  const SyncState& state = *answers.sync_state;
  for (const LenderSyncState& lender : state.lenders) {
    if (!lender.muted && state.is_stale(lender, now, options.freshness.epsilon))
      answers.stale.push_back(lender.name);
  }
  if (are_unread(people, options)) {
    answers.doubt = state.doubt.value_or(Doubt::not_admitted);
  } else if (options.at_least && !state.has_reached(*options.at_least)) {
    answers.doubt = Doubt::clock_not_reached;
  }
  if (answers.doubt) {
    answers.matches.resize(people.size());
    return answers;
  }

  Found found = node.finder().find(people, day_of(now));
  answers.matches = std::move(found.matches);
  note_unasked(node, found, options, answers);
  answers.doubt = state.doubt_at(now);
  if (answers.doubt) return answers;
  if (found.unknown_marking) {
    answers.doubt = Doubt::unknown_marking;
  } else if (found.incomplete) {
    answers.doubt = Doubt::catching_up;
  } else if (options.freshness.mode == Mode::sync && !answers.stale.empty()) {
    answers.doubt = Doubt::stale_lenders;
  }
  return answers;
}

/// Notes in each match whether it is allowed, or came in a surge.
void qualify_matches(const Node& node, const DecisionConfig& config, Answers& answers,
                     std::span<const Person> people, Day today) {
  std::unique_ptr<Snapshot> store;
  std::shared_ptr<const Finder::View> view;
  for (std::size_t person = 0; person < people.size(); ++person) {
    for (Match& match : answers.matches[person]) {
      if (!store) {
        store = node.store().read();
        view = node.finder().view();
      }
      const auto subjects = risk::subjects_of(people[person][match.identifier], view->markers);
      if (config.has_allowances) match.allowed = risk::allowlist::allowed_until(*store, subjects, today);
      const Member* lender = view->roster->find_named(match.lender);
      if (!config.surge_rule.holds || lender == nullptr || match.lender == config.own_lender) continue;
      const auto covers_all = [&](const risk::Surge& surge) {
        return surge.lender == lender->id && surge.covers_all;
      };
      const auto is_in_surge = [&](const risk::Subject& subject) {
        return risk::surge::includes(*store, lender->id, subject.mark);
      };
      match.in_surge = std::ranges::any_of(config.surges, covers_all) || is_in_surge({match.mark}) ||
                       std::ranges::any_of(subjects, is_in_surge);
    }
  }
}

risk::Ruling ruling_on(const DecisionConfig& config, const Answers& answers, std::size_t person) {
  risk::Evidence evidence = answers.evidence_on(person);
  const auto decide = [&](const Matches& matches) {
    evidence.matches = matches;
    if (config.model)
      evidence.risk = config.model->risk(matches, config.own_lender, evidence.today, evidence.signals);
    return risk::decide(config.policy, evidence);
  };
  const Matches& all = answers.matches[person];
  risk::Ruling ruling = decide(all);
  const auto first = std::ranges::find_if(all, &Match::in_surge);
  if (first == all.end()) return ruling;
  ruling.reasons.push_back(
      phrase("in_surge", "a listing came in a surge that has not been accepted ({})", first->lender));
  Matches accepted;
  std::ranges::remove_copy_if(all, std::back_inserter(accepted), &Match::in_surge);
  if (ruling.decision == risk::Decision::deny && decide(accepted).decision != risk::Decision::deny)
    ruling.decision = risk::Decision::review;
  return ruling;
}

void apply_policy(const DecisionConfig& config, Answers& answers) {
  std::optional<risk::Ruling> usual;
  answers.rulings.reserve(answers.matches.size());
  for (std::size_t person = 0; person < answers.matches.size(); ++person) {
    const bool is_usual = answers.matches[person].empty() && answers.is_uniform();
    if (is_usual && !usual) usual = ruling_on(config, answers, person);
    is_usual ? answers.rulings.push_back(*usual)
             : answers.rulings.push_back(ruling_on(config, answers, person));
  }
}

void record_check(const Node& node, const DecisionConfig& config, const Answers& answers,
                  std::span<const Person> people, const risk::Actor& actor) {
  risk::AuditEntry entry{
      actor, "check", {{"clock", answers.sync_state->clock()}, {"policy", config.policy.id()}}};
  const Markers markers = node.markers();
  for (std::size_t person = 0; person < people.size(); ++person) {
    auto& group = entry.marks[fmt::format("{}_{}", name_of(answers.verdict(person)),
                                          name_of(answers.rulings[person].decision))];
    for (const Identifier& identifier : people[person]) {
      const risk::Subjects subjects = risk::subjects_of(identifier, markers);
      if (!subjects.empty()) group.push_back(subjects.back().mark);
    }
  }
  node.record_later(std::move(entry));
}

void count_verdicts(CheckStats& stats, const Answers& answers) {
  const std::size_t unmatched =
      std::ranges::count_if(answers.matches, [](const Matches& one) { return one.empty(); });
  const auto count = [&](Verdict verdict, std::size_t people) {
    if (people > 0) stats.verdicts.at(static_cast<std::size_t>(verdict)) += people;
  };
  std::size_t unknown = answers.doubt ? unmatched : 0;
  if (!answers.doubt && !(answers.incomplete.empty() && answers.too_many_unasked.empty())) {
    for (std::size_t person = 0; person < answers.matches.size(); ++person) {
      if (answers.verdict(person) == Verdict::unknown) ++unknown;
    }
  }
  count(Verdict::unknown, unknown);
  count(Verdict::clear, unmatched - unknown);
  count(Verdict::listed, answers.matches.size() - unmatched);
}

}  // namespace

std::optional<Wait> wait_before_check(const CheckOptions& options) {
  if (!options.at_least) return std::nullopt;
  return Wait{[clock = *options.at_least](const SyncState& state) { return state.has_reached(clock); },
              options.timeout};
}

std::optional<Wait> ask_listers(Node& node, std::span<const Person> people, CheckOptions& options) {
  if (!options.at_least || node.sync_state()->has_reached(*options.at_least))
    options.inquiry = begin_inquiry(node, people);
  if (options.wants_rulings && node.has_signals())
    options.signal_inquiry = begin_signal_inquiry(node, people, options.applied);
  if (!options.has_asked()) return std::nullopt;
  const auto is_over = [lists = options.inquiry, counts = options.signal_inquiry](const SyncState&) {
    return (!lists || lists->is_done()) && (!counts || counts->is_done());
  };
  return Wait{is_over, std::max(options.inquiry ? options.inquiry->patience() : 0s,
                                options.signal_inquiry ? options.signal_inquiry->patience() : 0s)};
}

Answers check(const Node& node, std::span<const Person> people, const CheckOptions& options,
              const risk::Actor& actor) {
  const auto start = std::chrono::steady_clock::now();
  const WallTime now = node.now();
  Answers answers = find_matches(node, people, options, now);
  answers.time = now;
  if (options.signal_inquiry) answers.signals = signals_in(*options.signal_inquiry, *answers.sync_state);
  const auto& config = answers.config = node.decision_config();
  if (config->has_allowances || config->surge_rule.holds)
    qualify_matches(node, *config, answers, people, day_of(now));
  if (options.wants_rulings || config->audit_checks) apply_policy(*config, answers);
  if (config->audit_checks && !people.empty() && !are_unread(people, options))
    record_check(node, *config, answers, people, actor);
  count_verdicts(node.check_stats, answers);
  node.check_stats.count_lookup(
      std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
  return answers;
}

std::optional<Doubt> doubt_of(const Node& node, const Freshness& freshness) {
  return find_matches(node, {}, {freshness}, node.now()).doubt;
}

}  // namespace soden::service
