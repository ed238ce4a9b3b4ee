#include "filter/scalable.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>

#include "filter/shape.hpp"
#include "filter/sieve.hpp"
#include "filter/sizing.hpp"

namespace soden::filter {
namespace {

using Layer = ScalableFilter::Layer;

Growth validated(const Growth& growth) {
  static_cast<void>(Shape{growth.first_positions, growth.hashes}.validated());
  if (growth.first_positions < 64 || !std::has_single_bit(growth.first_positions)) {
    throw std::invalid_argument{"a first layer's positions must be a power of two, and at least 64"};
  }
  if (growth.first_capacity < 1 || growth.first_capacity > growth.first_positions) {
    throw std::invalid_argument{"a first layer's capacity must be from 1 to its positions"};
  }
  if (std::isnan(growth.tightening) || growth.tightening < 0.5 || growth.tightening > 1) {
    throw std::invalid_argument{"tightening must be from 0.5 to 1"};
  }
  return growth;
}

/// The marks at which an array has the error rate `rate`.
double marks_at_rate(std::uint64_t positions, unsigned hashes, double rate) {
  return -std::log1p(-std::pow(rate, 1.0 / hashes)) * static_cast<double>(positions) / hashes;
}

/// A layer's size is a power of two, so this takes as many rows of the product as it needs.
std::size_t word_in(const Layer& layer, std::uint64_t product) {
  return (product / 64) & (layer.words.size() - 1);
}

bool has_bit(const Layer& layer, std::uint64_t product) {
  return (layer.words[word_in(layer, product)] & bit_of(product)) != 0;
}

bool claims(const Layer& layer, std::span<const std::uint64_t> products) {
  return std::ranges::all_of(products, [&](std::uint64_t product) { return has_bit(layer, product); });
}

bool covers(const Layer& layer, const Layer& other) {
  return layer.rank == other.rank &&
         std::ranges::equal(layer.words.view(), other.words.view(),
                            [](std::uint64_t ours, std::uint64_t theirs) { return (theirs & ~ours) == 0; });
}

}  // namespace

H3::H3(unsigned hashes, Key key) : sums_(std::size_t{8} * 256 * hashes) {
  for (std::size_t byte = 0; byte < 8; ++byte) {
    std::uint64_t* const table = &sums_[byte * 256 * hashes];
    for (unsigned value = 1; value < 256; ++value) {
      for (std::size_t hash = 0; hash < hashes; ++hash) {
        const std::uint64_t column = draw(key.seed, 64 * hash + 8 * byte + std::countr_zero(value));
        table[value * hashes + hash] = table[(value & (value - 1)) * hashes + hash] ^ column;
      }
    }
  }
}

void H3::hash(std::uint64_t mark, std::span<std::uint64_t> products) const noexcept {
  std::array<const std::uint64_t*, 8> rows{};
#pragma GCC unroll 8
  for (std::size_t byte = 0; byte < 8; ++byte) {
    rows[byte] = &sums_[(byte * 256 + ((mark >> (8 * byte)) & 255)) * products.size()];
  }
  for (std::size_t hash = 0; hash < products.size(); ++hash) {
    std::uint64_t product = 0;
#pragma GCC unroll 8
    for (const std::uint64_t* row : rows) product ^= row[hash];
    products[hash] = product;
  }
}

std::uint64_t Growth::positions(std::size_t layer) const noexcept {
  const std::size_t room = std::countr_zero(Shape::max_positions / first_positions);
  return doubling ? first_positions << std::min(layer, room) : first_positions;
}

std::uint64_t Growth::capacity(std::size_t layer) const noexcept {
  const std::uint64_t in_proportion = first_capacity * (positions(layer) / first_positions);
  if (tightening == 1 || layer == 0) return in_proportion;
  const double rate =
      Shape{first_positions, hashes}.false_positive_rate(first_capacity) * std::pow(tightening, layer);
  return static_cast<std::uint64_t>(std::max(marks_at_rate(positions(layer), hashes, rate), 1.0));
}

std::uint64_t Growth::bytes_for(std::uint64_t items) const noexcept {
  std::uint64_t bytes = positions(0) / 8;
  for (std::size_t layer = 0; items > capacity(layer); ++layer) {
    items -= capacity(layer);
    bytes += positions(layer + 1) / 8;
  }
  return bytes;
}

Growth growth_for(double target_rate) {
  validate_rate(target_rate);
  // Gentle, since the late layers take most of the memory: the fifteenth has a tenth of the first's rate.
  constexpr double tightening = 0.85;
  constexpr std::uint64_t positions = 1 << 20;
  const double first_rate = target_rate * (1 - tightening);
  const auto hashes = static_cast<unsigned>(std::ceil(-std::log2(first_rate)));
  return {positions, static_cast<std::uint64_t>(marks_at_rate(positions, hashes, first_rate)), hashes, true,
          tightening};
}

void require_same(const Growth& first, const Growth& second) {
  require_same("the first layer's positions", first.first_positions, second.first_positions);
  require_same("hashes", first.hashes, second.hashes);
  require_same("the first layer's capacity", first.first_capacity, second.first_capacity);
  if (first != second) throw Mismatch{"the filters differ in how they grow"};
}

/// The first few of `marks`, which go through the layers together so that their cache misses overlap.
struct ScalableFilter::Group {
  // `products` is left unset: clearing it would cost more than adding one mark does.
  Group(const ScalableFilter& filter, std::span<const std::uint64_t> marks)
      : hashes{filter.growth_.hashes}, size{std::min({marks.size(), sieve_size, max_products / hashes})} {
    for (std::size_t i = 0; i < size; ++i) filter.h3_.hash(marks[i], of(i));
  }

