#include "daemon/replica/replica.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "daemon/identifiers/canonical.hpp"
#include "net/gossip/messages.hpp"

namespace soden {
namespace {

/// Small updates share a commit up to about this many entries, each of which may dirty a page.
constexpr std::size_t entries_per_commit = 4096;

std::uint64_t key_of(NoteKey key) {
  return std::uint64_t{key.author} << 16 | static_cast<std::uint16_t>(key.topic);
}

std::vector<Mark> marks_in(const Change& change) {
  std::vector<Mark> marks = change.withdrawn;
  marks.insert(marks.end(), change.dropped.begin(), change.dropped.end());
  for (const Entry& entry : change.listed) marks.push_back(entry.mark);
  return marks;
}

}  // namespace

Replica::Replica(Store& store, const Identity& identity, const TimeSource& time, Options options)
    : committer{store},
      store_{store},
      identity_{identity},
      time_{time},
      options_{std::move(options)},
      index_{store} {
  prepare_store(store_);
  roster_ = std::make_shared<const Roster>(load_roster(store_));
  open_keys();
  upgrade();
  local_ = LocalState::load(*store_.read());
  if (local_.continuity != options_.continuity) {
    if (!local_.continuity.empty()) local_.suspect_rollback();
    local_.continuity = options_.continuity;
    local_is_stored_ = false;
  }
  index_.open(*roster_, self(), options_.tuning.shard_bits);
  publish_view();
  index_.load_some(options_.tuning.rows_per_load_step);
  if (index_.is_loading()) options_.log("the lists are loading; checks are slower until they have");
}

// The format is stamped first, so that an earlier release refuses a store that is half done.
void Replica::upgrade() {
  upgrade_store(store_, *roster_, keyring_, self(), today());
  std::optional<Duration> told_at;
  store_.upgrade_layout([&](double share) {
    if (told_at && share < 1 && time_.steady() - *told_at < std::chrono::seconds{1}) return;
    told_at = time_.steady();
    options_.log(fmt::format("upgrading the store: {}%", static_cast<int>(100 * share)));
  });
}

bool Replica::load_some() {
  if (!index_.is_loading()) return false;
  index_.load_some(options_.tuning.rows_per_load_step);
  if (!index_.is_loading()) options_.log("the lists have loaded, and match their digests");
  return index_.is_loading();
}

MemberId Replica::self() const {
  const Member* member = roster_->find(identity_.public_key());
  return member != nullptr ? member->id : 0;
}

void Replica::open_keys() {
  has_granted_key_ = learn_keys(keyring_, *store_.read(), *roster_, identity_);
  markers_.clear();
  for (const Marking& marking : roster_->markings()) {
    if (marking.epoch > roster_->open_marking().epoch) break;
    const SecretKey* key = keyring_.mark_key(marking.epoch);
    // Identifiers reach the replica in this release's forms, as read in the newest epoch's region.
    const bool computable = key != nullptr && marking.canonical_version == canonical_version &&
                            marking.region == roster_->open_marking().region;
    markers_.push_back(computable ? make_marker(marking, *key) : nullptr);
  }
}

void Replica::publish_view() {
  // A follower drops lists, and a check that began before must not take that for `clear`.
  const bool incomplete = self() == 0 && keyring_.data_key(0) != nullptr && !caught_up();
  index_.show({.roster = roster_, .markers = markers_, .incomplete = incomplete}, local_.muted);
}

void Replica::commit(Transaction& transaction, MemberId lender, LenderState next, const Effects& effects) {
  const LenderState& before = lender_state(lender);
  next.changing_epoch =
      next.feed.partial && lender != self() &&
      (before.changing_epoch || index_.has_older_marks(lender) || !before.guarding.marks_like(next.guarding));
  transaction.put(table::lender_states, lender, next.encode());
  if (committer.observer != nullptr) committer.observer->on_change(transaction, lender, effects);
  index_.commit(transaction, lender, std::move(next), effects);
}

bool Replica::maintain() {
  // After a failed write this also finds out whether the disk has room again.
  if (!local_is_stored_ || !committer.failure().empty()) change_local([](LocalState&) {});
  return index_.maintain();
}

void Replica::check_limits(MemberId lender, const LenderState& after) const {
  const LenderState& before = lender_state(lender);
  const Limits& limits = options_.limits;
  if (after.contents.rows() > std::max(limits.listings, before.contents.rows()))
    throw limits.too_many_listings();
  if (after.log.bytes > std::max(limits.feed_bytes(), before.log.bytes)) {
    throw Error{"limit_exceeded",
                fmt::format("the feed would pass the limit of {} bytes", limits.feed_bytes()),
                "its lender must write a checkpoint, or raise `limits.listings` in soden.toml"};
  }
}

void Replica::apply(std::span<const Update> updates) {
  while (!updates.empty()) {
    const MemberId lender = updates.front().header().lender;
    refused_at_[lender] = time_.wall();  // It stays if the transaction throws.
    committer.transact([&](Transaction& transaction) {
      LenderState next = lender_state(lender);
      ListWriter writer{transaction, lender, next};
      std::unordered_set<Mark> touched;
      for (std::size_t entries = 0; !updates.empty() && entries < entries_per_commit;
           updates = updates.subspan(1)) {
        const Change change = Change::open(updates.front(), *roster_, keyring_);
        // An observer sees only what a commit comes to, and would miss a listing that came and went within
        // one.
        if (!touched.empty() &&
            std::ranges::any_of(marks_in(change), [&](Mark mark) { return touched.contains(mark); }))
          break;
        writer.apply(updates.front(), change, today());
        entries += change.size();
        if (committer.observer != nullptr && entries < entries_per_commit)
          std::ranges::copy(marks_in(change), std::inserter(touched, touched.end()));
      }
      check_limits(lender, next);
      commit(transaction, lender, next, writer.effects());
    });
    refused_at_.erase(lender);
  }
}

std::optional<WallTime> Replica::known_behind_at(MemberId lender) const {
  if (lacks_roster_) return WallTime::max();
  const auto refused = refused_at_.find(lender);
  return refused == refused_at_.end() ? std::nullopt : std::optional{refused->second};
}

void Replica::change_own(const std::function<Effects(Transaction&, LenderState&, LocalState&)>& work) {
  LocalState local = local_;
  committer.transact([&](Transaction& transaction) {
    LenderState next = lender_state(self());
    const Effects effects = work(transaction, next, local);
    if (local != local_) local.save(transaction);
    commit(transaction, self(), next, effects);
  });
  local_ = std::move(local);
}

void Replica::adopt(Roster longer) {
  std::vector<MemberId> removed;
  for (const auto& [id, member] : roster_->members()) {
    if (longer.find(id) == nullptr) removed.push_back(id);
  }
  lacks_roster_ = true;
  committer.commit([&](Transaction& transaction) {
    for (std::uint32_t number = roster_->size(); number < longer.size(); ++number) {
      transaction.put(table::roster, number, longer.encoded(number));
    }
    for (const MemberId id : removed) {
      clear_lender(transaction, id);
      for (const Topic topic : {Topic::address, Topic::council, Topic::post})
        transaction.erase(table::notes, key_of({id, topic}));
    }
    if (committer.observer != nullptr) committer.observer->on_roster(transaction, longer);
    index_.finder.interrupt();
  });
  lacks_roster_ = false;
  roster_ = std::make_shared<const Roster>(std::move(longer));
  open_keys();
  for (const MemberId id : removed) index_.forget(id);
  publish_view();
  index_.finder.interrupt();
}

std::vector<Bytes> Replica::updates(MemberId lender, std::uint64_t from, std::size_t max_bytes) const {
  std::vector<Bytes> found;
  if (feed(lender).head.seq == 0) return found;
  // They are applied in one step of the receiver's writer, which its checks of a guarded list wait for.
  constexpr std::size_t max_guarded_bytes = 16 << 10;
  if (lender_state(lender).guarding.guards()) max_bytes = std::min(max_bytes, max_guarded_bytes);
  std::size_t bytes = 0;
  store_.read()->scan(table::feed(lender), from, last_key, [&](std::uint64_t, ByteView update) {
    found.push_back(copy_of(update));
    bytes += update.size();
    return bytes < max_bytes && found.size() < max_updates_per_reply;
  });
  return found;
}

std::vector<Note> Replica::saved_notes() const {
  std::vector<Note> notes;
  store_.read()->scan(table::notes, 0, last_key, [&](std::uint64_t, ByteView record) {
    if (auto note = read_stored([&] { return Note::verify(record, *roster_); }))
      notes.push_back(std::move(*note));
    return true;
  });
  return notes;
}

void Replica::save(const Note& note) {
  committer.commit([&](Transaction& store) { store.put(table::notes, key_of(note.key), note.encoded); });
}

void Replica::set_granted_key(std::uint32_t version, ByteView sealed) {
  committer.commit([&](Transaction& transaction) { save_granted_key(transaction, version, sealed); });
  open_keys();
  publish_view();
}

void Replica::forget(MemberId lender) {
  committer.commit([&](Transaction& transaction) {
    clear_lender(transaction, lender);
    index_.finder.interrupt();
  });
  index_.forget(lender);
  publish_view();
  index_.finder.interrupt();
}

void Replica::set_progress(Progress progress) {
  change_local([&](LocalState& local) { local.progress = std::move(progress); });
}

void Replica::set_forgetful(bool forgetful) {
  change_local([&](LocalState& local) { local.forgetful = forgetful; });
}

void Replica::change_local(const std::function<void(LocalState&)>& change) {
  LocalState local = local_;
  change(local);
  committer.commit([&](Transaction& transaction) { local.save(transaction); });
  local_ = std::move(local);
  local_is_stored_ = true;
  publish_view();
}

void Replica::suspect_rollback() {
  local_.suspect_rollback();
  local_is_stored_ = false;
}

bool Replica::caught_up() const {
  return !local_.progress.catching_up && std::ranges::all_of(local_.progress.lacking, [&](MemberId lender) {
    return local_.is_muted(lender) || roster_->find(lender) == nullptr;
  });
}

}  // namespace soden
