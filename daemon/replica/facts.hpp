#pragma once

#include <cstdint>
#include <optional>

#include "keys/time.hpp"

namespace soden {

/// A range of whole numbers. The highest has no end.
struct Band {
  std::uint64_t from = 0;
  std::optional<std::uint64_t> to;

  [[nodiscard]] bool is_within(std::optional<std::uint64_t> least, std::optional<std::uint64_t> most) const {
    return from >= least.value_or(0) && (!most || (to && to <= most));
  }
};

/// What a listing may say beside its category. Each is optional, and the first two are kept only as bands,
/// which are too coarse to single anybody out.
class Facts {
 public:
  static constexpr unsigned packed_bits = 24;

  Facts() = default;
  /// An amount below 1, like 0 days, says nothing.
  Facts(double amount, std::uint64_t days_past_due, std::optional<Day> settled);

  [[nodiscard]] bool empty() const { return packed_ == 0; }
  /// In the consortium's currency.
  [[nodiscard]] std::optional<Band> amount() const;
  [[nodiscard]] std::optional<Band> days_past_due() const;
  /// The day on which the debt was paid, late.
  [[nodiscard]] std::optional<Day> settled() const;

  /// Those of two debts together: the higher bands, and settled only once both are.
  [[nodiscard]] Facts with(Facts other) const;

  /// Without a settlement from that day on.
  [[nodiscard]] Facts as_of(Day day) const;

  /// From the lowest bit: 5 for the amount's band, 3 for that of the days, and 16 for the day settled.
  [[nodiscard]] std::uint32_t packed() const { return packed_; }
  [[nodiscard]] static Facts unpacked(std::uint32_t packed) { return Facts{packed}; }
  /// Whether its bands exist.
  [[nodiscard]] bool is_valid() const;

  bool operator==(const Facts&) const = default;

 private:
  explicit Facts(std::uint32_t packed) : packed_{packed} {}

  std::uint32_t packed_ = 0;
};

}  // namespace soden
