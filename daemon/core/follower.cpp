// The role of a follower.

#include <fmt/format.h>

#include "daemon/config/config.hpp"
#include "daemon/core/ask_relay.hpp"
#include "daemon/core/following.hpp"
#include "daemon/core/known_sentences.hpp"
#include "daemon/core/role.hpp"
#include "daemon/core/trimmer.hpp"

namespace soden {
namespace {

constexpr Duration follower_tick = 100ms;
constexpr Duration redial_interval = 1s;
constexpr Duration stall_retry_interval = 5s;

Bytes stored_briefing(const Store& store) {
  return copy_of(store.read()->get(table::meta, table::briefing_key).value_or(ByteView{}));
}

risk::Policy policy_as_briefed(const Settings& settings, const Bytes& encoded) {
  const auto briefing = [&] { return following::Briefing::decode(encoded); };
  return encoded.empty() ? settings.policy : parse_policy(read_stored(briefing).policy);
}

class FollowerRole final : public Role {
 public:
  FollowerRole(const Core::World& world, const Identity& identity, const Settings& settings)
      : world_{world},
        identity_{identity},
        settings_{settings},
        leader_{settings.follow->holder},
        replica_{world.store, identity, world.time, {.limits = settings.limits, .log = world.log}},
        recorder_{replica_, identity, world.time},
        config_{replica_, recorder_, leader_.key, settings,
                policy_as_briefed(settings, stored_briefing(world.store))},
        briefing_hash_{hash_of(stored_briefing(world.store))},
        last_heard_{replica_.progress().last_heard} {}

  void on_open(LinkId link, const PublicKey& /*key*/, bool /*dialled*/) override {
    link_ = link;
    is_dialling_ = was_answered_ = false;
    goals_.clear();
    poll();
  }
  void on_dial_failed(const PublicKey& /*key*/, const std::string& reason) override { hang_up(reason); }
  void on_progress(LinkId /*link*/) override { heard_at_ = now(); }
  void on_close(LinkId /*link*/) override {
    hang_up(was_answered_ ? "the link closed" : std::string{not_authorised});
  }

  void on_frame(LinkId /*link*/, ByteView frame) override {
    try {
      const auto supply = following::Supply::decode(frame);
      if (supply.reply) return relayed_.take(*supply.reply, replica_.finder().cache());
      if (supply.signal_reply) return signal_relay_.take(*supply.signal_reply);
      if (supply.revoked) return give_up_everything();
      leader_relays_ = supply.relays;
      if (!std::exchange(was_answered_, true)) world_.log("linked to " + leader_.name);
      take(supply);
      trouble_.clear();
      poll();
    } catch (const Malformed& problem) {
      hang_up(was_answered_ ? problem.what() : std::string{not_authorised});
    } catch (const Error& error) {
      hang_up(error.what());
    }
  }

  void tick() override {
    next_tick_ = now() + follower_tick;
    if (link_ && now() - heard_at_ > following::silence_limit) hang_up("it has fallen silent");
    if (!link_ && !is_dialling_ && now() >= redial_at_) {
      is_dialling_ = true;
      world_.wire.dial(leader_.key, leader_.address);
    }
    if (replica_.load_some()) next_tick_ = now();
    try {
      recorder_.flush();
      trimmer_.tend();
      if (replica_.maintain()) next_tick_ = now();
    } catch (const Error&) {
      // The replica keeps the failure for `status`.
    }
  }
  [[nodiscard]] Duration next_tick() const override { return next_tick_; }

  std::shared_ptr<const SyncState> settle() override {
    config_.catch_up();
    auto sync_state = std::make_shared<SyncState>(sync_state_of(replica_));
    sync_state->doubt = doubt();
    sync_state->write_refusal = read_only_error();
    sync_state->last_heard = last_heard_;
    if (const Member* lender = signalling()) sync_state->signalling = lender->id;
    for (LenderSyncState& lender : sync_state->lenders) {
      if (const auto known = fresh_at_.find(lender.id); known != fresh_at_.end())
        lender.fresh_at = known->second;
    }
    return sync_state;
  }

  Status status() override {
    constexpr Duration longest_silence = 60s;
    Status status = status_of(replica_, *settle(), world_.time.wall(), settings_.freshness.epsilon);
    status.name = settings_.name;
    status.fingerprint = identity_.public_key().fingerprint();
    status.follows = leader_.name;
    if (const Member* lender = signalling())
      status.signals = {replica_.lender_state(lender->id).guarding.signals.follows_book};
    status.links = link_ && was_answered_ ? 1 : 0;
    for (LenderStatus& lender : status.lenders) {
      const Member& member = *replica_.roster().find_named(lender.name);
      lender.connected = status.links > 0 && member.key() == leader_.key;
      lender.in_touch = lender.connected || (status.links > 0 && lender.age && *lender.age < longest_silence);
      lender.address = member.key() == leader_.key ? leader_.address : "";
      if (stalls_.contains(member.id)) status.warnings.push_back(recognised(stalls_[member.id].warning));
      lender.lag = std::max(offered_[member.id], lender.seq) - lender.seq;
    }
    if (!trouble_.empty())
      status.warnings.push_back(
          phrase("no_link", "no link to {} at {}: {}", leader_.name, leader_.address, trouble_));
    config_.warn(status.warnings);
    config_.warn_of_lists(status.warnings, world_.time.wall());
    return status;
  }

