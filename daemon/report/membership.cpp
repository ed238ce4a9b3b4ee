#include "daemon/report/membership.hpp"

#include <cmath>

#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/report/chart.hpp"
#include "daemon/report/page.hpp"

namespace soden::report {
namespace {

using risk::Contributions;
using risk::Loans;

std::string whole_text(double number) {
  return fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(std::llround(number))));
}
std::string count_text(std::uint64_t count) { return whole_text(static_cast<double>(count)); }
std::string share_text(const Loans& loans) {
  return loans.all() == 0 ? "-" : fmt::format("{:.1f}%", 100 * loans.unpaid_share());
}

/// One length for each member.
struct Series {
  std::string_view name;
  std::string_view colour;
  std::function<double(const Contributions::Lender&)> value;
};

/// A row for each member and series, each labelled with its figure.
std::string bars_by_lender(const Contributions& worth, const std::string& title,
                           const std::vector<Series>& series, const Axis::Label& label, double shaded = 0) {
  double most = shaded;
  for (const auto& [name, lender] : worth.lenders) {
    for (const Series& one : series) most = std::max(most, one.value(lender));
  }
  const std::size_t rows = worth.lenders.size() * series.size();
  Chart chart{Axis::linear(title, most, label),
              {.high = static_cast<double>(rows)},
              static_cast<int>(60 + 30 * rows)};
  if (shaded > 0) chart.shade(0, shaded);
  double row = static_cast<double>(rows) + 0.5;
  for (const auto& [name, lender] : worth.lenders) {
    for (const Series& one : series) {
      const double value = one.value(lender);
      chart.span(fmt::format("{}{}: {}", name, one.name, label(value)), one.colour, 0, value, --row);
    }
  }
  return chart.html();
}

std::string summary_of(const Contributions& worth) {
  std::string text = fmt::format(
      "Other members had already listed {} of the {} borrowers who did not repay, and {} of the {} who did.",
      count_text(worth.flagged.unpaid), count_text(worth.all.unpaid), count_text(worth.flagged.repaid),
      count_text(worth.all.repaid));
  if (!worth.has_amounts) return text;
  return text +
         fmt::format(" Refusing them all would have saved up to {}, and turned away {} of good business.",
                     whole_text(worth.flagged.unpaid_amount), whole_text(worth.flagged.repaid_amount));
}

std::vector<std::vector<std::string>> table_of(const Contributions& worth) {
  std::vector<std::vector<std::string>> rows{
      {"Member", "Had listed", "Not repaid", "Precision", "Caught alone", "Wrong alone", "Suggested weight"}};
  for (const auto& [name, lender] : worth.lenders) {
    const auto weight = worth.suggested_weight(lender);
    rows.push_back({name, count_text(lender.flagged.all()), count_text(lender.flagged.unpaid),
                    share_text(lender.flagged), count_text(lender.alone.unpaid),
                    count_text(lender.alone.repaid), weight ? fmt::format("{}", *weight) : "too few"});
  }
  return rows;
}

void add_money(Page& page, const Contributions& worth) {
  page.section(
      "Money",
      "Saved is what was lent to listed borrowers who did not repay. Refused is what was lent to listed "
      "borrowers who did. A borrower whom two members listed counts for both, but not under alone.");
  const bool is_large = worth.flagged.unpaid_amount + worth.flagged.repaid_amount >= 1e8;
  const double unit = is_large ? 1e6 : 1;
  page.add(bars_by_lender(
      worth, is_large ? "Millions" : "Amount",
      {{", saved", colour::green, [&](const auto& lender) { return lender.flagged.unpaid_amount / unit; }},
       {", good business refused", colour::red,
        [&](const auto& lender) { return lender.flagged.repaid_amount / unit; }}},
      whole_text));
  std::vector<std::vector<std::string>> rows{
      {"Member", "Saved", "Good business refused", "Saved alone", "Refused alone"}};
  for (const auto& [name, lender] : worth.lenders) {
    rows.push_back({name, whole_text(lender.flagged.unpaid_amount), whole_text(lender.flagged.repaid_amount),
                    whole_text(lender.alone.unpaid_amount), whole_text(lender.alone.repaid_amount)});
  }
  page.table(rows);
}

}  // namespace

std::string membership_page(const Contributions& worth, const std::string& own_lender, Day today) {
  Page page{fmt::format("What membership is worth to {}", own_lender), "soden"};
  page.paragraph(
      fmt::format("{} loans from {} to {}, against the members' lists of {}.", count_text(worth.all.all()),
                  format_day(worth.first_day), format_day(worth.latest_day), format_day(today)),
      "note");
  page.paragraph(summary_of(worth), worth.flagged.unpaid_share() > worth.all.unpaid_share() ? "good" : "bad");
  page.table(table_of(worth));

  page.section(
      "Whose listings come true?",
      fmt::format(
          "Precision is the share of a member's listed borrowers who did not repay. "
          "A bar that ends near the shaded band, the {} of all loans that failed, is no better than chance.",
          share_text(worth.all)));
  page.add(bars_by_lender(
      worth, "Precision",
      {{"", colour::blue, [](const auto& lender) { return 100 * lender.flagged.unpaid_share(); }}},
      [](double value) { return fmt::format("{:.0f}%", value); }, 100 * worth.all.unpaid_share()));

  page.section("Who would be missed?",
               "The borrowers whom only that member had listed. Without it, the first would have got a "
               "loan and failed, and the second would have been spared a refusal.");
  page.add(bars_by_lender(worth, "Borrowers",
                          {{", did not repay", colour::green,
                            [](const auto& lender) { return static_cast<double>(lender.alone.unpaid); }},
                           {", repaid", colour::red,
                            [](const auto& lender) { return static_cast<double>(lender.alone.repaid); }}},
                          whole_text));
  if (worth.has_amounts) add_money(page, worth);

  page.section("Before you decide");
  page.list({fmt::format("A suggested weight says how far a member's precision is above chance, where the "
                         "best has 1. It is 0 if "
                         "chance could explain it, and needs {} listed borrowers.",
                         Contributions::least_for_weight),
             "Only a listing from before an application counts, and only if it still stands. So members that "
             "withdraw often look worse.",
             "Only approved loans have outcomes. What a member is worth in the applicants whom you already "
             "refuse is not here.",
             "Savings count the whole amount lent, as if nothing was recovered. Good business counts that "
             "too, not its interest."});
  return page.html();
}

}  // namespace soden::report
