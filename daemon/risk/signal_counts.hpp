#pragma once

#include <array>
#include <cstdint>

#include "keys/time.hpp"

namespace soden::risk {

/// How many other lenders say each thing of a person.
struct SignalCounts {
  /// An application is forgotten after the last.
  static constexpr std::array<Duration, 4> windows{std::chrono::hours{1}, std::chrono::days{1},
                                                   std::chrono::days{7}, std::chrono::days{30}};

  /// Those applied to within each window.
  std::array<std::uint16_t, windows.size()> applied{};
  std::uint16_t borrowing = 0;

  [[nodiscard]] bool empty() const { return applied.back() == 0 && borrowing == 0; }
  SignalCounts& operator+=(const SignalCounts& other) {
    for (std::size_t window = 0; window < applied.size(); ++window)
      applied.at(window) += other.applied.at(window);
    borrowing += other.borrowing;
    return *this;
  }
  bool operator==(const SignalCounts&) const = default;
};

}  // namespace soden::risk
