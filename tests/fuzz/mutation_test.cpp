#include <algorithm>
#include <array>

#include <boost/test/unit_test.hpp>

#include "keys/random.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

void mutate(Bytes& input, const std::vector<Bytes>& seeds, Random& random) {
  constexpr std::array<std::uint8_t, 12> telling{0, 1, 0x7f, 0x80, 0xff, '0', '9', '"', ',', '\n', ':', ' '};
  const auto at = input.begin() + static_cast<std::ptrdiff_t>(random.below(input.size() + 1));
  const auto way = at == input.end() ? 0 : random.below(6);
  if (way == 0) {
    const ByteView other = seeds.at(random.below(seeds.size()));
    const ByteView tail = other.subspan(random.below(other.size() + 1));
    const ByteView piece = tail.first(std::min<std::size_t>(tail.size(), 1 + random.below(16)));
    input.insert(at, piece.begin(), piece.end());
  } else if (way == 1) {
    input.erase(at, random.below(2) == 0 ? at + 1 : input.end());
  } else if (way == 2) {
    *at = telling.at(random.below(telling.size()));
  } else {
    *at = static_cast<std::uint8_t>(*at ^ 1U << random.below(8));
  }
}

/// Fails the test, showing the input, if the target throws.
bool accepts(const Target& target, const Bytes& input) {
  try {
    return target.run(input);
  } catch (const std::exception& failure) {
    BOOST_ERROR(target.name << ": " << failure.what() << ", given " << hex_of(input));
    return false;
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(parsers)

BOOST_AUTO_TEST_CASE(every_parser_accepts_its_seeds) {
  for (const Target& target : all_targets()) {
    for (const Bytes& seed : target.seeds()) {
      BOOST_TEST(accepts(target, seed), target.name << " accepts " << hex_of(seed));
    }
  }
}

BOOST_AUTO_TEST_CASE(damaged_input_is_refused_or_read_soundly) {
  for (const Target& target : all_targets()) {
    SeededRandom random{1};
    const std::vector<Bytes> seeds = target.seeds();
    unsigned accepted = 0;
    for (unsigned round = 0; round < target.mutants; ++round) {
      Bytes input = seeds.at(round % seeds.size());
      for (auto times = 1 + random.below(3); times > 0; --times) mutate(input, seeds, random);
      accepted += accepts(target, input) ? 1 : 0;
    }
    // Otherwise the mutants never reach the properties, or never reach the refusals.
    BOOST_TEST((accepted > 0 && accepted < target.mutants),
               target.name << " accepts " << accepted << " mutants");
  }
}

BOOST_AUTO_TEST_CASE(a_well_sealed_backup_of_a_table_that_no_store_has_is_refused) {
  const std::vector<Target> targets = stored_targets();
  const Target& backup = *std::ranges::find(targets, "backup", &Target::name);
  Bytes input = backup.seeds().front();
  input.at(2) = 1;  // The index of `meta`, of which there is only one.
  BOOST_TEST(!accepts(backup, input));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace soden::fuzz
