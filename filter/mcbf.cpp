#include "filter/mcbf.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <stdexcept>

namespace soden::filter {
namespace {

/// How many marks ahead to ask for memory: enough to cover a miss, few enough to stay in the first cache.
constexpr std::size_t lookahead = 32;

}  // namespace

/// All that changes a filter. Only this thread touches the counters, so only the OR array needs atomics.
struct Mcbf::Writer {
  Mcbf& filter;

  template <typename Bits>
  [[gnu::always_inline]] static void load(Sliced<Bits>& sliced, const Counters& block, unsigned word) {
    std::memcpy(&sliced.ones, &block.plane[0].words[word], sizeof(Bits));
    std::memcpy(&sliced.twos, &block.plane[1].words[word], sizeof(Bits));
    std::memcpy(&sliced.fours, &block.plane[2].words[word], sizeof(Bits));
    std::memcpy(&sliced.eights, &block.plane[3].words[word], sizeof(Bits));
  }

  /// Writes counters back, and shows readers their OR.
  template <typename Bits>
  [[gnu::always_inline]] void store(const Sliced<Bits>& sliced, std::size_t index, unsigned word) const {
    Counters& block = filter.counters()[index];
    Line& line = filter.occupied()[index];
    std::memcpy(&block.plane[0].words[word], &sliced.ones, sizeof(Bits));
    std::memcpy(&block.plane[1].words[word], &sliced.twos, sizeof(Bits));
    std::memcpy(&block.plane[2].words[word], &sliced.fours, sizeof(Bits));
    std::memcpy(&block.plane[3].words[word], &sliced.eights, sizeof(Bits));

    const Bits any = sliced.ones | sliced.twos | sliced.fours | sliced.eights;
    std::uint64_t words[sizeof(Bits) / 8];
    std::memcpy(words, &any, sizeof(Bits));
#pragma GCC unroll 4
    for (const std::uint64_t bits : words) {
      std::atomic_ref{line.words[word++]}.store(bits, std::memory_order_release);
    }
  }

  [[gnu::always_inline]] void prefetch_ahead(std::span<const std::uint64_t> marks, std::size_t at) const {
    const std::size_t index = filter.block_of(marks[std::min(at + lookahead, marks.size() - 1)]);
    __builtin_prefetch(&filter.occupied()[index], 1);
#pragma GCC unroll 4
    for (const Line& plane : filter.counters()[index].plane) __builtin_prefetch(&plane, 1);
  }

  template <Step step>
  void move(std::uint64_t mark) const {
    const Placement place{mark};
    const std::size_t index = filter.block_of(mark);
    for (unsigned i = 0; i < filter.geometry_.probes; ++i) {
      const unsigned word = place.word(i);
      Sliced<std::uint64_t> sliced{};
      load(sliced, filter.counters()[index], word);
      sliced.move<step>(std::uint64_t{1} << place.bit_in(word));
      store(sliced, index, word);
    }
  }

  template <Step step>
  void move(std::span<const std::uint64_t> marks) const {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return move_with_avx2<step>(marks);
#endif
    for (std::size_t at = 0; at < marks.size(); ++at) {
      prefetch_ahead(marks, at);
      move<step>(marks[at]);
    }
  }

#ifdef __x86_64__
  /// Keeps a whole block in registers for as long as the marks stay within it.
  template <Step step>
  [[gnu::target("avx2")]] void move_with_avx2(std::span<const std::uint64_t> marks) const {
    using Quad [[gnu::vector_size(32)]] = std::uint64_t;
    constexpr Quad low_words{0, 1, 2, 3};
    constexpr Quad high_words{4, 5, 6, 7};
    // Two copies, so that a right shift rotates the run of probed words.
    const std::uint64_t run = ((std::uint64_t{1} << filter.geometry_.probes) - 1) * 0x101;

    for (std::size_t at = 0; at < marks.size();) {
      prefetch_ahead(marks, at);
      const std::size_t index = filter.block_of(marks[at]);
      Sliced<Quad> low{};
      Sliced<Quad> high{};
      load(low, filter.counters()[index], 0);
      load(high, filter.counters()[index], 4);
      do {
        const Placement place{marks[at]};
        const Quad probed = Quad{} + (run >> (Geometry::words_per_block - place.word(0)));
        const Quad hash = Quad{} + place.hash;
        low.template move<step>(((probed >> low_words) & 1) << ((hash >> (6 * low_words)) & 63));
        high.template move<step>(((probed >> high_words) & 1) << ((hash >> (6 * high_words)) & 63));
      } while (++at < marks.size() && filter.block_of(marks[at]) == index);
      store(low, index, 0);
      store(high, index, 4);
    }
  }
#endif

