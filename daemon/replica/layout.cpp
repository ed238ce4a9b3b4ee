#include "daemon/replica/layout.hpp"

#include <boost/endian/conversion.hpp>

#include "daemon/replica/replica.capnp.h"
#include "keys/capnp.hpp"

namespace soden {

void throw_damaged(const std::string& what) {
  throw Error{
      "store_damaged", "the store is damaged: " + what,
      "stop the node, move its `store` folder away, and either start it again to fetch every list from the "
      "other members or `soden restore` a backup"};
}

bool has_rows(Snapshot& store, Table table, std::uint64_t last) {
  bool found = false;
  store.scan(table, 0, last, [&](std::uint64_t, ByteView) {
    found = true;
    return false;
  });
  return found;
}

LocalState LocalState::load(Snapshot& store) {
  const auto record = store.get(table::meta, table::local_state_key);
  if (!record) return {};
  return read_stored([&] {
    return codec::decode<schema::LocalState>(*record, [](auto in) {
      return LocalState{in.getCatchingUp(), in.getOwnFeedMissing(), WallTime{Duration{in.getLastHeard()}},
                        codec::read_each(in.getMuted(), max_member_id, [](MemberId id) { return id; }),
                        in.getForgetful()};
    });
  });
}

void LocalState::save(Transaction& store) const {
  store.put(table::meta, table::local_state_key, codec::encode<schema::LocalState>([&](auto out) {
              out.setCatchingUp(catching_up);
              out.setOwnFeedMissing(own_feed_missing);
              out.setLastHeard(last_heard.time_since_epoch().count());
              out.setMuted({muted.data(), muted.size()});
              out.setForgetful(forgetful);
            }));
}

void require_store_format(const Store& store) {
  const auto snapshot = store.read();
  const auto record = snapshot->get(table::meta, table::format_key);
  if (!record && snapshot->tables().empty()) return;
  if (!record || record->size() != sizeof(store_format)) throw_damaged("it names no format");
  const std::uint32_t found = boost::endian::load_little_u32(record->data());
  if (found != store_format) {
    throw Error{"store_format",
                fmt::format("the store has format {}, and this release reads format {}", found, store_format),
                "upgrade soden to the release that wrote it; the store has not been changed"};
  }
}

void prepare_store(Store& store) {
  require_store_format(store);
  if (store.read()->get(table::meta, table::format_key)) return;
  std::array<std::uint8_t, sizeof(store_format)> record{};
  boost::endian::store_little_u32(record.data(), store_format);
  const auto transaction = store.write();
  transaction->put(table::meta, table::format_key, record);
  transaction->commit();
}

void found_store(Store& store, const Roster& roster, WallTime now) {
  prepare_store(store);
  const auto transaction = store.write();
  for (std::uint32_t number = 0; number < roster.size(); ++number) {
    transaction->put(table::roster, number, roster.encoded(number));
  }
  LocalState{.catching_up = false, .own_feed_missing = false, .last_heard = now, .forgetful = false}.save(
      *transaction);
  transaction->commit();
}

void start_store(Store& store) {
  prepare_store(store);
  const auto transaction = store.write();
  LocalState{.forgetful = false}.save(*transaction);
  transaction->commit();
}

void mark_restored(Store& store) {
  require_store_format(store);
  const auto transaction = store.write();
  LocalState local = LocalState::load(*transaction);
  local.catching_up = true;
  local.forgetful = true;
  local.save(*transaction);
  transaction->commit();
}

bool learn_keys(Keyring& keyring, Snapshot& store, const Roster& roster, const Identity& identity) {
  keyring.learn(roster, identity);
  const auto grant = store.get(table::meta, table::granted_key);
  if (!grant) return false;
  const auto key = grant->size() > sizeof(std::uint32_t)
                       ? identity.unseal(grant->subspan(sizeof(std::uint32_t)))
                       : std::nullopt;
  if (key) keyring.learn(roster, boost::endian::load_little_u32(grant->data()), *key);
  return key.has_value();
}

void save_granted_key(Transaction& store, std::uint32_t version, ByteView sealed) {
  if (sealed.empty()) return store.erase(table::meta, table::granted_key);
  Bytes grant(sizeof version);
  boost::endian::store_little_u32(grant.data(), version);
  grant.insert(grant.end(), sealed.begin(), sealed.end());
  store.put(table::meta, table::granted_key, grant);
}

Roster load_roster(const Store& store) {
  require_store_format(store);
  Roster roster;
  store.read()->scan(table::roster, 0, last_key, [&](std::uint64_t, ByteView record) {
    read_stored([&] { roster.extend(CertifiedVersion::decode(record)); });
    return true;
  });
  return roster;
}

}  // namespace soden
