#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace soden {

/// A source of random bytes. It is a parameter everywhere, so that a seed replays a simulation.
class Random {
 public:
  virtual ~Random() = default;
  virtual void fill(std::span<std::uint8_t> out) = 0;

  std::uint64_t next();
  /// A number in [0, bound), for jitter and sampling.
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }
};

/// The operating system's generator. Thread-safe.
Random& system_random();

/// The same bytes for the same seed: for simulations and tests, never for real keys.
class SeededRandom final : public Random {
 public:
  explicit SeededRandom(std::uint64_t seed) : seed_{seed} {}
  void fill(std::span<std::uint8_t> out) override;

 private:
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace soden
