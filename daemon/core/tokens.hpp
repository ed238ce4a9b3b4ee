#pragma once

#include <map>
#include <string>

#include "daemon/config/access.hpp"
#include "daemon/store/store.hpp"
#include "keys/crypto.hpp"
#include "keys/time.hpp"

namespace soden {

/// What a node keeps of a bearer token. The secret has 256 random bits, so a plain hash hides it.
struct Token {
  std::string name;
  Scopes scopes;
  Hash hash{};
  WallTime created;
  std::optional<WallTime> expires;
  /// Set if it is a member of staff's, and then it decides the scopes.
  std::optional<StaffRole> role;

  [[nodiscard]] bool has_expired(WallTime now) const { return expires && now >= *expires; }
};

/// By the hash of the secret. Looking a hash up tells a guesser nothing by its timing.
using Tokens = std::map<Hash, Token>;

[[nodiscard]] std::string new_secret(std::string_view prefix = "soden_");

[[nodiscard]] Tokens load_tokens(Snapshot& store);
/// Replaces all that the store has.
void save_tokens(Transaction& store, const Tokens& tokens);

}  // namespace soden