  template <auto operation>
  void combine(const Mcbf& other) const {
    require_same(filter, other);
    for (std::size_t index = 0; index < filter.geometry_.blocks; ++index) {
      for (unsigned word = 0; word < Geometry::words_per_block; ++word) {
        CounterWord ours{};
        CounterWord theirs{};
        load(ours, filter.counters()[index], word);
        load(theirs, other.counters()[index], word);
        store(operation(ours, theirs), index, word);
      }
    }
  }
};

Mcbf::Mcbf(Geometry geometry, Key key) : geometry_{geometry}, key_{key} {
  geometry.validate();
  words_ = Words{memory_bytes() / sizeof(std::uint64_t)};
}

Mcbf::Mcbf(Geometry geometry, Key key, Words words)
    : geometry_{geometry}, words_{std::move(words)}, key_{key} {
  geometry.validate();
  words_.require_size(memory_bytes() / sizeof(std::uint64_t));
}

void Mcbf::add(std::uint64_t mark) noexcept { Writer{*this}.move<Step::up>(mark); }
void Mcbf::remove(std::uint64_t mark) noexcept { Writer{*this}.move<Step::down>(mark); }
void Mcbf::add(std::span<const std::uint64_t> marks) noexcept { Writer{*this}.move<Step::up>(marks); }
void Mcbf::remove(std::span<const std::uint64_t> marks) noexcept { Writer{*this}.move<Step::down>(marks); }

void Mcbf::merge(const Mcbf& other) { Writer{*this}.combine<counterwise::sum>(other); }
void Mcbf::subtract(const Mcbf& other) { Writer{*this}.combine<counterwise::difference>(other); }
void Mcbf::raise_to(const Mcbf& other) { Writer{*this}.combine<counterwise::maximum>(other); }

void Mcbf::may_contain(std::span<const std::uint64_t> marks, std::span<bool> answers) const noexcept {
  assert(marks.size() == answers.size());
  for (const std::uint64_t mark : marks.first(std::min(lookahead, marks.size()))) prefetch(mark);
  for (std::size_t at = 0; at < marks.size(); ++at) {
    if (at + lookahead < marks.size()) prefetch(marks[at + lookahead]);
    answers[at] = may_contain(marks[at]);
  }
}

CounterWord Mcbf::counter_word(std::size_t index) const noexcept {
  CounterWord sliced{};
  Writer::load(sliced, counters()[index / Geometry::words_per_block], index % Geometry::words_per_block);
  return sliced;
}

unsigned Mcbf::count(std::uint64_t mark) const noexcept {
  const Placement place{mark};
  const std::size_t first_word = block_of(mark) * Geometry::words_per_block;
  unsigned least = max_count;
  for (unsigned i = 0; i < geometry_.probes; ++i) {
    const unsigned word = place.word(i);
    least = std::min(least, counterwise::value(counter_word(first_word + word), place.bit_in(word)));
  }
  return least;
}

std::size_t Mcbf::saturated() const noexcept {
  std::size_t total = 0;
  for (std::size_t index = 0; index < geometry_.blocks * Geometry::words_per_block; ++index) {
    total += std::popcount(counterwise::saturated(counter_word(index)));
  }
  return total;
}

void require_same(const Mcbf& first, const Mcbf& second) {
  require_same(first.key(), second.key());
  require_same("blocks", first.geometry().blocks, second.geometry().blocks);
  require_same("probes", first.geometry().probes, second.geometry().probes);
}

}  // namespace soden::filter
