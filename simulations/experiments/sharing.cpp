// The published way to share blacklists: five lenders merge mergeCBFs of one fixed size.

#include <array>

#include <fmt/format.h>

#include "filter/counting.hpp"
#include "filter/mcbf.hpp"
#include "filter/merge_cbf.hpp"
#include "filter/sizing.hpp"
#include "simulations/experiments/entries.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {
namespace {

using filter::Mcbf;
using filter::MergeCbf;
using filter::Merged;

constexpr unsigned lenders = 5;
constexpr std::uint64_t published_positions = 71'887'937;
constexpr unsigned published_hashes = 10;
constexpr unsigned published_arrays = 16;
constexpr double published_rate = 0.001;
constexpr double published_overflow = 0.0001;

/// The shares of positions that are at their limit, once every lender's filter is merged.
struct Saturation {
  double merge_cbf;
  double counters_summed;
  double mcbf_summed;
  double mcbf_by_maximum;
};

Saturation saturation_after_merging(const Trial& trial, const filter::Shape& shape, std::uint64_t each,
                                    std::uint64_t shared) {
  const filter::Geometry geometry{shape.positions / filter::Geometry::positions_per_block};
  Merged<MergeCbf> merge_cbf{MergeCbf{shape, published_arrays}};
  filter::CountingFilter counters{shape};
  Mcbf summed{geometry};
  Merged<Mcbf> by_maximum{Mcbf{geometry}};
  for (unsigned lender = 0; lender < lenders; ++lender) {
    const auto with_list = [&](auto empty) {
      return filled(filled(std::move(empty), {trial, lenders, shared}), {trial, lender, each - shared});
    };
    merge_cbf.merge(with_list(MergeCbf{shape, published_arrays}));
    counters.merge(with_list(filter::CountingFilter{shape}));
    const Mcbf own = with_list(Mcbf{geometry});
    summed.merge(own);
    by_maximum.merge(own);
  }
  return {share_of(merge_cbf.saturated(), shape.positions), share_of(counters.saturated(), shape.positions),
          share_of(summed.saturated(), geometry.positions()),
          share_of(by_maximum.saturated(), geometry.positions())};
}

}  // namespace

Findings measure_capacity(const Trial& trial) {
  const filter::Shape shape{trial.scaled(published_positions), published_hashes};
  const std::uint64_t each = trial.scaled(5'000'000);
  const Entries everyone{trial, 0, lenders * each};
  const Entries absent = strangers(trial, trial.scaled(5'000'000));
  Claim one_list{"one_list", "0.1% false positives, with one lender's list", "false positives"};
  Claim five_lists{"five_lists", "0.1% false positives, with all five", "false positives"};
  Sheet sheet{"entries",
              "As each lender's filter is merged in",
              {{"entries", "entries", Unit::count},
               {"merge_cbf", "mergeCBF"},
               {"formula", "formula"},
               {"merge_cbf_bytes", "mergeCBF's size", Unit::bytes},
               {"mcbf", "MCBF sized to fit"},
               {"mcbf_bytes", "MCBF's size", Unit::bytes}},
              {{"false positives", true, {"merge_cbf", "mcbf"}, {"formula"}, published_rate}}};

  Merged<MergeCbf> merged{MergeCbf{shape, published_arrays}};
  for (unsigned lender = 1; lender <= lenders; ++lender) {
    const std::uint64_t entries = lender * each;
    merged.merge(filled(MergeCbf{shape, published_arrays}, everyone.slice(entries - each, entries)));
    const double rate = share_found(merged, absent);
    const Mcbf ours = filled(Mcbf{filter::geometry_for(entries, published_rate)}, everyone.slice(0, entries));
    sheet.add_row(entries, rate, shape.false_positive_rate(entries), merged.memory_bytes(),
                  share_found(ours, absent), ours.memory_bytes());
    const bool holds = rate < 1.5 * published_rate;
    if (lender == 1) one_list.record(rate, holds);
    if (lender == lenders) five_lists.record(rate, holds);
    trial.progress(lender, lenders);
  }
  return {fmt::format("Five lenders each put {} entries, none shared, in a mergeCBF of {} positions, 10 "
                      "hashes and 16 bit arrays. After each merge it is asked about {} others, and so is an "
                      "MCBF sized for 0.1% at that many entries. The claim holds if the rate rounds to 0.1% "
                      "or less.",
                      digits(each), digits(shape.positions), digits(absent.size())),
          {sheet},
          {one_list, five_lists}};
}

