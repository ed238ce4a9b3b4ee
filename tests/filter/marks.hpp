#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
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

inline Marks joined(Marks first, const Marks& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <typename Filter>
Filter holding(Filter filter, const Marks& marks) {
  for (const std::uint64_t mark : marks) filter.add(mark);
  return filter;
}

template <typename Filter>
std::size_t found_in(const Filter& filter, const Marks& marks) {
  return std::ranges::count_if(marks, [&](std::uint64_t mark) { return filter.may_contain(mark); });
}

/// The share of marks never added that the filter claims.
template <typename Filter>
double measured_rate(const Filter& filter) {
  static const Marks absent = random_marks(200'000, 987'654);
  return static_cast<double>(found_in(filter, absent)) / static_cast<double>(absent.size());
}

/// What `action` throws as a `Failure`, or an empty string.
template <typename Failure, typename Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return {};
}

}  // namespace soden::test
