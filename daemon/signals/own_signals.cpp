#include "daemon/signals/own_signals.hpp"

#include <array>

#include <boost/endian/conversion.hpp>

#include "daemon/risk/records.hpp"
#include "daemon/risk/watchers.hpp"
#include "daemon/signals/edition_codec.hpp"

namespace soden::signals {
namespace {

constexpr std::uint64_t own_state_key = 0;
constexpr std::size_t own_row_bytes = 6;

void put_own(Transaction& store, Mark open, const OwnSignal& own) {
  if (own.signal().empty()) return store.erase(table::own_signals, open);
  std::array<std::uint8_t, own_row_bytes> row{};
  boost::endian::store_little_u32(row.data(), own.minute);
  row[4] = static_cast<std::uint8_t>((own.by_hand ? 1 : 0) | (own.by_book ? 2 : 0));
  row[5] = own.epoch;
  store.put(table::own_signals, open, row);
}

}  // namespace

OwnSignal OwnSignal::from_row(ByteView row) {
  if (row.size() != own_row_bytes) throw_damaged("one of this lender's signals has the wrong length");
  return {boost::endian::load_little_u32(row.data()), (row[4] & 1) != 0, (row[4] & 2) != 0, row[5]};
}

OwnSignal OwnSignal::of(Snapshot& store, Mark open) {
  const auto row = store.get(table::own_signals, open);
  return row ? from_row(*row) : OwnSignal{};
}

bool is_borrower(ByteView watchers) { return risk::watchlist::watchers_in(watchers).counted() > 0; }

OwnSignals::OwnSignals(Replica& replica, const Context& context) : replica_{replica}, context_{context} {
  const auto store = replica.store().read();
  const auto record = store->get(table::signal_states, own_state_key);
  if (!record) return;
  state_ = risk::read_record<schema::OwnSignals>(*record, [](auto in) {
    return State{Keyed{read_edition(in.getEdition(), true), nullptr, codec::bytes(in.getSealedSeed()),
                       WallTime{Duration{in.getKeyMade()}}},
                 in.getPosition(), in.getOldestEpoch(), WallTime{Duration{in.getIncompleteUntil()}}};
  });
  if (const auto seed = context.identity.unseal(state_.current->sealed_seed))
    state_.current->key = std::make_shared<const ListKey>(*seed, replica.roster().consortium());
  log_ = ChangeLog{state_.position};
}

void OwnSignals::revise(const std::function<void(Transaction&, State&)>& change) {
  State next = state_;
  replica_.committer.commit([&](Transaction& store) {
    change(store, next);
    if (!next.current) return store.erase(table::signal_states, own_state_key);
    store.put(table::signal_states, own_state_key, codec::encode<schema::OwnSignals>([&](auto out) {
                write_edition(out.initEdition(), next.current->edition);
                out.setSealedSeed(codec::blob(next.current->sealed_seed));
                out.setKeyMade(milliseconds_of(next.current->made));
                out.setPosition(next.position);
                out.setOldestEpoch(next.oldest_epoch);
                out.setIncompleteUntil(milliseconds_of(next.incomplete_until));
              }));
  });
  state_ = std::move(next);
}

OwnSignals::Keyed OwnSignals::new_edition(std::uint32_t number) const {
  const SecretKey seed{context_.random};
  const auto key = std::make_shared<const ListKey>(seed, replica_.roster().consortium());
  return {{key->server().public_key(), number},
          key,
          context_.identity.public_key().seal(seed, context_.random),
          now()};
}

void OwnSignals::begin() {
  forget_all();
  revise([&](Transaction&, State& next) {
    next = {new_edition(0), context_.random.next(), replica_.roster().open_marking().epoch};
  });
  log_ = ChangeLog{state_.position};
}

void OwnSignals::recover() {
  if (has_begun()) return;
  replica_.change_local([](LocalState& local) { local.signals_forgotten = true; });
  begin();
}

void OwnSignals::note_loss() {
  revise(
      [&](Transaction&, State& next) { next.incomplete_until = now() + risk::SignalCounts::windows.back(); });
}

std::optional<WallTime> OwnSignals::incomplete_until() const {
  return now() < state_.incomplete_until ? std::optional{state_.incomplete_until} : std::nullopt;
}

void OwnSignals::forget_all() {
  if (!has_begun()) return;
  revise([](Transaction& store, State& next) {
    for (const Table rows : {table::own_signals, table::signals(0), table::signals(1)}) store.clear(rows);
    next = {};
  });
  log_ = ChangeLog{};
}

OwnSignal OwnSignals::edited(Snapshot& store, OwnSignal before, const Edit& edit) const {
  OwnSignal own = before;
  if (before.signal().empty() || edit.act == Act::apply || edit.act == Act::borrow)
    own.epoch = edit.open.epoch;
  switch (edit.act) {
    case Act::apply:
      own.minute = Signal::minute_of(now());
      break;
    case Act::borrow:
    case Act::repay:
      own.by_hand = edit.act == Act::borrow;
      break;
    case Act::erase:
      return {};
    case Act::review: {
      if (!own.signal().age_at(now())) own.minute = 0;
      const auto watchers = choice().follows_book ? store.get(table::watched, edit.open.mark) : std::nullopt;
      own.by_book = watchers && is_borrower(*watchers);
      break;
    }
    case Act::restate:
      break;
  }
  return own.signal().empty() ? OwnSignal{} : own;
}

void OwnSignals::commit(std::span<const Edit> edits, const Evaluated& evaluated) {
  ChangeLog::Changes changes;
  revise([&](Transaction& store, State& next) {
    for (std::size_t index = 0; index < edits.size(); ++index) {
      const Edit& edit = edits[index];
      const OwnSignal before = OwnSignal::of(store, edit.open.mark);
      const OwnSignal after = edited(store, before, edit);
      if (after != before) put_own(store, edit.open.mark, after);
      const bool has_changed = after.signal() != before.signal();
      if (before.signal().empty() && has_changed) {
        next.oldest_epoch = std::min(next.oldest_epoch, after.epoch);
        oldest_edited_ = std::min(oldest_edited_, after.epoch);
      }
      for (const auto* keyed : {&next.previous, &next.current, &next.next}) {
        if (!*keyed || !(*keyed)->key || !(has_changed || (edit.act == Act::restate && keyed == &next.next)))
          continue;
        const ListKey& key = *(*keyed)->key;
        const auto given = evaluated.find(key.id());
        changes[key.id()][given != evaluated.end() ? given->second.at(index) : key.mark(edit.open.mark)] =
            after.signal();
      }
    }
    for (auto* keyed : {&next.previous, &next.current, &next.next}) {
      if (*keyed && changes.contains((*keyed)->edition.id()))
        (*keyed)->edition.write(store, changes[(*keyed)->edition.id()]);
    }
    if (next.next) changes.erase(next.next->edition.id());
    if (!changes.empty()) next.position = context_.random.next();
  });
  if (changes.empty()) return;
  log_.append(state_.position, changes);
  on_change();
}

std::vector<std::shared_ptr<const ListKey>> OwnSignals::keys() const {
  std::vector<std::shared_ptr<const ListKey>> all;
  for (const auto* keyed : {&state_.previous, &state_.current, &state_.next}) {
    if (*keyed && (*keyed)->key) all.push_back((*keyed)->key);
  }
  return all;
}

bool OwnSignals::may_serve(const std::optional<Keyed>& keyed) const {
  return keyed && keyed->key && now() < keyed->made + key_life;
}

bool OwnSignals::key_is_due() const {
  const Duration age = now() - state_.current.value().made;
  return !state_.current->key || age >= key_due || age < -std::chrono::days{1};
}

std::shared_ptr<const ListKey> OwnSignals::begin_edition() {
  revise([&](Transaction& store, State& next) {
    next.previous.reset();
    next.next = new_edition(1 - next.current.value().edition.number);
    store.clear(next.next->edition.table());
  });
  return state_.next->key;
}

void OwnSignals::offer_edition() {
  revise([](Transaction&, State& next) {
    next.previous = std::exchange(next.current, std::exchange(next.next, std::nullopt));
  });
  offered_at_ = now();
  may_have_spare_rows_ = true;
  on_change();
}

void OwnSignals::tidy() {
  if (!may_serve(state_.previous) || std::chrono::abs(now() - offered_at_) >= handover)
    state_.previous.reset();
  if (!may_have_spare_rows_ || state_.previous || state_.next) return;
  const Table spare = table::signals(1 - state_.current.value().edition.number);
  if (has_rows(*replica_.store().read(), spare))
    replica_.committer.commit([&](Transaction& store) { store.clear(spare); });
  may_have_spare_rows_ = false;
}

void OwnSignals::raise_oldest_epoch(std::uint8_t epoch) {
  epoch = std::min(epoch, oldest_edited_);
  if (epoch > state_.oldest_epoch) revise([&](Transaction&, State& next) { next.oldest_epoch = epoch; });
}

std::vector<const OwnSignals::Keyed*> OwnSignals::offered() const {
  std::vector<const Keyed*> all;
  if (!may_serve(state_.current)) return all;
  if (may_serve(state_.previous)) all.push_back(&*state_.previous);
  all.push_back(&*state_.current);
  return all;
}

}  // namespace soden::signals
