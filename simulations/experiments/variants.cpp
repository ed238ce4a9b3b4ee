// Three variants of the Bloom filter, each against the plainer filter that it claims to beat.

#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include "filter/basket.hpp"
#include "filter/combined.hpp"
#include "filter/scalable.hpp"
#include "simulations/experiments/entries.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {
namespace {

/// The cost of the average query, when each basket is asked about `queries` absent entries.
double measured_cost(const Trial& trial, const std::vector<filter::Basket>& baskets, std::uint64_t positions,
                     std::uint64_t queries) {
  filter::BasketFilter target{baskets, positions};
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    const Entries listed{trial, basket, baskets[basket].items};
    for (std::uint64_t i = 0; i < listed.size(); ++i) target.add(basket, listed[i]);
  }
  const Entries absent = strangers(trial, baskets.size() * queries);
  double cost = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    const std::uint64_t wrong =
        count_where(absent.slice(basket * queries, (basket + 1) * queries),
                    [&](std::uint64_t mark) { return target.may_contain(basket, mark); });
    cost += baskets[basket].cost * share_of(wrong, absent.size());
  }
  return cost;
}

constexpr std::size_t attributes = 3;

/// Record `index`, with its first `known` attributes each taken from a different listed record.
std::array<std::uint64_t, attributes> false_record(const Trial& trial, std::uint64_t records,
                                                   std::size_t known, std::uint64_t index) {
  const Entries absent = strangers(trial, attributes * (index + 1));
  const std::uint64_t stretch = records / attributes;
  std::array<std::uint64_t, attributes> record{};
  for (std::size_t i = 0; i < attributes; ++i) {
    const std::uint64_t random = absent[attributes * index + i];
    record[i] = i < known ? Entries{trial, i, records}[i * stretch + filter::below(random, stretch)] : random;
  }
  return record;
}

}  // namespace

