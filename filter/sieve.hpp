#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "filter/words.hpp"

namespace soden::filter {

inline constexpr std::size_t sieve_size = 256;

/// Looks for up to `sieve_size` marks in a bit array, so that their cache misses overlap. It takes one hash
/// at a time, and each drops about half of the marks that are absent.
///
/// Sets `found[i]` if `position(i, hash)` is a one for every hash, and skips the marks already found.
template <typename Position>
void sieve(const Words& bits, unsigned hashes, std::span<bool> found, const Position& position) {
  const std::uint64_t* const words = bits.data();
  std::array<std::uint32_t, sieve_size> alive;
  std::array<std::uint64_t, sieve_size> positions;
  std::size_t left = 0;
  for (std::uint32_t i = 0; i < found.size(); ++i) {
    alive[left] = i;
    left += found[i] ? 0 : 1;
  }
  for (unsigned hash = 0; hash < hashes && left > 0; ++hash) {
    for (std::size_t i = 0; i < left; ++i) {
      positions[i] = position(alive[i], hash);
      __builtin_prefetch(&words[positions[i] / 64]);
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < left; ++i) {
      alive[kept] = alive[i];
      kept += (words[positions[i] / 64] >> (positions[i] % 64)) & 1;
    }
    left = kept;
  }
  for (const std::uint32_t i : std::span{alive}.first(left)) found[i] = true;
}

}  // namespace soden::filter
