#include "daemon/core/core.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace soden {
namespace {

constexpr Duration chore_interval = 200ms;
/// Sooner while a node is waiting to say that it has caught up.
constexpr Duration eager_chore_interval = 20ms;
constexpr Duration tidy_interval = 2s;

GossipOptions with_settings(GossipOptions options, const Settings& settings) {
  options.advertise = settings.advertise;
  options.cards = settings.cards;
  options.updates_per_second = settings.limits.updates_per_second;
  return options;
}

}  // namespace

Core::Core(const World& world, const Identity& identity, Settings settings, Tuning tuning)
    : time_{world.time},
      settings_{std::move(settings)},
      replica_{
          world.store, identity, world.time, {settings_.limits, tuning.replica, world.continuity, world.log}},
      own_feed_{replica_, identity},
      gossip_{{identity, world.time, world.random, world.wire, replica_, own_feed_,
               with_settings(std::move(tuning.gossip), settings_), world.log}},
      publisher_{replica_, own_feed_, gossip_.context(), tuning.rows_per_part,
                 [this](const Update& update) { gossip_.published(update); }},
      load_pause_{tuning.load_pause} {}

Duration Core::next_tick() const { return std::min(gossip_.next_tick(), next_chores_); }

void Core::tick() {
  const Duration now = time_.steady();
  if (now >= gossip_.next_tick()) gossip_.tick();
  if (now < next_chores_) return;
  const bool eager = !(replica_.caught_up() && gossip_.is_informed()) && gossip_.links().ready_count() > 0;
  next_chores_ = now + (eager ? eager_chore_interval : chore_interval);
  if (replica_.load_some()) next_chores_ = std::min(next_chores_, now + load_pause_);
  try {
    gossip_.update_progress();
    cancel_needless_refounding();
    const bool filters_pending = replica_.maintain();
    if (tend_own_feed() || filters_pending) next_chores_ = now;
  } catch (const Error&) {
    // The replica keeps the failure for `status`, and each chore is taken up again.
    next_chores_ = now + 1s;
  }
}

void Core::suspect_rollback() {
  replica_.suspect_rollback();
  gossip_.start_again();
}

void Core::notify(const std::string& notice) {
  if (std::ranges::count(replica_.local().notices, notice) > 0) return;
  replica_.change_local([&](LocalState& local) { local.add_notice(notice); });
  gossip_.context().log(notice);
}

std::vector<std::string> Core::dismiss_notices() {
  std::vector<std::string> notices;
  replica_.change_local([&](LocalState& local) { notices.swap(local.notices); });
  return notices;
}

void Core::report_void_updates() {
  const Member& lender = *replica_.roster().find(self());
  const Feed& feed = replica_.feed(self());
  constexpr std::string_view remedy =
      "repeat each change whose reply gave this lender such a number, and run the replacing import";
  for (const auto& [member, head] : gossip_.presence().old_key_heads()) {
    if (feed.includes({head.incarnation, head.seq})) continue;
    notify(
        fmt::format("this lender's old key signed updates up to number {}, which only reached {}; its new "
                    "key goes on from "
                    "number {}, so those above are void; {}",
                    head.seq, gossip_.context().name_of(member), lender.term(head.term)->pin->seq, remedy));
  }
  gossip_.forget_old_key_heads();
  if (lender.terms.size() == 1 || feed.head.term == lender.terms.back().since) return;
  if (const auto silent = silent_members(); !silent.empty()) {
    notify(fmt::format(
        "this lender's new key goes on from update number {} of the old one; any above it, which {} may "
        "hold, are void; {}",
        feed.head.seq, fmt::join(silent, ", "), remedy));
  }
}

bool Core::tend_own_feed() {
  if (write_refusal()) return false;
  report_void_updates();
  const bool catching_up = replica_.progress().catching_up;
  if (publisher_.owes_checkpoint()) {
    publisher_.begin_checkpoint();
    return true;
  }
  if (publisher_.is_checkpointing()) {
    // A restored node's checkpoint may have been finished already, by updates that it has yet to take back.
    if (catching_up && !gossip_.feeds().own_heads_elsewhere().empty()) return false;
    publisher_.continue_checkpoint();
    return true;
  }
  if (!may_write_unasked()) return false;

  if (time_.steady() >= next_tidy_) {
    next_tidy_ = time_.steady() + tidy_interval;
    std::uint64_t confirmed = replica_.feed(self()).head.seq;
    for (const auto& [id, member] : replica_.roster().members()) {
      if (id != self() && confirmed > 0) confirmed = std::min(confirmed, gossip_.presence().receipt_from(id));
    }
    own_feed_.tidy(confirmed);
  }
  if (gossip_.links().time_agrees() && gossip_.is_informed() && publisher_.purge_some()) return true;
  if (!publisher_.wants_checkpoint()) return false;
  publisher_.begin_checkpoint();
  return true;
}

bool Core::may_write_unasked() const {
  return !write_refusal() && !replica_.progress().catching_up && !gossip_.feeds().is_behind(self()) &&
         !gossip_.presence().is_cloned(self());
}

void Core::require_settled() const {
  if (may_write_unasked()) return;
  throw write_refusal().value_or(Error{"not_ready", phrase("catching_up", "this node is still catching up"),
                                       "wait until `soden status` shows no warning"});
}

std::optional<Doubt> Core::doubt() const {
  if (self() == 0) {
    const bool retired = replica_.roster().history_of(gossip_.context().identity.public_key()) != nullptr;
    return retired ? Doubt::removed : Doubt::not_admitted;
  }
  if (!replica_.caught_up()) return Doubt::catching_up;
  return std::nullopt;
}

