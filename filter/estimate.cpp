#include "filter/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "filter/sizing.hpp"

namespace soden::filter {
namespace {

/// Unless the whole build targets a newer processor, std::popcount is a call, and several times slower.
std::uint64_t ones_in(std::uint64_t word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  return (((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56;
}

/// Which positions of an array are in use.
template <typename WordAt>
struct Occupancy {
  std::uint64_t positions;
  unsigned hashes;
  WordAt word;

  [[nodiscard]] double fill() const {
    std::uint64_t used = 0;
    for (std::size_t i = 0; i < words_for(positions); ++i) used += ones_in(word(i));
    return std::min(static_cast<double>(used) / static_cast<double>(positions), 1.0);
  }
  /// Inverts fill = 1 - exp(-kn/m).
  [[nodiscard]] double size() const { return -std::log1p(-fill()) * static_cast<double>(positions) / hashes; }
  [[nodiscard]] double rate() const { return std::pow(fill(), hashes); }
};

template <typename WordAt>
Occupancy<WordAt> occupancy(std::uint64_t positions, unsigned hashes, WordAt word) {
  return {positions, hashes, word};
}

/// For arrays that start with their bits.
auto occupancy(std::uint64_t positions, unsigned hashes, const Words* words) {
  return occupancy(positions, hashes, [words](std::size_t i) { return (*words)[i]; });
}
auto occupancy(const BloomFilter& f) { return occupancy(f.shape().positions, f.shape().hashes, &f.words()); }
auto occupancy(const MergeCbf& f) { return occupancy(f.shape().positions, f.shape().hashes, &f.or_barr()); }
auto occupancy(const Mcbf& f) { return occupancy(f.geometry().positions(), f.geometry().probes, &f.words()); }
auto occupancy(const CountingFilter& f) {
  return occupancy(f.shape().positions, f.shape().hashes,
                   [&f](std::size_t i) { return counterwise::nonzero(f.counter_word(i)); });
}
auto occupancy(const ScalableFilter& f, const ScalableFilter::Layer& layer) {
  return occupancy(64 * layer.words.size(), f.growth().hashes, &layer.words);
}

/// The marks that two arrays share, by inclusion and exclusion. The shorter may be a layer of lower rank,
/// which, repeated to the same length, is as full as an array of that many times its marks.
template <typename Array>
double shared_by(const Array& longer, const Array& shorter) {
  if (longer.positions < shorter.positions) return shared_by(shorter, longer);
  const std::size_t repeats = longer.positions / shorter.positions;
  const std::size_t mask = repeats == 1 ? SIZE_MAX : words_for(shorter.positions) - 1;
  const double either = occupancy(longer.positions, longer.hashes, [&](std::size_t i) {
                          return longer.word(i) | shorter.word(i & mask);
                        }).size();
  if (std::isinf(either)) throw Mismatch{"the filters are too full to compare"};
  return longer.size() + static_cast<double>(repeats) * shorter.size() - either;
}

Overlap bounded_overlap(double first, double second, double shared) {
  return {first, second, std::clamp(shared, 0.0, std::min(first, second))};
}

template <typename Filter>
Overlap overlap_of(const Filter& first, const Filter& second) {
  return bounded_overlap(estimate_size(first), estimate_size(second),
                         shared_by(occupancy(first), occupancy(second)));
}

/// sum(d^2) - sum(d)^2 / positions, over the positions from word `start` on.
template <typename Filter>
double spread_of_differences(const Filter& first, const Filter& second, std::size_t start,
                             std::uint64_t positions) {
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (std::size_t i = start; i < start + words_for(positions); ++i) {
    const CounterWord ours = first.counter_word(i);
    const CounterWord theirs = second.counter_word(i);
    sum += counterwise::total(ours) - counterwise::total(theirs);
    squares += counterwise::squared_distance(ours, theirs);
  }
  return static_cast<double>(squares) -
         std::pow(static_cast<double>(sum), 2) / static_cast<double>(positions);
}

}  // namespace

double fill(const BloomFilter& filter) { return occupancy(filter).fill(); }
double fill(const CountingFilter& filter) { return occupancy(filter).fill(); }
double fill(const Mcbf& filter) { return occupancy(filter).fill(); }
double fill(const MergeCbf& filter) { return occupancy(filter).fill(); }

double estimate_size(const BloomFilter& filter) { return occupancy(filter).size(); }
double estimate_size(const CountingFilter& filter) { return occupancy(filter).size(); }
double estimate_size(const Mcbf& filter) { return occupancy(filter).size(); }
double estimate_size(const MergeCbf& filter) { return occupancy(filter).size(); }
double estimate_size(const ScalableFilter& filter) {
  double size = 0;
  for (const auto& layer : filter.layers()) size += occupancy(filter, layer).size();
  return size;
}

double estimate_false_positive_rate(const BloomFilter& filter) { return occupancy(filter).rate(); }
double estimate_false_positive_rate(const CountingFilter& filter) { return occupancy(filter).rate(); }
double estimate_false_positive_rate(const MergeCbf& filter) { return occupancy(filter).rate(); }
double estimate_false_positive_rate(const Mcbf& filter) {
  const double size = estimate_size(filter);
  return std::isinf(size) ? 1 : false_positive_rate(filter.geometry(), std::llround(size));
}
double estimate_false_positive_rate(const ScalableFilter& filter) {
  double log_miss = 0;
  for (const auto& layer : filter.layers()) log_miss += std::log1p(-occupancy(filter, layer).rate());
  return std::abs(std::expm1(log_miss));
}

Overlap estimate_overlap(const BloomFilter& first, const BloomFilter& second) {
  require_same(first.shape(), second.shape());
  return overlap_of(first, second);
}

Overlap estimate_overlap(const CountingFilter& first, const CountingFilter& second) {
  require_same(first.shape(), second.shape());
  return overlap_of(first, second);
}

Overlap estimate_overlap(const MergeCbf& first, const MergeCbf& second) {
  require_same(first.shape(), second.shape());
  return overlap_of(first, second);
}

Overlap estimate_overlap(const Mcbf& first, const Mcbf& second) {
  require_same(first, second);
  return overlap_of(first, second);
}

Overlap estimate_overlap(const ScalableFilter& first, const ScalableFilter& second) {
  require_same(first.key(), second.key());
  require_same(first.growth(), second.growth());
  if (first.is_combination() || second.is_combination()) {
    throw Mismatch{"a scalable filter made by merging or intersecting no longer counts each entry once"};
  }
  const double size = estimate_size(first);
  // Unrelated layers seem to share a little, by chance, which would put equal filters some way apart.
  if (first.layers() == second.layers()) return {size, size, size};
  double shared = 0;
  for (const auto& ours : first.layers()) {
    for (const auto& theirs : second.layers()) {
      shared += shared_by(occupancy(first, ours), occupancy(second, theirs));
    }
  }
  return bounded_overlap(size, estimate_size(second), shared);
}

double estimate_distance(const CountingFilter& first, const CountingFilter& second) {
  require_same(first.shape(), second.shape());
  return spread_of_differences(first, second, 0, first.shape().positions) / first.shape().hashes;
}

double estimate_distance(const Mcbf& first, const Mcbf& second) {
  require_same(first, second);
  double spread = 0;
  for (std::size_t block = 0; block < first.geometry().blocks; ++block) {
    spread += spread_of_differences(first, second, block * Geometry::words_per_block,
                                    Geometry::positions_per_block);
  }
  // A lone mark adds k to the squares, and k^2 / 512 to what is taken from them.
  const double probes = first.geometry().probes;
  return spread / (probes - probes * probes / Geometry::positions_per_block);
}

}  // namespace soden::filter
