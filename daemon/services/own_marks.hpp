#pragma once

#include <functional>
#include <optional>

#include "daemon/core/converter.hpp"
#include "daemon/replica/private_index.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

// How changes to this lender's list get their guarded marks.

/// `Batch::guard`, with the open marks that `store` still keeps something under as aliases.
void guard_batch(Batch& batch, const OwnMarks& marks, Intent intent, Snapshot& store, MemberId self);

/// The marking of one bulk change. While it lasts, no listing moves to another key.
class BulkMarks {
 public:
  using Progress = std::function<void(std::size_t done, std::size_t total)>;

  /// Evaluates what the private index lacks for a sorted batch, on all cores, and stores that if the change
  /// `lists`. For an open list it has nothing to do. `progress` may throw.
  BulkMarks(Node& node, const Batch& batch, bool lists, const Progress& progress);

  [[nodiscard]] std::size_t evaluated() const { return evaluated_; }
  /// Call it once.
  void put_on(Batch& batch, Intent intent);
  /// Call it before each step, on the writer's thread. Throws Error if the list has taken another key.
  void require_current(Role& role, const Batch& batch) const;

 private:
  Node& node_;
  bool lists_;
  ListKeys keys_;
  Converter::Pause pause_;
  std::optional<OwnMarks> marks_;
  std::size_t evaluated_ = 0;
};

}  // namespace soden::service
