#include "filter/algebra.hpp"

#include <array>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "filter/counting.hpp"
#include "filter/estimate.hpp"
#include "simulations/experiments/entries.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {
namespace {

std::uint64_t differing_bits(const filter::Words& first, const filter::Words& second) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < first.size(); ++i) bits += std::popcount(first[i] ^ second[i]);
  return bits;
}

std::uint64_t count_unmatched(const filter::LossyFilter& lossy, const Entries& entries) {
  return count_where(entries, [&](std::uint64_t mark) { return !lossy.matches(mark); });
}

}  // namespace

Findings measure_algebra(const Trial& trial) {
  using filter::BloomFilter;
  const std::uint64_t capacity = trial.scaled(1'500'000);
  const filter::Shape shape = filter::shape_for(capacity, 0.01);
  const Entries absent = strangers(trial, trial.scaled(2'000'000));
  constexpr std::array load_percents{1U, 3U, 10U, 30U, 100U};
  Claim exact{"union", "OR is exactly the union's filter", "bits differ", Unit::count};
  Claim whole{"intersection", "AND holds the whole intersection", "entries missed", Unit::count};
  Claim misses{"lossy", "XOR, NOT and MINUS can give false negatives", "missed"};
  Sheet safe{"safe",
             "OR, AND and the counter-wise difference",
             {{"load", "load"},
              {"or_wrong_bits", "OR, wrong bits", Unit::count},
              {"difference_wrong_bits", "difference, wrong bits", Unit::count},
              {"and_missed", "AND, missed", Unit::count},
              {"and_one_sided", "AND, yes for A only"},
              {"direct_one_sided", "if built directly"}}};
  Sheet lossy{"lossy",
              "False negatives, beside 1 - (1 - fill)^k",
              {{"load", "load"}, {"xor", "XOR"}, {"minus", "MINUS"}, {"not", "NOT"}, {"formula", "formula"}},
              {{"entries missed", false, {"xor", "minus", "not"}, {"formula"}}}};

  for (const unsigned percent : load_percents) {
    const std::uint64_t third = capacity * percent / 300;
    const Entries either{trial, 0, 3 * third};
    const Entries in_a = either.slice(0, 2 * third);
    const Entries in_b = either.slice(third, 3 * third);
    const Entries only_a = either.slice(0, third);
    const Entries both = either.slice(third, 2 * third);
    const Entries only_b = either.slice(2 * third, 3 * third);
    const BloomFilter a = filled(BloomFilter{shape}, in_a);
    const BloomFilter b = filled(BloomFilter{shape}, in_b);

    const std::uint64_t wrong_bits =
        differing_bits(union_of(a, b).words(), filled(BloomFilter{shape}, either).words());
    const BloomFilter intersection = intersection_of(a, b);
    const std::uint64_t missed = count_missed(intersection, both);
    const filter::CountingFilter no_counts{shape};
    filter::CountingFilter difference = filled(no_counts, either);
    difference.subtract(filled(no_counts, in_b));
    safe.add_row(percent / 100.0, wrong_bits,
                 differing_bits(difference.words(), filled(no_counts, only_a).words()), missed,
                 share_found(intersection, only_a), share_found(filled(BloomFilter{shape}, both), only_a));
    exact.record(static_cast<double>(wrong_bits), wrong_bits == 0);
    whole.record(static_cast<double>(missed), missed == 0);

    const filter::LossyFilter one_side = xor_of(a, b);
    const double by_xor =
        share_of(count_unmatched(one_side, only_a) + count_unmatched(one_side, only_b), 2 * third);
    const double by_minus = share_of(count_unmatched(minus_of(a, b), only_a), third);
    const double by_not = share_of(count_unmatched(not_of(b), absent), absent.size());
    lossy.add_row(percent / 100.0, by_xor, by_minus, by_not, 1 - std::pow(1 - filter::fill(b), shape.hashes));
    for (const double share : {by_xor, by_minus, by_not}) misses.record(share, share > 0);
    trial.progress(exact.tried, load_percents.size());
  }
  return {fmt::format("Filters are sized for {} entries at 1%, and the load is the share of that in the "
                      "union. Sets A and B are of one size, and half of each is in the other. The difference "
                      "takes B's counters from the union's. NOT B is asked about {} absent entries.",
                      digits(capacity), digits(absent.size())),
          {safe, lossy},
          {exact, whole, misses}};
}

}  // namespace soden::experiments
