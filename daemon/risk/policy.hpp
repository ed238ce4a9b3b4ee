#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/replica/match.hpp"
#include "daemon/risk/signal_counts.hpp"
#include "keys/phrase.hpp"

namespace soden::risk {

/// In order of severity.
enum class Decision { allow, review, deny };
[[nodiscard]] std::string_view name_of(Decision decision);

/// One condition of a policy. docs/policy.md says what each field means to a user.
struct Rule {
  /// What the rule looks at.
  enum class Sort { listings, stale_lenders, risk, applied, borrowing, signals_unasked };

  std::string name;
  /// For people. The lenders or figure behind it are added.
  std::string reason;
  Sort sort = Sort::listings;
  double points = 0;

  // Which listings count. An empty one takes any.
  std::vector<std::string> categories;
  std::vector<Kind> kinds;
  std::optional<bool> same_person;
  std::optional<bool> disputed;
  std::optional<bool> stale;
  std::optional<std::chrono::days> min_age;
  std::optional<std::chrono::days> max_age;

  // The whole of a band must be within these.
  std::optional<std::uint64_t> min_amount;
  std::optional<std::uint64_t> max_amount;
  std::optional<std::uint64_t> min_days_past_due;
  std::optional<std::uint64_t> max_days_past_due;
  /// If it is empty, a rule that names categories takes only what is still owed.
  std::optional<bool> settled;
  std::optional<std::chrono::days> settled_within;
  /// How many lenders must have such a listing or signal, or be stale or unasked.
  std::size_t min_lenders = 1;
  double min_risk = 0;
  /// An index into `SignalCounts::windows`.
  std::size_t window = SignalCounts::windows.size() - 1;

  [[nodiscard]] bool is_about_signals() const { return sort >= Sort::applied; }
};

/// When a decision is reached: by either of the two ways that are set.
struct Threshold {
  /// Any `any` of these rules, which are indexes.
  std::vector<std::size_t> of;
  std::size_t any = 1;
  std::optional<double> score;
};

/// A rule's reason, which has a code if it is one of the default policy's. A lender's own words have none.
[[nodiscard]] Phrase reason_of(const Rule& rule);

struct Policy {
  std::vector<Rule> rules;
  Threshold deny;
  Threshold review;
  /// Never `allow`.
  Decision on_unknown = Decision::review;
  /// By lender. The rest weigh 1, and one that weighs 0 counts for nothing.
  std::map<std::string, double, std::less<>> weights;
  /// Those that rules may name beside the three of every consortium.
  std::vector<std::string> added_categories;
  /// The whole policy as TOML, with no comments.
  std::string text;

  [[nodiscard]] double weight_of(std::string_view lender) const;
  /// A short hash of `text`.
  [[nodiscard]] std::string id() const;
};

/// All that is known of one applicant.
struct Evidence {
  std::span<const Match> matches;
  std::span<const std::string> stale;
  /// Why listings may be missing. Empty if none can be.
  std::string_view doubt;
  Day today;
  /// The learned chance of not repaying, for someone whom another lender lists or has signals of.
  std::optional<double> risk;
  SignalCounts signals;
  /// How many lenders' signals may be missing from those.
  std::size_t signals_unasked = 0;
};

struct Ruling {
  Decision decision = Decision::allow;
  double score = 0;
  /// One for each rule that holds, in the policy's order, and then any for the allowlist and for doubt.
  std::vector<Phrase> reasons;
  /// As in the evidence.
  std::optional<double> risk;

  bool operator==(const Ruling&) const = default;
};

/// Allowlisted and protective matches count for no rule, and the latter make it at least `review`. Under
/// doubt the decision is at least `on_unknown`, even for someone who is listed, since a graver listing may be
/// among those missing.
[[nodiscard]] Ruling decide(const Policy& policy, const Evidence& evidence);

/// What told against an applicant.
struct Grounds {
  Matches listings;
  bool by_risk = false;
  /// Listings may have been missing.
  bool in_doubt = false;
  bool by_applications = false;
  bool by_borrowing = false;
};

/// The evidence behind each rule that holds, but for those that only speak in the applicant's favour.
[[nodiscard]] Grounds grounds_of(const Policy& policy, const Evidence& evidence);

}  // namespace soden::risk
