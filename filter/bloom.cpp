#include "filter/bloom.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "filter/sieve.hpp"

namespace soden::filter {
namespace {

/// How many positions are asked for before the first is used.
constexpr std::size_t positions_in_flight = 128;

}  // namespace

BloomFilter::BloomFilter(Shape shape) : shape_{shape.validated()}, words_{words_for(shape.positions)} {}

BloomFilter::BloomFilter(Shape shape, Words words) : shape_{shape.validated()}, words_{std::move(words)} {
  words_.require_size(words_for(shape.positions));
  if (shape.positions % 64 != 0 && words_[words_.size() - 1] >= bit_of(shape.positions)) {
    throw std::invalid_argument{"a bit is set past the last position"};
  }
}

void BloomFilter::add(std::span<const std::uint64_t> marks) noexcept {
  if (marks.empty()) return;
  const Shape shape = shape_;
  std::uint64_t* const words = words_.data();
  // A ring, which starts full of a position that is to be set anyway.
  std::array<std::uint64_t, positions_in_flight> pending{};
  pending.fill(shape.position(marks.front(), 0));
  std::size_t turn = 0;
  for (const std::uint64_t mark : marks) {
    for (unsigned hash = 0; hash < shape.hashes; ++hash) {
      const std::uint64_t position = shape.position(mark, hash);
      __builtin_prefetch(&words[position / 64], 1);
      const std::uint64_t due = std::exchange(pending[turn++ % pending.size()], position);
      words[due / 64] |= bit_of(due);
    }
  }
  for (const std::uint64_t due : pending) words[due / 64] |= bit_of(due);
}

void BloomFilter::may_contain(std::span<const std::uint64_t> marks, std::span<bool> answers) const noexcept {
  assert(marks.size() == answers.size());
  std::ranges::fill(answers, false);
  const Shape shape = shape_;
  for (std::size_t start = 0; start < marks.size(); start += sieve_size) {
    sieve(words_, shape.hashes, answers.subspan(start, std::min(sieve_size, marks.size() - start)),
          [&](std::size_t i, unsigned hash) { return shape.position(marks[start + i], hash); });
  }
}

void BloomFilter::merge(const BloomFilter& other) {
  require_same(shape_, other.shape_);
  words_ |= other.words_;
}

void BloomFilter::intersect(const BloomFilter& other) {
  require_same(shape_, other.shape_);
  for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
}

}  // namespace soden::filter
