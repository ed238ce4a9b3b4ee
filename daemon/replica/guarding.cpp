#include "daemon/replica/guarding.hpp"

#include <set>

#include "daemon/replica/replica.capnp.h"
#include "keys/capnp.hpp"

namespace soden {

std::vector<ListKeyId> Guarding::key_ids() const {
  std::vector<ListKeyId> ids;
  for (const Key& key : keys) {
    if (!key.is_lost()) ids.push_back(key.id());
  }
  return ids;
}

bool Guarding::marks_like(const Guarding& other) const {
  return keys == other.keys && epochs == other.epochs && guards() == other.guards();
}

void Guarding::include(const Guarding& other) {
  for (const Key& key : other.keys) {
    if (std::ranges::count(keys, key.public_key, &Key::public_key) == 0) keys.push_back(key);
  }
  std::ranges::stable_sort(keys, {}, &Key::generation);
  std::set<std::uint8_t> all{epochs.begin(), epochs.end()};
  all.insert(other.epochs.begin(), other.epochs.end());
  epochs.assign(all.begin(), all.end());
}

Bytes Guarding::encode() const {
  return codec::encode<schema::Guarding>([&](auto out) {
    out.setVersion(version);
    out.setMode(static_cast<std::uint8_t>(mode));
    out.setMoving(moving);
    codec::write_each(out.initKeys(codec::count(keys)), keys, [](auto one, const Key& key) {
      one.setPublicKey(codec::blob(key.public_key));
      one.setGeneration(key.generation);
      one.setSealedSeed(codec::blob(key.sealed_seed));
    });
    out.setEpochs(codec::blob(epochs));
    out.setSealedQuotas(codec::blob(sealed_quotas));
    out.setSignalsVersion(signals.version);
    out.setSignalsOn(signals.is_on);
    out.setSignalsFollowBook(signals.follows_book);
    out.setSealedSignalQuotas(codec::blob(signals.sealed_quotas));
  });
}

Guarding Guarding::decode(ByteView bytes) {
  codec::require(bytes.size() <= 64 << 10, "its list keys are too long");
  return codec::decode<schema::Guarding>(bytes, [](auto in) {
    const auto read_key = [](auto one) {
      return Key{codec::fixed<voprf::Element>(one.getPublicKey()), one.getGeneration(),
                 codec::bytes(one.getSealedSeed())};
    };
    Guarding guarding{in.getVersion(),
                      Mode{in.getMode()},
                      in.getMoving(),
                      codec::read_each(in.getKeys(), max_keys, read_key),
                      codec::bytes(in.getEpochs()),
                      codec::bytes(in.getSealedQuotas()),
                      {in.getSignalsVersion(), in.getSignalsOn(), in.getSignalsFollowBook(),
                       codec::bytes(in.getSealedSignalQuotas())}};
    const auto& all = guarding.epochs;
    codec::require(guarding.mode <= Mode::guarded && all.empty() == guarding.keys.empty() &&
                       std::ranges::adjacent_find(all, std::greater_equal{}) == all.end(),
                   "its list keys are not allowed");
    return guarding;
  });
}

Guarding merge_guardings(const Guarding& ours, const Guarding& theirs) {
  if (ours == theirs) return ours;
  Guarding merged = ours.version >= theirs.version ? ours : theirs;
  merged.include(ours.version >= theirs.version ? theirs : ours);
  merged.mode = std::max(ours.mode, theirs.mode);
  const auto weight = [](const SignalChoice& choice) {
    return std::tuple{choice.version, !choice.is_on, !choice.follows_book};
  };
  merged.signals = weight(ours.signals) >= weight(theirs.signals) ? ours.signals : theirs.signals;
  merged.moving |= !ours.marks_like(theirs) && !merged.keys.empty();
  ++merged.version;
  return merged;
}

bool ListKeys::are_within(const ListKeys& earlier) const {
  return target() == earlier.target() && std::ranges::all_of(held, [&](const ListKey& key) {
           return std::ranges::count(earlier.held, key.id(), &ListKey::id) > 0;
         });
}

}  // namespace soden
