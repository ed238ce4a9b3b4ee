#include "keys/keyring.hpp"

namespace soden {
namespace {

std::optional<SecretKey> if_committed(std::optional<SecretKey> key, const Version& version) {
  if (key && key->commitment() != version.key_commitment) key.reset();
  return key;
}

std::optional<SecretKey> unseal_data_key(const Version& version, MemberId member, const Identity& identity) {
  const auto seal = version.seals.find(member);
  if (seal == version.seals.end()) return std::nullopt;
  return if_committed(identity.unseal(seal->second), version);
}

std::optional<std::uint8_t> epoch_opened_by(const Version& version) {
  if (version.charter) return 0;
  const Motion motion = Motion::decode(version.motion);
  if (motion.kind != Motion::Kind::rotate_mark_key) return std::nullopt;
  return motion.marking.epoch;
}

/// Gives `version` a fresh data key, and a fresh mark key if it opens an epoch.
SecretKey issue_keys(Version& version, const std::map<MemberId, PublicKey>& members, Random& random) {
  SecretKey data_key{random};
  version.key_commitment = data_key.commitment();
  for (const auto& [id, key] : members) version.seals[id] = key.seal(data_key, random);
  if (epoch_opened_by(version)) version.wrapped_mark_key = data_key.wrap(SecretKey{random}, random);
  return data_key;
}

}  // namespace

const SecretKey* Keyring::data_key(std::uint32_t version) const {
  const auto found = data_keys_.find(version);
  return found == data_keys_.end() ? nullptr : &found->second;
}

const SecretKey* Keyring::mark_key(std::uint8_t epoch) const {
  const auto found = mark_keys_.find(epoch);
  return found == mark_keys_.end() ? nullptr : &found->second;
}

void Keyring::learn(const Roster& roster, const Identity& identity) {
  const KeyHistory* history = roster.history_of(identity.public_key());
  if (history == nullptr) return;
  open_chain(roster,
             [&](const Version& version) { return unseal_data_key(version, history->member, identity); });
}

void Keyring::learn(const Roster& roster, std::uint32_t number, const SecretKey& key) {
  open_chain(roster, [&](const Version& version) {
    return version.number == number ? if_committed(key, version) : std::nullopt;
  });
}

void Keyring::open_chain(const Roster& roster,
                         const std::function<std::optional<SecretKey>(const Version&)>& given) {
  // Newest first: each data key unwraps the one before, which is how a newcomer reads old updates.
  for (std::uint32_t number = roster.size(); number-- > 0;) {
    if (data_keys_.contains(number)) continue;
    const Version& version = roster.version(number);
    std::optional<SecretKey> key;
    if (const SecretKey* later = data_key(number + 1)) {
      key = if_committed(later->unwrap(roster.version(number + 1).wrapped_previous_key), version);
    }
    if (!key) key = given(version);
    if (!key) continue;
    data_keys_.emplace(number, *key);
    const auto epoch = epoch_opened_by(version);
    const auto opened = key->unwrap(version.wrapped_mark_key);
    if (epoch && opened) mark_keys_.emplace(*epoch, *opened);
  }
}

Roster found_consortium(Charter charter, Random& random) {
  std::map<MemberId, PublicKey> keys;
  MemberId id = 0;
  for (const Applicant& founder : charter.founders) keys[++id] = founder.key;
  Version version{.charter = std::move(charter)};
  issue_keys(version, keys, random);
  Roster roster;
  roster.extend({.body = version.encode()});
  return roster;
}

void allow_guarding(Roster& roster, std::span<const Identity> founders, Random& random) {
  const auto signed_by_all = [&](Purpose purpose, ByteView message) {
    std::vector<Vote> votes;
    for (MemberId id = 1; id <= founders.size(); ++id)
      votes.push_back({id, founders[id - 1].sign(purpose, roster.consortium(), message)});
    return votes;
  };
  Keyring keyring;
  keyring.learn(roster, founders.front());
  const Bytes motion =
      roster.motion_for_epoch(Marking::guarded, roster.open_marking().canonical_version).encode();
  const Bytes body = draft_version(roster, *keyring.data_key(0), motion,
                                   signed_by_all(Purpose::approval, hash_of(motion)), {}, random);
  const Ballot ballot{1, 1};
  roster.extend({body, ballot, signed_by_all(Purpose::acceptance, acceptance_message(ballot, body))});
}

Bytes draft_version(const Roster& roster, const SecretKey& current_data_key, const Bytes& motion,
                    std::vector<Vote> approvals, const Head& pin, Random& random) {
  Version version{.number = roster.size(),
                  .previous = roster.hash(roster.size() - 1),
                  .motion = motion,
                  .approvals = std::move(approvals),
                  .pin = pin};
  const SecretKey data_key = issue_keys(version, roster.keys_after(Motion::decode(motion)), random);
  version.wrapped_previous_key = data_key.wrap(current_data_key, random);
  return version.encode();
}

bool delivers_keys(const Roster& roster, const Version& next, const Member& member,
                   const Identity& identity) {
  if (Motion::decode(next.motion).subject == member.id) return true;  // It is owed none.
  const auto key = unseal_data_key(next, member.id, identity);
  return key && if_committed(key->unwrap(next.wrapped_previous_key), roster.version(next.number - 1)) &&
         (!epoch_opened_by(next) || key->unwrap(next.wrapped_mark_key));
}

}  // namespace soden
