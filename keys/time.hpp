#pragma once

#include <chrono>
#include <cstdint>

namespace soden {

using Duration = std::chrono::milliseconds;
/// Time by the calendar, which an operator may set wrongly or step.
using WallTime = std::chrono::sys_time<Duration>;
/// A day in UTC. Listings can hold days from `first_day` to `last_day`.
using Day = std::chrono::sys_days;

inline constexpr Day first_day{std::chrono::days{1}};     // 1970-01-02
inline constexpr Day last_day{std::chrono::days{65535}};  // 2149-06-06

inline Day day_of(WallTime time) { return std::chrono::floor<std::chrono::days>(time); }

/// Times are stored and sent as milliseconds since 1970.
inline std::int64_t milliseconds_of(WallTime time) { return time.time_since_epoch().count(); }

/// Where a node gets its time. The simulator supplies its own.
class TimeSource {
 public:
  virtual ~TimeSource() = default;
  [[nodiscard]] virtual WallTime wall() const = 0;
  /// Time since some fixed moment, which never steps. Every timeout uses this.
  [[nodiscard]] virtual Duration steady() const = 0;
};

class SystemTime final : public TimeSource {
 public:
  [[nodiscard]] WallTime wall() const override {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  [[nodiscard]] Duration steady() const override {
    return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
  }
};

}  // namespace soden
