#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "daemon/replica/match.hpp"
#include "daemon/risk/signal_counts.hpp"
#include "daemon/store/store.hpp"

namespace soden::risk {

/// What the score looks at in an applicant, such as "category=fraud".
using Traits = std::set<std::string>;
/// Empty unless there are signals, or a match that is another lender's than `self`, and neither allowlisted
/// nor protective.
[[nodiscard]] Traits traits_of(std::span<const Match> matches, std::string_view self, Day today,
                               const SignalCounts& signals = {});

/// Keeps those of today's matches that `self` could have had from others on `day`: listed on an earlier day,
/// and not yet expired. What came later must not leak in, so none is disputed or settled later, and
/// `same_person` stays only where both of its listings do.
[[nodiscard]] Matches as_of(Day day, Matches matches, std::string_view self);

/// A naive Bayes estimate of the chance that an applicant with listings or signals does not repay.
///
/// Every trait of an applicant with neither would say the same thing, and naive Bayes would count it over
/// and over. So the traits are learned and weighed among the others alone, with add-one smoothing.
class Model {
 public:
  struct Count {
    std::uint64_t repaid = 0;
    std::uint64_t unpaid = 0;

    [[nodiscard]] std::uint64_t all() const { return repaid + unpaid; }
    bool operator==(const Count&) const = default;
  };

  /// Counts past applications, and keeps nothing else of them.
  class Learner {
   public:
    void add(const Traits& traits, bool repaid);
    /// Throws Error `too_few_outcomes` unless some listed applicants repaid and some did not.
    [[nodiscard]] Model fit(WallTime now) const;

   private:
    std::map<std::string, Count> counts_{{"all", {}}, {"listed", {}}};
  };

  /// Empty if there are no traits, or there are only signals and it has learned from nobody like that.
  [[nodiscard]] std::optional<double> risk(const Traits& traits) const;
  [[nodiscard]] std::optional<double> risk(std::span<const Match> matches, std::string_view self, Day today,
                                           const SignalCounts& signals = {}) const {
    return risk(traits_of(matches, self, today, signals));
  }

  /// By trait, such as "category=fraud". "all" and "listed" are the totals.
  [[nodiscard]] const std::map<std::string, Count>& counts() const { return counts_; }
  [[nodiscard]] WallTime trained() const { return trained_; }

  /// Keeps the one that it replaces.
  void save(Transaction& store) const;
  /// Puts that one back, once. Throws Error `nothing_to_undo`.
  static void restore_earlier(Transaction& store);
  static std::optional<Model> load(Snapshot& store);

 private:
  WallTime trained_;
  std::map<std::string, Count> counts_;
};

}  // namespace soden::risk
