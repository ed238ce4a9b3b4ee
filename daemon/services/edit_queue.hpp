#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <optional>

#include "daemon/core/recorder.hpp"
#include "daemon/replica/batch.hpp"
#include "daemon/replica/private_index.hpp"

namespace soden {

class Machine;
class Node;

/// Lets small edits that arrive together share one update and one commit.
class EditQueue {
 public:
  /// Runs once, when the change is durable or has failed, usually on the writer's thread. It must not block.
  using Done = std::function<void(std::exception_ptr failure, const Tally& tally)>;

  EditQueue(Node& node, Machine& machine) : node_{node}, machine_{machine} {}

  /// Safe on any thread.
  void push(Intent intent, Batch batch, risk::Actor actor, const Done& done);

 private:
  struct Edit {
    Intent intent;
    Batch batch;
    Recorder::Ask ask;
    Done done;
    Tally tally;
    std::exception_ptr refusal;
    /// For a guarded list.
    std::optional<OwnMarks> marks;
  };

  /// Has `commit` run behind the edits that are already on their way to the writer.
  void commit_soon();
  void commit();
  /// Gets the group's guarded marks, on a worker if there are many to evaluate, and has it published.
  void mark(std::vector<Edit> group);
  void put_marks_on(std::vector<Edit>& group);
  void publish(std::vector<Edit> group, std::exception_ptr failure);
  /// Takes the edits that can share an update: the first, and those after it until one names an identifier
  /// again. That one must see what the earlier did.
  std::vector<Edit> take_group();

  Node& node_;
  Machine& machine_;
  // Only the writer's thread uses these.
  std::deque<Edit> queue_;
  /// A worker has a group, which those in the queue must follow.
  bool is_marking_ = false;
};

}  // namespace soden
