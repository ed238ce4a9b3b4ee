#include "keys/card.hpp"

#include <cstring>

#include <sodium.h>

#include "keys/capnp.hpp"

namespace soden {
namespace {

constexpr std::uint16_t card_format = 1;
constexpr std::string_view card_prefix = "soden:";
constexpr int card_alphabet = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
constexpr std::size_t max_card_length = 4096;

Card decode_card(std::string_view line) {
  codec::require(line.size() <= max_card_length, "it is too long");
  std::string text{line};
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  codec::require(text.starts_with(card_prefix), "it does not start with `soden:`");
  const std::size_t colon = text.rfind(':');
  Bytes bytes(text.size());
  std::size_t size = 0;
  codec::require(sodium_base642bin(bytes.data(), bytes.size(), text.data() + colon + 1,
                                   text.size() - colon - 1, nullptr, &size, nullptr, card_alphabet) == 0,
                 "it is cut short or mistyped");
  const auto envelope = codec::Envelope::decode({bytes.data(), size});
  Card card = codec::decode<schema::Card>(envelope.body, [](auto in) {
    codec::require_format(in.getFormat(), card_format, "it");
    Card decoded{.holder = codec::read(in.getHolder()), .follower = in.getFollower()};
    if (in.hasConsortium()) {
      decoded.pin = {codec::fixed<Hash>(in.getConsortium()), codec::text(in.getConsortiumName()),
                     in.getRosterNumber(), codec::fixed<Hash>(in.getRosterHash())};
      codec::require(is_consortium_name(decoded.pin->name), "its consortium's name is not allowed");
    }
    return decoded;
  });
  codec::require(text.substr(0, colon) == std::string{card_prefix} + card.holder.name &&
                     card.holder.key.verify(Purpose::card, {}, envelope.body, envelope.signature),
                 "it was altered");
  return card;
}

}  // namespace

std::string Card::write(const std::string& name, const std::string& address, const Identity& identity,
                        const Roster& roster, bool follower) {
  codec::Envelope envelope{codec::encode<schema::Card>([&](auto out) {
    out.setFormat(card_format);
    codec::write(out.initHolder(), Applicant{name, identity.public_key(), address});
    out.setFollower(follower);
    if (roster.empty()) return;
    out.setConsortium(codec::blob(roster.consortium()));
    out.setConsortiumName(roster.name());
    out.setRosterNumber(roster.size() - 1);
    out.setRosterHash(codec::blob(roster.hash(roster.size() - 1)));
  })};
  envelope.signature = identity.sign(Purpose::card, {}, envelope.body);
  const Bytes bytes = envelope.encode();
  std::string text(sodium_base64_encoded_len(bytes.size(), card_alphabet), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), card_alphabet);
  return fmt::format("{}{}:{}", card_prefix, name, text.c_str());
}

Card Card::read(std::string_view line) {
  try {
    return decode_card(line);
  } catch (const Malformed& problem) {
    throw Error{"invalid_card", phrase("invalid_card", "that is not a valid card: {}", problem.what()),
                "paste the whole line that `soden card` prints"};
  }
}

}  // namespace soden
