#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/plan.hpp"

namespace soden::tables {

/// Says which rows do not count: those that `--where` turns away, and those whose status, debt group or role
/// shows that they are not a borrower in debt. Costs nothing in a file with no such column.
class RowFilter {
 public:
  /// `settings` must outlive it. Throws Error `invalid_option` if `--where` names no column of the file.
  RowFilter(const Plan& plan, const Settings& settings);

  /// Why the row is left off, or null. It lasts as long as the filter. Throws Error
  /// `ambiguous_file` where the file hints that a row does not count, and no option has settled it.
  [[nodiscard]] const Phrase* cause(const Record& record) {
    return tests_.empty() && gauges_.empty() && settled_column_ == SIZE_MAX ? nullptr : weigh(record);
  }
  /// Whether it reads that column.
  [[nodiscard]] bool reads(std::size_t column) const;

 private:
  enum class Says : std::uint8_t { nothing, stays, goes, perhaps_goes, unknown };

  struct Test {
    std::size_t column = 0;
    bool negated = false;
    std::vector<std::string> values;
    Phrase cause;
  };
  /// A column that tells how rows stand.
  struct Gauge {
    std::size_t column = 0;
    Cue cue = Cue::none;
    /// Whether an option names it. Then a hint is enough to leave a row off, and unknown words are not.
    bool settled_by_option = false;
    /// Whether `--map` reads it.
    bool mapped = false;
    Phrase name;
    Phrase cause;
    std::map<std::string, Says, std::less<>> known;
    Says latest = Says::nothing;
    bool seen_known_word = false;
    std::optional<std::string> unknown_word;
    std::uint64_t unknown_line = 0;
  };

  const Phrase* weigh(const Record& record);
  /// Whether the row has a day in the column that `--column` names as `settled`.
  [[nodiscard]] bool has_day_settled(const Record& record) const;
  /// `weigh` for such a row, which is listed as settled if it is known to have been late.
  const Phrase* weigh_settled(const Record& record);
  [[nodiscard]] Says recall(Gauge& gauge, std::string_view cell) const;
  [[nodiscard]] Says read(const Gauge& gauge, std::string_view cell) const;
  [[nodiscard]] Says read_debt_group(const Gauge& gauge, std::string_view cell) const;
  [[nodiscard]] Says read_ended(std::string_view cell) const;
  static void note_unknown(Gauge& gauge, const Record& record);
  [[noreturn]] static void refuse_unknown(const Gauge& gauge);
  [[noreturn]] static void refuse_hint(const Gauge& gauge, std::uint64_t line);

  const Settings& settings_;
  std::vector<Test> tests_;
  std::vector<Gauge> gauges_;
  std::size_t category_column_ = SIZE_MAX;
  std::size_t settled_column_ = SIZE_MAX;
  std::size_t days_column_ = SIZE_MAX;
};

}  // namespace soden::tables
