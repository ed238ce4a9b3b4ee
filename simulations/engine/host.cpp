#include "simulations/engine/host.hpp"

namespace soden::sim {
namespace {

/// Unwinds a node from the middle of a commit. It is no std::exception, so that nothing in the node handles
/// it.
struct Crash {};

}  // namespace

Host::Host(Scheduler& scheduler, Network& network, Setup host_setup, std::unique_ptr<MemoryStore> disk)
    : setup{std::move(host_setup)}, scheduler_{scheduler}, network_{network}, random_{setup.seed} {
  replace_disk(std::move(disk));
}

void Host::replace_disk(std::unique_ptr<MemoryStore> disk) {
  disk_ = std::move(disk);
  disk_->before_commit = [this] {
    if (!role_) return;
    if (disk_is_full) throw Error{"store_unwritable", "the disk is full", "free some space"};
    if (doom_ && doom_->spared == 0 && !doom_->after_sync) throw Crash{};
  };
  disk_->after_commit = [this] {
    if (!role_) return;
    on_commit();
    if (doom_ && doom_->spared-- == 0) throw Crash{};
  };
}

void Host::start() {
  if (role_) return;
  const Core::World world{*disk_,
                          *this,
                          *this,
                          random_,
                          [this](const std::string& line) { on_log(line); },
                          std::to_string(continuity),
                          processor_};
  settings_ = setup.settings;
  role_ = make_member(world, setup.identity, settings_, setup.tuning);
  Machine& machine = *this;
  node_ = std::make_unique<soden::Node>(*role_, machine, settings_, *this);
  is_settled_ = false;
  on_start();
  arm_timer();
}

void Host::stop(bool tell_peers) {
  if (role_) stopped_at = wall();
  waiters_.clear();
  processor_.clear();
  node_.reset();
  role_.reset();
  doom_.reset();
  armed_for_ = never;
  network_.unplug(*this, tell_peers);
}

const soden::Node& Host::node() const {
  if (!std::exchange(is_settled_, true)) node_->settle();
  return *node_;
}

bool Host::post(std::function<void()> work) {
  work();
  return true;
}

bool Host::serve(const std::function<void(soden::Node&)>& work) {
  if (role_) (void)node();
  return step([&] { work(*node_); });
}

bool Host::run(const std::function<void(Core&)>& work) {
  return step([&] { work(role_->core()); });
}

void Host::await(Wait wait, std::function<void()> then) {
  const auto resume = [this, id = waits_made_, then = std::move(then)] {
    if (waiters_.erase(id) > 0) then();
  };
  scheduler_.after(wait.timeout, resume);
  waiters_[waits_made_++] = node_->await(std::move(wait), [this, resume] { scheduler_.after({}, resume); });
}

bool Host::step(const std::function<void()>& work) {
  if (!role_) return false;
  try {
    is_settled_ = false;
    work();
    is_settled_ = false;
    if (has_waiters()) (void)node();
  } catch (const Crash&) {
    stop(random_.below(2) == 0);
    on_log("crashed in a commit");
    return false;
  }
  on_step();
  arm_timer();
  return true;
}

void Host::arm_timer() {
  const Duration due = role_->next_tick();
  if (due >= armed_for_) return;
  armed_for_ = due;
  // Work that is due at once still takes a moment, so that other events can fall between its steps.
  scheduler_.at(std::max<Instant>(due, scheduler_.now() + 1ms), [this, due] {
    if (armed_for_ != due) return;
    armed_for_ = never;
    tick();
  });
}

void Host::notify(const std::function<void(WireEvents&)>& event) {
  step([&] { event(*role_); });
}

void Host::receive(LinkId link, const Frame& frame) {
  if (step([&] { role_->on_frame(link, *frame); })) on_received(frame);
}

void Host::send(LinkId link, Frame frame) {
  if (tamper) frame = tamper(link, frame);
  if (!frame) return;
  on_sent(link, frame);
  network_.send(link, std::move(frame));
}

}  // namespace soden::sim
