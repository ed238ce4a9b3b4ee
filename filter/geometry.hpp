#pragma once

#include <cstddef>
#include <stdexcept>

namespace soden::filter {

/// The shape of a blocked filter. A block is one cache line of positions, in eight words. A mark takes one
/// block, and there one position in each of `probes` consecutive words, wrapping round.
struct Geometry {
  static constexpr unsigned words_per_block = 8;
  static constexpr unsigned positions_per_word = 64;
  static constexpr std::size_t positions_per_block = words_per_block * positions_per_word;
  static constexpr unsigned max_probes = words_per_block;
  static constexpr std::size_t max_blocks = std::size_t{1} << 40;

  std::size_t blocks = 1;        ///< From 1 to `max_blocks`.
  unsigned probes = max_probes;  ///< From 1 to `max_probes`.

  [[nodiscard]] std::size_t positions() const { return blocks * positions_per_block; }
  bool operator==(const Geometry&) const = default;

  /// Throws std::invalid_argument unless both fields are in range.
  void validate() const {
    if (blocks < 1 || blocks > max_blocks) throw std::invalid_argument{"a filter needs 1 to 2^40 blocks"};
    if (probes < 1 || probes > max_probes) throw std::invalid_argument{"a filter needs 1 to 8 probes"};
  }
};

}  // namespace soden::filter
