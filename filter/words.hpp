#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace soden::filter {

inline constexpr std::size_t cache_line_bytes = 64;

/// What every filter is stored in: 64-bit words from the start of a cache line, in memory of its own or in a
/// mapped file. A copy always has memory of its own.
class Words {
 public:
  Words() = default;
  /// Zeros. A large array is mapped apart from the heap, so that it can use huge pages and returns to the
  /// operating system when freed. Throws std::bad_alloc.
  explicit Words(std::size_t size);
  /// Uses `words`, which `owner` keeps alive, and which nothing else may use.
  Words(std::span<std::uint64_t> words, std::shared_ptr<void> owner)
      : words_{words}, owner_{std::move(owner)} {}

  Words(const Words& other);
  Words(Words&& other) noexcept : words_{std::exchange(other.words_, {})}, owner_{std::move(other.owner_)} {}
  Words& operator=(Words other) noexcept {
    std::swap(words_, other.words_);
    std::swap(owner_, other.owner_);
    return *this;
  }
  ~Words() = default;

  /// Throws std::invalid_argument unless there are `expected` words.
  void require_size(std::size_t expected) const;

  [[nodiscard]] std::size_t size() const noexcept { return words_.size(); }
  [[nodiscard]] std::uint64_t* data() const noexcept { return words_.data(); }
  [[nodiscard]] std::span<const std::uint64_t> view() const noexcept { return words_; }
  std::uint64_t& operator[](std::size_t index) noexcept { return words_[index]; }
  const std::uint64_t& operator[](std::size_t index) const noexcept { return words_[index]; }
  bool operator==(const Words& other) const noexcept;
  /// `other` must be of the same size.
  Words& operator|=(const Words& other) noexcept;

 private:
  std::span<std::uint64_t> words_;
  std::shared_ptr<void> owner_;
};

/// How many words hold that many bits.
[[nodiscard]] constexpr std::size_t words_for(std::uint64_t bits) noexcept { return (bits + 63) / 64; }
/// A position's bit in its word, which is word `position / 64`.
[[nodiscard]] constexpr std::uint64_t bit_of(std::uint64_t position) noexcept {
  return std::uint64_t{1} << (position % 64);
}

}  // namespace soden::filter
