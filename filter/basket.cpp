#include "filter/basket.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace soden::filter {
namespace {

std::vector<Basket> validated(std::vector<Basket> baskets, std::uint64_t positions) {
  if (baskets.empty() || baskets.size() > BasketFilter::max_baskets) {
    throw std::invalid_argument{"a basket filter needs 1 to 256 baskets"};
  }
  for (const Basket& basket : baskets) {
    static_cast<void>(Shape{positions, basket.hashes}.validated());
    if (!std::isfinite(basket.cost) || basket.cost <= 0) {
      throw std::invalid_argument{"a basket's cost must be finite and above 0"};
    }
  }
  return baskets;
}

/// The cheapest choice of hashes that has been offered.
class HashSearch {
 public:
  HashSearch(std::vector<Basket> baskets, std::uint64_t positions)
      : best_{validated(std::move(baskets), positions)}, trial_{best_}, positions_{positions} {}

  /// `hashes_of` takes a basket's index. Returns whether the choice is the best so far.
  template <typename Choice>
  bool offer(const Choice& hashes_of) {
    for (std::size_t i = 0; i < trial_.size(); ++i) {
      trial_[i].hashes = static_cast<unsigned>(std::clamp<double>(hashes_of(i), 1, Shape::max_hashes));
    }
    const double cost = expected_cost(trial_, positions_);
    if (cost >= lowest_) return false;
    lowest_ = cost;
    best_ = trial_;
    return true;
  }

  void offer_equal_hashes() {
    for (unsigned hashes = 1; hashes <= Shape::max_hashes; ++hashes)
      offer([&](std::size_t) { return hashes; });
  }

  /// At the real-valued optimum half of the bits are set, and each basket's share of the cost is its share of
  /// the entries. So hashes are log2(cost / items) plus a constant, which is swept.
  void offer_roundings() {
    std::vector<double> leads;
    leads.reserve(best_.size());
    for (const Basket& basket : best_) {
      leads.push_back(std::log2(basket.cost) - std::log2(std::max(static_cast<double>(basket.items), 0.5)));
    }
    constexpr int steps_per_hash = 16;
    const auto [least, most] = std::ranges::minmax(leads);
    for (int step = 0; step < steps_per_hash * (Shape::max_hashes + most - least); ++step) {
      const double constant = static_cast<double>(step) / steps_per_hash - most;
      offer([&](std::size_t i) { return leads[i] + constant; });
    }
  }

  /// Tries one more hash for a basket, one fewer for another, and both. Returns whether any helped.
  bool offer_neighbours() {
    bool improved = false;
    for (std::size_t up = 0; up <= best_.size(); ++up) {  // The index past the last stands for none.
      for (std::size_t down = 0; down <= best_.size(); ++down) {
        improved |=
            offer([&](std::size_t i) { return best_[i].hashes + (i == up ? 1 : 0) - (i == down ? 1 : 0); });
      }
    }
    return improved;
  }

  [[nodiscard]] const std::vector<Basket>& best() const { return best_; }

 private:
  std::vector<Basket> best_;
  std::vector<Basket> trial_;
  std::uint64_t positions_;
  double lowest_ = std::numeric_limits<double>::infinity();
};

}  // namespace

double expected_cost(std::span<const Basket> baskets, std::uint64_t positions) {
  double load = 0;
  for (const Basket& basket : baskets) load += static_cast<double>(basket.items) * basket.hashes;
  const double set = -std::expm1(-load / static_cast<double>(positions));
  double cost = 0;
  for (const Basket& basket : baskets) cost += basket.cost * std::pow(set, basket.hashes);
  return cost;
}

std::vector<Basket> with_equal_hashes(std::vector<Basket> baskets, std::uint64_t positions) {
  HashSearch search{std::move(baskets), positions};
  search.offer_equal_hashes();
  return search.best();
}

std::vector<Basket> with_best_hashes(std::vector<Basket> baskets, std::uint64_t positions) {
  HashSearch search{std::move(baskets), positions};
  search.offer_equal_hashes();
  search.offer_roundings();
  while (search.offer_neighbours()) continue;
  return search.best();
}

BasketFilter::BasketFilter(std::vector<Basket> baskets, std::uint64_t positions, Key key)
    : baskets_{validated(std::move(baskets), positions)}, bits_{{positions, 1, key}} {}

BasketFilter::BasketFilter(std::vector<Basket> baskets, std::uint64_t positions, Key key, Words words)
    : baskets_{validated(std::move(baskets), positions)}, bits_{{positions, 1, key}, std::move(words)} {}

void BasketFilter::require_same_baskets(const BasketFilter& other) const {
  require_same(bits_.shape(), other.bits_.shape());
  if (!std::ranges::equal(baskets_, other.baskets_, {}, &Basket::name, &Basket::name)) {
    throw Mismatch{"the filters differ in their baskets"};
  }
  for (std::size_t i = 0; i < baskets_.size(); ++i) {
    require_same("the hashes of basket " + baskets_[i].name, baskets_[i].hashes, other.baskets_[i].hashes);
  }
}

void BasketFilter::merge(const BasketFilter& other) {
  require_same_baskets(other);
  bits_.merge(other.bits_);
}

void BasketFilter::intersect(const BasketFilter& other) {
  require_same_baskets(other);
  bits_.intersect(other.bits_);
}

}  // namespace soden::filter
