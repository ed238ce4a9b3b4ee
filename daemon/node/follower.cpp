// The role of a follower.

#include <fmt/format.h>

#include "daemon/node/desk.hpp"
#include "daemon/node/following.hpp"
#include "daemon/node/role.hpp"

namespace soden {
namespace {

constexpr Duration follower_tick = 100ms;
constexpr Duration redial_interval = 1s;
constexpr Duration stall_retry_interval = 5s;

class FollowerRole final : public Role {
 public:
  FollowerRole(const Core::World& world, const Identity& identity, const Settings& settings)
      : world_{world},
        identity_{identity},
        settings_{settings},
        leader_{settings.follow->holder},
        replica_{world.store, identity, world.time, {settings.limits}},
        recorder_{replica_, identity, world.time},
        desk_{replica_, recorder_, world.time, settings, leader_.key},
        last_heard_{replica_.local().last_heard} {}

  void on_open(LinkId link, const PublicKey& /*key*/, bool /*dialled*/) override {
    link_ = link;
    is_dialling_ = was_answered_ = false;
    goal_.reset();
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
      if (supply.revoked) return give_up_everything();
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
    try {
      recorder_.flush();
      if (replica_.maintain()) next_tick_ = now();
    } catch (const Error&) {
      // The replica keeps the failure for `status`.
    }
  }
  [[nodiscard]] Duration next_tick() const override { return next_tick_; }

  std::shared_ptr<const Standing> settle() override {
    desk_.notice_admission();
    auto standing = std::make_shared<Standing>(standing_of(replica_));
    standing->doubt = doubt();
    standing->write_refusal = read_only_error();
    standing->last_heard = last_heard_;
    for (LenderStanding& lender : standing->lenders) {
      if (const auto known = fresh_at_.find(lender.id); known != fresh_at_.end())
        lender.fresh_at = known->second;
    }
    return standing;
  }

  Status status() override {
    Status status = status_of(replica_, *settle(), world_.time.wall(), settings_.freshness.epsilon);
    status.name = settings_.name;
    status.fingerprint = identity_.public_key().fingerprint();
    status.follows = leader_.name;
    status.links = link_ && was_answered_ ? 1 : 0;
    for (LenderStatus& lender : status.lenders) {
      const Member& member = *replica_.roster().find_named(lender.name);
      lender.connected = status.links > 0 && member.key() == leader_.key;
      lender.address = member.key() == leader_.key ? leader_.address : "";
      if (stalls_.contains(member.id)) status.warnings.push_back(stalls_[member.id].warning);
      lender.lag = std::max(offered_[member.id], lender.seq) - lender.seq;
    }
    if (!trouble_.empty())
      status.warnings.push_back(
          fmt::format("no link to {} at {}: {}", leader_.name, leader_.address, trouble_));
    desk_.warn(status.warnings);
    return status;
  }

  [[nodiscard]] const Replica& replica() const override { return replica_; }
  Desks desks() override { return {recorder_, desk_}; }
  Core& core() override { throw read_only_error(); }

 private:
  static constexpr std::string_view not_authorised =
      "it has not authorised this follower; run `soden follower add` there, with this node's card";

  [[nodiscard]] Duration now() const { return world_.time.steady(); }

  [[nodiscard]] std::optional<Doubt> doubt() const {
    if (!replica_.has_granted_key()) return Doubt::not_authorised;
    if (const KeyHistory* history = replica_.roster().history_of(leader_.key);
        history != nullptr && history->retired_in)
      return Doubt::removed;
    return replica_.caught_up() ? std::nullopt : std::optional{Doubt::catching_up};
  }

  void poll() {
    following::Poll poll{.roster_size = replica_.roster().size(), .briefing = desk_.briefing().hash};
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
    if (replica_.caught_up()) save_local(true, replica_.local().muted);
    goal_.reset();
    replica_.forget(lender);
  }

  void save_local(bool catching_up, std::vector<MemberId> muted) {
    replica_.set_local({.catching_up = catching_up,
                        .own_feed_missing = false,
                        .last_heard = last_heard_,
                        .muted = std::move(muted)});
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
    if (!supply.briefing.empty()) desk_.take_briefing(supply.briefing, "lender=" + leader_.name);
    if (supply.feeds.empty()) return;

    for (const following::FeedState& state : supply.feeds) take_feed(state);
    std::vector<MemberId> muted;
    for (const following::FeedState& state : supply.feeds) {
      if (state.muted) muted.push_back(state.lender);
    }
    // It has caught up once it holds what its lender's node did at one moment, however much has come since.
    if (!goal_ && supply.caught_up) {
      goal_.emplace();
      for (const following::FeedState& state : supply.feeds) goal_->emplace(state.lender, state.head);
    }
    const bool has_caught_up = goal_ && std::ranges::all_of(*goal_, [&](const auto& wanted) {
                                 return replica_.roster().find(wanted.first) == nullptr ||
                                        std::ranges::count(muted, wanted.first) > 0 ||
                                        holds(wanted.first, wanted.second);
                               });

    last_heard_ = std::max(last_heard_, world_.time.wall() - supply.silence);
    const LocalState& local = replica_.local();
    if ((local.catching_up && has_caught_up) || muted != local.muted ||
        last_heard_ - local.last_heard >= 1h) {
      save_local(local.catching_up && !has_caught_up, std::move(muted));
    }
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
  Desk desk_;

  std::optional<LinkId> link_;
  bool is_dialling_ = false;
  bool was_answered_ = false;
  Duration heard_at_{};
  Duration redial_at_{};
  Duration next_tick_{};
  /// Why there is no link, or why the last one ended.
  std::string trouble_;

  WallTime last_heard_;
  std::optional<std::map<MemberId, Head>> goal_;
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
