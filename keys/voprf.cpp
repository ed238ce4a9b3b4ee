#include "keys/voprf.hpp"

#include <algorithm>
#include <cassert>
#include <stdexcept>
#include <string_view>

#include <sodium.h>

// libsodium keeps no decoded points, so each group call pays to decode and encode. Hence no call here only
// validates: an element is checked by the first multiplication that takes it.

namespace soden::voprf {
namespace {

using namespace std::string_view_literals;

/// The RFC's contextString. The byte 1 is the verifiable mode.
constexpr auto suite_context = "OPRFV1-\x01-ristretto255-SHA512"sv;
constexpr std::size_t max_batch_size = 65'535;
/// The RFC's "Input Limits": under 2^16 - 1 bytes.
constexpr std::size_t max_input_size = 65'534;

using Digest = std::array<std::uint8_t, crypto_hash_sha512_BYTES>;

/// A secret on the stack, wiped on every way out of its scope.
template <class Array>
struct Wiped : Array {
  Wiped() : Array{} {}
  Wiped(const Wiped&) = delete;
  Wiped& operator=(const Wiped&) = delete;
  ~Wiped() { wipe(*this); }
};

/// SHA-512 of parts, streamed so that no secret is copied to the heap.
class Transcript {
 public:
  Transcript() { crypto_hash_sha512_init(&state_); }
  Transcript(const Transcript&) = delete;
  Transcript& operator=(const Transcript&) = delete;
  ~Transcript() { sodium_memzero(&state_, sizeof state_); }

  Transcript& raw(ByteView bytes) {
    crypto_hash_sha512_update(&state_, bytes.data(), bytes.size());
    return *this;
  }
  Transcript& text(std::string_view label) { return raw(bytes_of(label)); }
  Transcript& u8(std::size_t number) { return raw(std::array{static_cast<std::uint8_t>(number)}); }
  Transcript& u16(std::size_t number) { return u8(number >> 8).u8(number); }
  Transcript& sized(ByteView bytes) { return u16(bytes.size()).raw(bytes); }
  /// RFC 9380's DST_prime, for the tag `purpose || contextString`.
  Transcript& tag(std::string_view purpose) {
    return text(purpose).text(suite_context).u8(purpose.size() + suite_context.size());
  }
  void finish(Digest& digest) { crypto_hash_sha512_final(&state_, digest.data()); }

 private:
  crypto_hash_sha512_state state_{};
};

/// RFC 9380's expand_message_xmd of what `write` puts in a transcript. 64 bytes need only one output block.
void expand_message(Digest& uniform, std::string_view purpose, const auto& write) {
  constexpr std::array<std::uint8_t, 128> zero_block{};
  Transcript message;
  write(message.raw(zero_block));
  Wiped<Digest> first;
  message.u16(uniform.size()).u8(0).tag(purpose).finish(first);
  Transcript{}.raw(first).u8(1).tag(purpose).finish(uniform);
}

void hash_to_scalar(Scalar& scalar, const auto& write, std::string_view purpose = "HashToScalar-") {
  Wiped<Digest> uniform;
  expand_message(uniform, purpose, write);
  crypto_core_ristretto255_scalar_reduce(scalar.data(), uniform.data());
}

void require_short(ByteView input) {
  if (input.size() > max_input_size)
    throw std::length_error{"a VOPRF input or key info is over 65,534 bytes"};
}

/// Whether `scalar` is in [1, order), in constant time.
bool is_usable_scalar(const Scalar& scalar) {
  Wiped<Digest> wide;
  std::copy(scalar.begin(), scalar.end(), wide.begin());
  Wiped<Scalar> reduced;
  crypto_core_ristretto255_scalar_reduce(reduced.data(), wide.data());
  return sodium_memcmp(reduced.data(), scalar.data(), scalar.size()) == 0 &&
         sodium_is_zero(scalar.data(), scalar.size()) == 0;
}

/// False if `element` is invalid or the product is the identity, as it is for the identity or a zero scalar.
[[nodiscard]] bool multiply(Element& product, ByteView scalar, const Element& element) {
  // RFC 9496 refuses an encoding with the top bit set. libsodium 1.0.18 ignores that bit.
  return (element.back() & 0x80) == 0 &&
         crypto_scalarmult_ristretto255(product.data(), scalar.data(), element.data()) == 0;
}

/// `scalar` must be usable.
Element multiply_generator(ByteView scalar) {
  Element product{};
  [[maybe_unused]] const int status = crypto_scalarmult_ristretto255_base(product.data(), scalar.data());
  assert(status == 0);
  return product;
}

/// Adds `scalar * element` to `sum`. Fails as `multiply` does.
[[nodiscard]] bool add_multiple(Element& sum, const Scalar& scalar, const Element& element) {
  Element term{};
  if (!multiply(term, scalar, element)) return false;
  if (sum == Element{}) {  // The identity, so a sum's first term needs no addition.
    sum = term;
    return true;
  }
  return crypto_core_ristretto255_add(sum.data(), sum.data(), term.data()) == 0;
}

/// `scalar * HashToGroup(input)`, for a usable scalar.
void multiply_input(Element& product, ByteView scalar, ByteView input) {
  require_short(input);
  Wiped<Digest> uniform;
  expand_message(uniform, "HashToGroup-", [&](Transcript& message) { message.raw(input); });
  Wiped<Element> point;
  crypto_core_ristretto255_from_hash(point.data(), uniform.data());
  // The RFC's InvalidInputError. To find such an input is to invert SHA-512.
  if (!multiply(product, scalar, point)) throw std::invalid_argument{"a VOPRF input hashes to the identity"};
}

/// The factors that fold a batch into the one pair of elements that the proof is about.
class CompositeWeights {
 public:
  explicit CompositeWeights(const Element& public_key) {
    constexpr auto purpose = "Seed-"sv;
    Transcript seed;
    seed.sized(public_key).u16(purpose.size() + suite_context.size()).text(purpose).text(suite_context);
    seed.finish(seed_);
  }