  void inquire(const std::shared_ptr<Inquiry>& inquiry) override {
    if (!link_ || !was_answered_ || !leader_relays_) return inquiry->give_up(Why::unreachable);
    for (following::Request& request : relayed_.submit(inquiry))
      world_.wire.send(
          *link_, std::make_shared<const Bytes>(following::Poll{.request = std::move(request)}.encode()));
  }

  void inquire(const std::shared_ptr<signals::SignalInquiry>& inquiry) override {
    if (!link_ || !was_answered_ || !leader_relays_) return inquiry->give_up(Why::unreachable);
    for (signals::Request& request : signal_relay_.submit(inquiry))
      world_.wire.send(*link_, std::make_shared<const Bytes>(
                                   following::Poll{.signal_request = std::move(request)}.encode()));
  }

  void stop() override { recorder_.flush(); }

  [[nodiscard]] const Replica& replica() const override { return replica_; }
  Recorder& recorder() override { return recorder_; }
  ConfigPublisher& config() override { return config_; }

 private:
  static constexpr std::string_view not_authorised =
      "it has not authorised this follower; run `soden follower add` there, with this node's card";

  [[nodiscard]] Duration now() const { return world_.time.steady(); }

  /// Its lender, if that takes part in signals.
  [[nodiscard]] const Member* signalling() const {
    const Member* lender = replica_.roster().find(leader_.key);
    return lender != nullptr && replica_.lender_state(lender->id).guarding.signals.is_on ? lender : nullptr;
  }

  [[nodiscard]] std::optional<Doubt> doubt() const {
    if (!replica_.has_granted_key()) return Doubt::not_authorised;
    if (const KeyHistory* history = replica_.roster().history_of(leader_.key);
        history != nullptr && history->retired_in)
      return Doubt::removed;
    return replica_.caught_up() ? std::nullopt : std::optional{Doubt::catching_up};
  }

  void poll() {
    following::Poll poll{.roster_size = replica_.roster().size(), .briefing = briefing_hash_};
    for (const auto& [id, member] : replica_.roster().members()) {
      const auto stall = stalls_.find(id);
      poll.feeds.push_back({.lender = id,
                            .head = replica_.feed(id).head,
                            .muted = stall != stalls_.end() && now() < stall->second.retry_at});
    }
    world_.wire.send(*link_, std::make_shared<const Bytes>(poll.encode()));
    heard_at_ = now();
  }

  void hang_up(const std::string& reason) {
    if (reason != trouble_) world_.log(fmt::format("no link to {}: {}", leader_.name, reason));
    if (link_) world_.wire.close(*link_);
    link_.reset();
    relayed_.give_up();
    signal_relay_.give_up();
    is_dialling_ = false;
    trouble_ = reason;
    redial_at_ = now() + redial_interval;
  }

  void give_up_everything() {
    if (replica_.has_granted_key()) {
      for (const auto& [id, member] : replica_.roster().members()) start_again(id);
      replica_.set_granted_key(0, {});
    }
    hang_up("it has revoked this follower");
  }

  /// The doubt is shown before the listings go, so that no check in between says `clear`.
  void start_again(MemberId lender) {
    if (!replica_.progress().catching_up)
      replica_.change_local([](LocalState& local) { local.progress.catching_up = true; });
    goals_.clear();
    replica_.forget(lender);
  }

  void take(const following::Supply& supply) {
    if (!supply.versions.empty()) {
      Roster longer = replica_.roster();
      for (const Bytes& version : supply.versions) longer.extend(CertifiedVersion::decode(version));
      if (longer.consortium() != settings_.follow->pin->consortium)
        throw Malformed{"it belongs to another consortium than its card says"};
      replica_.adopt(std::move(longer));
    }
    if (!supply.sealed_key.empty() &&
        (!replica_.has_granted_key() || replica_.keyring().data_key(supply.key_version) == nullptr)) {
      replica_.set_granted_key(supply.key_version, supply.sealed_key);
    }
    if (!supply.briefing.empty()) take_briefing(supply.briefing);
    if (supply.feeds.empty()) return;

    for (const following::FeedState& state : supply.feeds) take_feed(state);
    note_progress(supply);
  }

