#include "keys/identity.hpp"

#include <algorithm>

#include <sodium.h>

#include "keys/error.hpp"

namespace soden {
namespace {

/// Scratch space for a secret in one of libsodium's own layouts.
template <std::size_t Size>
struct Scratch : std::array<std::uint8_t, Size> {
  ~Scratch() { wipe(*this); }
};

using BoxKey = std::array<std::uint8_t, crypto_box_PUBLICKEYBYTES>;

Bytes bytes_to_sign(Purpose purpose, const Hash& consortium, ByteView message) {
  Bytes bytes = copy_of(bytes_of("soden1"));
  bytes.push_back(static_cast<std::uint8_t>(purpose));
  bytes.insert(bytes.end(), consortium.begin(), consortium.end());
  bytes.insert(bytes.end(), message.begin(), message.end());
  return bytes;
}

std::optional<BoxKey> box_key_of(const PublicKey& key) {
  BoxKey box_key{};
  if (crypto_sign_ed25519_pk_to_curve25519(box_key.data(), key.bytes.data()) != 0) return std::nullopt;
  return box_key;
}

/// libsodium's form of a signing key: the seed, then the public key.
Scratch<crypto_sign_SECRETKEYBYTES> signing_key_of(const SecretKey& seed, const PublicKey& key) {
  Scratch<crypto_sign_SECRETKEYBYTES> signing_key{};
  std::ranges::copy(key.bytes, std::ranges::copy(seed.reveal(), signing_key.begin()).out);
  return signing_key;
}

}  // namespace

bool PublicKey::verify(Purpose purpose, const Hash& consortium, ByteView message,
                       const Signature& signature) const {
  const Bytes covered = bytes_to_sign(purpose, consortium, message);
  return crypto_sign_verify_detached(signature.data(), covered.data(), covered.size(), bytes.data()) == 0;
}

bool PublicKey::is_valid() const { return box_key_of(*this).has_value(); }

// These are crypto_box_seal's documented steps, and crypto_box_seal_open opens the result. The one call
// draws its own ephemeral key, which a seed could not replay.
Bytes PublicKey::seal(const SecretKey& secret, Random& random) const {
  const BoxKey recipient = box_key_of(*this).value();
  Bytes sealed(crypto_box_SEALBYTES + SecretKey::size);
  Scratch<crypto_box_SECRETKEYBYTES> ephemeral{};
  crypto_box_seed_keypair(sealed.data(), ephemeral.data(), SecretKey{random}.reveal().data());

  Bytes both_keys{sealed.begin(), sealed.begin() + crypto_box_PUBLICKEYBYTES};
  both_keys.insert(both_keys.end(), recipient.begin(), recipient.end());
  std::array<std::uint8_t, crypto_box_NONCEBYTES> nonce{};
  crypto_generichash(nonce.data(), nonce.size(), both_keys.data(), both_keys.size(), nullptr, 0);
  if (crypto_box_easy(sealed.data() + crypto_box_PUBLICKEYBYTES, secret.reveal().data(), SecretKey::size,
                      nonce.data(), recipient.data(), ephemeral.data()) != 0) {
    throw Malformed{"a public key is weak"};
  }
  return sealed;
}

std::string PublicKey::fingerprint() const {
  const std::string digits = hex_of(hash_of(bytes));
  std::string groups = digits.substr(0, 5);
  for (std::size_t at = 5; at < 30; at += 5) groups += '-' + digits.substr(at, 5);
  return groups;
}

Identity::Identity(const SecretKey& seed) : seed_{seed} {
  Scratch<crypto_sign_SECRETKEYBYTES> signing_key{};
  crypto_sign_seed_keypair(public_key_.bytes.data(), signing_key.data(), seed_.reveal().data());
}

Signature Identity::sign(Purpose purpose, const Hash& consortium, ByteView message) const {
  const Bytes covered = bytes_to_sign(purpose, consortium, message);
  Signature signature{};
  crypto_sign_detached(signature.data(), nullptr, covered.data(), covered.size(),
                       signing_key_of(seed_, public_key_).data());
  return signature;
}

std::optional<SecretKey> Identity::unseal(ByteView sealed) const {
  if (sealed.size() != crypto_box_SEALBYTES + SecretKey::size) return std::nullopt;
  Scratch<crypto_box_SECRETKEYBYTES> box_secret{};
  crypto_sign_ed25519_sk_to_curve25519(box_secret.data(), signing_key_of(seed_, public_key_).data());
  Scratch<SecretKey::size> plain{};
  if (crypto_box_seal_open(plain.data(), sealed.data(), sealed.size(), box_key_of(public_key_).value().data(),
                           box_secret.data()) != 0) {
    return std::nullopt;
  }
  return SecretKey{plain};
}

}  // namespace soden
