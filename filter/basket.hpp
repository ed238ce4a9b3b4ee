#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "filter/bloom.hpp"

namespace soden::filter {

/// A class of entries whose false positives cost alike. Whoever asks about an entry must know its basket.
struct Basket {
  std::string name;
  std::uint64_t items = 0;
  /// What it would cost if every absent entry of this basket were a false positive: the cost of one, times
  /// how often they are asked about. Only the ratios between baskets matter.
  double cost = 1;
  unsigned hashes = 1;  ///< From 1 to 64.
  bool operator==(const Basket&) const = default;
};

/// The sum of cost * p^hashes, where p = 1 - exp(-sum(items * hashes) / positions) is the share of bits set.
[[nodiscard]] double expected_cost(std::span<const Basket> baskets, std::uint64_t positions);

/// The baskets with the one number of hashes that costs least: a plain filter at its best.
[[nodiscard]] std::vector<Basket> with_equal_hashes(std::vector<Basket> baskets, std::uint64_t positions);

/// The baskets with their hashes chosen to minimise `expected_cost`. It rounds the real-valued optimum in
/// many ways and descends from the best, so it is never worse than equal hashes, but may miss the very least.
/// Both throw std::invalid_argument unless there are positions, and 1 to 256 baskets with finite, positive
/// costs.
[[nodiscard]] std::vector<Basket> with_best_hashes(std::vector<Basket> baskets, std::uint64_t positions);

/// Xie Kun's basket Bloom filter: one bit array, in which costly baskets get more hashes and cheap ones
/// fewer. Never a false no for a mark that is asked about under the basket that it was added to.
class BasketFilter {
 public:
  static constexpr std::size_t max_baskets = 256;

  /// Empty, with the hashes that the baskets name. Throws std::invalid_argument for anything out of range.
  BasketFilter(std::vector<Basket> baskets, std::uint64_t positions, Key key = {});
  /// Adopts what `bits().words()` gave.
  BasketFilter(std::vector<Basket> baskets, std::uint64_t positions, Key key, Words words);

  /// `basket` is an index into `baskets()`. Both throw std::out_of_range.
  void add(std::size_t basket, std::uint64_t mark) { bits_.add(mark, baskets_.at(basket).hashes); }
  [[nodiscard]] bool may_contain(std::size_t basket, std::uint64_t mark) const {
    return bits_.may_contain(mark, baskets_.at(basket).hashes);
  }

  /// As in BloomFilter. Both throw Mismatch, also if the baskets differ in name or hashes.
  void merge(const BasketFilter& other);
  void intersect(const BasketFilter& other);

  /// As they were planned: `items` does not follow what is added.
  [[nodiscard]] const std::vector<Basket>& baskets() const noexcept { return baskets_; }
  /// The array. Its shape has one hash, which every basket uses.
  [[nodiscard]] const BloomFilter& bits() const noexcept { return bits_; }
  [[nodiscard]] Key key() const noexcept { return bits_.key(); }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return bits_.memory_bytes(); }
  bool operator==(const BasketFilter&) const = default;

 private:
  void require_same_baskets(const BasketFilter& other) const;

  std::vector<Basket> baskets_;
  BloomFilter bits_;
};

}  // namespace soden::filter
