#include "daemon/risk/policy.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "keys/crypto.hpp"

namespace soden::risk {
namespace {

template <class Items, class Item>
bool is_among(const Items& items, const Item& item) {
  return std::ranges::find(items, item) != items.end();
}

bool is_within(const std::optional<Band>& band, std::optional<std::uint64_t> least,
               std::optional<std::uint64_t> most) {
  return band ? band->is_within(least, most) : !least && !most;
}

bool fits(const Rule& rule, Facts facts, Day today) {
  const std::optional<Day> settled = facts.settled();
  const bool wants_settled =
      rule.settled.value_or(rule.settled_within || (settled && rule.categories.empty()));
  return wants_settled == settled.has_value() &&
         (!rule.settled_within || (settled && today - *settled <= *rule.settled_within)) &&
         is_within(facts.amount(), rule.min_amount, rule.max_amount) &&
         is_within(facts.days_past_due(), rule.min_days_past_due, rule.max_days_past_due);
}

bool fits(const Rule& rule, const Match& match, const Evidence& evidence) {
  // A listing may be dated tomorrow, by a lender east of Greenwich.
  const auto age = std::max(evidence.today - match.listed, std::chrono::days{0});
  return !match.allowed && !match.protective && fits(rule, match.facts, evidence.today) &&
         (rule.categories.empty() || is_among(rule.categories, match.category)) &&
         (rule.kinds.empty() || is_among(rule.kinds, match.kind)) &&
         rule.same_person.value_or(match.same_person) == match.same_person &&
         rule.disputed.value_or(match.disputed) == match.disputed &&
         (!rule.stale || *rule.stale == is_among(evidence.stale, match.lender)) &&
         age >= rule.min_age.value_or(age) && age <= rule.max_age.value_or(age);
}

/// An allowance does not end that: a victim whom others list wrongly is just who gets one.
bool needs_verifying(const Match& match, const Policy& policy) {
  return match.protective && policy.weight_of(match.lender) > 0;
}

/// The lenders that speak for a rule, each once.
std::vector<std::string_view> lenders_behind(const Rule& rule, const Policy& policy,
                                             const Evidence& evidence) {
  std::vector<std::string_view> lenders;
  const auto take = [&](std::string_view lender) {
    if (policy.weight_of(lender) > 0 && !is_among(lenders, lender)) lenders.push_back(lender);
  };
  if (rule.sort == Rule::Sort::stale_lenders) std::ranges::for_each(evidence.stale, take);
  for (const Match& match : evidence.matches) {
    if (rule.sort == Rule::Sort::listings && fits(rule, match, evidence)) take(match.lender);
  }
  return lenders;
}

/// Adds the rule's points and reason, if it holds.
bool apply(const Rule& rule, const Policy& policy, const Evidence& evidence, Ruling& ruling) {
  if (rule.sort == Rule::Sort::risk) {
    if (!evidence.risk || *evidence.risk < rule.min_risk) return false;
    ruling.score += rule.points;
    ruling.reasons.push_back(
        phrase("rule_on_risk", "{} ({:.0f}%)", reason_of(rule), std::nearbyint(100 * *evidence.risk)));
    return true;
  }
  if (rule.is_about_signals()) {
    const std::size_t count = rule.sort == Rule::Sort::applied     ? evidence.signals.applied.at(rule.window)
                              : rule.sort == Rule::Sort::borrowing ? evidence.signals.borrowing
                                                                   : evidence.signals_unasked;
    if (count < rule.min_lenders) return false;
    ruling.score += rule.points;
    ruling.reasons.push_back(phrase("rule_on_signals", "{} ({})", reason_of(rule),
                                    phrase("lenders", "{} lender{}", count, count == 1 ? "" : "s")));
    return true;
  }
  const auto lenders = lenders_behind(rule, policy, evidence);
  if (lenders.size() < rule.min_lenders) return false;
  for (const std::string_view lender : lenders) ruling.score += rule.points * policy.weight_of(lender);
  ruling.reasons.push_back(
      phrase("rule", "{} ({})", reason_of(rule), fmt::to_string(fmt::join(lenders, ", "))));
  return true;
}

bool is_reached(const Threshold& threshold, const std::vector<std::size_t>& holding, double score) {
  const std::size_t count =
      std::ranges::count_if(holding, [&](std::size_t rule) { return is_among(threshold.of, rule); });
  return count >= threshold.any || (threshold.score && score >= *threshold.score);
}

}  // namespace

std::string_view name_of(Decision decision) {
  return decision == Decision::allow ? "allow" : decision == Decision::review ? "review" : "deny";
}

Phrase reason_of(const Rule& rule) {
  static const std::array usual{
      phrase("person_listed", "this person is listed for default or fraud"),
      phrase("national_id_listed", "this national ID is listed for default or fraud"),
      phrase("identifier_listed", "an identifier is listed")};
  const auto* found = std::ranges::find(usual, rule.reason, &Phrase::text);
  return found != usual.end() ? *found : Phrase{rule.reason};
}

double Policy::weight_of(std::string_view lender) const {
  const auto found = weights.find(lender);
  return found == weights.end() ? 1 : found->second;
}

std::string Policy::id() const { return hex_of(hash_of(bytes_of(text))).substr(0, 16); }

Ruling decide(const Policy& policy, const Evidence& evidence) {
  Ruling ruling{.risk = evidence.risk};
  std::vector<std::size_t> holding;
  if (!evidence.matches.empty() || !evidence.stale.empty() || !evidence.signals.empty() ||
      evidence.signals_unasked > 0) {
    for (std::size_t rule = 0; rule < policy.rules.size(); ++rule) {
      if (apply(policy.rules[rule], policy, evidence, ruling)) holding.push_back(rule);
    }
    // The score is compared as it is shown, so that 0.7 + 0.1 reaches 0.8.
    ruling.score = std::round(ruling.score * 1000) / 1000 + 0.0;
  }
  if (is_reached(policy.review, holding, ruling.score)) ruling.decision = Decision::review;
  if (is_reached(policy.deny, holding, ruling.score)) ruling.decision = Decision::deny;

  for (const Match& match : evidence.matches) {
    if (needs_verifying(match, policy)) {
      ruling.decision = std::max(ruling.decision, Decision::review);
      ruling.reasons.push_back(phrase("needs_verifying",
                                      "the {} is listed as {}, so verify who is applying ({})",
                                      soden::name_of(match.kind), match.category, match.lender));
    }
    if (!match.allowed) continue;
    Phrase reason = phrase("allowed", "the {} is on the allowlist until {}", soden::name_of(match.kind),
                           format_day(*match.allowed));
    if (!is_among(ruling.reasons, reason)) ruling.reasons.push_back(std::move(reason));
  }
  if (!evidence.doubt.empty()) {
    ruling.decision = std::max(ruling.decision, policy.on_unknown);
    ruling.reasons.push_back(stock_phrase(evidence.doubt));
  }
  return ruling;
}

Grounds grounds_of(const Policy& policy, const Evidence& evidence) {
  Grounds grounds{.in_doubt = !evidence.doubt.empty()};
  std::vector<const Rule*> adverse;
  for (std::size_t index = 0; index < policy.rules.size(); ++index) {
    const Rule& rule = policy.rules[index];
    const bool counts =
        rule.points > 0 || is_among(policy.deny.of, index) || is_among(policy.review.of, index);
    if (Ruling scratch; !counts || !apply(rule, policy, evidence, scratch)) continue;
    if (rule.sort == Rule::Sort::listings) adverse.push_back(&rule);
    grounds.by_risk |= rule.sort == Rule::Sort::risk;
    grounds.in_doubt |= rule.sort == Rule::Sort::stale_lenders || rule.sort == Rule::Sort::signals_unasked;
    grounds.by_applications |= rule.sort == Rule::Sort::applied;
    grounds.by_borrowing |= rule.sort == Rule::Sort::borrowing;
  }
  for (const Match& match : evidence.matches) {
    const auto counts = [&](const Rule* rule) {
      return fits(*rule, match, evidence) && policy.weight_of(match.lender) > 0;
    };
    if ((grounds.by_risk && !match.allowed) || needs_verifying(match, policy) ||
        std::ranges::any_of(adverse, counts))
      grounds.listings.push_back(match);
  }
  return grounds;
}

}  // namespace soden::risk
