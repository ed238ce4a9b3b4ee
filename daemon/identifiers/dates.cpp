#include "daemon/identifiers/dates.hpp"

#include <chrono>

#include <fmt/format.h>

#include "daemon/identifiers/text.hpp"
#include "keys/error.hpp"

namespace soden {

std::string format_day(Day day) {
  const std::chrono::year_month_day date{day};
  // Padded fields are slow in fmt, and were a tenth of a screening.
  const fmt::format_int rest{1'000'000 + 1000 * unsigned{date.month()} + unsigned{date.day()}};
  std::string text = fmt::format_int{int{date.year()}}.str();
  for (const std::size_t at : {2, 5}) text.append({'-', rest.data()[at], rest.data()[at + 1]});
  return text;
}

std::string format_time(WallTime time) {
  const std::chrono::hh_mm_ss clock{time - day_of(time)};
  return fmt::format("{}T{:02}:{:02}:{:02}.{:03}Z", format_day(day_of(time)), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

Day parse_iso_day(std::string_view text) {
  const bool shaped = text.size() == 10 && text[4] == '-' && text[7] == '-';
  const auto year = shaped ? number_of(text.substr(0, 4)) : std::nullopt;
  const auto month = shaped ? number_of(text.substr(5, 2)) : std::nullopt;
  const auto day = shaped ? number_of(text.substr(8, 2)) : std::nullopt;
  if (!year || !month || !day) {
    throw Error{"invalid_date", "the date is not written as YYYY-MM-DD", "write it like 2031-03-14"};
  }
  const auto date =
      std::chrono::year{static_cast<int>(*year)} / std::chrono::month{*month} / std::chrono::day{*day};
  if (!date.ok()) {
    throw Error{"invalid_date", fmt::format("the calendar has no day {}", text),
                "write year, month and day in that order"};
  }
  if (Day{date} < first_day || Day{date} > last_day) {
    throw Error{"invalid_date", fmt::format("the date {} is out of range", text),
                fmt::format("give a day from {} to {}", format_day(first_day), format_day(last_day))};
  }
  return Day{date};
}

}  // namespace soden
