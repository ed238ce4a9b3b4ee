#include "filter/or_array.hpp"

#include <algorithm>

namespace soden::filter {

OrArray::OrArray(Geometry geometry) : geometry_{geometry} {
  geometry.validate();
  words_ = Words{geometry.blocks * Geometry::words_per_block};
}

void OrArray::add(std::span<const std::uint64_t> marks) noexcept {
  constexpr std::size_t marks_ahead = 16;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    prefetch(marks[std::min(at + marks_ahead, marks.size() - 1)]);
    const detail::Placement place{marks[at]};
    detail::Line& line = line_of(marks[at]);
    place.for_each_word(geometry_.probes, [&](unsigned index) {
      const std::atomic_ref word{line.words[index]};
      word.store(word.load(std::memory_order_relaxed) | bit_of(place.bit_in(index)),
                 std::memory_order_release);
    });
  }
}

std::pair<std::uint64_t, std::uint64_t> OrArray::block_range(std::uint64_t mark) const noexcept {
  // After the last block this wraps round to 0.
  const auto least_in = [&](__uint128_t block) {
    return static_cast<std::uint64_t>(((block << 64) + geometry_.blocks - 1) / geometry_.blocks);
  };
  const std::uint64_t block = below(mark, geometry_.blocks);
  return {least_in(block), least_in(block + 1) - 1};
}

void OrArray::recount(std::uint64_t mark, std::span<const std::uint64_t> remaining) noexcept {
  detail::Line counted{};
  for (const std::uint64_t one : remaining) {
    const detail::Placement place{one};
    place.for_each_word(geometry_.probes,
                        [&](unsigned index) { counted.words[index] |= bit_of(place.bit_in(index)); });
  }
  for (unsigned index = 0; index < Geometry::words_per_block; ++index)
    std::atomic_ref{line_of(mark).words[index]}.store(counted.words[index], std::memory_order_release);
}

}  // namespace soden::filter
