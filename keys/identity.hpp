#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>

#include "keys/crypto.hpp"

namespace soden {

using Signature = std::array<std::uint8_t, 64>;

/// What a signature is for. It is signed along with the consortium's id, so that bytes signed for one
/// use or one consortium are worthless in another. The values are part of the wire format.
enum class Purpose : std::uint8_t { update = 1, note = 2, approval = 3, acceptance = 4, card = 5 };

/// A member's Ed25519 public key.
struct PublicKey {
  std::array<std::uint8_t, 32> bytes{};

  auto operator<=>(const PublicKey&) const = default;

  [[nodiscard]] bool verify(Purpose purpose, const Hash& consortium, ByteView message,
                            const Signature& signature) const;
  /// False for points that no honest key generation yields; nothing can be sealed to those.
  [[nodiscard]] bool is_valid() const;
  /// A libsodium sealed box that only this key's owner can open. The key must be valid.
  [[nodiscard]] Bytes seal(const SecretKey& secret, Random& random) const;
  /// 120 bits of the key's hash, in groups that two people can compare by phone.
  [[nodiscard]] std::string fingerprint() const;
};

/// A member's Ed25519 key pair. Secrets are wiped when it goes.
class Identity {
 public:
  explicit Identity(Random& random) : Identity{SecretKey{random}} {}
  explicit Identity(const SecretKey& seed);

  [[nodiscard]] const PublicKey& public_key() const { return public_key_; }
  [[nodiscard]] const SecretKey& seed() const { return seed_; }

  [[nodiscard]] Signature sign(Purpose purpose, const Hash& consortium, ByteView message) const;
  /// Empty unless `sealed` came from this identity's `PublicKey::seal`.
  [[nodiscard]] std::optional<SecretKey> unseal(ByteView sealed) const;

 private:
  SecretKey seed_;
  PublicKey public_key_;
};

}  // namespace soden
