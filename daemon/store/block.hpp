#pragma once

// A block is the rows of one range of keys, packed to fill a page. docs/formats.md gives the bytes.

#include <vector>

#include <boost/endian/conversion.hpp>

#include "daemon/store/store.hpp"

namespace soden {

/// Reads a block where it lies. However the bytes are damaged, it stays within them.
class Block {
 public:
  /// What LMDB fits in a page. Only a single row that is too long for that makes a larger block.
  static constexpr std::size_t usual_bytes = 4080;
  static constexpr std::size_t header_bytes = 24;

  /// Has no rows, and covers every key.
  Block() = default;
  /// It is stored under the last key of its range. Throws Error `store_damaged`.
  explicit Block(Snapshot::Row stored);

  /// Throws Error `store_damaged` unless these are the bytes that were made for this table and range.
  void verify(Table table) const;

  [[nodiscard]] std::uint64_t first_key() const { return first_; }
  [[nodiscard]] std::uint64_t last_key() const { return last_; }
  [[nodiscard]] bool covers(std::uint64_t key) const { return first_ <= key && key <= last_; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint64_t key(std::size_t index) const {
    return boost::endian::load_little_u64(&bytes_[header_bytes + sizeof(std::uint64_t) * index]);
  }
  [[nodiscard]] ByteView value(std::size_t index) const {
    return width_ == varied ? varied_value(index) : values_.subspan(index * width_, width_);
  }

  // These three take a key that it covers. Evenly spread keys are found in a cache line or two, and any
  // others in logarithmic time.
  [[nodiscard]] std::size_t lower_bound(std::uint64_t sought) const;
  [[nodiscard]] std::optional<ByteView> find(std::uint64_t sought) const;
  /// Starts to load what `find` is likely to read.
  [[gnu::always_inline]] void prefetch(std::uint64_t sought) const {
    constexpr std::size_t line = 64;
    const std::size_t index = guess(sought);
    const std::size_t at = header_bytes + sizeof sought * index;
    for (const std::size_t near : {at, std::max(at, line) - line, std::min(at + line, bytes_.size())})
      __builtin_prefetch(bytes_.data() + near);
    if (width_ != varied) __builtin_prefetch(values_.data() + index * width_);
  }

 private:
  friend class RowQueue;

  /// In place of the length that all its values have.
  static constexpr std::uint32_t varied = UINT32_MAX;

  [[nodiscard]] std::size_t guess(std::uint64_t sought) const {
    const double share = static_cast<double>(sought - first_) / (static_cast<double>(last_ - first_) + 1);
    return static_cast<std::size_t>(share * static_cast<double>(size_));
  }
  [[nodiscard]] ByteView varied_value(std::size_t index) const;

  ByteView bytes_;
  ByteView values_;
  std::uint64_t first_ = 0;
  std::uint64_t last_ = UINT64_MAX;
  std::size_t size_ = 0;
  std::size_t width_ = 0;
};

/// Rows in ascending order, on their way into blocks.
class RowQueue {
 public:
  void push(std::uint64_t key, ByteView value);
  /// Drops rows from the front.
  void pop(std::size_t count);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] std::uint64_t key(std::size_t index) const { return keys_[index]; }
  /// About how many blocks they would fill.
  [[nodiscard]] std::size_t full_blocks() const {
    return (sizeof(std::uint64_t) * size() + values_.size()) / Block::usual_bytes;
  }

  struct Fit {
    std::size_t rows = 0;
    std::size_t bytes = 0;
  };
  /// The most that one block can take from `first` on, which is at least one row.
  [[nodiscard]] Fit fit(std::size_t first) const;
  /// Replaces `out` with the block of `count` rows that fit, from `first` on, for that range of keys.
  void encode(std::size_t first, std::size_t count, Table table, std::uint64_t first_key,
              std::uint64_t last_key, Bytes& out) const;

 private:
  [[nodiscard]] std::size_t length(std::size_t index) const { return starts_[index + 1] - starts_[index]; }

  std::vector<std::uint64_t> keys_;
  /// Of each value, and then of the next to come.
  std::vector<std::size_t> starts_{0};
  Bytes values_;
};

}  // namespace soden
