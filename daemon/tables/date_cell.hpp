#pragma once

#include <string_view>

#include "keys/time.hpp"

namespace soden::tables {

/// How to read a date in which only convention tells the day from the month.
enum class DateOrder {
  day_first_assumed,  ///< A date that can only be month-first puts the whole file in doubt.
  unknown,            ///< Any date that reads two ways does.
  day_first,
  month_first,
  year_first,
};

struct DateReading {
  Day day;
  /// Static text that follows "the date"; empty if it is accepted.
  std::string_view refusal;
  /// Whether the fault is the file's, and `--date-format` would settle it.
  bool order_in_doubt = false;
};

/// Reads tidy text: ISO, three numbers, a named month or a spreadsheet's serial. A time of day is dropped.
[[nodiscard]] DateReading read_date(std::string_view text, DateOrder order);

}  // namespace soden::tables
