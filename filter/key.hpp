#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace soden::filter {

/// Turns entries into marks: the evenly spread 64-bit hashes that filters hold. Each filter carries its key,
/// and those with different keys refuse to combine.
///
/// A key is no secret: files hold it, and the hash is not cryptographic. Where entries must stay hidden, or
/// an adversary chooses them, make the marks with a keyed hash such as SipHash, and let `seed` name its key.
struct Key {
  std::uint64_t seed = 0;

  /// XXH3's 64-bit hash, which is the same on every machine.
  [[nodiscard]] std::uint64_t mark(std::string_view entry) const noexcept;
  bool operator==(const Key&) const = default;
};

/// SplitMix64's finaliser: a permutation in which each bit of the result depends on every bit given.
[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t bits) noexcept {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// The number at `index` in SplitMix64's stream from `seed`.
[[nodiscard]] constexpr std::uint64_t draw(std::uint64_t seed, std::uint64_t index) noexcept {
  return mix(seed + (index + 1) * 0x9e3779b97f4a7c15);
}

/// An evenly spread hash as a number below `bound`, by its top bits.
[[nodiscard]] constexpr std::uint64_t below(std::uint64_t hash, std::uint64_t bound) noexcept {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(hash) * bound) >> 64);
}

/// Two filters cannot be combined or compared, and `what()` says why. Neither was changed.
class Mismatch : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

inline void require_same(const std::string& what, std::uint64_t first, std::uint64_t second) {
  if (first == second) return;
  throw Mismatch{"the filters differ in " + what + ": " + std::to_string(first) + " and " +
                 std::to_string(second)};
}

inline void require_same(Key first, Key second) {
  if (first != second) throw Mismatch{"the filters differ in key, so one entry has a different mark in each"};
}

}  // namespace soden::filter
