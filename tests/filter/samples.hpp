#pragma once

#include <string>
#include <vector>

#include "filter/file.hpp"

namespace soden::test {

inline constexpr filter::Key sample_key{0x0123'4567'89ab'cdef};
inline constexpr int sample_entries = 20;

inline std::uint64_t sample_mark(int number) { return sample_key.mark("entry " + std::to_string(number)); }

/// For any kind: entries take the baskets in turn, and a record has the same mark for each attribute.
inline bool holds_sample(const filter::AnyFilter& any, int number) {
  return std::visit(
      [&]<typename Filter>(const Filter& one) {
        if constexpr (std::is_same_v<Filter, filter::BasketFilter>) {
          return one.may_contain(number % one.baskets().size(), sample_mark(number));
        } else if constexpr (std::is_same_v<Filter, filter::CombinedFilter>) {
          return one.may_contain(std::vector(one.attributes().size(), sample_mark(number)));
        } else {
          return one.may_contain(sample_mark(number));
        }
      },
      any);
}

inline void add_sample(filter::AnyFilter& any, int number) {
  std::visit(
      [&]<typename Filter>(Filter& one) {
        if constexpr (std::is_same_v<Filter, filter::BasketFilter>) {
          one.add(number % one.baskets().size(), sample_mark(number));
        } else if constexpr (std::is_same_v<Filter, filter::CombinedFilter>) {
          one.add(std::vector(one.attributes().size(), sample_mark(number)));
        } else if constexpr (std::is_same_v<Filter, filter::RemovableFilter>) {
          one.add(std::vector{sample_mark(number)});
        } else {
          one.add(sample_mark(number));
        }
      },
      any);
}

/// A small filter of each kind. The released files were saved from these.
inline std::vector<filter::AnyFilter> sample_filters() {
  using namespace filter;
  const Shape shape{300, 4, sample_key};
  const Mcbf mcbf{{2, 6}, sample_key};
  std::vector<AnyFilter> all{BloomFilter{shape},
                             CountingFilter{shape},
                             mcbf,
                             MergeCbf{shape, 3},
                             ScalableFilter{{128, 6, 5, true, 0.85}, sample_key},
                             BasketFilter{{{"fraud", 10, 50, 6}, {"trễ hạn", 10, 1, 3}}, 300, sample_key},
                             CombinedFilter{2, shape},
                             RemovableFilter{0.01, 0, sample_key},
                             Merged{CountingFilter{shape}},
                             Merged{mcbf},
                             Merged{MergeCbf{shape, 3}}};
  for (AnyFilter& any : all) {
    for (int number = 0; number < sample_entries; ++number) add_sample(any, number);
  }
  return all;
}

}  // namespace soden::test
