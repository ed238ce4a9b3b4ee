#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/core/sync_state.hpp"
#include "daemon/guard/asks.hpp"
#include "daemon/risk/policy.hpp"

namespace soden {

struct DecisionConfig;

enum class Verdict { clear, listed, unknown };

inline std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::clear ? "clear" : verdict == Verdict::listed ? "listed" : "unknown";
}

/// A guarded list that may have a person, for all that this node could find out.
struct Unasked {
  std::size_t person = 0;
  std::string lender;
  Why why = Why::refused;
};

/// What other lenders' signals say of one person.
struct PersonSignals {
  risk::SignalCounts counts;
  /// The lenders whose signals may be missing from those.
  std::vector<Unasked> unasked;
  /// For someone who applied: whether that is on disk here, and on its way to the members.
  std::optional<bool> is_published;
};

/// The answers for a batch of people, in order.
struct Answers {
  std::shared_ptr<const SyncState> sync_state;
  std::vector<std::string> stale;
  /// Why those without a match are `unknown`, if they are.
  std::optional<Doubt> doubt;
  std::vector<Matches> matches;
  /// What the policy makes of each. Empty unless they were asked for.
  std::vector<risk::Ruling> rulings;

  /// The people of whom an identifier was left out as unreadable, ascending.
  std::vector<std::size_t> incomplete;
  /// By person.
  std::vector<Unasked> unasked;
  /// The people with more of those than the check tolerates, ascending.
  std::vector<std::size_t> too_many_unasked;
  /// By person, if the lender takes part and they were asked for.
  std::vector<PersonSignals> signals;
  /// The quota that the answers took, by lender.
  std::map<std::string, std::uint64_t> spent;
  /// What decided them, and when.
  std::shared_ptr<const DecisionConfig> config;
  WallTime time;
  /// By person, once some have been recorded. 0 for those that were not.
  std::vector<std::uint64_t> check_ids;

  [[nodiscard]] std::span<const Unasked> unasked_about(std::size_t person) const {
    return {std::ranges::lower_bound(unasked, person, {}, &Unasked::person),
            std::ranges::upper_bound(unasked, person, {}, &Unasked::person)};
  }

  /// Whether all who have no match get the same answer.
  [[nodiscard]] bool is_uniform() const {
    return incomplete.empty() && unasked.empty() && too_many_unasked.empty() && signals.empty();
  }
  [[nodiscard]] std::optional<Doubt> doubt_about(std::size_t person) const {
    if (doubt) return doubt;
    if (std::ranges::binary_search(incomplete, person)) return Doubt::invalid_identifier;
    if (std::ranges::binary_search(too_many_unasked, person)) return Doubt::unasked_lenders;
    return std::nullopt;
  }
  /// All that the policy goes by, but for the learned risk.
  [[nodiscard]] risk::Evidence evidence_on(std::size_t person) const {
    const auto why = doubt_about(person);
    risk::Evidence evidence{matches[person], stale, why ? explain(*why) : "", day_of(time)};
    if (signals.empty()) return evidence;
    evidence.signals = signals[person].counts;
    evidence.signals_unasked = signals[person].unasked.size();
    return evidence;
  }
  [[nodiscard]] Verdict verdict(std::size_t person) const {
    if (!matches[person].empty()) return Verdict::listed;
    return doubt_about(person) ? Verdict::unknown : Verdict::clear;
  }
  /// How many different lenders list the person.
  [[nodiscard]] std::size_t lenders(std::size_t person) const { return lenders_among(matches[person]); }
};

}  // namespace soden
