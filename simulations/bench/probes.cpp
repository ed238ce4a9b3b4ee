// The MCBF's batched probe beside a plain blocked Bloom filter's.

#include <algorithm>
#include <array>
#include <memory>
#include <random>

#include <fmt/format.h>

#include "filter/mcbf.hpp"
#include "filter/sizing.hpp"
#include "simulations/bench/meters.hpp"
#include "simulations/bench/modes.hpp"

namespace soden::bench {
namespace {

/// The textbook kind: eight bits in one cache line, one key at a time, and no way to remove or count.
class BlockedBloom {
 public:
  explicit BlockedBloom(std::size_t blocks) : lines_(blocks) {}

  void add(std::uint64_t key) {
    for (unsigned word = 0; word < 8; ++word) lines_[line_of(key)].words[word] |= bit_of(key, word);
  }
  [[nodiscard]] bool may_contain(std::uint64_t key) const {
    const Line& line = lines_[line_of(key)];
    for (unsigned word = 0; word < 8; ++word) {
      if ((line.words[word] & bit_of(key, word)) == 0) return false;
    }
    return true;
  }

 private:
  struct alignas(64) Line {
    std::array<std::uint64_t, 8> words{};
  };

  [[nodiscard]] std::size_t line_of(std::uint64_t key) const { return (key >> 32) * lines_.size() >> 32; }
  static std::uint64_t bit_of(std::uint64_t key, unsigned word) {
    return std::uint64_t{1} << (key * 0x9e3779b97f4a7c15 >> (16 + 6 * word) & 63);
  }

  std::vector<Line> lines_;
};

}  // namespace

void race_filters(std::uint64_t items) {
  print_heading(fmt::format("Probing a filter of {} marks, sized for 0.1% false positives", items));
  constexpr std::size_t batch = 1000;
  constexpr std::size_t probes = 2'000'000;
  std::mt19937_64 dice{1};
  std::vector<std::uint64_t> members(items);
  std::ranges::generate(members, std::ref(dice));
  filter::Mcbf mcbf{filter::geometry_for(items, 0.001)};
  BlockedBloom plain{mcbf.geometry().blocks};
  mcbf.add(members);
  for (const std::uint64_t member : members) plain.add(member);

  std::vector<double> ours;
  std::vector<double> theirs;
  std::vector<std::uint64_t> asked(probes);
  const auto answers = std::make_unique<std::array<bool, probes>>();
  const auto false_positives = [&] {
    for (std::size_t index = 0; index < probes; index += 20) {
      if (!(*answers)[index]) throw Wrong{"a filter has lost a mark"};
    }
    return static_cast<double>(std::ranges::count(*answers, true) - std::ptrdiff_t{probes / 20}) /
           (0.95 * probes);
  };
  double rate = 0;
  for (int round = 0; round < 9; ++round) {
    for (std::size_t index = 0; index < probes; ++index)
      asked[index] = index % 20 == 0 ? members[dice() % items] : dice();
    const Stopwatch plain_watch;
    std::ranges::transform(asked, answers->begin(),
                           [&](std::uint64_t key) { return plain.may_contain(key); });
    theirs.push_back(plain_watch.seconds() * 1e9 / probes);
    false_positives();
    const Stopwatch watch;
    for (std::size_t first = 0; first < probes; first += batch) {
      mcbf.may_contain(std::span{asked}.subspan(first, batch), std::span{*answers}.subspan(first, batch));
    }
    ours.push_back(watch.seconds() * 1e9 / probes);
    rate = false_positives();
  }
  print_figure("blocked Bloom filter, one at a time", median(theirs), "ns");
  print_figure("MCBF, in batches", median(ours), "ns", against_target(median(ours), 12));
  print_figure("MCBF, false positives", 100 * rate, "%");
}

}  // namespace soden::bench
