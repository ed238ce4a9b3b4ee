#include "daemon/guard/own_keys.hpp"

#include <utility>

#include "daemon/replica/layout.hpp"

namespace soden {

Guarding::Key OwnKeys::make(std::uint64_t generation, Random& random) const {
  const SecretKey seed{random};
  return {ListKey{seed, replica_.roster().consortium()}.server().public_key(), generation,
          identity_.public_key().seal(seed, random)};
}

void OwnKeys::open(ListKeyId id, ByteView sealed_seed) {
  std::optional<ListKey>& key = keys_[id];
  if (const auto seed = identity_.unseal(sealed_seed)) key.emplace(*seed, replica_.roster().consortium());
}

void OwnKeys::open_all() {
  if (replica_.self() == 0) return;
  if (!std::exchange(has_read_store_, true)) {
    replica_.store().read()->scan(table::list_keys, 0, last_key, [&](ListKeyId id, ByteView sealed_seed) {
      open(id, sealed_seed);
      return true;
    });
  }
  for (const Guarding::Key& key : replica_.lender_state(replica_.self()).guarding.keys) {
    if (key.is_lost() || keys_.contains(key.id())) continue;
    open(key.id(), key.sealed_seed);
    if (keys_[key.id()]) unsaved_[key.id()] = key.sealed_seed;
  }
}

ListKeys OwnKeys::current() {
  if (replica_.self() == 0) return {};
  const Guarding& guarding = replica_.lender_state(replica_.self()).guarding;
  ListKeys keys{.epochs = guarding.epochs};
  for (const ListKeyId id : guarding.key_ids()) {
    if (const ListKey* key = find(id)) keys.held.push_back(*key);
  }
  if (guarding.guards() && find(guarding.keys.back().id()) != nullptr)
    keys.guard_epoch = replica_.roster().guard_epoch();
  return keys;
}

const ListKey* OwnKeys::find(ListKeyId id) {
  open_all();
  const auto found = keys_.find(id);
  return found != keys_.end() && found->second ? &*found->second : nullptr;
}

std::vector<ListKey> OwnKeys::all() {
  open_all();
  std::vector<ListKey> all;
  for (const auto& [id, key] : keys_) {
    if (key) all.push_back(*key);
  }
  return all;
}

void OwnKeys::remember() {
  open_all();
  if (unsaved_.empty()) return;
  replica_.committer.commit([&](Transaction& store) {
    for (const auto& [id, sealed_seed] : unsaved_) store.put(table::list_keys, id, sealed_seed);
  });
  unsaved_.clear();
}

}  // namespace soden
