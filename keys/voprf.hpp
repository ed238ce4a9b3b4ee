#pragma once

// RFC 9497's verifiable oblivious pseudorandom function, ristretto255-SHA512, on libsodium. A client learns
// the function's value at its input, and proof of which key gave it. The server learns nothing of the input.
//
// Randomness is passed in as scalars, so that every call is a pure function and safe on any thread.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "keys/crypto.hpp"

namespace soden::voprf {

/// An encoded group element. One from a peer may be any 32 bytes.
using Element = std::array<std::uint8_t, 32>;
using Scalar = std::array<std::uint8_t, 32>;
using Proof = std::array<std::uint8_t, 64>;
using Output = std::array<std::uint8_t, 64>;

/// Uniform, and never zero.
[[nodiscard]] Scalar random_scalar(Random& random);

/// The server's reply to a batch: an element for each blinded one, and one proof for them all.
struct Evaluation {
  std::vector<Element> elements;
  Proof proof{};
};

class ServerKey {
 public:
  /// The RFC's DeriveKeyPair.
  ServerKey(const SecretKey& seed, ByteView info);

  [[nodiscard]] const Element& public_key() const { return public_key_; }

  /// What a client would get for `input`, at the cost of one multiplication.
  [[nodiscard]] Output evaluate(ByteView input) const;

  /// Empty if there are no elements or over 65,535, or one is invalid or the identity. `nonce` must be fresh
  /// and secret: two proofs with one nonce give the key away.
  [[nodiscard]] std::optional<Evaluation> blind_evaluate(std::span<const Element> blinded,
                                                         const Scalar& nonce) const;

 private:
  SecretKey scalar_;
  Element public_key_{};
};

/// What a client keeps of one input until the reply. Only `element` is sent, to any number of servers.
struct Blinded {
  Bytes input;
  Element element{};
  /// The inverse of the blind.
  Scalar unblind{};
};

/// `blind` must be fresh and secret.
[[nodiscard]] Blinded blind(ByteView input, const Scalar& blind);

/// The output for each of `blinded`. Empty unless the evaluation is of exactly those, under `public_key`.
[[nodiscard]] std::optional<std::vector<Output>> finalize(std::span<const Blinded> blinded,
                                                          const Evaluation& evaluation,
                                                          const Element& public_key);

}  // namespace soden::voprf
