#pragma once

#include <algorithm>
#include <string>

#include <boost/endian/conversion.hpp>

#include "daemon/replica/layout.hpp"
#include "keys/keyring.hpp"

namespace soden::risk {

/// Encrypts what people type, such as reasons and references, before it is stored: it may name a person.
/// The key comes from the consortium's first data key, which a lender still has after its own key is
/// replaced. Thread-safe.
class Vault {
 public:
  explicit Vault(const SecretKey& first_data_key)
      : for_text_{first_data_key.derive("soden vault")}, for_ids_{first_data_key.derive("soden reference")} {}

  /// `use` keeps what was sealed for one table from being passed off in another.
  [[nodiscard]] Bytes seal(ByteView plain, Table use) const {
    return for_text_.encrypt(plain, {&use.kind, 1}, system_random());
  }
  /// Throws Error `store_damaged`.
  [[nodiscard]] Bytes open(ByteView sealed, Table use) const {
    auto plain = for_text_.decrypt(sealed, {&use.kind, 1});
    if (!plain) throw_damaged("a sealed record has been altered");
    return std::move(*plain);
  }
  [[nodiscard]] std::string open_text(ByteView sealed, Table use) const {
    return std::string{text_of(open(sealed, use))};
  }

  /// Equal for equal texts, so that they can be compared unopened.
  [[nodiscard]] std::uint64_t id_of(std::string_view text) const {
    return boost::endian::load_little_u64(for_ids_.derive(text).reveal().data());
  }

 private:
  SecretKey for_text_;
  SecretKey for_ids_;
};

}  // namespace soden::risk
