#include "keys/crypto.hpp"

#include <algorithm>
#include <cstdlib>

#include <sodium.h>

#include "keys/error.hpp"

namespace soden {
namespace {

constexpr std::size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
constexpr std::size_t mac_size = crypto_aead_xchacha20poly1305_ietf_ABYTES;
constexpr std::string_view wrap_context = "soden wrapped key";

// libsodium picks its implementations here, and asks for this before any other call.
[[maybe_unused]] const bool sodium_ready = [] {
  if (sodium_init() < 0) std::abort();
  return true;
}();

}  // namespace

std::string hex_of(ByteView bytes) {
  std::string text(bytes.size() * 2, '\0');
  sodium_bin2hex(text.data(), text.size() + 1, bytes.data(), bytes.size());
  return text;
}

Hash hash_of(ByteView bytes) {
  Hash hash{};
  crypto_generichash(hash.data(), hash.size(), bytes.data(), bytes.size(), nullptr, 0);
  return hash;
}

void wipe(std::span<std::uint8_t> secret) { sodium_memzero(secret.data(), secret.size()); }

SecretKey::SecretKey(ByteView bytes) {
  if (bytes.size() != size) throw Malformed{"a key has the wrong length"};
  std::copy(bytes.begin(), bytes.end(), bytes_.begin());
}

SecretKey::~SecretKey() { wipe(bytes_); }

SecretKey SecretKey::derive(std::string_view purpose) const {
  SecretKey derived;
  crypto_generichash(derived.bytes_.data(), size, bytes_of(purpose).data(), purpose.size(), bytes_.data(),
                     size);
  return derived;
}

Hash SecretKey::commitment() const { return derive("soden commitment").bytes_; }

Bytes SecretKey::encrypt(ByteView plain, ByteView context, Random& random) const {
  Bytes sealed(nonce_size + plain.size() + mac_size);
  random.fill({sealed.data(), nonce_size});
  crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.data() + nonce_size, nullptr, plain.data(), plain.size(),
                                             context.data(), context.size(), nullptr, sealed.data(),
                                             bytes_.data());
  return sealed;
}

std::optional<Bytes> SecretKey::decrypt(ByteView sealed, ByteView context) const {
  if (sealed.size() < nonce_size + mac_size) return std::nullopt;
  Bytes plain(sealed.size() - nonce_size - mac_size);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(plain.data(), nullptr, nullptr, sealed.data() + nonce_size,
                                                 sealed.size() - nonce_size, context.data(), context.size(),
                                                 sealed.data(), bytes_.data()) != 0) {
    return std::nullopt;
  }
  return plain;
}

Bytes SecretKey::wrap(const SecretKey& other, Random& random) const {
  return encrypt(other.bytes_, bytes_of(wrap_context), random);
}

std::optional<SecretKey> SecretKey::unwrap(ByteView wrapped) const {
  if (wrapped.size() != nonce_size + size + mac_size) return std::nullopt;
  auto plain = decrypt(wrapped, bytes_of(wrap_context));
  if (!plain) return std::nullopt;
  SecretKey key{*plain};
  wipe(*plain);
  return key;
}

}  // namespace soden
