#include "filter/merge_cbf.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace soden::filter {
namespace {

unsigned validated_arrays(unsigned arrays) {
  if (arrays < 1 || arrays > MergeCbf::max_arrays) {
    throw std::invalid_argument{"a mergeCBF needs 1 to 64 bit arrays"};
  }
  return arrays;
}

}  // namespace

MergeCbf::MergeCbf(Shape shape, unsigned arrays)
    : shape_{shape.validated()},
      arrays_{validated_arrays(arrays)},
      words_{arrays * words_for(shape.positions)},
      or_barr_{words_for(shape.positions)} {}

MergeCbf::MergeCbf(Shape shape, unsigned arrays, Words words, Words or_barr)
    : shape_{shape.validated()},
      arrays_{validated_arrays(arrays)},
      words_{std::move(words)},
      or_barr_{std::move(or_barr)} {
  words_.require_size(arrays * words_for(shape.positions));
  or_barr_.require_size(words_for(shape.positions));
}

unsigned MergeCbf::arrays_set(std::uint64_t position) const noexcept {
  const auto words = words_.view().subspan(position / 64 * arrays_, arrays_);
  return static_cast<unsigned>(
      std::ranges::count_if(words, [&](std::uint64_t word) { return (word & bit_of(position)) != 0; }));
}

std::uint64_t& MergeCbf::scheduled(std::uint64_t position, unsigned turn) noexcept {
  // As much of a Fisher-Yates shuffle as it takes to settle that turn.
  std::array<std::uint8_t, max_arrays> order{};
  std::iota(order.begin(), order.end(), std::uint8_t{0});
  const std::uint64_t seed = draw(shape_.key.seed, position);
  for (unsigned i = 0; i <= turn; ++i) std::swap(order[i], order[i + below(draw(seed, i), arrays_ - i)]);
  return words_[position / 64 * arrays_ + order[turn]];
}

// The arrays that are set at a position are always the first of its order, also after a merge. So their
// number says which is the first free one and which the last one set.

unsigned MergeCbf::add(std::uint64_t mark) noexcept {
  unsigned overflowed = 0;
  for (unsigned hash = 0; hash < shape_.hashes; ++hash) {
    const std::uint64_t position = shape_.position(mark, hash);
    or_barr_[position / 64] |= bit_of(position);
    if (const unsigned set = arrays_set(position); set < arrays_) {
      scheduled(position, set) |= bit_of(position);
    } else {
      ++overflowed;
    }
  }
  return overflowed;
}

void MergeCbf::remove(std::uint64_t mark) noexcept {
  for (unsigned hash = 0; hash < shape_.hashes; ++hash) {
    const std::uint64_t position = shape_.position(mark, hash);
    const unsigned set = arrays_set(position);
    if (set > 0) scheduled(position, set - 1) &= ~bit_of(position);
    if (set == 1) or_barr_[position / 64] &= ~bit_of(position);
  }
}

bool MergeCbf::may_contain(std::uint64_t mark) const noexcept {
  return all_set(or_barr_, shape_, mark, shape_.hashes);
}

unsigned MergeCbf::count(std::uint64_t mark) const noexcept {
  unsigned least = arrays_;
  for (unsigned hash = 0; hash < shape_.hashes; ++hash) {
    least = std::min(least, arrays_set(shape_.position(mark, hash)));
  }
  return least;
}

std::size_t MergeCbf::saturated() const noexcept {
  std::size_t total = 0;
  for (std::size_t index = 0; index < or_barr_.size(); ++index) {
    std::uint64_t full = ~std::uint64_t{0};
    for (const std::uint64_t word : words_.view().subspan(index * arrays_, arrays_)) full &= word;
    total += std::popcount(full);
  }
  return total;
}

void MergeCbf::raise_to(const MergeCbf& other) {
  require_same(shape_, other.shape_);
  require_same("bit arrays", arrays_, other.arrays_);
  words_ |= other.words_;
  or_barr_ |= other.or_barr_;
}

}  // namespace soden::filter
