#include "keys/siphash_lanes.hpp"

#include <cstdlib>
#include <cstring>

namespace soden::siphash_lanes {

#ifdef __x86_64__

namespace {

using Quad [[gnu::vector_size(32)]] = std::uint64_t;

/// Four hashes under way.
struct State {
  Quad v0, v1, v2, v3;
};

template <int bits>
[[gnu::target("avx2"), gnu::always_inline]] inline Quad rotated(Quad words) {
  using Halves [[gnu::vector_size(32)]] = std::uint32_t;
  if constexpr (bits == 32) {
    const auto halves = reinterpret_cast<Halves>(words);
    return reinterpret_cast<Quad>(__builtin_shufflevector(halves, halves, 1, 0, 3, 2, 5, 4, 7, 6));
  }
  return words << bits | words >> (64 - bits);
}

[[gnu::target("avx2"), gnu::always_inline]] inline void sip_round(State& state) {
  auto& [v0, v1, v2, v3] = state;
  v0 += v1;
  v2 += v3;
  v1 = rotated<13>(v1) ^ v0;
  v3 = rotated<16>(v3) ^ v2;
  v0 = rotated<32>(v0) + v3;
  v2 += v1;
  v1 = rotated<17>(v1) ^ v2;
  v3 = rotated<21>(v3) ^ v0;
  v2 = rotated<32>(v2);
}

/// Two states in step, so that neither waits on its own last instruction.
[[gnu::target("avx2"), gnu::always_inline]] inline void two_rounds(State& low, State& high) {
  sip_round(low);
  sip_round(high);
  sip_round(low);
  sip_round(high);
}

[[gnu::target("avx2"), gnu::always_inline]] inline void absorb(State& low, State& high, const Words& words) {
  const Quad for_low{words[0], words[1], words[2], words[3]};
  const Quad for_high{words[4], words[5], words[6], words[7]};
  low.v3 ^= for_low;
  high.v3 ^= for_high;
  two_rounds(low, high);
  low.v0 ^= for_low;
  high.v0 ^= for_high;
}

[[gnu::target("avx2")]] void hash_with_avx2(const std::array<std::uint64_t, 2>& key, const Words& first,
                                            const Words& second, std::uint64_t* hashes) {
  State low{Quad{} + (key[0] ^ 0x736f6d6570736575), Quad{} + (key[1] ^ 0x646f72616e646f6d),
            Quad{} + (key[0] ^ 0x6c7967656e657261), Quad{} + (key[1] ^ 0x7465646279746573)};
  State high = low;
  absorb(low, high, first);
  absorb(low, high, second);
  low.v2 ^= 0xff;
  high.v2 ^= 0xff;
  two_rounds(low, high);
  two_rounds(low, high);
  const Quad of_low = low.v0 ^ low.v1 ^ low.v2 ^ low.v3;
  const Quad of_high = high.v0 ^ high.v1 ^ high.v2 ^ high.v3;
  std::memcpy(hashes, &of_low, sizeof of_low);
  std::memcpy(hashes + count / 2, &of_high, sizeof of_high);
}

}  // namespace

bool are_supported() { return __builtin_cpu_supports("avx2"); }

void hash(const std::array<std::uint64_t, 2>& key, const Words& first, const Words& second,
          std::uint64_t* hashes) {
  hash_with_avx2(key, first, second, hashes);
}

#else

bool are_supported() { return false; }
void hash(const std::array<std::uint64_t, 2>&, const Words&, const Words&, std::uint64_t*) { std::abort(); }

#endif

}  // namespace soden::siphash_lanes
