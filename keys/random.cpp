#include "keys/random.hpp"

#include <boost/endian/conversion.hpp>
#include <sodium.h>

namespace soden {
namespace {

class SystemRandom final : public Random {
 public:
  void fill(std::span<std::uint8_t> out) override { randombytes_buf(out.data(), out.size()); }
};

}  // namespace

std::uint64_t Random::next() {
  std::array<std::uint8_t, 8> bytes{};
  fill(bytes);
  return boost::endian::load_little_u64(bytes.data());
}

Random& system_random() {
  static SystemRandom random;
  return random;
}

void SeededRandom::fill(std::span<std::uint8_t> out) {
  std::array<std::uint8_t, randombytes_SEEDBYTES> seed{};
  boost::endian::store_little_u64(seed.data(), seed_);
  boost::endian::store_little_u64(seed.data() + 8, draws_++);
  randombytes_buf_deterministic(out.data(), out.size(), seed.data());
}

}  // namespace soden