  [[nodiscard]] Scalar of(std::size_t index, const Element& blinded, const Element& evaluated) const {
    Scalar weight{};
    hash_to_scalar(weight, [&](Transcript& message) {
      message.sized(seed_).u16(index).sized(blinded).sized(evaluated).text("Composite");
    });
    return weight;
  }

 private:
  Digest seed_{};
};

/// What a proof's challenge binds, under the RFC's names.
struct ProofPoints {
  Element m{};   ///< The weighted sum of the blinded elements.
  Element z{};   ///< The same of the evaluated ones, which is the key times `m`.
  Element t2{};  ///< The nonce times the generator.
  Element t3{};  ///< The nonce times `m`.

  [[nodiscard]] Scalar challenge(const Element& public_key) const {
    Scalar scalar{};
    hash_to_scalar(scalar, [&](Transcript& message) {
      message.sized(public_key).sized(m).sized(z).sized(t2).sized(t3).text("Challenge");
    });
    return scalar;
  }
};

/// The RFC's VerifyProof. It also validates the public key and every element.
bool proof_holds(std::span<const Blinded> blinded, const Evaluation& evaluation, const Element& public_key) {
  Scalar challenge{};
  Scalar response{};
  std::copy_n(evaluation.proof.begin(), challenge.size(), challenge.begin());
  std::copy_n(evaluation.proof.begin() + challenge.size(), response.size(), response.begin());
  // Zero is canonical, but a proof that holds with it takes a preimage of the hash.
  if (!is_usable_scalar(challenge) || !is_usable_scalar(response)) return false;

  ProofPoints points{.t2 = multiply_generator(response)};
  if (!add_multiple(points.t2, challenge, public_key)) return false;
  const CompositeWeights weights{public_key};
  for (std::size_t index = 0; index < blinded.size(); ++index) {
    const Element& sent = blinded[index].element;
    const Element& received = evaluation.elements[index];
    const Scalar weight = weights.of(index, sent, received);
    if (!add_multiple(points.z, weight, received) || !add_multiple(points.m, weight, sent)) return false;
  }
  return add_multiple(points.t3, response, points.m) && add_multiple(points.t3, challenge, points.z) &&
         points.challenge(public_key) == challenge;
}

Output output_for(ByteView input, const Element& unblinded) {
  Output output{};
  Transcript{}.sized(input).sized(unblinded).text("Finalize").finish(output);
  return output;
}

SecretKey derive_key_scalar(const SecretKey& seed, ByteView info) {
  require_short(info);
  Wiped<Scalar> scalar;
  for (std::size_t counter = 0; counter < 256; ++counter) {
    const auto write = [&](Transcript& message) { message.raw(seed.reveal()).sized(info).u8(counter); };
    hash_to_scalar(scalar, write, "DeriveKeyPair");
    if (is_usable_scalar(scalar)) return SecretKey{scalar};
  }
  throw std::invalid_argument{"a VOPRF seed yields no key"};
}

}  // namespace

Scalar random_scalar(Random& random) {
  Scalar scalar{};
  Wiped<Digest> wide;  // Twice the order's width, so that reducing leaves no measurable bias.
  do {
    random.fill(wide);
    crypto_core_ristretto255_scalar_reduce(scalar.data(), wide.data());
  } while (sodium_is_zero(scalar.data(), scalar.size()) != 0);
  return scalar;
}

ServerKey::ServerKey(const SecretKey& seed, ByteView info)
    : scalar_{derive_key_scalar(seed, info)}, public_key_{multiply_generator(scalar_.reveal())} {}

Output ServerKey::evaluate(ByteView input) const {
  Wiped<Element> evaluated;
  multiply_input(evaluated, scalar_.reveal(), input);
  return output_for(input, evaluated);
}

std::optional<Evaluation> ServerKey::blind_evaluate(std::span<const Element> blinded,
                                                    const Scalar& nonce) const {
  // A proof under a zero nonce would give the key away.
  if (!is_usable_scalar(nonce)) throw std::invalid_argument{"a VOPRF nonce is zero or not reduced"};
  if (blinded.empty() || blinded.size() > max_batch_size) return std::nullopt;

  const ByteView key = scalar_.reveal();
  const CompositeWeights weights{public_key_};
  Evaluation evaluation{.elements = std::vector<Element>(blinded.size())};
  ProofPoints points;
  for (std::size_t index = 0; index < blinded.size(); ++index) {
    const Element& received = blinded[index];
    Element& evaluated = evaluation.elements[index];
    if (!multiply(evaluated, key, received)) return std::nullopt;
    if (!add_multiple(points.m, weights.of(index, received, evaluated), received)) return std::nullopt;
  }
  // ComputeCompositesFast: with the key, `z` takes one multiplication for the whole batch.
  if (!multiply(points.z, key, points.m) || !multiply(points.t3, nonce, points.m)) return std::nullopt;
  points.t2 = multiply_generator(nonce);

  const Scalar challenge = points.challenge(public_key_);
  std::copy(challenge.begin(), challenge.end(), evaluation.proof.begin());
  Wiped<Scalar> keyed;
  crypto_core_ristretto255_scalar_mul(keyed.data(), challenge.data(), key.data());
  crypto_core_ristretto255_scalar_sub(evaluation.proof.data() + challenge.size(), nonce.data(), keyed.data());
  return evaluation;
}

Blinded blind(ByteView input, const Scalar& blind) {
  if (!is_usable_scalar(blind)) throw std::invalid_argument{"a VOPRF blind is zero or not reduced"};
  Blinded blinded;
  multiply_input(blinded.element, blind, input);
  blinded.input = copy_of(input);
  crypto_core_ristretto255_scalar_invert(blinded.unblind.data(), blind.data());
  return blinded;
}

std::optional<std::vector<Output>> finalize(std::span<const Blinded> blinded, const Evaluation& evaluation,
                                            const Element& public_key) {
  if (blinded.empty() || blinded.size() > max_batch_size) return std::nullopt;
  if (evaluation.elements.size() != blinded.size()) return std::nullopt;
  if (!proof_holds(blinded, evaluation, public_key)) return std::nullopt;

  std::vector<Output> outputs;
  outputs.reserve(blinded.size());
  Wiped<Element> unblinded;
  for (std::size_t index = 0; index < blinded.size(); ++index) {
    if (!multiply(unblinded, blinded[index].unblind, evaluation.elements[index])) return std::nullopt;
    outputs.push_back(output_for(blinded[index].input, unblinded));
  }
  return outputs;
}

}  // namespace soden::voprf
