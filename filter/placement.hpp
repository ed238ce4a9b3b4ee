#pragma once

// Where a mark goes within a block. Shared by Mcbf and OrArray, and no part of the interface.

#include <atomic>
#include <cstdint>

#include "filter/geometry.hpp"
#include "filter/key.hpp"
#include "filter/words.hpp"

namespace soden::filter::detail {

struct alignas(cache_line_bytes) Line {
  std::uint64_t words[Geometry::words_per_block];
};

/// A mark's positions within its block.
struct Placement {
  /// Marks in one block share their top bits, so the mark is mixed again.
  explicit Placement(std::uint64_t mark) : hash{mix(mark)} {}
  [[nodiscard]] unsigned word(unsigned probe) const {
    return (static_cast<unsigned>(hash >> 61) + probe) % Geometry::words_per_block;
  }
  [[nodiscard]] unsigned bit_in(unsigned word) const { return (hash >> (6 * word)) & 63; }

  /// Calls `visit` with each word that it has a position in.
  template <typename Visit>
  [[gnu::always_inline]] void for_each_word(unsigned probes, const Visit& visit) const {
    if (probes == Geometry::max_probes) {
#pragma GCC unroll 8
      for (unsigned index = 0; index < Geometry::words_per_block; ++index) visit(index);
    } else {
      for (unsigned probe = 0; probe < probes; ++probe) visit(word(probe));
    }
  }

  /// Safe beside a writer.
  [[nodiscard, gnu::always_inline]] bool is_set_in(Line& line, unsigned probes) const {
    std::uint64_t found = 1;
    for_each_word(probes, [&](unsigned index) {
      found &= std::atomic_ref{line.words[index]}.load(std::memory_order_acquire) >> bit_in(index);
    });
    return found != 0;
  }

  std::uint64_t hash;
};

}  // namespace soden::filter::detail