Findings measure_overflow(const Trial& trial) {
  // Overflow depends only on the entries for each position, so a tenth of both will do.
  const filter::Shape shape{trial.scaled(published_positions / 10), published_hashes};
  constexpr std::array shared_percents{0U, 25U, 50U, 75U, 100U};
  Claim arrays{"arrays", "Overflow under 0.01% with 16 bit arrays", "of positions full"};
  Claim apart{"counters_apart", "The same with 4-bit counters, none shared", "of positions full"};
  Claim sharing{"counters_shared", "The same with 4-bit counters, some shared", "of positions full"};

  const auto sheet_for = [&](std::string_view key, std::string_view load, std::uint64_t each) {
    Sheet sheet{key,
                fmt::format("{} entries a lender, the load of {}", digits(each), load),
                {{"shared", "entries that all five hold"},
                 {"merge_cbf", "mergeCBF"},
                 {"counters_summed", "4-bit, summed"},
                 {"mcbf_summed", "MCBF, summed"},
                 {"mcbf_by_maximum", "MCBF, by maximum"}},
                {{"positions at their limit",
                  true,
                  {"merge_cbf", "counters_summed", "mcbf_summed", "mcbf_by_maximum"},
                  {},
                  published_overflow}}};
    for (const unsigned percent : shared_percents) {
      const Saturation full = saturation_after_merging(trial, shape, each, each * percent / 100);
      sheet.add_row(percent / 100.0, full.merge_cbf, full.counters_summed, full.mcbf_summed,
                    full.mcbf_by_maximum);
      arrays.record(full.merge_cbf, full.merge_cbf < published_overflow);
      (percent == 0 ? apart : sharing)
          .record(full.counters_summed, full.counters_summed < published_overflow);
      trial.progress(arrays.tried, 2 * shared_percents.size());
    }
    return sheet;
  };
  const Sheet sized = sheet_for("sized", "5 million in all", trial.scaled(100'000));
  const Sheet overfull = sheet_for("overfull", "25 million in all", trial.scaled(500'000));
  return {fmt::format("Five lenders merge filters of {} positions and 10 hashes, or 8 in an MCBF, as full as "
                      "the published filter would be. A position counts as overflowed once it is at its "
                      "limit: all 16 arrays set, or a counter at 15.",
                      digits(shape.positions)),
          {sized, overfull},
          {arrays, apart, sharing}};
}

Findings measure_deletion(const Trial& trial) {
  const filter::Shape shape{trial.scaled(published_positions), published_hashes};
  const std::uint64_t each = trial.scaled(1'000'000);
  const Entries everyone{trial, 0, lenders * each};
  const Entries others = everyone.slice(each, everyone.size());
  const filter::Geometry geometry = filter::geometry_for(everyone.size(), published_rate);
  constexpr std::array parts{10'000U, 1'000U, 100U, 10U, 1U};

  Merged<MergeCbf> merged{MergeCbf{shape, published_arrays}};
  Merged<Mcbf> raised{Mcbf{geometry}};
  Mcbf summed{geometry};
  for (unsigned lender = 0; lender < lenders; ++lender) {
    const Entries list = everyone.slice(lender * each, (lender + 1) * each);
    merged.merge(filled(MergeCbf{shape, published_arrays}, list));
    const Mcbf own = filled(Mcbf{geometry}, list);
    raised.merge(own);
    summed.merge(own);
    trial.progress(lender + 1, lenders + parts.size());
  }
  // The library forbids what follows, and this shows why.
  MergeCbf theirs = merged.unsafe_counters();
  Mcbf by_maximum = raised.unsafe_counters();

  Claim safe{"merge_cbf", "A mergeCBF both merges and deletes", "entries lost", Unit::count};
  Sheet sheet{"deleted",
              "Entries of the other four lenders that are no longer found",
              {{"deleted", "entries deleted", Unit::count},
               {"merge_cbf", "mergeCBF", Unit::count},
               {"mcbf_by_maximum", "MCBF, by maximum", Unit::count},
               {"mcbf_summed", "MCBF, summed", Unit::count},
               {"lingering", "deleted but found in the sum"}},
              {{"entries lost", true, {"merge_cbf", "mcbf_by_maximum", "mcbf_summed"}}}};
  std::uint64_t deleted = 0;
  for (const unsigned part : parts) {
    const Entries leaving = everyone.slice(deleted, each / part);
    deleted += leaving.size();
    remove_all(theirs, leaving);
    remove_all(by_maximum, leaving);
    remove_all(summed, leaving);
    const std::uint64_t lost = count_missed(theirs, others);
    sheet.add_row(deleted, lost, count_missed(by_maximum, others), count_missed(summed, others),
                  share_found(summed, everyone.slice(0, deleted)));
    safe.record(static_cast<double>(lost), lost == 0);
    trial.progress(lenders + safe.tried, lenders + parts.size());
  }
  return {fmt::format("Five lenders merge {} entries each, none shared: in mergeCBFs of {} positions, 10 "
                      "hashes and 16 bit arrays, and in MCBFs sized for 0.1%. One then deletes its own "
                      "entries from the merged filter. The claim holds if the others lose none.",
                      digits(each), digits(shape.positions)),
          {sheet},
          {safe}};
}

}  // namespace soden::experiments
