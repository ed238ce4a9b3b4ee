#pragma once

#include "daemon/guard/workers.hpp"
#include "daemon/signals/own_signals.hpp"

namespace soden::signals {

/// The slow work on this lender's signals: forgetting old applications, following the book, and moving to a
/// new key.
///
/// Each pass finds its marks, evaluates them on the workers, and commits them in the order of their guarded
/// marks, so that nothing which members see follows that of the open ones. A commit reads each signal afresh.
/// So live changes go on meanwhile, and a crash loses only the work. Only the writer's thread calls it.
class Upkeep {
 public:
  Upkeep(OwnSignals& own, const Replica& replica, const Context& context, Workers& workers)
      : own_{own}, replica_{replica}, context_{context}, workers_{workers} {}

  /// Does a bounded piece of the work. The signals must have begun. Throws Error if the store refuses.
  /// A clock that the members do not bear out must make nothing be forgotten.
  void tend(bool time_agrees);
  /// Whether `tend` has more to do at once.
  [[nodiscard]] bool has_step() const { return pass_ && pass_->is_evaluated; }
  void book_has_changed() { must_review_ = true; }
  /// For when the signals are forgotten.
  void abandon() { pass_.reset(); }

 private:
  struct Row {
    Mark guarded = 0;
    OpenMark open;
  };
  struct Pass {
    OwnSignals::Act act = OwnSignals::Act::review;
    std::shared_ptr<const ListKey> key;
    Duration began{};
    std::vector<Row> rows;
    /// Of the signals that stay.
    std::uint8_t oldest_epoch = 0;
    /// How many rows have been given to the workers, how many have come back, and how many are committed.
    std::size_t given = 0;
    std::size_t evaluated = 0;
    std::size_t committed = 0;
    bool is_evaluated = false;
  };

  static void survey(Pass& pass, const Store& store, bool follows_book, WallTime now);
  void begin(OwnSignals::Act act, std::shared_ptr<const ListKey> key);
  /// Runs `work` on a worker, and `then` unless it fails or the pass has been abandoned.
  void on_worker(const std::function<void(Pass&)>& work, const std::function<void()>& then);
  void evaluate_more();
  void sort();
  void commit_some();

  OwnSignals& own_;
  const Replica& replica_;
  const Context& context_;
  Workers& workers_;
  std::shared_ptr<Pass> pass_;
  bool must_review_ = true;
  WallTime reviewed_at_;
  Duration rests_until_{};
};

}  // namespace soden::signals
