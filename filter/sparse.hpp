#pragma once

// The sparse form of a change to a filter: its marks, and columns of what is known about each.
//
// These are wire formats. Each is a stream of bits: bytes fill from their least significant bit, numbers are
// written least significant bit first, and zeros pad the last byte. An empty list is no bytes at all. A list
// has exactly one encoding, and the decoders, which are safe on any input, refuse every other.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace soden::filter {

/// Golomb-Rice codes the gaps between marks. A gap is a mark, less the one before it, less 1.
///
///   32 bits   n, the number of marks
///   64 bits   the first mark; if n is 1, nothing follows
///    8 bits   k = floor(log2(mean gap)), or 0 if the mean is below 1
///   each gap  (gap >> k) zeros, a one, and the gap's low k bits
///
/// Random marks take about k + 2 bits each. No list takes more than 13 bytes plus k + 3 bits a gap.
/// Throws std::invalid_argument unless the marks ascend strictly and are fewer than 2^32.
[[nodiscard]] std::vector<std::uint8_t> encode_marks(std::span<const std::uint64_t> marks);

/// Strictly ascending marks, or nothing if the bytes are malformed or hold more than `max_count`. Allocates
/// for no more than `max_count` marks, nor for more than the bytes could hold.
[[nodiscard]] std::optional<std::vector<std::uint64_t>> decode_marks(std::span<const std::uint8_t> bytes,
                                                                     std::size_t max_count);

/// Packs values as offsets from the least, so that any number of equal values takes 5 bytes.
///
///   32 bits     the least value
///    8 bits     w, the fewest bits that hold the greatest offset: 0 to 32
///   each value  its offset, in w bits
[[nodiscard]] std::vector<std::uint8_t> encode_column(std::span<const std::uint32_t> values);

/// Exactly `count` values, or nothing if the bytes are malformed. The caller must bound `count`.
[[nodiscard]] std::optional<std::vector<std::uint32_t>> decode_column(std::span<const std::uint8_t> bytes,
                                                                      std::size_t count);

}  // namespace soden::filter
