// The role of a lender's own node: a Core, and the parts that serve that lender alone.

#include "daemon/core/alerts.hpp"
#include "daemon/core/dispute_exchange.hpp"
#include "daemon/core/follower_server.hpp"
#include "daemon/core/guarded_lists.hpp"
#include "daemon/core/role.hpp"
#include "daemon/core/signal_exchange.hpp"
#include "daemon/core/trimmer.hpp"

namespace soden {
namespace {

constexpr Duration tending_interval = 100ms;
constexpr Duration alert_interval = 1s;

constexpr std::string_view lost_store_notice =
    "this node's store was lost, and the members cannot give back what was its own: its allowlist, tokens, "
    "staff, webhooks, followers, mutes, sources, watched borrowers, disputes, recorded checks, score and "
    "audit chain are gone, and it no longer knows of any surge; restore a backup, or set them up again";

class MemberRole final : public Role {
 public:
  MemberRole(const Core::World& world, const Identity& identity, const Settings& settings,
             const Core::Tuning& tuning)
      : time_{world.time},
        core_{world, identity, settings, tuning},
        recorder_{core_.replica(), identity, world.time},
        config_{core_.replica(), recorder_, identity.public_key(), settings, settings.policy},
        guard_{core_, recorder_, world.workers},
        signals_{core_, recorder_, world.workers},
        owes_notice_{core_.replica().roster().empty() && core_.replica().local().must_skip} {
    core_.gossip().on_direct = [this](const Link& link, ByteView content) {
      std::optional<Word> word = decode_word(content);
      if (!word) return;
      matter_of(*word) == Matter::list ? guard_.take(link, std::move(*word))
                                       : signals_.take(link, std::move(*word));
    };
  }

  void on_open(LinkId link, const PublicKey& key, bool dialled) override {
    if (dialled || !followers_.claim(link, key)) core_.events().on_open(link, key, dialled);
  }
  void on_dial_failed(const PublicKey& key, const std::string& reason) override {
    core_.events().on_dial_failed(key, reason);
  }
  void on_frame(LinkId link, ByteView frame) override {
    followers_.has(link) ? followers_.on_frame(link, frame) : core_.events().on_frame(link, frame);
  }
  void on_progress(LinkId link) override { core_.events().on_progress(link); }
  void on_close(LinkId link) override {
    followers_.has(link) ? followers_.on_close(link) : core_.events().on_close(link);
    guard_.review_links();
  }

  void tick() override {
    watch_clocks();
    core_.tick();
    guard_.tick();
    signals_.tick();
    if (time_.steady() < next_tending_) return;
    next_tending_ = time_.steady() + tending_interval;
    keep_linked();
    try {
      if (owes_notice_) core_.notify(std::string{lost_store_notice});
      owes_notice_ = false;
      recorder_.flush();
      disputes_.tend();
      trimmer_.tend();
      raise_alerts();
    } catch (const Error&) {
      // The replica keeps a failure to write for `status`, and each is taken up again.
      next_tending_ = time_.steady() + 1s;
    }
  }
  [[nodiscard]] Duration next_tick() const override {
    return guard_.has_step() || signals_.has_step() ? time_.steady() : core_.next_tick();
  }

  std::shared_ptr<const SyncState> settle() override {
    config_.catch_up();
    followers_.tend();
    const auto sync_state = core_.sync_state();
    sync_state->may_guard = guard_.own().may_guard();
    if (signals_.is_on()) sync_state->signalling = sync_state->self;
    return sync_state;
  }

  void inquire(const std::shared_ptr<Inquiry>& inquiry) override { guard_.inquire(inquiry); }
  void inquire(const std::shared_ptr<signals::SignalInquiry>& inquiry) override { signals_.inquire(inquiry); }
  void book_has_changed() override {
    guard_.book().book_has_changed();
    signals_.book_has_changed();
  }

  void stop() override {
    recorder_.flush();
    guard_.stop();
    signals_.stop();
  }

  Status status() override {
    Status status = core_.status();
    config_.warn(status.warnings);
    config_.warn_of_lists(status.warnings, time_.wall());
    guard_.report(status);
    status.signals = signals_.status();
    if (status.signals) std::ranges::copy(status.signals->warnings, std::back_inserter(status.warnings));
    status.open_disputes = disputes_.awaiting_review();
    status.followers = followers_.status();
    return status;
  }

  [[nodiscard]] const Replica& replica() const override { return core_.replica(); }
  Recorder& recorder() override { return recorder_; }
  ConfigPublisher& config() override { return config_; }
  Core& core() override { return core_; }
  DisputeExchange& disputes() override { return disputes_; }
  FollowerServer& followers() override { return followers_; }
  GuardedLists& guard() override { return guard_; }
  SignalExchange& signal_exchange() override { return signals_; }

 private:
  /// Guarded lists and signals are asked directly.
  void keep_linked() {
    if (core_.replica().self() == 0) return;
    std::vector<MemberId> partners;
    std::ranges::set_union(guard_.listers(), signals_.partners(), std::back_inserter(partners));
    core_.gossip().keep_linked(std::move(partners), guard_.own().may_guard() || signals_.is_on());
  }

  void raise_alerts() {
    if (time_.steady() < next_alerts_ || core_.replica().self() == 0) return;
    next_alerts_ = time_.steady() + alert_interval;
    const bool has_guards = core_.replica().roster().guard_epoch().has_value();
    raise_due_alerts(core_.replica(), recorder_, has_guards ? guard_.status() : GuardStatus{}, time_.wall());
  }

  /// A virtual machine that is resumed from a snapshot shows it only by the step that puts its clock right.
  void watch_clocks() {
    const WallTime origin = time_.wall() - time_.steady();
    if (std::chrono::abs(origin - std::exchange(steady_origin_, origin)) > clock_tolerance)
      core_.suspect_rollback();
  }

  const TimeSource& time_;
  Core core_;
  Recorder recorder_;
  ConfigPublisher config_;
  GuardedLists guard_;
  SignalExchange signals_;
  DisputeExchange disputes_{core_, recorder_};
  FollowerServer followers_{core_, recorder_, config_, guard_, signals_};
  Trimmer trimmer_{core_.replica().store(), recorder_, config_, time_};
  bool owes_notice_;
  Duration next_tending_{};
  Duration next_alerts_{};
  WallTime steady_origin_ = time_.wall() - time_.steady();
};

}  // namespace

std::unique_ptr<Role> make_member(const Core::World& world, const Identity& identity,
                                  const Settings& settings, const Core::Tuning& tuning) {
  return std::make_unique<MemberRole>(world, identity, settings, tuning);
}

}  // namespace soden
