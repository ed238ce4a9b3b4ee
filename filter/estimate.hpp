#pragma once

// What filters' bits say about their sets. Each function reads the whole of its filters, and those on two
// throw Mismatch. Errors are about the square root of the number of entries, until a filter is far overfull.

#include <cstdint>
#include <span>

#include "filter/bloom.hpp"
#include "filter/counting.hpp"
#include "filter/mcbf.hpp"
#include "filter/merge_cbf.hpp"
#include "filter/scalable.hpp"

namespace soden::filter {

/// The share of positions that are in use.
[[nodiscard]] double fill(const BloomFilter& filter);
[[nodiscard]] double fill(const CountingFilter& filter);
[[nodiscard]] double fill(const Mcbf& filter);
[[nodiscard]] double fill(const MergeCbf& filter);

/// The distinct marks in a filter; infinite if every position is in use. It is too high for the result of
/// `intersect`, whose size `estimate_overlap` gives. A ScalableFilter that is a combination may count a mark
/// more than once.
[[nodiscard]] double estimate_size(const BloomFilter& filter);
[[nodiscard]] double estimate_size(const CountingFilter& filter);
[[nodiscard]] double estimate_size(const Mcbf& filter);
[[nodiscard]] double estimate_size(const MergeCbf& filter);
[[nodiscard]] double estimate_size(const ScalableFilter& filter);

/// The chance of a false yes, as the filter now stands.
[[nodiscard]] double estimate_false_positive_rate(const BloomFilter& filter);
[[nodiscard]] double estimate_false_positive_rate(const CountingFilter& filter);
[[nodiscard]] double estimate_false_positive_rate(const Mcbf& filter);
[[nodiscard]] double estimate_false_positive_rate(const MergeCbf& filter);
[[nodiscard]] double estimate_false_positive_rate(const ScalableFilter& filter);

/// Counts of distinct marks.
struct Overlap {
  double first = 0;
  double second = 0;
  double shared = 0;

  [[nodiscard]] double either() const { return first + second - shared; }
  /// The marks that are in just one: the additions and removals that turn one set into the other.
  [[nodiscard]] double distance() const { return either() - shared; }
  /// From 0 for disjoint sets to 1 for equal ones.
  [[nodiscard]] double jaccard() const { return either() > 0 ? shared / either() : 1; }
};

/// Also throws Mismatch if no position is free in both, or if a ScalableFilter is a combination.
[[nodiscard]] Overlap estimate_overlap(const BloomFilter& first, const BloomFilter& second);
[[nodiscard]] Overlap estimate_overlap(const CountingFilter& first, const CountingFilter& second);
[[nodiscard]] Overlap estimate_overlap(const Mcbf& first, const Mcbf& second);
[[nodiscard]] Overlap estimate_overlap(const MergeCbf& first, const MergeCbf& second);
[[nodiscard]] Overlap estimate_overlap(const ScalableFilter& first, const ScalableFilter& second);

/// The additions plus removals between two states of a set, from the counters' differences d: it is
/// (sum(d^2) - sum(d)^2 / m) / k, which an Mcbf takes block by block. What the states share cancels, so the
/// error depends on the change alone. A mark that is in c times more counts c^2; saturation hides changes.
[[nodiscard]] double estimate_distance(const CountingFilter& first, const CountingFilter& second);
[[nodiscard]] double estimate_distance(const Mcbf& first, const Mcbf& second);

}  // namespace soden::filter
