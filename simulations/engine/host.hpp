#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "daemon/services/node.hpp"
#include "daemon/store/memory_store.hpp"
#include "simulations/engine/network.hpp"
#include "simulations/engine/processor.hpp"

namespace soden::sim {

/// The calendar time at which every simulation begins: noon on 5 January 2026.
inline constexpr WallTime dawn = Day{std::chrono::year{2026} / 1 / 5} + 12h;

/// A virtual machine that runs the shipping node: its disk, its clock and its end of the network.
class Host final : public Endpoint, public TimeSource, private Wire, private Machine {
 public:
  struct Setup {
    std::size_t site = 0;
    Identity identity;
    Settings settings;
    Core::Tuning tuning;
    std::uint64_t seed = 0;
  };

  Host(Scheduler& scheduler, Network& network, Setup setup, std::unique_ptr<MemoryStore> disk);

  void start();
  /// The process dies, with no chance to tidy up.
  void stop(bool tell_peers = true);
  /// It dies on one side or the other of the commit after the next `spared`.
  void crash_at_commit(unsigned spared, bool after_sync) { doom_ = {spared, after_sync}; }
  void spare() { doom_.reset(); }
  /// The host must be down.
  void replace_disk(std::unique_ptr<MemoryStore> disk);

  /// Lets `work` call the node's services. False if it is down, or died before `work` returned. Errors pass
  /// through.
  bool serve(const std::function<void(soden::Node&)>& work);
  /// The same for what no lender can ask of a node.
  bool run(const std::function<void(Core&)>& work);
  void tick() {
    step([this] { role_->tick(); });
  }
  /// Calls `then` when the wait is over, as a protocol would, unless the node stops first.
  void await(Wait wait, std::function<void()> then);
  [[nodiscard]] bool has_waiters() const { return !waiters_.empty(); }
  /// Sends on one of the node's links, past `tamper`.
  void inject(LinkId link, Frame frame) { network_.send(link, std::move(frame)); }

  /// The host must be up.
  [[nodiscard]] const soden::Node& node() const;
  [[nodiscard]] const Core& core() const { return role_->core(); }
  [[nodiscard]] const MemoryStore& disk() const { return *disk_; }
  [[nodiscard]] const std::string& name() const { return setup.settings.name; }

  [[nodiscard]] std::size_t site() const override { return setup.site; }
  [[nodiscard]] const PublicKey& key() const override { return setup.identity.public_key(); }
  [[nodiscard]] bool is_up() const override { return role_ != nullptr; }
  void notify(const std::function<void(WireEvents&)>& event) override;
  void receive(LinkId link, const Frame& frame) override;

  [[nodiscard]] WallTime wall() const override { return dawn + steady() + clock_offset; }
  [[nodiscard]] Duration steady() const override { return std::chrono::floor<Duration>(scheduler_.now()); }

  /// Read at each start.
  Setup setup;
  Duration clock_offset{};
  bool disk_is_full = false;
  /// Counts the machine's boots, and the copies made of its store. Read at each start.
  std::uint64_t continuity = 0;
  /// Stands between the node and the network. It returns what to send in a frame's place, or null.
  std::function<Frame(LinkId, const Frame&)> tamper;

  // For onlookers.
  std::function<void(const std::string&)> on_log = [](const std::string&) {};
  /// Called after the node has handled the frame, if it is still up.
  std::function<void(const Frame&)> on_received = [](const Frame&) {};
  /// Called with what `tamper` lets out.
  std::function<void(LinkId, const Frame&)> on_sent = [](LinkId, const Frame&) {};
  /// Called when a commit has reached the disk and the node does not know it yet.
  std::function<void()> on_commit = [] {};
  std::function<void()> on_start = [] {};
  /// Called after anything that the node has done, if it is still up.
  std::function<void()> on_step = [] {};
  /// The calendar time at which it last stopped.
  WallTime stopped_at = dawn;

 private:
  struct Doom {
    unsigned spared = 0;
    bool after_sync = false;
  };

  void dial(const PublicKey& key, const std::string& address) override { network_.dial(*this, key, address); }
  void send(LinkId link, Frame frame) override;
  void trust(LinkId) override {}
  void close(LinkId link) override { network_.close(link); }

  bool post(std::function<void()> work) override;
  void schedule_tick(Duration) override {}
  void measure(Status&) const override {}

  bool step(const std::function<void()>& work);
  void arm_timer();

  Scheduler& scheduler_;
  Network& network_;
  SeededRandom random_;
  Processor processor_{scheduler_, [this](const Workers::Work& work) { step(work); }};
  std::unique_ptr<MemoryStore> disk_;
  Settings settings_;
  std::unique_ptr<Role> role_;
  std::unique_ptr<soden::Node> node_;
  /// The sync state is brought up to date only when it is asked for, since that costs more than most events.
  mutable bool is_settled_ = false;
  std::map<std::uint64_t, std::shared_ptr<Waiters::Waiter>> waiters_;
  std::uint64_t waits_made_ = 0;
  std::optional<Doom> doom_;
  Duration armed_for_ = never;
};

}  // namespace soden::sim
