#include "daemon/core/recorder.hpp"

#include <unordered_map>

#include "daemon/risk/watchlist.hpp"

namespace soden {
namespace {

/// In marks, of eight bytes. An entry itself takes about as much memory as a hundred.
constexpr std::size_t max_queued_weight = 8'000'000;
constexpr std::size_t weight_of_an_entry = 100;

/// Runs `undo` when it goes.
template <class Undo>
struct Finally {
  Undo undo;
  ~Finally() { undo(); }
};
template <class Undo>
Finally(Undo) -> Finally<Undo>;

}  // namespace

Recorder::Recorder(Replica& replica, const Identity& identity, const TimeSource& time)
    : replica_{replica}, identity_{identity}, time_{time} {
  replica_.committer.observer = this;
}

Recorder::~Recorder() { replica_.committer.observer = nullptr; }

const std::optional<risk::Vault>& Recorder::vault() {
  if (const SecretKey* key = vault_ ? nullptr : replica_.keyring().data_key(0)) vault_.emplace(*key);
  return vault_;
}

void Recorder::record(risk::AuditEntry audit_entry, Writes writes, const std::function<void()>& work) {
  flush();
  audit_entry.time = time_.wall();
  pending_ = {std::move(audit_entry), std::move(writes)};
  const Finally forget{[this] { pending_.reset(); }};
  if (work) work();
  if (pending_) replica_.committer.commit([](Transaction&) {});
}

void Recorder::commit(const Writes& writes) {
  flush();
  replica_.committer.commit(writes);
}

void Recorder::attribute(std::vector<Ask> asks, const std::function<void()>& work) {
  if (!pending_) flush();
  asks_ = std::move(asks);
  const Finally forget{[this] { asks_.clear(); }};
  work();
}

void Recorder::on_begin(Transaction& transaction) {
  if (!pending_) return;
  if (pending_->writes) pending_->writes(transaction);
  if (vault()) risk::audit::append(transaction, *vault_, {&pending_->audit_entry, 1});
}

std::vector<risk::AuditEntry> Recorder::entries_behind(const Effects& effects) const {
  std::vector<risk::AuditEntry> audit_entries;
  std::unordered_map<Mark, std::size_t> entry_of_mark;
  for (const Ask& ask : asks_) {
    // A pipeline of one client's writes is one record.
    if (audit_entries.empty() || audit_entries.back().actor != ask.actor ||
        audit_entries.back().action != ask.action)
      audit_entries.push_back({ask.actor, ask.action});
    for (const Mark mark : ask.marks) entry_of_mark[mark] = audit_entries.size() - 1;
  }
  // Unasked, a node only purges what has expired, and takes back its own updates from its peers.
  if (audit_entries.empty()) audit_entries.push_back({"node", "upkeep"});

  const auto share_out = [&](const std::string& group, const std::vector<Mark>& marks) {
    if (audit_entries.size() == 1 && !marks.empty()) audit_entries.front().marks[group] = marks;
    for (std::size_t at = 0; audit_entries.size() > 1 && at < marks.size(); ++at)
      audit_entries[entry_of_mark[marks[at]]].marks[group].push_back(marks[at]);
  };
  share_out("added", effects.added);
  share_out("changed", effects.changed);
  share_out("removed", effects.removed);
  std::erase_if(audit_entries, [](const risk::AuditEntry& audit_entry) { return audit_entry.marks.empty(); });
  for (risk::AuditEntry& audit_entry : audit_entries) {
    audit_entry.time = time_.wall();
    for (const auto& [group, marks] : audit_entry.marks) audit_entry.details[group] = marks.size();
  }
  return audit_entries;
}

void Recorder::on_change(Transaction& transaction, MemberId lender, const Effects& effects) {
  surges_have_changed |=
      risk::surge::notice(transaction, replica_.roster(), lender, effects, surge_rule, time_.wall());
  if (replica_.roster().find(lender)->key() != identity_.public_key()) {
    if (replica_.local().is_muted(lender)) return;
    risk::watchlist::notice(transaction, replica_.store(), replica_.roster(),
                            replica_.finder().view()->markers, lender, effects, time_.wall());
  } else if (vault()) {
    risk::audit::append(transaction, *vault_, entries_behind(effects));
  }
}

void Recorder::on_removal(Transaction& transaction, const Member& lender) {
  // A follower has no events.
  if (replica_.self() == 0) return;
  risk::events::raise(transaction, risk::Event::Type::member_removed, lender.name,
                      {{"listings", replica_.lender_state(lender.id).contents.rows()}}, time_.wall());
  if (lender.id == replica_.self() || replica_.local().is_muted(lender.id)) return;
  risk::watchlist::notice_removal(transaction, replica_.store(), replica_.roster(),
                                  replica_.finder().view()->markers, lender.id, time_.wall());
}

void Recorder::on_roster(Transaction& transaction, const Roster& longer) {
  if (!vault()) return;
  for (const auto& [id, member] : replica_.roster().members()) {
    if (longer.find(id) == nullptr) on_removal(transaction, member);
  }
  std::string members;
  for (const auto& [id, member] : longer.members()) members += (members.empty() ? "" : " ") + member.name;
  const std::uint32_t version = longer.size() - 1;
  const risk::AuditEntry audit_entry{
      "node",
      "roster",
      {{"version", std::uint64_t{version}}, {"hash", hex_of(longer.hash(version))}, {"members", members}},
      {},
      time_.wall()};
  risk::audit::append(transaction, *vault_, {&audit_entry, 1});
}

void Recorder::record_later(risk::AuditEntry audit_entry) {
  audit_entry.time = time_.wall();
  std::size_t weight = weight_of_an_entry;
  for (const auto& [group, marks] : audit_entry.marks) weight += marks.size();
  const std::lock_guard lock{mutex_};
  if (queued_weight_ + weight > max_queued_weight) {
    ++dropped_;
    return;
  }
  queued_weight_ += weight;
  queue_.push_back(std::move(audit_entry));
}

void Recorder::flush() {
  if (!vault()) return;
  if (unflushed_.empty()) {
    const std::lock_guard lock{mutex_};
    unflushed_.swap(queue_);
    queued_weight_ = 0;
    if (dropped_ > 0)
      unflushed_.push_back({"node", "gap", {{"records_lost", std::exchange(dropped_, 0)}}, {}, time_.wall()});
  }
  if (unflushed_.empty()) return;
  replica_.committer.commit(
      [&](Transaction& transaction) { risk::audit::append(transaction, *vault_, unflushed_); });
  unflushed_ = {};
}

std::uint64_t Recorder::entries_dropped() {
  const std::lock_guard lock{mutex_};
  return dropped_;
}

}  // namespace soden
