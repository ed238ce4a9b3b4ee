#pragma once

#include <deque>
#include <exception>

#include "daemon/core/decision_config.hpp"
#include "daemon/risk/check_records.hpp"

namespace soden {

class Machine;
class Role;

/// Stores check records. Those that arrive while the writer is busy share its next commit.
class CheckQueue {
 public:
  /// Takes why the records are not on disk, or them with their ids. It is called once, on any thread, and
  /// must neither block nor throw.
  using Done =
      std::function<void(const std::exception_ptr& failure, const std::vector<risk::CheckRecord>& records)>;

  CheckQueue(Role& role, Machine& machine) : role_{role}, machine_{machine} {}

  /// `config` decided them, and has a vault. Any thread may call it.
  void push(std::vector<risk::CheckRecord> records, std::shared_ptr<const DecisionConfig> config,
            const Done& done);

 private:
  struct Request {
    std::vector<risk::CheckRecord> records;
    std::shared_ptr<const DecisionConfig> config;
    Done done;
  };

  void commit_soon();
  void commit();

  Role& role_;
  Machine& machine_;
  /// The writer's.
  std::deque<Request> queue_;
};

}  // namespace soden
