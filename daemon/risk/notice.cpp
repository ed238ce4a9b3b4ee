#include "daemon/risk/notice.hpp"

#include <fmt/format.h>

#include "keys/error.hpp"

namespace soden::risk {
namespace {

class NoticeWriter {
 public:
  NoticeWriter(const Phrases& phrases, const NoticeOptions& options) : phrases_{phrases}, options_{options} {}

  [[nodiscard]] std::string notice(const CheckRecord& check) const {
    std::vector<std::string> grounds;
    for (const Match& match : check.grounds.listings) {
      // Unnamed, two lenders' like listings are one ground.
      if (std::string line = listing(match); std::ranges::count(grounds, line) == 0)
        grounds.push_back(std::move(line));
    }
    if (check.grounds.by_applications) grounds.push_back(word("applications"));
    if (check.grounds.by_borrowing) grounds.push_back(word("borrowing"));
    if (check.grounds.by_risk) grounds.push_back(word("risk"));
    if (check.grounds.in_doubt) grounds.push_back(word("unchecked"));
    if (grounds.empty()) grounds.push_back(word("policy"));
    return fill("text", fmt::arg("lender", word("lender").empty() ? options_.own_lender : word("lender")),
                fmt::arg("contact", word("contact")), fmt::arg("reference", check.reference),
                fmt::arg("check_id", check_id_text(check.id)),
                fmt::arg("date", date(day_of(check.time + options_.utc_offset))),
                fmt::arg("decision", word(name_of(check.decision))),
                fmt::arg("grounds", fmt::format("- {}", fmt::join(grounds, "\n- "))));
  }

 private:
  /// A category that has no phrase is its own.
  [[nodiscard]] std::string word(std::string_view key) const {
    const auto found = phrases_.find(key);
    return found != phrases_.end() ? found->second : std::string{key};
  }

  template <class... Values>
  [[nodiscard]] std::string fill(std::string_view key, const Values&... values) const {
    try {
      return fmt::format(fmt::runtime(word(key)), values...);
    } catch (const fmt::format_error&) {
      throw Error{"bad_config",
                  fmt::format("the notice's `{}` has a placeholder that means nothing there", key),
                  fmt::format("use {{{}}}, and write a brace itself twice",
                              fmt::join(std::array{values.name...}, "}, {"))};
    }
  }

  [[nodiscard]] std::string date(Day day) const {
    const std::chrono::year_month_day parts{day};
    return fill("date", fmt::arg("day", fmt::format("{:02}", unsigned{parts.day()})),
                fmt::arg("month", fmt::format("{:02}", unsigned{parts.month()})),
                fmt::arg("year", int{parts.year()}));
  }

  [[nodiscard]] std::string listing(const Match& match) const {
    const std::string by = match.lender == options_.own_lender ? word("this_lender")
                           : options_.names_lenders            ? match.lender
                                                               : word("another_lender");
    const auto voted = options_.category_names.find(match.category);
    const auto settled = match.facts.settled();
    return fill(match.protective ? "protective" : "listing",
                fmt::arg("identifier", word(name_of(match.kind))), fmt::arg("by", by),
                fmt::arg("category",
                         voted != options_.category_names.end() ? voted->second : word(match.category)),
                fmt::arg("listed", date(match.listed)), fmt::arg("expires", date(match.expires))) +
           (settled ? fill("settled", fmt::arg("settled", date(*settled))) : "") +
           (match.disputed ? word("disputed") : "");
  }

  const Phrases& phrases_;
  const NoticeOptions& options_;
};

}  // namespace

std::string write_notice(const Phrases& phrases, const CheckRecord& check, const NoticeOptions& options) {
  return NoticeWriter{phrases, options}.notice(check);
}

void try_phrases(const Phrases& phrases) {
  (void)write_notice(phrases, {.grounds = {{{.facts = {0, 0, first_day}}, {.protective = true}}}}, {});
}

}  // namespace soden::risk
