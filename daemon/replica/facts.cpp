#include "daemon/replica/facts.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "daemon/replica/listing.hpp"

namespace soden {
namespace {

// Where each band begins. Bands are numbered from 1, and the numbers are stored and sent.

/// 1, 100, 300, 1,000, 3,000 and so on to a billion, which suits any currency.
constexpr auto amount_bands = [] {
  std::array<std::uint64_t, 16> starts{1, 100, 300};
  for (std::size_t band = 3; band < starts.size(); ++band) starts.at(band) = 10 * starts.at(band - 2);
  return starts;
}();
constexpr std::array<std::uint64_t, 6> day_bands{1, 10, 31, 91, 181, 361};

constexpr std::uint32_t amount_mask = 0x1f;
constexpr std::uint32_t days_mask = 0xe0;
constexpr unsigned days_shift = 5;
constexpr unsigned settled_shift = 8;

std::uint32_t band_of(std::uint64_t value, std::span<const std::uint64_t> starts) {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(starts, value) - starts.begin());
}

std::optional<Band> band_numbered(std::size_t number, std::span<const std::uint64_t> starts) {
  if (number == 0 || number > starts.size()) return std::nullopt;
  return Band{starts[number - 1], number < starts.size() ? std::optional{starts[number] - 1} : std::nullopt};
}

}  // namespace

Facts::Facts(double amount, std::uint64_t days_past_due, std::optional<Day> settled)
    : packed_{band_of(static_cast<std::uint64_t>(std::clamp(amount, 0.0, 1e15)), amount_bands) |
              band_of(days_past_due, day_bands) << days_shift |
              (settled ? std::uint32_t{number_of(*settled)} << settled_shift : 0)} {}

std::optional<Band> Facts::amount() const { return band_numbered(packed_ & amount_mask, amount_bands); }

std::optional<Band> Facts::days_past_due() const {
  return band_numbered((packed_ & days_mask) >> days_shift, day_bands);
}

std::optional<Day> Facts::settled() const {
  const std::uint32_t day = packed_ >> settled_shift;
  return day == 0 ? std::nullopt : std::optional{day_numbered(day)};
}

Facts Facts::with(Facts other) const {
  const auto higher = [&](std::uint32_t mask) { return std::max(packed_ & mask, other.packed_ & mask); };
  return Facts{higher(amount_mask) | higher(days_mask) |
               (settled() && other.settled() ? higher(~(amount_mask | days_mask)) : 0)};
}

Facts Facts::as_of(Day day) const {
  return settled() < day ? *this : Facts{packed_ & (amount_mask | days_mask)};
}

bool Facts::is_valid() const {
  return (packed_ & amount_mask) <= amount_bands.size() &&
         (packed_ & days_mask) >> days_shift <= day_bands.size() && packed_ >> packed_bits == 0;
}

}  // namespace soden