  void take_briefing(const Bytes& encoded) {
    config_.catch_up();
    const auto config = config_.current();
    const auto told = following::Briefing::decode(encoded);
    risk::Policy policy = parse_policy(told.policy);
    risk::AuditEntry entry = audit_entry_of_policy(policy, config->audit_checks, "lender=" + leader_.name);
    entry.action = "briefing";
    recorder_.record(std::move(entry), [&](Transaction& store) {
      store.put(table::meta, table::briefing_key, encoded);
      told.model.empty() ? store.erase(table::meta, table::model_key)
                         : store.put(table::meta, table::model_key, told.model);
      (void)risk::Model::load(store);  // One that cannot be read is refused before it is stored.
      save_tokens(store, told.tokens);
      risk::surge::impose(store, told.surges);
      store.clear(table::allowed);
      for (const risk::Allowance& allowance : told.allowances)
        risk::allowlist::put(store, config->vault(), allowance);
    });
    briefing_hash_ = hash_of(encoded);
    config_.revise([&](DecisionConfig& next) { next.policy = std::move(policy); });
  }

  /// A follower that is new, or was cut off, catches up with each lender as a member does: once it holds what
  /// its own lender's node did at one moment, however much has come since.
  void note_progress(const following::Supply& supply) {
    const Progress& stored = replica_.progress();
    const WallTime now = world_.time.wall();
    const bool begins = supply.informed && (stored.catching_up || now - last_heard_ >= longest_silence);
    if (begins) goals_.clear();
    const WallTime heard = supply.informed ? now - supply.silence : last_heard_;
    Progress next{
        .catching_up = stored.catching_up && !begins,
        .own_feed_missing = false,
        .last_heard = std::chrono::abs(heard - stored.last_heard) >= 1h ? heard : stored.last_heard};
    std::vector<MemberId> muted;
    for (const following::FeedState& state : supply.feeds) {
      if (state.muted) muted.push_back(state.lender);
      if (!begins && !stored.lacks(state.lender)) continue;
      if (supply.informed && !state.lacking) goals_.emplace(state.lender, state.head);
      const auto goal = goals_.find(state.lender);
      if (goal == goals_.end() || !holds(state.lender, goal->second)) next.lacking.push_back(state.lender);
    }
    std::ranges::sort(next.lacking);
    if (next != stored || muted != replica_.local().muted) {
      replica_.change_local(
          [&](LocalState& local) { std::tie(local.progress, local.muted) = std::tie(next, muted); });
    }
    last_heard_ = heard;
  }

  [[nodiscard]] bool holds(MemberId lender, const Head& head) const {
    return !replica_.feed(lender).partial && replica_.feed(lender).covers(head);
  }

  void take_feed(const following::FeedState& state) {
    const Member* member = replica_.roster().find(state.lender);
    if (member == nullptr) return;
    if (state.restart) start_again(state.lender);
    Feed feed = replica_.feed(state.lender);
    std::vector<Update> updates;
    for (const Bytes& encoded : state.updates) {
      Update update = Update::verify(encoded, *member, replica_.roster());
      const Fit fit = feed.fit(update);
      if (fit != Fit::next && fit != Fit::jump) {
        // A follower has no history of its own to defend, so it takes the list afresh.
        start_again(state.lender);
        throw Malformed{fmt::format("its copy of the feed of {} does not continue this one", member->name)};
      }
      feed.advance(update);
      updates.push_back(std::move(update));
    }
    try {
      replica_.apply(updates);
      if (!updates.empty()) stalls_.erase(state.lender);
    } catch (const Error& error) {
      // That lender turns stale, and the others go on.
      stalls_[state.lender] = {now() + stall_retry_interval,
                               fmt::format("updates from {} are held up: {}", member->name, error.what())};
    }
    offered_[state.lender] = state.head.seq;
    if (state.age && holds(state.lender, state.head))
      fresh_at_[state.lender] = world_.time.wall() - *state.age;
  }

  Core::World world_;
  const Identity& identity_;
  const Settings& settings_;
  const Applicant& leader_;
  Replica replica_;
  Recorder recorder_;
  ConfigPublisher config_;
  Trimmer trimmer_{replica_.store(), recorder_, config_, world_.time};
  Hash briefing_hash_;

  std::optional<LinkId> link_;
  bool is_dialling_ = false;
  bool was_answered_ = false;
  bool leader_relays_ = false;
  RelayedInquiries relayed_;
  signals::Relay signal_relay_;
  Duration heard_at_{};
  Duration redial_at_{};
  Duration next_tick_{};
  /// Why there is no link, or why the last one ended.
  std::string trouble_;

  WallTime last_heard_;
  std::map<MemberId, Head> goals_;
  struct Stall {
    Duration retry_at{};
    std::string warning;
  };
  std::map<MemberId, Stall> stalls_;
  std::map<MemberId, std::uint64_t> offered_;
  std::map<MemberId, WallTime> fresh_at_;
};

}  // namespace

std::unique_ptr<Role> make_follower(const Core::World& world, const Identity& identity,
                                    const Settings& settings) {
  return std::make_unique<FollowerRole>(world, identity, settings);
}

}  // namespace soden
