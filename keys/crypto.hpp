#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "keys/bytes.hpp"
#include "keys/random.hpp"

namespace soden {

/// BLAKE2b-256.
using Hash = std::array<std::uint8_t, 32>;
[[nodiscard]] Hash hash_of(ByteView bytes);

/// A 256-bit symmetric key or seed. Every copy wipes itself when it goes.
class SecretKey {
 public:
  static constexpr std::size_t size = 32;

  explicit SecretKey(Random& random) { random.fill(bytes_); }
  /// Throws Malformed unless `bytes` has exactly `size` bytes.
  explicit SecretKey(ByteView bytes);
  SecretKey(const SecretKey&) = default;
  SecretKey& operator=(const SecretKey&) = default;
  ~SecretKey();

  [[nodiscard]] ByteView reveal() const { return bytes_; }
  /// An independent key for one named use.
  [[nodiscard]] SecretKey derive(std::string_view purpose) const;
  /// Safe to publish, and true of this key alone.
  [[nodiscard]] Hash commitment() const;

  /// XChaCha20-Poly1305, with a random nonce in front. `context` is authenticated and not stored.
  [[nodiscard]] Bytes encrypt(ByteView plain, ByteView context, Random& random) const;
  /// Empty if the key or context is wrong, or the bytes were altered.
  [[nodiscard]] std::optional<Bytes> decrypt(ByteView sealed, ByteView context) const;

  [[nodiscard]] Bytes wrap(const SecretKey& other, Random& random) const;
  [[nodiscard]] std::optional<SecretKey> unwrap(ByteView wrapped) const;

 private:
  SecretKey() = default;
  std::array<std::uint8_t, size> bytes_{};
};

/// Overwrites memory that held a secret, in a way that the optimiser keeps.
void wipe(std::span<std::uint8_t> secret);

}  // namespace soden
