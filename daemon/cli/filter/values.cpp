#include "daemon/cli/filter/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "daemon/cli/filter/entries.hpp"
#include "daemon/identifiers/text.hpp"
#include "filter/sizing.hpp"
#include "keys/error.hpp"

namespace soden::filter_command {
namespace {

/// NaN unless all of the text is a number.
double real_in(std::string_view text) {
  double value = NAN;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, value).ptr == end ? value : NAN;
}

}  // namespace

std::optional<std::uint64_t> items_option(const FilterArguments& options) {
  if (!options.items) return std::nullopt;
  const double items = real_in(*options.items);
  // "5.000" is five thousand in much of the world.
  const bool ambiguous = options.items->find('.') != std::string::npos &&
                         options.items->find_first_of("eE") == std::string::npos;
  if (items >= 1 && items <= 1e12 && items == std::floor(items) && !ambiguous)
    return static_cast<std::uint64_t>(items);
  throw Error{"invalid_option", "--items is not a whole number from 1 to 1e12", "write it as 5000000 or 5e6"};
}

unsigned small_number_option(std::string_view name, const std::string& text, unsigned most) {
  if (const auto number = number_of(text); number >= 1U && number <= most) return *number;
  throw Error{"invalid_option", fmt::format("{} is not a whole number from 1 to {}", name, most),
              "give its digits alone"};
}

double rate_option(const FilterArguments& options) {
  const std::string_view text = options.rate;
  const double rate = text.ends_with('%') ? real_in(text.substr(0, text.size() - 1)) / 100 : real_in(text);
  if (rate >= filter::min_false_positive_rate && rate < 1) return rate;
  throw Error{"invalid_option", "--fpr is not a rate from 1e-10 to below 1", "write it as 0.001 or 0.1%"};
}

filter::Key key_option(const FilterArguments& options) {
  return {options.key ? filter::Key{}.mark(*options.key) : 0};
}

std::vector<filter::Basket> baskets_option(const FilterArguments& options) {
  std::vector<filter::Basket> baskets;
  std::string scratch;
  for (const std::string_view given : options.costs) {
    const std::size_t equals = given.rfind('=');
    const std::string name{canonical_entry(given.substr(0, equals), scratch)};
    const double cost = equals == std::string_view::npos ? NAN : real_in(given.substr(equals + 1));
    if (name.empty() || name.find_first_of(basket_separators) != std::string::npos || !std::isfinite(cost) ||
        cost <= 0) {
      throw Error{"invalid_option", fmt::format("--cost {} is not a basket's name and a cost above 0", given),
                  "write it as --cost fraud=100 --cost late=1"};
    }
    if (std::ranges::count(baskets, name, &filter::Basket::name) > 0) {
      throw Error{"invalid_option", fmt::format("--cost names the basket {} twice", name),
                  "give each one cost"};
    }
    baskets.push_back({name, 0, cost});
  }
  std::ranges::sort(baskets, {}, &filter::Basket::name);
  return baskets;
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto size = static_cast<double>(bytes) / 1000;
  std::string_view units = "kMGTPE";
  while (size >= 999.5) {
    size /= 1000;
    units.remove_prefix(1);
  }
  return fmt::format("{:.3g} {}B", size, units.front());
}

std::string percent_text(double share) { return fmt::format("{:.3g}%", 100 * share); }

}  // namespace soden::filter_command
