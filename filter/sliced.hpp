#pragma once

#include <bit>
#include <cstdint>

namespace soden::filter {

enum class Step { up, down };

/// Four-bit counters side by side: one for each bit of `Bits`, which is a word or a vector of words. A
/// counter that reaches 15 has lost count, so nothing lowers it.
template <typename Bits>
struct Sliced {
  Bits ones, twos, fours, eights;

  /// Steps the chosen counters, but none from saturation and none below zero.
  template <Step step>
  [[gnu::always_inline]] void move(const Bits& chosen) {
    Bits carry = chosen & ~(ones & twos & fours & eights);
    if constexpr (step == Step::down) carry &= ones | twos | fours | eights;
    ripple<step>(ones, carry);
    ripple<step>(twos, carry);
    ripple<step>(fours, carry);
    ripple<step>(eights, carry);
  }

  template <Step step>
  [[gnu::always_inline]] static void ripple(Bits& plane, Bits& carry) {
    plane ^= carry;
    carry &= step == Step::up ? ~plane : plane;
  }
};

/// Sixty-four counters, and arithmetic on all of them at once.
using CounterWord = Sliced<std::uint64_t>;

namespace counterwise {

[[nodiscard]] inline std::uint64_t nonzero(const CounterWord& a) {
  return a.ones | a.twos | a.fours | a.eights;
}
[[nodiscard]] inline std::uint64_t saturated(const CounterWord& a) {
  return a.ones & a.twos & a.fours & a.eights;
}

[[nodiscard]] inline unsigned value(const CounterWord& a, unsigned bit) {
  const auto in = [bit](std::uint64_t plane) { return static_cast<unsigned>((plane >> bit) & 1); };
  return in(a.ones) | in(a.twos) << 1 | in(a.fours) << 2 | in(a.eights) << 3;
}

/// The counters of `a` where `chosen` has a one, and those of `b` elsewhere.
[[nodiscard]] inline CounterWord select(std::uint64_t chosen, const CounterWord& a, const CounterWord& b) {
  const auto pick = [chosen](std::uint64_t x, std::uint64_t y) { return (x & chosen) | (y & ~chosen); };
  return {pick(a.ones, b.ones), pick(a.twos, b.twos), pick(a.fours, b.fours), pick(a.eights, b.eights)};
}

/// a + b or a - b, modulo 16. Sets `carry` to the counters that wrapped round.
template <Step step>
[[nodiscard]] CounterWord wrapping(const CounterWord& a, const CounterWord& b, std::uint64_t& carry) {
  carry = 0;
  const auto digit = [&carry](std::uint64_t x, std::uint64_t y) {
    const std::uint64_t result = x ^ y ^ carry;
    if constexpr (step == Step::down) x = ~x;
    carry = (x & y) | (carry & (x ^ y));
    return result;
  };
  return {digit(a.ones, b.ones), digit(a.twos, b.twos), digit(a.fours, b.fours), digit(a.eights, b.eights)};
}

[[nodiscard]] inline std::uint64_t less(const CounterWord& a, const CounterWord& b) {
  std::uint64_t borrow = 0;
  static_cast<void>(wrapping<Step::down>(a, b, borrow));
  return borrow;
}

[[nodiscard]] inline CounterWord sum(const CounterWord& a, const CounterWord& b) {
  std::uint64_t carry = 0;
  const CounterWord low = wrapping<Step::up>(a, b, carry);
  return {low.ones | carry, low.twos | carry, low.fours | carry, low.eights | carry};
}

/// Stops at zero, and leaves saturated counters as they are.
[[nodiscard]] inline CounterWord difference(const CounterWord& a, const CounterWord& b) {
  std::uint64_t borrow = 0;
  const CounterWord low = wrapping<Step::down>(a, b, borrow);
  return select(saturated(a), a, select(borrow, {}, low));
}

[[nodiscard]] inline CounterWord maximum(const CounterWord& a, const CounterWord& b) {
  return select(less(a, b), b, a);
}
[[nodiscard]] inline CounterWord minimum(const CounterWord& a, const CounterWord& b) {
  return select(less(a, b), a, b);
}

/// The sum of the counters.
[[nodiscard]] inline int total(const CounterWord& a) {
  return std::popcount(a.ones) + 2 * std::popcount(a.twos) + 4 * std::popcount(a.fours) +
         8 * std::popcount(a.eights);
}

/// The sum of the squares of a - b.
[[nodiscard]] inline int squared_distance(const CounterWord& a, const CounterWord& b) {
  std::uint64_t borrow = 0;
  const CounterWord gap = wrapping<Step::down>(maximum(a, b), minimum(a, b), borrow);
  const auto within = [&gap](std::uint64_t plane) { return total(select(plane, gap, {})); };
  return within(gap.ones) + 2 * within(gap.twos) + 4 * within(gap.fours) + 8 * within(gap.eights);
}

}  // namespace counterwise
}  // namespace soden::filter
