#pragma once

// SipHash-2-4 of several short messages at once, in vector registers. libsodium has only one at a time, and
// remains the reference: it hashes whatever these do not take, and the tests hold the two together.

#include <array>
#include <cstdint>

namespace soden::siphash_lanes {

inline constexpr std::size_t count = 8;
using Words = std::array<std::uint64_t, count>;

/// Whether this processor can run `hash`.
[[nodiscard]] bool are_supported();

/// Each message has 8 to 15 bytes, and comes as SipHash's two little-endian words: its first eight bytes, and
/// then the rest, with its length in the top byte.
void hash(const std::array<std::uint64_t, 2>& key, const Words& first, const Words& second,
          std::uint64_t* hashes);

}  // namespace soden::siphash_lanes
