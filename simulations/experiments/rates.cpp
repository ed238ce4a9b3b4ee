#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "filter/bloom.hpp"
#include "filter/mcbf.hpp"
#include "filter/sizing.hpp"
#include "simulations/experiments/entries.hpp"
#include "simulations/experiments/experiments.hpp"

namespace soden::experiments {

Findings measure_rates(const Trial& trial) {
  const Entries listed{trial, 0, trial.scaled(1'000'000)};
  const Entries absent = strangers(trial, trial.scaled(10'000'000));
  Claim formula{"formula", "False positives are (1 - e^(-kn/m))^k", "of the formula"};
  Sheet sizes{"sizes",
              "By size, with the best number of hashes",
              {{"positions", "positions an entry", Unit::count},
               {"hashes", "hashes", Unit::count},
               {"classic", "classic"},
               {"classic_formula", "textbook formula"},
               {"mcbf", "MCBF"},
               {"mcbf_formula", "blocked formula"}},
              {{"false positives", true, {"classic", "mcbf"}, {"classic_formula", "mcbf_formula"}}}};
  Sheet hashes{
      "hashes",
      "By hashes, at 10 positions an entry",
      {{"hashes", "hashes", Unit::count}, {"classic", "classic"}, {"classic_formula", "textbook formula"}},
      {{"false positives", true, {"classic"}, {"classic_formula"}}}};
  constexpr std::array lengths{4U, 6U, 8U, 10U, 12U, 14U, 16U, 18U};
  constexpr unsigned most_hashes = 16;

  const auto measure_classic = [&](const filter::Shape& shape) {
    const double rate = share_found(filled(filter::BloomFilter{shape}, listed), absent);
    const double expected = shape.false_positive_rate(listed.size());
    const double standard_error = std::sqrt(share_of(expected * (1 - expected), absent.size()));
    formula.record(rate / expected, std::abs(rate - expected) <= 0.02 * expected + 4 * standard_error);
    trial.progress(formula.tried, lengths.size() + most_hashes);
    return rate;
  };
  for (const unsigned length : lengths) {
    const filter::Shape shape{length * listed.size(),
                              static_cast<unsigned>(std::lround(length * std::numbers::ln2))};
    const filter::Geometry geometry{shape.positions / filter::Geometry::positions_per_block,
                                    std::min(shape.hashes, filter::Geometry::max_probes)};
    sizes.add_row(length, shape.hashes, measure_classic(shape), shape.false_positive_rate(listed.size()),
                  share_found(filled(filter::Mcbf{geometry}, listed), absent),
                  filter::false_positive_rate(geometry, listed.size()));
  }
  for (unsigned count = 1; count <= most_hashes; ++count) {
    const filter::Shape shape{10 * listed.size(), count};
    hashes.add_row(count, measure_classic(shape), shape.false_positive_rate(listed.size()));
  }
  return {fmt::format("Each filter holds {} entries, and is asked about {} others. The MCBF has as many "
                      "positions, and at most 8 hashes. The formula holds if the classic filter is within 2% "
                      "of it, plus four standard errors.",
                      digits(listed.size()), digits(absent.size())),
          {sizes, hashes},
          {formula}};
}

}  // namespace soden::experiments
