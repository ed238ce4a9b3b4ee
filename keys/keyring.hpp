#pragma once

#include <functional>
#include <map>
#include <vector>

#include "keys/roster.hpp"

namespace soden {

/// The secrets that a roster holds for one identity: the data key of every version up to its last as a
/// member, and the mark keys of those versions.
class Keyring {
 public:
  /// Opens whatever `roster`, which extends any given before, has newly sealed to `identity`.
  void learn(const Roster& roster, const Identity& identity);

  /// For a follower, which no version names: opens all that the data key of version `number` does.
  void learn(const Roster& roster, std::uint32_t number, const SecretKey& key);

  // Each gives null for a key that this identity was not given.
  [[nodiscard]] const SecretKey* data_key(std::uint32_t version) const;
  [[nodiscard]] const SecretKey* mark_key(std::uint8_t epoch) const;

 private:
  /// `given` has the data keys that do not come from a later one.
  void open_chain(const Roster& roster, const std::function<std::optional<SecretKey>(const Version&)>& given);

  std::map<std::uint32_t, SecretKey> data_keys_;
  std::map<std::uint8_t, SecretKey> mark_keys_;
};

/// Starts a consortium with fresh keys. Throws Malformed if the charter is not allowed.
[[nodiscard]] Roster found_consortium(Charter charter, Random& random);

/// Has a consortium that was just founded allow guarded lists. It is a version of its own, and no part of the
/// charter, so that an older release can follow it. `founders` are all of them, in order.
void allow_guarding(Roster& roster, std::span<const Identity> founders, Random& random);

/// Makes the body of the version that enacts an approved motion, under a fresh data key. The maker learns
/// that key, so it must not be the motion's subject.
[[nodiscard]] Bytes draft_version(const Roster& roster, const SecretKey& current_data_key,
                                  const Bytes& motion, std::vector<Vote> approvals, const Head& pin,
                                  Random& random);

/// Whether a valid next version gives `member` the keys that it promises. Only the member can tell.
[[nodiscard]] bool delivers_keys(const Roster& roster, const Version& next, const Member& member,
                                 const Identity& identity);

}  // namespace soden
