#include "daemon/runtime/writer.hpp"

#include <fstream>
#include <mutex>
#include <thread>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "daemon/replica/digest_check.hpp"
#include "daemon/runtime/thread_workers.hpp"
#include "daemon/server/memory.hpp"
#include "daemon/store/lmdb_store.hpp"
#include "daemon/store/spill.hpp"
#include "net/transport/transport.hpp"

namespace soden {

class Writer::Loop final : public WireEvents, public Machine {
 public:
  Loop(std::filesystem::path store_folder, const Identity& identity, Settings settings, OnDamage on_damage)
      : store_folder_{std::move(store_folder)},
        on_damage_{std::move(on_damage)},
        identity_{identity},
        settings_{std::move(settings)},
        store_{open_store()},
        transport_{io_, identity_},
        role_{make_role()},
        node_{*role_, *this, settings_, time_} {
    transport_.start(*this, settings_.listen);
    node_.settle();
    tune_heap();
    thread_ = std::thread{[this] { io_.run(); }};
  }

  [[nodiscard]] Node& node() { return node_; }

  void on_open(LinkId link, const PublicKey& key, bool dialled) override {
    role_->on_open(link, key, dialled);
    node_.settle();
  }
  void on_dial_failed(const PublicKey& key, const std::string& reason) override {
    role_->on_dial_failed(key, reason);
  }
  void on_frame(LinkId link, ByteView frame) override {
    role_->on_frame(link, frame);
    node_.settle();
  }
  void on_progress(LinkId link) override { role_->on_progress(link); }
  void on_close(LinkId link) override {
    role_->on_close(link);
    node_.settle();
  }

  bool post(std::function<void()> work) override {
    const std::lock_guard lock{mutex_};
    if (!stopping_) boost::asio::post(io_, std::move(work));
    return !stopping_;
  }

  void schedule_tick(Duration due) override {
    if (stopped_ || due >= armed_for_) return;
    armed_for_ = due;
    timer_.expires_at(std::chrono::steady_clock::time_point{due});
    timer_.async_wait([this](boost::system::error_code cancelled) {
      if (cancelled || stopped_) return;
      armed_for_ = never;
      tick();
      node_.settle();
    });
  }

  void measure(Status& status) const override {
    status.bytes_sent = transport_.bytes_sent();
    status.bytes_received = transport_.bytes_received();
    status.store_bytes = lmdb_store_bytes(store_folder_);
    std::error_code unknown;
    if (const auto space = std::filesystem::space(store_folder_, unknown); !unknown)
      status.disk_free_bytes = space.available;
  }

  [[nodiscard]] bool has_memory_for(std::uint64_t bytes) const override { return has_spare_memory(bytes); }

  void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) override {
    workers_.in_parallel(count, work);
  }

  void stop() {
    {
      const std::lock_guard lock{mutex_};
      if (std::exchange(stopping_, true)) return;
      boost::asio::post(io_, [this] {
        stopped_ = true;
        workers_.stop();
        try {
          role_->stop();
        } catch (const Error& error) {
          spdlog::error("the last checks may be missing from the audit chain: {}", error.what());
        }
        timer_.cancel();
        transport_.stop();
        keep_running_.reset();
      });
    }
    thread_.join();
    node_.end_waits();
  }

 private:
  [[nodiscard]] std::filesystem::path damage_file() const { return store_folder_ / "damaged"; }

  [[nodiscard]] std::unique_ptr<Store> open_store() const {
    auto store = open_lmdb_store(store_folder_, StoreAccess::read_write);
    if (std::filesystem::exists(damage_file())) {
      require_digests(*store);
      std::filesystem::remove(damage_file());
    }
    spill_into(store_folder_);
    return store;
  }

  void tick() {
    try {
      role_->tick();
    } catch (const Error& error) {
      if (error.code() != "store_damaged") throw;
      std::ofstream{damage_file()} << error.what() << '\n';
      on_damage_(error);
    }
  }

  std::unique_ptr<Role> make_role() {
    const Core::World world{*store_,
                            transport_,
                            time_,
                            system_random(),
                            [](const std::string& line) { spdlog::info("{}", line); },
                            lmdb_store_continuity(store_folder_),
                            workers_};
    return settings_.follow ? make_follower(world, identity_, settings_)
                            : make_member(world, identity_, settings_);
  }

  const std::filesystem::path store_folder_;
  const OnDamage on_damage_;
  const Identity identity_;
  const Settings settings_;
  const SystemTime time_{};
  const std::unique_ptr<Store> store_;
  boost::asio::io_context io_{1};
  Transport transport_;
  ThreadWorkers workers_{io_, [this] { node_.settle(); }};
  const std::unique_ptr<Role> role_;
  Node node_;

  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_running_{io_.get_executor()};
  boost::asio::steady_timer timer_{io_};
  Duration armed_for_ = never;
  bool stopped_ = false;

  std::mutex mutex_;
  bool stopping_ = false;
  std::thread thread_;
};

Writer::Writer(const std::filesystem::path& store_folder, const Identity& identity, Settings settings,
               OnDamage on_damage)
    : loop_{std::make_unique<Loop>(store_folder, identity, std::move(settings), std::move(on_damage))} {}

Writer::~Writer() { stop(); }
Node& Writer::node() { return loop_->node(); }
void Writer::stop() { loop_->stop(); }

}  // namespace soden