Findings measure_basket(const Trial& trial) {
  constexpr unsigned count = 5;
  constexpr std::array spreads{1U, 3U, 10U, 30U, 100U, 300U, 1000U};
  constexpr double published_saving = 0.4;
  const std::uint64_t each = trial.scaled(200'000);
  const std::uint64_t positions = 8 * each * count;
  const std::uint64_t queries = trial.scaled(2'000'000);
  Claim claim{"saving", "Total cost 40% below a plain filter's", "saved"};
  Sheet sheet{"spreads",
              "The cost of false positives that is saved",
              {{"spread", "highest cost over lowest", Unit::count},
               {"fewest_hashes", "fewest hashes", Unit::count},
               {"most_hashes", "most", Unit::count},
               {"saving", "saved"},
               {"formula", "formula"}},
              {{"cost saved", false, {"saving"}, {"formula"}, published_saving}}};
  for (const unsigned spread : spreads) {
    std::vector<filter::Basket> baskets;
    baskets.reserve(count);
    for (unsigned i = 0; i < count; ++i) {
      baskets.push_back({std::to_string(i), each, std::pow(spread, share_of(i, count - 1))});
    }
    const auto plain = filter::with_equal_hashes(baskets, positions);
    const auto tuned = filter::with_best_hashes(baskets, positions);
    const double saving =
        1 - measured_cost(trial, tuned, positions, queries) / measured_cost(trial, plain, positions, queries);
    const auto [fewest, most] = std::ranges::minmax_element(tuned, {}, &filter::Basket::hashes);
    sheet.add_row(spread, fewest->hashes, most->hashes, saving,
                  1 - filter::expected_cost(tuned, positions) / filter::expected_cost(plain, positions));
    // With equal costs there is nothing to claim: that row is the control.
    if (spread > 1) claim.record(saving, saving >= published_saving);
    trial.progress(sheet.rows.size(), spreads.size());
  }
  return {fmt::format("Five baskets of {} entries share 8 bits an entry, and each is asked about {} others. "
                      "Their costs rise by equal factors. The plain filter has the same bits, and the one "
                      "number of hashes that costs least. The published costs are unknown to us.",
                      digits(each), digits(queries)),
          {sheet},
          {claim}};
}

Findings measure_scalable(const Trial& trial) {
  constexpr unsigned most_layers = 8;
  constexpr double published_ratio = 0.213;
  // A layer's size must be a power of two, so it is not `scaled`.
  const std::uint64_t first = trial.quick ? 256 : 4096;
  filter::ScalableFilter scalable{{16 * first, first, 8, true}};
  filter::ScalableFilter dynamic{{16 * first, first, 8, false}};
  const Entries stream{trial, 0, first << most_layers};
  const Entries absent = strangers(trial, trial.scaled(2'000'000));
  Claim errors{"errors", "21.3% of a dynamic filter's false positives", "of them"};
  Claim layers{"layers", "Query time is logarithmic in the growth", "layers searched", Unit::count};
  Sheet sheet{"growth",
              "False positives, and the layers that a query for an absent entry searches",
              {{"growth", "growth", Unit::count},
               {"scalable", "scalable"},
               {"dynamic", "dynamic"},
               {"ratio", "ratio"},
               {"scalable_layers", "scalable's layers", Unit::count},
               {"dynamic_layers", "dynamic's layers", Unit::count}},
              {{"false positives", true, {"scalable", "dynamic"}},
               {"scalable's share of dynamic's errors", false, {"ratio"}, {}, published_ratio},
               {"layers searched", true, {"scalable_layers", "dynamic_layers"}}}};
  std::uint64_t added = 0;
  for (unsigned layer = 1; layer <= most_layers; ++layer) {
    const Entries arriving = stream.slice(added, 2 * added + first);
    added += arriving.size();
    add_all(scalable, arriving);
    add_all(dynamic, arriving);
    const double doubling = share_found(scalable, absent);
    const double linear = share_found(dynamic, absent);
    const std::size_t searched = scalable.layers().size();
    sheet.add_row(added / first, doubling, linear, doubling / linear, searched, dynamic.layers().size());
    // Until they grow they are the same filter.
    if (layer > 1) {
      errors.record(doubling / linear, doubling / linear <= published_ratio);
      layers.record(static_cast<double>(searched), searched <= layer);
    }
    trial.progress(added, stream.size());
  }
  return {fmt::format("Both start with {} bits and 8 hashes for {} entries. They are asked about {} others "
                      "whenever the scalable filter's layers are all full, which is its worst moment, and "
                      "when both take about the same memory. Query time is counted in layers, which must be "
                      "at most log2(growth + 1). The published growth is unknown to us.",
                      digits(16 * first), digits(first), digits(absent.size())),
          {sheet},
          {errors, layers}};
}

Findings measure_combined(const Trial& trial) {
  const std::uint64_t records = trial.scaled(200'000);
  const std::uint64_t queries = trial.scaled(10'000'000);
  // A high rate, so that the errors of four filters at once are common enough to count.
  const filter::Shape shape = filter::shape_for(records, 0.05);
  filter::CombinedFilter combined{attributes, shape};
  filter::CombinedFilter roomier{attributes, filter::shape_for(records, std::pow(0.05, 4.0 / 3))};
  for (std::uint64_t index = 0; index < records; ++index) {
    std::array<std::uint64_t, attributes> record{};
    for (std::size_t i = 0; i < attributes; ++i) record[i] = Entries{trial, i, records}[index];
    combined.add(record);
    roomier.add(record);
  }
  Claim fewer{"same_filters", "Far fewer false positives than attributes alone", "as many"};
  Claim fairly{"same_memory", "The same in equal memory, our stricter test", "as many"};
  Sheet sheet{"known",
              "False positives for records that were never added",
              {{"known", "attributes that are in other records", Unit::count},
               {"combined", "combined"},
               {"separate", "separate"},
               {"separate_same_memory", "separate, in equal memory"}},
              {{"false positives", true, {"combined", "separate", "separate_same_memory"}}}};
  for (std::size_t known = 0; known <= attributes; ++known) {
    std::uint64_t together = 0;
    std::uint64_t separate = 0;
    std::uint64_t larger = 0;
    for (std::uint64_t index = 0; index < queries; ++index) {
      const auto record = false_record(trial, records, known, index);
      if (combined.may_contain(record)) ++together;
      if (combined.may_contain_each(record)) ++separate;
      if (roomier.may_contain_each(record)) ++larger;
    }
    sheet.add_row(known, share_of(together, queries), share_of(separate, queries), share_of(larger, queries));
    fewer.record(share_of(together, separate), 10 * together < separate);
    fairly.record(share_of(together, larger), 10 * together < larger);
    trial.progress(known + 1, attributes + 1);
  }
  return {
      fmt::format("{} records have three attributes, and each filter is sized for 5%. Each row asks about "
                  "{} false records. Separate filters are also tried a third larger, which gives them "
                  "the combined filter's memory. Far fewer is taken to mean under a tenth.",
                  digits(records), digits(queries)),
      {sheet},
      {fewer, fairly}};
}

}  // namespace soden::experiments
