#include "daemon/risk/letters.hpp"

#include "daemon/risk/dispute_codec.hpp"

namespace soden::risk {
namespace {

/// Authenticated with a letter, so that no member can pass off another's as its own.
std::string addressing(MemberId author, MemberId recipient) {
  return fmt::format("soden letter from {} to {}", author, recipient);
}

}  // namespace

Bytes Letter::encode() const {
  return codec::encode<schema::Letter>([&](auto out) {
    codec::write_each(out.initRequests(codec::count(requests)), requests, write_shared);
    codec::write_each(out.initAnswers(codec::count(answers)), answers, write_shared);
  });
}

Letter Letter::decode(ByteView plain) {
  return codec::decode<schema::Letter>(plain, [](auto in) {
    return Letter{codec::read_each(in.getRequests(), Dispute::max_open, read_shared),
                  codec::read_each(in.getAnswers(), Dispute::max_open, read_shared)};
  });
}

Bytes seal_letters(const std::map<MemberId, Letter>& letters, MemberId author, const Roster& roster,
                   Random& random) {
  return codec::encode<schema::Post>([&](auto out) {
    codec::write_each(
        out.initEnvelopes(codec::count(letters)), letters, [&](auto envelope, const auto& entry) {
          const auto& [recipient, letter] = entry;
          const SecretKey key{random};
          envelope.setRecipient(recipient);
          envelope.setSealedKey(codec::blob(roster.find(recipient)->key().seal(key, random)));
          envelope.setLetter(
              codec::blob(key.encrypt(letter.encode(), bytes_of(addressing(author, recipient)), random)));
        });
  });
}

std::optional<Letter> open_letter(ByteView content, MemberId author, MemberId reader,
                                  const Identity& identity) {
  try {
    return codec::decode<schema::Post>(content, [&](auto in) {
      codec::require(in.getEnvelopes().size() <= max_members, "a post note has too many letters");
      for (const auto envelope : in.getEnvelopes()) {
        if (envelope.getRecipient() != reader) continue;
        const auto key = identity.unseal(codec::view(envelope.getSealedKey()));
        const auto plain =
            key ? key->decrypt(codec::view(envelope.getLetter()), bytes_of(addressing(author, reader)))
                : std::nullopt;
        codec::require(plain.has_value(), "a letter cannot be opened");
        return Letter::decode(*plain);
      }
      return Letter{};
    });
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

}  // namespace soden::risk
