#include "daemon/core/tokens.hpp"

#include "daemon/core/token_codec.hpp"
#include "daemon/risk/records.hpp"

namespace soden {

std::string new_secret(std::string_view prefix) {
  return std::string{prefix} + hex_of(SecretKey{system_random()}.reveal());
}

Tokens load_tokens(Snapshot& store) {
  Tokens tokens;
  store.scan(table::tokens, 0, last_key, [&](std::uint64_t, ByteView record) {
    const Token token = risk::read_record<schema::Token>(record, read_token);
    tokens[token.hash] = token;
    return true;
  });
  return tokens;
}

void save_tokens(Transaction& store, const Tokens& tokens) {
  store.clear(table::tokens);
  std::uint64_t number = 0;
  for (const auto& entry : tokens) {
    store.put(table::tokens, number++,
              codec::encode<schema::Token>([&](auto out) { write_token(out, entry.second); }));
  }
}

}  // namespace soden
