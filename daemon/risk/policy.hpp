#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/replica/match.hpp"

namespace soden::risk {

/// In order of severity.
enum class Decision { allow, review, deny };
[[nodiscard]] std::string_view name_of(Decision decision);

/// One condition of a policy. docs/policy.md says what each field means to a user.
struct Rule {
  /// What the rule looks at.
  enum class Sort { listings, stale_lenders, risk };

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

  /// How many lenders must have such a listing, or be stale.
  std::size_t min_lenders = 1;
  double min_risk = 0;
};

/// When a decision is reached: by either of the two ways that are set.
struct Threshold {
  /// Any `any` of these rules, which are indexes.
  std::vector<std::size_t> of;
  std::size_t any = 1;
  std::optional<double> score;
};

struct Policy {
  std::vector<Rule> rules;
  Threshold deny;
  Threshold review;
  /// Never `allow`.
  Decision on_unknown = Decision::review;
  /// By lender. The rest weigh 1, and one that weighs 0 counts for nothing.
  std::map<std::string, double, std::less<>> weights;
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
  /// The learned chance of not repaying, for someone whom another lender lists.
  std::optional<double> risk;
};

struct Ruling {
  Decision decision = Decision::allow;
  double score = 0;
  /// One for each rule that holds, in the policy's order, and then any for the allowlist and for doubt.
  std::vector<std::string> reasons;
  /// As in the evidence.
  std::optional<double> risk;
};

/// Allowlisted matches count for no rule. Under doubt the decision is at least `on_unknown`, even for someone
/// who is listed, since a graver listing may be among those missing.
[[nodiscard]] Ruling decide(const Policy& policy, const Evidence& evidence);

/// What told against an applicant.
struct Grounds {
  Matches listings;
  bool by_risk = false;
  /// Listings may have been missing.
  bool in_doubt = false;
};

/// The evidence behind each rule that holds, but for those that only speak in the applicant's favour.
[[nodiscard]] Grounds grounds_of(const Policy& policy, const Evidence& evidence);

}  // namespace soden::risk
