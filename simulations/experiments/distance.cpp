// Estimating how far a set has moved, and using that to decide when to send its filter again.

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "filter/estimate.hpp"
#include "filter/sizing.hpp"
#include "filter/sparse.hpp"
#include "simulations/experiments/entries.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {
namespace {

using filter::CountingFilter;

/// The errors of each estimate, as shares of the true distance, summed over sets.
struct DistanceErrors {
  std::uint64_t changes = 0;
  double counters = 0;
  double mcbf = 0;
  double bits = 0;
};

/// Someone who is sent the list's filter whenever it has moved further than `threshold` of the list.
struct Receiver {
  double threshold;
  CountingFilter copy;
  std::uint64_t sends = 0;
  /// Entries that are in the list and not found in the copy: now, and summed over rounds.
  std::uint64_t missing = 0;
  std::uint64_t missing_sum = 0;
};

std::size_t sparse_bytes(const Entries& entries) {
  std::vector<std::uint64_t> marks(entries.size());
  for (std::size_t i = 0; i < marks.size(); ++i) marks[i] = entries[i];
  std::ranges::sort(marks);
  return filter::encode_marks(marks).size();
}

}  // namespace

Findings measure_distance(const Trial& trial) {
  constexpr unsigned sets = 10;
  constexpr double published_error = 0.003;
  const std::uint64_t size = trial.scaled(1'000'000);
  std::vector<DistanceErrors> rows;
  for (std::uint64_t changes = 10; changes <= size; changes *= 10) rows.push_back({changes});

  for (unsigned set = 0; set < sets; ++set) {
    const Entries old_entries{trial, set, size};
    const Entries new_entries{trial, sets + set, size};
    const CountingFilter before = filled(CountingFilter{filter::shape_for(size, 0.001)}, old_entries);
    const filter::Mcbf mcbf_before = filled(filter::Mcbf{filter::geometry_for(size, 0.001)}, old_entries);
    CountingFilter after = before;
    filter::Mcbf mcbf_after = mcbf_before;
    std::uint64_t tens = 0;
    for (DistanceErrors& row : rows) {
      const Entries leaving = old_entries.slice(3 * tens, 3 * row.changes / 10);
      const Entries arriving = new_entries.slice(7 * tens, 7 * row.changes / 10);
      tens = row.changes / 10;
      remove_all(after, leaving);
      add_all(after, arriving);
      remove_all(mcbf_after, leaving);
      add_all(mcbf_after, arriving);
      const auto error_of = [&](double estimate) { return std::abs(share_of(estimate, row.changes) - 1); };
      row.counters += error_of(estimate_distance(before, after));
      row.mcbf += error_of(estimate_distance(mcbf_before, mcbf_after));
      row.bits += error_of(estimate_overlap(before, after).distance());
    }
    trial.progress(set + 1, sets);
  }

  Claim claim{"accuracy", "99.7% accuracy, which is 0.3% error", "error"};
  Sheet sheet{"changes",
              "Mean error, as a share of the true number of changes",
              {{"changes", "changes", Unit::count},
               {"counters", "counting filter"},
               {"mcbf", "MCBF"},
               {"bits", "from bits alone"}},
              {{"error", true, {"counters", "mcbf", "bits"}, {}, published_error}}};
  for (const DistanceErrors& row : rows) {
    sheet.add_row(row.changes, row.counters / sets, row.mcbf / sets, row.bits / sets);
    claim.record(row.counters / sets, row.counters / sets <= published_error);
  }
  return {fmt::format("Ten sets of {} entries are in filters sized for 0.1%. Seven in ten changes add an "
                      "entry, and the rest remove one. The claim is judged on the counting filter. How the "
                      "published accuracy was defined is unknown to us.",
                      digits(size)),
          {sheet},
          {claim}};
}

Findings measure_resending(const Trial& trial) {
  constexpr unsigned rounds = 500;
  const std::uint64_t size = trial.scaled(100'000);
  const std::uint64_t most_replaced = size / 1000;
  // Fewer than `size` entries leave in all, so none that arrives ever leaves.
  const Entries stream{trial, 0, size + rounds * most_replaced};
  const Entries dice{trial, 1, rounds};
  CountingFilter list = filled(CountingFilter{filter::shape_for(size, 0.001)}, stream.slice(0, size));
  std::vector<Receiver> receivers;
  for (const double threshold : {0.0, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08})
    receivers.push_back({threshold, list});

  std::uint64_t replaced = 0;
  std::uint64_t sparse = 0;
  for (unsigned round = 0; round < rounds; ++round) {
    const Entries leaving = stream.slice(replaced, replaced + 1 + filter::below(dice[round], most_replaced));
    const Entries arriving = stream.slice(size + replaced, size + replaced + leaving.size());
    replaced += leaving.size();
    remove_all(list, leaving);
    add_all(list, arriving);
    sparse += sparse_bytes(leaving) + sparse_bytes(arriving);
    for (Receiver& receiver : receivers) {
      if (share_of(estimate_distance(list, receiver.copy), size) > receiver.threshold) {
        receiver.copy = list;
        receiver.missing = 0;
        ++receiver.sends;
      }
      receiver.missing += count_missed(receiver.copy, arriving);
      receiver.missing_sum += receiver.missing;
    }
    trial.progress(round + 1, rounds);
  }

  Claim claim{"saving", "Waiting for a distance saves traffic", "saved"};
  Sheet sheet{"thresholds",
              "Traffic, and the share of the list that the receiver misses in the average round",
              {{"threshold", "threshold, of the list"},
               {"sends", "sends", Unit::count},
               {"bytes", "whole filters", Unit::bytes},
               {"saving", "saved"},
               {"missed", "missed"},
               {"sparse_bytes", "every change, sparse", Unit::bytes}},
              {{"traffic", true, {"bytes", "sparse_bytes"}}, {"listed entries missed", false, {"missed"}}}};
  for (const Receiver& receiver : receivers) {
    const double saving = 1 - share_of(receiver.sends, rounds);
    sheet.add_row(receiver.threshold, receiver.sends, receiver.sends * list.memory_bytes(), saving,
                  share_of(receiver.missing_sum, rounds * size), sparse);
    if (receiver.threshold > 0) claim.record(saving, saving > 0);
  }
  return {fmt::format("In each of {} rounds, a list of {} replaces from 1 to {} of its entries. Its counting "
                      "filter, sized for 0.1%, is sent whole when its estimated distance from the last one "
                      "sent passes the threshold. Beside that are the marks of every round's changes in "
                      "soden's sparse form, without listings or signatures.",
                      rounds, digits(size), digits(most_replaced)),
          {sheet},
          {claim}};
}

}  // namespace soden::experiments
