#pragma once

#include <deque>

#include "daemon/guard/workers.hpp"
#include "daemon/signals/own_signals.hpp"

namespace soden::signals {

/// Publishes that people have applied here. Those that arrive while others are being evaluated share a
/// commit, and a live check's never wait behind a batch's. Only the writer's thread calls it.
class Applications {
 public:
  /// Is told whether they are all on disk.
  using Done = std::function<void(bool is_published)>;

  Applications(OwnSignals& own, Workers& workers) : own_{own}, workers_{workers} {}

  /// `marks` is not empty.
  void publish(const std::vector<OpenMark>& marks, Done done);

 private:
  struct Request {
    Done done;
    std::size_t left = 0;
    bool has_failed = false;
  };
  struct Queue {
    Urgency urgency = Urgency::prompt;
    std::deque<std::pair<OpenMark, std::shared_ptr<Request>>> waiting;
    bool is_running = false;
  };

  void run(Queue& queue);

  OwnSignals& own_;
  Workers& workers_;
  Queue prompt_{Urgency::prompt};
  Queue bulk_{Urgency::bulk};
};

}  // namespace soden::signals
