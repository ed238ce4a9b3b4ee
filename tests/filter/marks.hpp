#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

namespace soden::test {

using Marks = std::vector<std::uint64_t>;

inline Marks random_marks(std::size_t count, std::uint64_t seed) {
  Marks marks(count);
  std::ranges::generate(marks, std::mt19937_64{seed});
  return marks;
}

inline Marks sorted(Marks marks) {
  std::ranges::sort(marks);
  return marks;
}

}  // namespace soden::test
