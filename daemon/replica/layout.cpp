#include "daemon/replica/layout.hpp"

#include <boost/endian/conversion.hpp>

#include "daemon/replica/change.hpp"
#include "daemon/replica/lender_state.hpp"
#include "daemon/replica/replica.capnp.h"
#include "daemon/replica/withdrawal.hpp"
#include "keys/capnp.hpp"

namespace soden {
namespace {

constexpr std::size_t max_notices = 32;

/// 0 for an empty store.
std::uint32_t format_of(const Store& store) {
  const auto snapshot = store.read();
  const auto record = snapshot->get(table::meta, table::format_key);
  if (!record && snapshot->tables().empty()) return 0;
  if (!record || record->size() != sizeof(store_format) ||
      boost::endian::load_little_u32(record->data()) == 0)
    throw_damaged("it names no format");
  return boost::endian::load_little_u32(record->data());
}

void stamp_format(Transaction& store) {
  std::array<std::uint8_t, sizeof(store_format)> record{};
  boost::endian::store_little_u32(record.data(), store_format);
  store.put(table::meta, table::format_key, record);
}

LocalState read_local_state(schema::LocalState::Reader in) {
  LocalState local{.progress = {in.getCatchingUp(), in.getOwnFeedMissing(), in.getMayHaveForked(),
                                WallTime{Duration{in.getLastHeard()}},
                                codec::read_each(in.getLacking(), max_members, std::identity{})},
                   .muted = codec::read_each(in.getMuted(), max_member_id, std::identity{}),
                   .forgetful = in.getForgetful(),
                   .must_skip = in.getMustSkip(),
                   .withdrawals_lost = in.getWithdrawalsLost(),
                   .continuity = codec::text(in.getContinuity()),
                   .notices = codec::read_each(in.getNotices(), max_notices, codec::text),
                   .asks_forgotten = in.getAsksForgotten(),
                   .signals_forgotten = in.getSignalsForgotten()};
  for (const SourceId source : in.getVetted()) local.vetted.insert(source);
  for (const auto one : in.getReplaced()) local.replaced[one.getSource()] = codec::read(one.getUpdate());
  return local;
}

/// A release that knows no guarded lists stores their updates, and passes over what those say of list keys
/// and signals.
void recover_guarding(Transaction& store, const Member& lender, const Roster& roster,
                      const Keyring& keyring) {
  LenderState lender_state = LenderState::load(store, lender.id);
  store.scan(table::feed(lender.id), 0, last_key, [&](std::uint64_t, ByteView record) {
    const Update update = read_stored([&] { return Update::verify(record, lender, roster); });
    // It is said by an update of its own, or by a checkpoint's first part. The rest are slow to read.
    constexpr std::size_t largest_statement = 128 << 10;
    if (update.header().part != 1 && record.size() > largest_statement) return true;
    if (auto guarding = Change::open(update, roster, keyring).guarding) lender_state.guarding = *guarding;
    return true;
  });
  if (lender_state.guarding.version == 0) return;
  lender_state.changing_epoch |= lender_state.feed.partial;
  store.put(table::lender_states, lender.id, lender_state.encode());
}

template <class Edit>
void change_local_state(Store& store, const Edit& change) {
  const auto transaction = store.write();
  LocalState local = LocalState::load(*transaction);
  change(local);
  local.save(*transaction);
  transaction->commit();
}

}  // namespace

void clear_lender(Transaction& store, MemberId lender) {
  store.clear(table::listings(lender));
  store.clear(table::feed(lender));
  store.erase(table::lender_states, lender);
  if (lender != table::branch) return;
  store.clear(table::withdrawals_of(lender));
  store.clear(table::shares_of(lender));
}

bool has_rows(Snapshot& store, Table table, std::uint64_t last) {
  const auto first = store.seek(table, 0);
  return first && first->key <= last;
}

void scan_in_slices(const Store& store, Table table,
                    const std::function<void(std::uint64_t, ByteView)>& visit) {
  constexpr std::size_t slice_bytes = 4 << 20;
  for (std::optional<std::uint64_t> next = 0; next;) {
    std::size_t bytes = 0;
    store.read()->scan(table, *std::exchange(next, std::nullopt), last_key,
                       [&](std::uint64_t key, ByteView row) {
                         if (bytes >= slice_bytes) {
                           next = key;
                           return false;
                         }
                         bytes += sizeof key + row.size();
                         visit(key, row);
                         return true;
                       });
  }
}

LocalState LocalState::load(Snapshot& store) {
  const auto record = store.get(table::meta, table::local_state_key);
  if (!record) return {};
  return read_stored([&] { return codec::decode<schema::LocalState>(*record, read_local_state); });
}

void LocalState::save(Transaction& store) const {
  store.put(table::meta, table::local_state_key, codec::encode<schema::LocalState>([&](auto out) {
              out.setCatchingUp(progress.catching_up);
              out.setOwnFeedMissing(progress.own_feed_missing);
              out.setMayHaveForked(progress.may_have_forked);
              out.setLastHeard(progress.last_heard.time_since_epoch().count());
              out.setLacking({progress.lacking.data(), progress.lacking.size()});
              out.setMuted({muted.data(), muted.size()});
              out.setForgetful(forgetful);
              out.setMustSkip(must_skip);
              out.setWithdrawalsLost(withdrawals_lost);
              const std::vector<SourceId> sources{vetted.begin(), vetted.end()};
              out.setVetted({sources.data(), sources.size()});
              codec::write_each(out.initReplaced(codec::count(replaced)), replaced,
                                [](auto one, const auto& entry) {
                                  one.setSource(entry.first);
                                  codec::write(one.initUpdate(), entry.second);
                                });
              out.setContinuity(continuity);
              out.setAsksForgotten(asks_forgotten);
              out.setSignalsForgotten(signals_forgotten);
              auto texts = out.initNotices(codec::count(notices));
              for (unsigned index = 0; index < texts.size(); ++index) texts.set(index, notices[index]);
            }));
}

void LocalState::suspect_rollback() {
  progress.may_have_forked = forgetful = true;
  replaced = {};
}

void LocalState::add_notice(std::string text) {
  std::erase(notices, text);
  if (notices.size() == max_notices) notices.erase(notices.begin());
  notices.push_back(std::move(text));
}

void require_store_format(const Store& store) {
  if (const std::uint32_t found = format_of(store); found > store_format) {
    throw Error{"store_format",
                fmt::format("the store has format {}, and this release reads format {}", found, store_format),
                "upgrade soden to the release that wrote it; the store has not been changed"};
  }
}

void prepare_store(Store& store) {
  require_store_format(store);
  if (format_of(store) != 0) return;
  const auto transaction = store.write();
  stamp_format(*transaction);
  transaction->commit();
}

// Format 1 has only the marks of withdrawals. Each was made no later than the head.
void upgrade_store(Store& store, const Roster& roster, const Keyring& keyring, MemberId self, Day today) {
  if (format_of(store) == store_format) return;
  const auto transaction = store.write();
  const auto lender_state = transaction->get(table::lender_states, self);
  const Head head = lender_state ? LenderState::decode(*lender_state).feed.head : Head{};
  const Bytes row = Withdrawal{{head.incarnation, head.seq}, today}.to_row();
  std::vector<Mark> marks;
  transaction->scan(table::withdrawals, 0, last_mark, [&](Mark mark, ByteView) {
    marks.push_back(mark);
    return true;
  });
  for (const Mark mark : marks) transaction->put(table::withdrawals, mark, row);
  for (const auto& [id, member] : roster.members()) recover_guarding(*transaction, member, roster, keyring);
  stamp_format(*transaction);
  transaction->commit();
}

void found_store(Store& store, const Roster& roster, WallTime now) {
  prepare_store(store);
  const auto transaction = store.write();
  for (std::uint32_t number = 0; number < roster.size(); ++number) {
    transaction->put(table::roster, number, roster.encoded(number));
  }
  LocalState{.progress = {.catching_up = false,
                          .own_feed_missing = false,
                          .may_have_forked = false,
                          .last_heard = now},
             .forgetful = false,
             .must_skip = false,
             .asks_forgotten = false}
      .save(*transaction);
  transaction->commit();
}

void start_store(Store& store) {
  prepare_store(store);
  change_local_state(store, [](LocalState& local) {
    local.progress.may_have_forked = local.forgetful = local.must_skip = local.asks_forgotten = false;
  });
}

void mark_restored(Store& store) {
  require_store_format(store);
  change_local_state(store, [](LocalState& local) {
    local.suspect_rollback();
    local.progress.catching_up = local.must_skip = local.asks_forgotten = local.signals_forgotten = true;
  });
}

void mark_alone(Store& store) {
  if (store.read()->get(table::meta, table::granted_key))
    throw Error{"read_only", "--alone is for a member's own node, and this is a follower", "leave it out"};
  if (const std::size_t members = load_roster(store).members().size(); members != 1) {
    throw Error{"not_alone",
                fmt::format("--alone is for a consortium of one, and this one has {} members", members),
                "leave it out; if the others are gone for good, run the node and `soden member refound`"};
  }
  change_local_state(
      store, [](LocalState& local) { local.progress.catching_up = local.progress.own_feed_missing = false; });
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
