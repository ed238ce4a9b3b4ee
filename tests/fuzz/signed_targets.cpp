// Signed objects. The first byte of an input says whether the rest is the whole object, as anyone could send
// it, or the part under the signature, which the target then signs.

#include <algorithm>

#include <sodium.h>

#include "keys/capnp.hpp"
#include "keys/card.hpp"
#include "keys/note.hpp"
#include "keys/update.hpp"
#include "tests/fuzz/consortium.hpp"
#include "tests/fuzz/target.hpp"

namespace soden::fuzz {
namespace {

constexpr unsigned whole = 0;
constexpr unsigned to_sign = 1;

bool take_wish_to_sign(ByteView& input) { return take_byte(input) % 2 == to_sign; }

Bytes envelope_by_ada(Purpose purpose, const Hash& consortium, ByteView body) {
  return codec::Envelope{copy_of(body), Consortium::get().ada.sign(purpose, consortium, body)}.encode();
}

/// Decoders ignore what follows a message. Zeros under a signature shrink when a relay packs them, and zeros
/// outside it are dropped, so this makes an object that is relayed far smaller than it arrived.
Bytes with_zeros(Bytes bytes) {
  bytes.resize(bytes.size() + 30'000);
  return bytes;
}

Update sealed_update(UpdateHeader header) {
  const Consortium& us = Consortium::get();
  SeededRandom random{2};
  return Update::seal(std::move(header), bytes_of("a change"), us.roster.consortium(),
                      *us.keyring.data_key(0), us.ada, random);
}

const Update& plain_update() {
  static const Update update = sealed_update({.lender = 1, .seq = 9, .incarnation = 4});
  return update;
}

Bytes with_signed_header(ByteView header) {
  const Consortium& us = Consortium::get();
  static const Bytes payload = codec::decode<schema::Update>(
      plain_update().encoded(), [](auto in) { return codec::bytes(in.getPayload()); });
  return codec::encode<schema::Update>([&](auto out) {
    out.setHeader(codec::blob(header));
    out.setSignature(codec::blob(us.ada.sign(Purpose::update, us.roster.consortium(), header)));
    out.setPayload(codec::blob(payload));
  });
}

/// Differs from the plain one in the header alone.
const Update& checkpoint_update() {
  static const Update update = sealed_update(
      {.lender = 1, .seq = 9, .incarnation = 4, .part = 1, .through = last_mark, .covers = {{3, 5}, {4, 8}}});
  return update;
}

bool run_update(ByteView input) {
  const Consortium& us = Consortium::get();
  const bool signs = take_wish_to_sign(input);
  const auto verify = [&](ByteView bytes) { return Update::verify(bytes, *us.roster.find(1), us.roster); };
  const Bytes encoded = signs ? with_zeros(with_signed_header(input)) : copy_of(input);
  const auto update = attempt([&] { return verify(encoded); });
  if (!update) return false;
  expect(signs || update->encoded() == plain_update().encoded() ||
             update->encoded() == checkpoint_update().encoded(),
         "only its lender can make or change an update");
  expect(verify(update->encoded()).hash() == update->hash(), "an update survives being relayed");
  const UpdateHeader& header = update->header();
  expect(update->decrypt(*us.keyring.data_key(0)).has_value() == (header.seq == 9 && header.incarnation == 4),
         "a payload decrypts in its own place alone");
  return true;
}

std::vector<Bytes> update_seeds() {
  std::vector<Bytes> seeds;
  for (const Bytes& encoded : {plain_update().encoded(), checkpoint_update().encoded()}) {
    const Bytes header =
        codec::decode<schema::Update>(encoded, [](auto in) { return codec::bytes(in.getHeader()); });
    seeds.insert(seeds.end(), {after_byte(whole, encoded), after_byte(to_sign, header),
                               after_byte(to_sign, with_zeros(header))});
  }
  return seeds;
}

const Note& genuine_note() {
  const Consortium& us = Consortium::get();
  static const Note note =
      Note::sign({1, Topic::address}, 7, copy_of(bytes_of("[::1]:7400")), us.roster.consortium(), us.ada);
  return note;
}

bool run_note(ByteView input) {
  const Roster& roster = Consortium::get().roster;
  const bool signs = take_wish_to_sign(input);
  const Bytes encoded =
      signs ? with_zeros(envelope_by_ada(Purpose::note, roster.consortium(), input)) : copy_of(input);
  const auto note = attempt([&] { return Note::verify(encoded, roster); }).value_or(std::nullopt);
  if (!note) return false;
  expect(note->key.author == 1 && (signs || note->encoded == genuine_note().encoded),
         "only its author can make or change a note");
  expect(Note::verify(note->encoded, roster).value().content == note->content,
         "a note survives being relayed");
  return true;
}

std::vector<Bytes> note_seeds() {
  const Bytes& encoded = genuine_note().encoded;
  const Bytes body = codec::Envelope::decode(encoded).body;
  return {after_byte(whole, encoded), after_byte(to_sign, body), after_byte(to_sign, with_zeros(body))};
}

constexpr std::string_view card_start = "soden:ada:";
constexpr int card_coding = sodium_base64_VARIANT_URLSAFE_NO_PADDING;

std::string with_signed_card_body(ByteView body) {
  const Bytes envelope = envelope_by_ada(Purpose::card, {}, body);
  std::vector<char> text(sodium_base64_encoded_len(envelope.size(), card_coding));
  return std::string{card_start} +
         sodium_bin2base64(text.data(), text.size(), envelope.data(), envelope.size(), card_coding);
}

bool run_card(ByteView input) {
  const Consortium& us = Consortium::get();
  const bool signs = take_wish_to_sign(input);
  const std::string line = signs ? with_signed_card_body(input) : std::string{text_of(input)};
  const auto card = attempt<Error>([&] { return Card::read(line); });
  if (!card) return false;
  const auto& [name, key, address] = card->holder;
  expect(name == "ada" && key == us.ada.public_key() && (signs || address == "ada.example:7400"),
         "only its holder can make or change a card");
  expect(is_address_text(address) && (!card->pin || is_consortium_name(card->pin->name)),
         "a card is safe to print");
  expect(Card::read(Card::write(name, address, us.ada, us.roster)).holder.address == address,
         "a card survives being written again");
  return true;
}

std::vector<Bytes> card_seeds() {
  const Consortium& us = Consortium::get();
  std::vector<Bytes> seeds;
  for (const Roster& roster : {Roster{}, us.roster}) {
    const std::string line = Card::write("ada", "ada.example:7400", us.ada, roster);
    const std::string coded = line.substr(card_start.size());
    Bytes envelope(coded.size());
    std::size_t size = 0;
    expect(sodium_base642bin(envelope.data(), envelope.size(), coded.data(), coded.size(), nullptr, &size,
                             nullptr, card_coding) == 0,
           "a card ends in base64");
    seeds.insert(seeds.end(), {after_byte(whole, bytes_of(line)),
                               after_byte(to_sign, codec::Envelope::decode({envelope.data(), size}).body)});
  }
  return seeds;
}

CertifiedVersion certified_by_all(Bytes body) {
  const Ballot ballot{1, 1};
  auto acceptances = Consortium::get().votes(Purpose::acceptance, acceptance_message(ballot, body));
  return {std::move(body), ballot, std::move(acceptances)};
}

Bytes version_enacting(ByteView motion) {
  const Consortium& us = Consortium::get();
  SeededRandom random{3};
  return draft_version(us.roster, *us.keyring.data_key(0), copy_of(motion),
                       us.votes(Purpose::approval, hash_of(motion)), {}, random);
}

/// Offers a version, and then uses the roster as a node would.
bool extends(Roster roster, const CertifiedVersion& certified) {
  const std::uint32_t size = roster.size();
  const Roster before = roster;
  if (!attempt([&] { return roster.extend(certified), true; })) {
    expect(roster.size() == size && roster.members().size() == before.members().size(),
           "a refused version changes nothing");
    return false;
  }
  expect(roster.size() == size + 1 && !roster.members().empty(), "a roster keeps a member");
  for (const auto& [id, member] : roster.members()) {
    expect(is_member_name(member.name) && roster.find_named(member.name) == &member &&
               roster.find(member.key()) == &member,
           "each member has a name and a key of its own");
  }
  Roster relayed = before;
  relayed.extend(CertifiedVersion::decode(roster.encoded(size)));
  expect(relayed.hash(size) == roster.hash(size), "a version survives being relayed");
  Keyring{}.learn(roster, Consortium::get().ada);
  return true;
}

bool run_version(ByteView input) {
  const bool signs = take_wish_to_sign(input);
  if (signs && !survives_recoding<Version>(input)) return false;
  const auto certified =
      attempt([&] { return signs ? certified_by_all(copy_of(input)) : CertifiedVersion::decode(input); });
  return certified &&
         (extends(Consortium::get().roster, *certified) || extends({}, {.body = certified->body}));
}

bool run_motion(ByteView input) {
  const Roster& roster = Consortium::get().roster;
  if (!survives_recoding<Motion>(input) || roster.objection_to(Motion::decode(input))) return false;
  // Members would vote for it, and Paxos would then be stuck on it for good.
  expect(extends(roster, certified_by_all(version_enacting(input))),
         "a motion with no objection can be enacted");
  return true;
}

std::vector<Bytes> motion_seeds() {
  using enum Motion::Kind;
  const PublicKey& key = Consortium::get().outsider.public_key();
  return {Motion{.kind = add, .applicant = {"cy", key, "cy.example:7400"}}.encode(),
          Motion{.kind = remove, .subject = 2}.encode(),
          Motion{.kind = replace_key, .subject = 2, .applicant = {"ben", key}}.encode(),
          Motion{.kind = rotate_data_key}.encode(),
          Motion{.kind = rotate_mark_key, .marking = {.epoch = 1, .region = "VN", .canonical_version = 1}}
              .encode()};
}

std::vector<Bytes> version_seeds() {
  const Roster& roster = Consortium::get().roster;
  std::vector<Bytes> seeds{after_byte(whole, roster.encoded(0)),
                           after_byte(to_sign, roster.version(0).encode())};
  for (const Bytes& motion : motion_seeds()) {
    const Bytes body = version_enacting(motion);
    seeds.insert(seeds.end(), {after_byte(whole, certified_by_all(body).encode()), after_byte(to_sign, body),
                               after_byte(to_sign, with_zeros(body))});
  }
  return seeds;
}

}  // namespace

std::vector<Target> signed_targets() {
  return {{"update", run_update, update_seeds},
          {"note", run_note, note_seeds},
          {"card", run_card, card_seeds},
          {"motion", run_motion, motion_seeds},
          {"roster_version", run_version, version_seeds}};
}

}  // namespace soden::fuzz
