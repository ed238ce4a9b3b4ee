// The role of a lender's own node: a Core, and the desks that serve that lender alone.

#include "daemon/node/dispute_desk.hpp"
#include "daemon/node/follower_desk.hpp"
#include "daemon/node/role.hpp"

namespace soden {
namespace {

constexpr Duration tending_interval = 100ms;

class MemberRole final : public Role {
 public:
  MemberRole(const Core::World& world, const Identity& identity, const Settings& settings)
      : time_{world.time},
        core_{world, identity, settings, {}},
        recorder_{core_.replica(), identity, world.time},
        desk_{core_.replica(), recorder_, world.time, settings, identity.public_key()} {}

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
  }

  void tick() override {
    core_.tick();
    if (time_.steady() < next_tending_) return;
    next_tending_ = time_.steady() + tending_interval;
    try {
      recorder_.flush();
      disputes_.tend();
    } catch (const Error&) {
      // The replica keeps a failure to write for `status`, and both are taken up again.
      next_tending_ = time_.steady() + 1s;
    }
  }
  [[nodiscard]] Duration next_tick() const override { return core_.next_tick(); }

  std::shared_ptr<const Standing> settle() override {
    desk_.notice_admission();
    followers_.tend();
    return core_.standing();
  }

  Status status() override {
    Status status = core_.status();
    desk_.warn(status.warnings);
    status.open_disputes = disputes_.awaiting_review();
    status.followers = followers_.status();
    return status;
  }

  [[nodiscard]] const Replica& replica() const override { return core_.replica(); }
  Desks desks() override { return {recorder_, desk_, &disputes_, &followers_}; }
  Core& core() override { return core_; }

 private:
  const TimeSource& time_;
  Core core_;
  Recorder recorder_;
  Desk desk_;
  DisputeDesk disputes_{core_, recorder_};
  FollowerDesk followers_{core_, recorder_, desk_};
  Duration next_tending_{};
};

}  // namespace

std::unique_ptr<Role> make_member(const Core::World& world, const Identity& identity,
                                  const Settings& settings) {
  return std::make_unique<MemberRole>(world, identity, settings);
}

}  // namespace soden
