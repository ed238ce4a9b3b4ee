#pragma once

// Streams of bits. Bytes fill from their least significant bit, and a number is written least significant bit
// first, so whole bytes come out little-endian on any machine.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace soden::filter {

inline std::uint64_t little_endian(std::uint64_t word) {
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

/// The lowest `width` bits, for a width below 64.
inline std::uint64_t low_bits(std::uint64_t value, unsigned width) {
  return value & ((std::uint64_t{1} << width) - 1);
}

class BitWriter {
 public:
  explicit BitWriter(std::size_t expected_bytes) { bytes_.reserve(expected_bytes); }

  /// `value` must fit in `width` bits, which is below 64.
  void write(std::uint64_t value, unsigned width) {
    pending_ |= value << used_;
    used_ += width;
    if (used_ < 64) return;
    flush(sizeof pending_);
    used_ -= 64;
    pending_ = value >> (width - used_);
  }

  /// That many zeros, then a one.
  void write_unary(std::uint64_t value) {
    for (; value >= 32; value -= 32) write(0, 32);
    write(std::uint64_t{1} << value, static_cast<unsigned>(value) + 1);
  }

  /// Pads the last byte with zeros.
  [[nodiscard]] std::vector<std::uint8_t> finish() && {
    flush((used_ + 7) / 8);
    return std::move(bytes_);
  }

 private:
  void flush(std::size_t size) {
    const std::uint64_t word = little_endian(pending_);
    const auto* first = reinterpret_cast<const std::uint8_t*>(&word);
    bytes_.insert(bytes_.end(), first, first + size);
  }

  std::vector<std::uint8_t> bytes_;
  std::uint64_t pending_ = 0;
  unsigned used_ = 0;
};

/// Reading past the end is safe and yields zeros; `ended_cleanly` tells afterwards.
class BitReader {
 public:
  explicit BitReader(std::span<const std::uint8_t> bytes) : bytes_{bytes} {}

  /// `width` is below 64.
  std::uint64_t read(unsigned width) {
    if (width <= window) return take(width);
    const std::uint64_t low = take(window);
    return low | take(width - window) << window;
  }

  /// Counts the zeros before the next one.
  std::uint64_t read_unary() {
    std::uint64_t zeros = 0;
    for (; low_bits(peek(), window) == 0 && remaining() > 0; position_ += window) zeros += window;
    const auto more = static_cast<unsigned>(std::countr_zero(peek()));
    position_ += more + 1;
    return zeros + more;
  }

  [[nodiscard]] std::size_t remaining() const { return size() - std::min(position_, size()); }
  /// Whether the reads stayed within the bytes, and left nothing but zeros in the last one.
  [[nodiscard]] bool ended_cleanly() const { return position_ <= size() && remaining() < 8 && peek() == 0; }

 private:
  /// One load yields this many bits at any position.
  static constexpr unsigned window = 56;

  [[nodiscard]] std::size_t size() const { return bytes_.size() * 8; }

  [[nodiscard]] std::uint64_t peek() const {
    const std::size_t at = position_ / 8;
    std::uint64_t word = 0;
    if (at + sizeof word <= bytes_.size()) {
      std::memcpy(&word, &bytes_[at], sizeof word);
    } else if (at < bytes_.size()) {
      std::memcpy(&word, &bytes_[at], bytes_.size() - at);
    }
    return little_endian(word) >> (position_ % 8);
  }

  std::uint64_t take(unsigned width) {
    const std::uint64_t value = low_bits(peek(), width);
    position_ += width;
    return value;
  }

  std::span<const std::uint8_t> bytes_;
  std::size_t position_ = 0;
};

}  // namespace soden::filter
