#include "filter/algebra.hpp"

namespace soden::filter {
namespace {

template <typename Operation>
LossyFilter bitwise(const BloomFilter& first, const BloomFilter& second, const Operation& operation) {
  const Shape& shape = first.shape();
  require_same(shape, second.shape());
  Words words{first.words().size()};
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = operation(first.words()[i], second.words()[i]);
  if (shape.positions % 64 != 0) words[words.size() - 1] &= bit_of(shape.positions) - 1;
  return LossyFilter{{shape, std::move(words)}};
}

}  // namespace

BloomFilter union_of(BloomFilter first, const BloomFilter& second) {
  first.merge(second);
  return first;
}

BloomFilter intersection_of(BloomFilter first, const BloomFilter& second) {
  first.intersect(second);
  return first;
}

LossyFilter xor_of(const BloomFilter& first, const BloomFilter& second) {
  return bitwise(first, second, [](std::uint64_t a, std::uint64_t b) { return a ^ b; });
}

LossyFilter minus_of(const BloomFilter& first, const BloomFilter& second) {
  return bitwise(first, second, [](std::uint64_t a, std::uint64_t b) { return a & ~b; });
}

LossyFilter not_of(const BloomFilter& filter) {
  return bitwise(filter, filter, [](std::uint64_t a, std::uint64_t /*same*/) { return ~a; });
}

}  // namespace soden::filter
