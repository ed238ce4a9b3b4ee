#pragma once

// Set operations on the bits of Bloom filters. Those on two filters throw Mismatch. The counter-wise
// difference is `subtract`, in CountingFilter and Mcbf.

#include <cstdint>
#include <utility>

#include "filter/bloom.hpp"

namespace soden::filter {

/// OR: exactly the filter of the union.
[[nodiscard]] BloomFilter union_of(BloomFilter first, const BloomFilter& second);
/// AND: holds the whole intersection, and says yes just when both filters do.
[[nodiscard]] BloomFilter intersection_of(BloomFilter first, const BloomFilter& second);

/// Bits that can be wrong both ways. There is no `may_contain`, so that it cannot stand in for a filter.
///
/// Below, f is the share of bits set in the other filter, and k the number of hashes. A filter filled to its
/// capacity has f = 1/2, and then nearly every entry is missed: these suit only sparse filters.
class LossyFilter {
 public:
  explicit LossyFilter(BloomFilter bits) : bits_{std::move(bits)} {}
  [[nodiscard]] bool matches(std::uint64_t mark) const noexcept { return bits_.may_contain(mark); }

 private:
  BloomFilter bits_;
};

/// XOR. Never matches a mark that is in both. Misses one that is in just one with chance 1 - (1 - f)^k.
[[nodiscard]] LossyFilter xor_of(const BloomFilter& first, const BloomFilter& second);
/// MINUS, which is AND NOT. Never matches a mark of `second`. Misses one that is only in `first` with chance
/// 1 - (1 - f)^k.
[[nodiscard]] LossyFilter minus_of(const BloomFilter& first, const BloomFilter& second);
/// NOT. Never matches a mark of `filter`. Misses any other with chance 1 - (1 - f)^k, where f is of `filter`
/// itself; `!filter.may_contain(mark)` is the better test.
[[nodiscard]] LossyFilter not_of(const BloomFilter& filter);

}  // namespace soden::filter
