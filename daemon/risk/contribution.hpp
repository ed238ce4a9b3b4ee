#pragma once

#include <map>
#include <optional>

#include "daemon/replica/match.hpp"

namespace soden::risk {

/// Wilson's 95% interval for a share that was seen among `size`, which is above 0.
[[nodiscard]] std::pair<double, double> wilson_interval(double share, double size);

/// Some of this lender's past loans.
struct Loans {
  std::uint64_t repaid = 0;
  std::uint64_t unpaid = 0;
  double repaid_amount = 0;
  double unpaid_amount = 0;

  void add(bool was_repaid, double amount);
  [[nodiscard]] std::uint64_t all() const { return repaid + unpaid; }
  /// 0 of none.
  [[nodiscard]] double unpaid_share() const;
};

/// What each other member's list would have been worth to this lender.
struct Contributions {
  /// A member that flagged fewer gets no suggested weight.
  static constexpr std::uint64_t least_for_weight = 30;

  struct Lender {
    /// Whom it had listed before they applied, and those among them that no other member had.
    Loans flagged;
    Loans alone;
  };

  Loans all;
  /// By any member.
  Loans flagged;
  std::map<std::string, Lender> lenders;
  bool has_amounts = false;
  Day first_day = last_day;
  Day latest_day;

  /// `matches` are `as_of` the day.
  void add(Day day, bool repaid, std::optional<double> amount, const Matches& matches);

  /// For `[policy.weights]`: how far a member's precision is above the share of all loans that fail, where
  /// the best member has 1. It is 0 unless the whole of its interval is above.
  [[nodiscard]] std::optional<double> suggested_weight(const Lender& lender) const;
};

}  // namespace soden::risk
