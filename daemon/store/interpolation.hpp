#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace soden {

/// The first of `size` ascending keys that is `sought` or more, or `size`. It reads about twice the logarithm
/// of the answer's distance from `guess`, which is at most `size`.
template <class KeyAt>
[[nodiscard]] std::size_t lower_bound_near(std::size_t guess, std::size_t size, std::uint64_t sought,
                                           const KeyAt& key_at) {
  // The answer is in [low, high], which widens from the guess until it must be, and then narrows.
  std::size_t low = guess;
  std::size_t high = guess;
  for (std::size_t step = 4; low > 0 && key_at(low - 1) >= sought; step *= 2) {
    high = low - 1;
    low -= std::min(step, low);
  }
  for (std::size_t step = 4; high < size && key_at(high) < sought; step *= 2) {
    low = high + 1;
    high = std::min(high + step, size);
  }
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    const bool is_below = key_at(middle) < sought;
    low = is_below ? middle + 1 : low;
    high = is_below ? high : middle;
  }
  return low;
}

}  // namespace soden
