#include "daemon/risk/contribution.hpp"

#include <cmath>
#include <set>

namespace soden::risk {

std::pair<double, double> wilson_interval(double share, double size) {
  const double spread = 1.96 * 1.96 / size;
  const double middle = (share + spread / 2) / (1 + spread);
  const double radius = std::sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
  return {middle - radius, middle + radius};
}

void Loans::add(bool was_repaid, double amount) {
  ++(was_repaid ? repaid : unpaid);
  (was_repaid ? repaid_amount : unpaid_amount) += amount;
}

double Loans::unpaid_share() const {
  return unpaid == 0 ? 0 : static_cast<double>(unpaid) / static_cast<double>(all());
}

void Contributions::add(Day day, bool repaid, std::optional<double> amount, const Matches& matches) {
  has_amounts |= amount.has_value();
  first_day = std::min(first_day, day);
  latest_day = std::max(latest_day, day);
  const double lent = amount.value_or(0);
  all.add(repaid, lent);
  std::set<std::string> names;
  for (const Match& match : matches) {
    if (!match.protective) names.insert(match.lender);
  }
  if (!names.empty()) flagged.add(repaid, lent);
  for (const std::string& name : names) {
    lenders[name].flagged.add(repaid, lent);
    if (names.size() == 1) lenders[name].alone.add(repaid, lent);
  }
}

std::optional<double> Contributions::suggested_weight(const Lender& lender) const {
  const auto excess_of = [&](const Loans& loans) {
    const bool tells =
        loans.all() >= least_for_weight &&
        wilson_interval(loans.unpaid_share(), static_cast<double>(loans.all())).first > all.unpaid_share();
    return tells ? loans.unpaid_share() - all.unpaid_share() : 0;
  };
  if (lender.flagged.all() < least_for_weight) return std::nullopt;
  const double excess = excess_of(lender.flagged);
  if (excess == 0) return 0;
  double best = 0;
  for (const auto& [name, other] : lenders) best = std::max(best, excess_of(other.flagged));
  return std::max(std::round(10 * excess / best), 1.0) / 10;
}

}  // namespace soden::risk
