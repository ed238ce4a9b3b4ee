#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/core/core.hpp"
#include "daemon/core/guard_status.hpp"
#include "daemon/core/recorder.hpp"
#include "daemon/guard/own_keys.hpp"

namespace soden {

/// Brings this lender's listings under the marks that its feed says new ones get, and then retires the keys
/// and epochs that none uses. It works in passes, each from a fresh survey, and keeps nothing that a crash
/// could lose. Only the writer's thread calls it.
class Converter {
 public:
  /// No listing moves while one is held. Any thread may let go of it.
  using Pause = std::shared_ptr<const void>;

  Converter(Core& core, Recorder& recorder, OwnKeys& keys, Workers& workers)
      : core_{core}, recorder_{recorder}, keys_{keys}, workers_{workers} {}

  /// Does a bounded piece of the work.
  void tend();
  /// Whether `tend` has more to do at once.
  [[nodiscard]] bool has_step() const;

  /// For a request that has read the private index, until it has written its listings.
  [[nodiscard]] Pause pause();
  /// The same for an import or its undoing, after which what a survey found no longer holds.
  [[nodiscard]] Pause pause_for_bulk();
  /// For a request that may have indexed or removed a listing that the private index lacked.
  void recount_lacking() { may_lack_fewer_ = true; }

  [[nodiscard]] std::optional<ConversionProgress> progress() const;
  [[nodiscard]] std::uint64_t lacking() const { return lacking_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  struct Pass;

  [[nodiscard]] const Guarding& stated() const {
    return core_.replica().lender_state(core_.replica().self()).guarding;
  }
  [[nodiscard]] bool is_due() const;
  void begin(bool follows_conversion);
  void step();
  /// Runs `work` on a worker, and `then` here if the pass still stands.
  void delegate(const std::function<void(Pass&)>& work, const std::function<void(Pass&)>& then = {});
  void give_up(const Error& error);
  void announce_move();
  /// Hands out the next pieces of `total`. True once all are done.
  bool spread(std::size_t total, const std::function<void(Pass&, std::size_t)>& work,
              const std::function<void(Pass&, std::size_t)>& then = {});
  /// Publishes the next piece of `total`. True once all are done.
  bool edit(std::size_t total, const std::function<void(Editor&, std::size_t)>& work);
  void finish();
  [[nodiscard]] bool prune_some();

  Core& core_;
  Recorder& recorder_;
  OwnKeys& keys_;
  Workers& workers_;
  std::shared_ptr<Pass> pass_;
  std::weak_ptr<const void> pause_;

  /// What the last pass that ended was of.
  struct Seen {
    Guarding guarding;
    std::uint64_t merges = 0;
    Day day;
  };
  std::optional<Seen> seen_;
  Duration retry_at_{};
  std::uint64_t lacking_ = 0;
  /// Than the latest survey found, or will.
  bool may_lack_fewer_ = false;
  std::string failure_;
};

}  // namespace soden
