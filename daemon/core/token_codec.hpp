#pragma once

// A token as both the store and a briefing hold it. Heavy: keep it out of other headers.

#include "daemon/core/following.capnp.h"
#include "daemon/core/tokens.hpp"
#include "keys/capnp.hpp"

namespace soden {

/// Its one scope, if a release that knows no finer ones, no staff and no expiry would read the token rightly.
inline Scope plain_scope_of(const Token& token) {
  for (const Scope scope : {Scope::check, Scope::write, Scope::admin}) {
    if (token.scopes == Scopes{scope} && !token.expires && !token.role) return scope;
  }
  return Scope::none;
}

inline void write_token(schema::Token::Builder out, const Token& token) {
  out.setName(token.name);
  out.setScope(static_cast<std::uint8_t>(plain_scope_of(token)));
  out.setHash(codec::blob(token.hash));
  out.setCreated(milliseconds_of(token.created));
  out.setScopes(token.scopes.bits());
  if (token.expires) out.setExpires(milliseconds_of(*token.expires));
  if (token.role) out.setRole(static_cast<std::uint8_t>(*token.role));
}

inline Token read_token(schema::Token::Reader in) {
  codec::require(Scope{in.getScope()} <= Scope::admin && StaffRole{in.getRole()} <= StaffRole::auditor,
                 "a token's scope is unknown");
  Token token{codec::text(in.getName()), Scopes(in.getScopes() | Scopes{Scope{in.getScope()}}.bits()),
              codec::fixed<Hash>(in.getHash()), WallTime{Duration{in.getCreated()}}};
  if (in.getExpires() != 0) token.expires = WallTime{Duration{in.getExpires()}};
  if (in.getRole() != 0) token.scopes = scopes_of(token.role.emplace(StaffRole{in.getRole()}));
  return token;
}

}  // namespace soden