void Core::require_member() const {
  if (self() == 0) throw write_refusal().value();
}

std::optional<Error> Core::write_refusal() const {
  if (doubt() == Doubt::removed) {
    return Error{"not_member",
                 phrase("removed", "this node was removed from the consortium, or its key was replaced"),
                 "to take part again, run `soden init` in a new folder and be admitted by vote"};
  }
  if (self() == 0) {
    return Error{"not_ready",
                 phrase("not_admitted",
                        "this node has not been admitted to the consortium, or has not yet reached a member"),
                 "see `soden status`"};
  }
  const Roster& roster = replica_.roster();
  const std::vector<Term>& terms = roster.find(self())->terms;
  const Feed& feed = replica_.feed(self());
  // A node that has overruled what it could not fetch owes a checkpoint, and waits for nothing more.
  const bool lacks_pin = terms.size() > 1 && !feed.covers(*terms[terms.size() - 2].pin) && !feed.partial;
  if (replica_.progress().own_feed_missing || lacks_pin) {
    return Error{
        "not_ready",
        phrase("own_list_missing", "this node does not yet have its own list back from the other members"),
        lacks_pin ? "wait until it has reached one; if it has, none holds the list as it was at the "
                    "vote: run `soden checkpoint --as-is` and import the list again"
                  : "wait until it has reached one; see `soden status`"};
  }
  if (replica_.keyring().data_key(roster.size() - 1) == nullptr) {
    return Error{"missing_key", "the latest roster version did not give this node its data key",
                 "have the members pass `soden member rotate-data-key`"};
  }
  if (!replica_.finder().view()->markers.back()) {
    return Error{"unknown_marking", "this node cannot compute the marks of the latest epoch",
                 "upgrade soden"};
  }
  return std::nullopt;
}

SyncState sync_state_of(const Replica& replica) {
  const Roster& roster = replica.roster();
  if (roster.empty()) return {};
  SyncState sync_state{.roster = replica.finder().view()->roster,
                       .region = roster.open_marking().region,
                       .write_failure = replica.committer.failure()};
  for (const Category& category : roster.categories()) sync_state.categories.push_back(category.name);
  sync_state.lenders.reserve(roster.members().size());
  for (const auto& [id, member] : roster.members()) {
    const Feed& feed = replica.feed(id);
    sync_state.lenders.push_back(
        {id, member.name, feed.head.seq, feed.partial, replica.local().is_muted(id)});
    sync_state.lenders.back().skipped = feed.skipped;
    sync_state.lenders.back().base = feed.base;
    sync_state.lenders.back().gives_signals = replica.lender_state(id).guarding.signals.is_on;
    sync_state.lenders.back().known_behind_at = replica.known_behind_at(id);
  }
  return sync_state;
}

std::shared_ptr<SyncState> Core::sync_state() const {
  auto sync_state = std::make_shared<SyncState>(sync_state_of(replica_));
  sync_state->self = self();
  sync_state->doubt = doubt();
  sync_state->write_refusal = write_refusal();
  sync_state->withdrawals_lost = replica_.local().withdrawals_lost;
  sync_state->last_heard = gossip_.last_heard();
  for (LenderSyncState& lender : sync_state->lenders) {
    lender.fresh_at = gossip_.presence().fresh_at(lender.id);
    lender.holds_ours = gossip_.presence().receipt_from(lender.id);
  }
  return sync_state;
}

Editor::Fork Core::fork() const {
  const Progress& progress = replica_.progress();
  if (!progress.may_have_forked) return Editor::Fork::none;
  return progress.catching_up || gossip_.feeds().is_behind(self()) ? Editor::Fork::likely
                                                                   : Editor::Fork::possible;
}

void Core::edit(const std::function<void(Editor&)>& work) {
  if (auto refusal = write_refusal()) throw std::move(*refusal);
  report_void_updates();
  Draft draft;
  {
    Editor editor{replica_.store(), self(), replica_.roster(), day_of(time_.wall()), fork()};
    work(editor);
    draft = editor.take();
  }
  publisher_.publish(std::move(draft));
}

void Core::state(Guarding guarding) {
  if (auto refusal = write_refusal()) throw std::move(*refusal);
  report_void_updates();
  guarding.version = replica_.lender_state(self()).guarding.version + 1;
  publisher_.publish({.change = {.no_moves = true, .guarding = std::move(guarding)}});
}

std::uint64_t Core::begin_checkpoint(bool as_is) {
  require_member();
  if (as_is) own_feed_.overrule(gossip_.feeds().own_heads_elsewhere());
  if (auto refusal = write_refusal()) throw std::move(*refusal);
  report_void_updates();
  publisher_.begin_checkpoint();
  next_chores_ = time_.steady();
  return replica_.feed(self()).head.seq;
}

const Member& Core::member_named(const std::string& name) const {
  const Member* member = replica_.roster().find_named(name);
  if (member == nullptr) {
    throw Error{"unknown_member",
                is_member_name(name) ? "no member is named " + name : "that is no member's name",
                "see `soden member list`"};
  }
  return *member;
}

void Core::mute(const std::string& lender, bool muted) {
  const MemberId id = member_named(lender).id;
  if (id == self()) {
    throw Error{"invalid_request", phrase("mutes_itself", "a node cannot mute its own lender"),
                "withdraw the listings with `soden remove`"};
  }
  replica_.change_local([&](LocalState& local) {
    std::erase(local.muted, id);
    if (muted) local.muted.push_back(id);
  });
}

}  // namespace soden
