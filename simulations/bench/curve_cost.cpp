#include "simulations/bench/curve_cost.hpp"

#include <array>
#include <functional>
#include <vector>

#include <sodium.h>

#include "simulations/bench/meters.hpp"

namespace soden::bench {

namespace {

/// The median of many short rounds, so that an interruption does not raise the floor.
double seconds_for(std::size_t count, const std::function<int()>& call) {
  constexpr int calls = 20;
  std::vector<double> rounds(count);
  for (double& seconds : rounds) {
    const Stopwatch watch;
    for (int done = 0; done < calls; ++done) {
      if (call() != 0) throw Wrong{"libsodium refused a call"};
    }
    seconds = watch.seconds() / calls;
  }
  return median(rounds);
}

}  // namespace

CurveCost::CurveCost(std::size_t rounds) {
  if (sodium_init() < 0) throw Wrong{"libsodium does not start"};
  std::array<std::uint8_t, 32> scalar{};
  std::array<std::uint8_t, 32> point{};
  std::array<std::uint8_t, 32> out{};
  std::array<std::uint8_t, 64> hash{};
  crypto_core_ristretto255_scalar_random(scalar.data());
  crypto_core_ristretto255_random(point.data());
  randombytes_buf(hash.data(), hash.size());
  multiply_ = seconds_for(
      rounds, [&] { return crypto_scalarmult_ristretto255(out.data(), scalar.data(), point.data()); });
  multiply_base_ =
      seconds_for(rounds, [&] { return crypto_scalarmult_ristretto255_base(out.data(), scalar.data()); });
  add_ = seconds_for(rounds,
                     [&] { return crypto_core_ristretto255_add(out.data(), point.data(), point.data()); });
  from_hash_ =
      seconds_for(rounds, [&] { return crypto_core_ristretto255_from_hash(out.data(), hash.data()); });
  invert_ =
      seconds_for(rounds, [&] { return crypto_core_ristretto255_scalar_invert(out.data(), scalar.data()); });
}

double CurveCost::asking(double identifiers, double lists) const {
  const double blinding = identifiers * (from_hash_ + multiply_ + invert_);
  const double evaluating = (2 * identifiers + 2) * multiply_ + (identifiers - 1) * add_ + multiply_base_;
  const double verifying = (3 * identifiers + 3) * multiply_ + 2 * identifiers * add_ + multiply_base_;
  return blinding + lists * (evaluating + verifying);
}

}  // namespace soden::bench
