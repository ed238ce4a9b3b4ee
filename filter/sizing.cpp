#include "filter/sizing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

namespace soden::filter {
namespace {

// By inclusion and exclusion, the chance that all of a query's positions are set is the sum, over each subset
// of them, of the chance that no mark hits the subset, negated for subsets of odd size.
struct Term {
  double hit_chance = 0;  ///< That one mark of the same block hits the subset.
  int weight = 0;         ///< The signed number of subsets with that chance.
};

std::vector<Term> terms_for(unsigned probes) {
  constexpr double miss_in_word = 1 - 1.0 / Geometry::positions_per_word;
  const auto run = static_cast<std::uint8_t>((1U << probes) - 1);
  std::map<double, int> weights;  // The chances are short binary fractions, so equal ones compare equal.
  for (unsigned subset = 0; subset <= run; ++subset) {
    double miss = 0;
    for (unsigned start = 0; start < Geometry::words_per_block; ++start) {
      miss += std::pow(miss_in_word, std::popcount(subset & std::rotl(run, static_cast<int>(start))));
    }
    weights[1 - miss / Geometry::words_per_block] += std::popcount(subset) % 2 == 0 ? 1 : -1;
  }
  std::vector<Term> terms;
  terms.reserve(weights.size());
  for (const auto& [hit_chance, weight] : weights) terms.push_back({hit_chance, weight});
  return terms;
}

Geometry with_best_probes(std::size_t blocks, std::uint64_t items) {
  // The rate falls with each further probe down to one minimum, and then rises.
  Geometry best{blocks, Geometry::max_probes};
  double lowest = false_positive_rate(best, items);
  for (; best.probes > 1; --best.probes) {
    const double rate = false_positive_rate({blocks, best.probes - 1}, items);
    if (rate > lowest || rate < min_false_positive_rate) break;
    lowest = rate;
  }
  return best;
}

}  // namespace

void validate_rate(double target_rate) {
  if (std::isnan(target_rate) || target_rate < min_false_positive_rate || target_rate >= 1) {
    throw std::invalid_argument{"a false-positive rate must be at least 1e-10 and below 1"};
  }
}

double false_positive_rate(Geometry geometry, std::uint64_t items) {
  geometry.validate();
  static const auto terms = [] {
    std::array<std::vector<Term>, Geometry::max_probes + 1> by_probes;
    for (unsigned probes = 1; probes <= Geometry::max_probes; ++probes) by_probes[probes] = terms_for(probes);
    return by_probes;
  }();
  // The weights sum to 0, so each chance may be taken less 1, which keeps small rates accurate.
  double rate = 0;
  for (const Term& term : terms[geometry.probes]) {
    const double log_miss = std::log1p(-term.hit_chance / static_cast<double>(geometry.blocks));
    rate += term.weight * std::expm1(static_cast<double>(items) * log_miss);
  }
  return std::clamp(rate, 0.0, 1.0);
}

Geometry geometry_for(std::uint64_t items, double target_rate) {
  validate_rate(target_rate);
  const auto suffices = [&](std::size_t blocks) {
    return false_positive_rate(with_best_probes(blocks, items), items) <= target_rate;
  };
  std::size_t enough = 1;
  for (; !suffices(enough); enough *= 2) {
    if (enough == Geometry::max_blocks) throw std::invalid_argument{"no filter holds so many at that rate"};
  }
  for (std::size_t too_few = enough / 2; enough - too_few > 1;) {
    const std::size_t middle = too_few + (enough - too_few) / 2;
    (suffices(middle) ? enough : too_few) = middle;
  }
  return with_best_probes(enough, items);
}

}  // namespace soden::filter
