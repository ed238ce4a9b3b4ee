#include "daemon/services/own_marks.hpp"

#include <algorithm>

#include "daemon/core/guarded_lists.hpp"
#include "daemon/replica/undo.hpp"

namespace soden::service {

void guard_batch(Batch& batch, const OwnMarks& marks, Intent intent, Snapshot& store, MemberId self) {
  const Contents contents = LenderState::load(store, self).contents;
  const bool has_open_rows = contents.rows() > contents.rows_in(marks.keys().guard_epoch);
  const bool has_withdrawals = has_rows(store, table::withdrawals);
  const bool has_undo = has_rows(store, table::undo);
  // A withdrawal is held on the open mark too, which outlasts every key. Only the lender can read that.
  batch.guard(marks, [&](Mark open) {
    return intent == Intent::remove || (has_open_rows && store.get(table::listings(self), open)) ||
           (has_withdrawals && store.get(table::withdrawals, open)) ||
           (has_undo && soden::undo::would_list(store, open));
  });
}

BulkMarks::BulkMarks(Node& node, const Batch& batch, bool lists, const Progress& progress)
    : node_{node}, lists_{lists} {
  node.run([&](Role& role) {
    keys_ = role.guard().own().keys_for_edit(lists);
    pause_ = role.guard().converter().pause_for_bulk();
  });
  if (keys_.held.empty()) return;

  constexpr std::size_t marks_per_task = 256;
  constexpr std::size_t tasks_per_round = 64;
  constexpr std::size_t round = marks_per_task * tasks_per_round;
  OwnMarks& marks = marks_.emplace(keys_, batch.open_marks(keys_), *node.store().read());
  evaluated_ = marks.missing();
  for (std::size_t first = 0; first < evaluated_; first += round) {
    const std::size_t count = std::min(round, evaluated_ - first);
    node.in_parallel((count + marks_per_task - 1) / marks_per_task, [&](std::size_t task) {
      marks.evaluate(first + task * marks_per_task, marks_per_task);
    });
    node.run([&](Role& role) {
      if (lists)
        role.core().replica().committer.commit(
            [&](Transaction& store) { marks.save(store, first, count, node.today()); });
    });
    progress(first + count, evaluated_);
  }
}

void BulkMarks::put_on(Batch& batch, Intent intent) {
  if (marks_) guard_batch(batch, *marks_, intent, *node_.store().read(), node_.sync_state()->self);
  marks_.reset();
}

void BulkMarks::require_current(Role& role, const Batch& batch) const {
  role.guard().own().require_current(keys_, batch, lists_);
}

}  // namespace soden::service
