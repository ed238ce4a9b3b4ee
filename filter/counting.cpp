#include "filter/counting.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace soden::filter {

CountingFilter::CountingFilter(Shape shape)
    : shape_{shape.validated()}, words_{planes * words_for(shape.positions)} {}

CountingFilter::CountingFilter(Shape shape, Words words)
    : shape_{shape.validated()}, words_{std::move(words)} {
  words_.require_size(planes * words_for(shape.positions));
}

void CountingFilter::store(std::size_t index, const CounterWord& counters) noexcept {
  std::memcpy(&words_[planes * index], &counters, sizeof counters);
}

template <Step step>
void CountingFilter::move(std::uint64_t mark) noexcept {
  for (unsigned hash = 0; hash < shape_.hashes; ++hash) {
    const std::uint64_t position = shape_.position(mark, hash);
    CounterWord counters = counter_word(position / 64);
    counters.move<step>(bit_of(position));
    store(position / 64, counters);
  }
}

void CountingFilter::add(std::uint64_t mark) noexcept { move<Step::up>(mark); }
void CountingFilter::remove(std::uint64_t mark) noexcept { move<Step::down>(mark); }

unsigned CountingFilter::count(std::uint64_t mark) const noexcept {
  unsigned least = max_count;
  for (unsigned hash = 0; hash < shape_.hashes && least > 0; ++hash) {
    const std::uint64_t position = shape_.position(mark, hash);
    least = std::min(least, counterwise::value(counter_word(position / 64), position % 64));
  }
  return least;
}

std::size_t CountingFilter::saturated() const noexcept {
  std::size_t total = 0;
  for (std::size_t index = 0; index < words_.size() / planes; ++index) {
    total += std::popcount(counterwise::saturated(counter_word(index)));
  }
  return total;
}

void CountingFilter::combine(const CountingFilter& other,
                             CounterWord (*operation)(const CounterWord&, const CounterWord&)) {
  require_same(shape_, other.shape_);
  for (std::size_t index = 0; index < words_.size() / planes; ++index) {
    store(index, operation(counter_word(index), other.counter_word(index)));
  }
}

void CountingFilter::merge(const CountingFilter& other) { combine(other, counterwise::sum); }
void CountingFilter::subtract(const CountingFilter& other) { combine(other, counterwise::difference); }
void CountingFilter::raise_to(const CountingFilter& other) { combine(other, counterwise::maximum); }

}  // namespace soden::filter