  std::span<std::uint64_t> of(std::size_t i) { return std::span{products}.subspan(i * hashes, hashes); }

  void search(const Layer& layer) {
    const std::uint64_t rows = 64 * layer.words.size() - 1;
    sieve(layer.words, hashes, std::span{found}.first(size),
          [&](std::size_t i, unsigned hash) { return products[i * hashes + hash] & rows; });
  }

  static constexpr std::size_t max_products = 4096;

  unsigned hashes;
  std::size_t size;
  std::array<bool, sieve_size> found{};
  std::array<std::uint64_t, max_products> products;
};

ScalableFilter::ScalableFilter(Growth growth, Key key)
    : growth_{validated(growth)}, key_{key}, h3_{growth.hashes, key} {
  append_layer(0);
}

ScalableFilter::ScalableFilter(Growth growth, Key key, std::vector<Layer> layers, bool combination)
    : growth_{validated(growth)},
      key_{key},
      h3_{growth.hashes, key},
      layers_{std::move(layers)},
      combination_{combination} {
  if (layers_.empty() || !std::ranges::is_sorted(layers_, {}, &Layer::rank)) {
    throw std::invalid_argument{"a scalable filter needs layers, in order of rank"};
  }
  for (const Layer& layer : layers_) layer.words.require_size(growth_.positions(layer.rank) / 64);
}

void ScalableFilter::append_layer(std::uint64_t rank) {
  layers_.push_back({rank, 0, Words{growth_.positions(rank) / 64}});
}

void ScalableFilter::add(std::span<const std::uint64_t> marks) {
  std::uint64_t capacity = growth_.capacity(layers_.back().rank);
  while (!marks.empty()) {
    // A group never outlasts the newest layer's room, so the older layers can be searched beforehand.
    const bool full = layers_.back().items >= capacity;
    Group group{*this, marks.first(std::min(marks.size(), full ? 1 : capacity - layers_.back().items))};
    marks = marks.subspan(group.size);
    for (const Layer& layer : std::span{layers_}.first(layers_.size() - (full ? 0 : 1))) group.search(layer);
    if (full) {
      if (group.found[0]) continue;
      append_layer(std::min(layers_.back().rank, UINT64_MAX - 1) + 1);
      capacity = growth_.capacity(layers_.back().rank);
    }
    Layer& newest = layers_.back();
    const auto prefetch = [&](std::size_t i) __attribute__((always_inline)) {
      for (const std::uint64_t product : group.of(std::min(i, group.size - 1))) {
        __builtin_prefetch(&newest.words[word_in(newest, product)], 1);
      }
    };
    constexpr std::size_t marks_ahead = 6;
    for (std::size_t i = 0; i < std::min(marks_ahead, group.size); ++i) prefetch(i);
    for (std::size_t i = 0; i < group.size; ++i) {
      prefetch(i + marks_ahead);
      if (group.found[i]) continue;
      std::uint64_t fresh = 0;
      for (const std::uint64_t product : group.of(i)) {
        std::uint64_t& word = newest.words[word_in(newest, product)];
        fresh |= ~word & bit_of(product);
        word |= bit_of(product);
      }
      if (fresh != 0) ++newest.items;
    }
  }
}

bool ScalableFilter::may_contain(std::uint64_t mark) const noexcept {
  std::array<std::uint64_t, Shape::max_hashes> room;
  const auto products = std::span{room}.first(growth_.hashes);
  h3_.hash(mark, products);
  return std::any_of(layers_.rbegin(), layers_.rend(),
                     [&](const Layer& layer) { return claims(layer, products); });
}

void ScalableFilter::may_contain(std::span<const std::uint64_t> marks,
                                 std::span<bool> answers) const noexcept {
  assert(marks.size() == answers.size());
  for (std::size_t start = 0; start < marks.size();) {
    Group group{*this, marks.subspan(start)};
    std::for_each(layers_.rbegin(), layers_.rend(), [&](const Layer& layer) { group.search(layer); });
    for (std::size_t i = 0; i < group.size; ++i) answers[start++] = group.found[i];
  }
}

void ScalableFilter::absorb(const Layer& layer) {
  if (std::ranges::any_of(layers_, [&](const Layer& ours) { return covers(ours, layer); })) return;
  // An earlier state of the same layer is of no more use.
  std::erase_if(layers_, [&](const Layer& ours) { return covers(layer, ours); });
  layers_.insert(std::ranges::upper_bound(layers_, layer.rank, {}, &Layer::rank), layer);
}

void ScalableFilter::merge(const ScalableFilter& other) {
  require_same(key_, other.key_);
  require_same(growth_, other.growth_);
  combination_ = combination_ || other.combination_ || layers_ != other.layers_;
  for (const Layer& layer : other.layers_) absorb(layer);
}

void ScalableFilter::intersect(const ScalableFilter& other) {
  require_same(key_, other.key_);
  require_same(growth_, other.growth_);
  std::uint64_t bytes = 0;
  for (const Layer& ours : layers_) {
    for (const Layer& theirs : other.layers_)
      bytes += growth_.positions(std::max(ours.rank, theirs.rank)) / 8;
  }
  if (bytes > max_intersection_bytes) {
    throw Mismatch{"these scalable filters have grown too large to intersect"};
  }
  std::vector<Layer> pairs;
  for (const Layer& ours : layers_) {
    for (const Layer& theirs : other.layers_) {
      // Dropping rows takes a position in the longer layer to the one in the shorter.
      Layer both = ours.rank > theirs.rank ? ours : theirs;
      const Layer& shorter = ours.rank > theirs.rank ? theirs : ours;
      for (std::size_t i = 0; i < both.words.size(); ++i)
        both.words[i] &= shorter.words[word_in(shorter, 64 * i)];
      pairs.push_back(std::move(both));
    }
  }
  std::ranges::stable_sort(pairs, {}, &Layer::rank);
  layers_ = std::move(pairs);
  combination_ = true;
}

std::size_t ScalableFilter::memory_bytes() const noexcept {
  std::size_t bytes = 0;
  for (const Layer& layer : layers_) bytes += layer.words.view().size_bytes();
  return bytes;
}

}  // namespace soden::filter
