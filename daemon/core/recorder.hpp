#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "daemon/replica/replica.hpp"
#include "daemon/risk/audit.hpp"
#include "daemon/risk/surge.hpp"

namespace soden {

/// Puts audit records, watch events and surges into the very transactions that they tell of, so that a crash
/// leaves no change without its record. Only the writer's thread calls it, except for `record_later`.
class Recorder final : private CommitObserver {
 public:
  using Writes = std::function<void(Transaction&)>;

  Recorder(Replica& replica, const Identity& identity, const TimeSource& time);
  ~Recorder() override;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Empty until the node has been admitted. Nothing is recorded till then.
  [[nodiscard]] const std::optional<risk::Vault>& vault();

  /// Runs `work`. The entry and `writes` go into the first transaction that it commits, or else into one of
  /// their own. If it throws before that, nothing is recorded.
  void record(risk::AuditEntry audit_entry, Writes writes = {}, const std::function<void()>& work = {});

  /// For `writes` that make their own records, or need none.
  void commit(const Writes& writes);

  /// A request to change this lender's list.
  struct Ask {
    risk::Actor actor;
    std::string action;
    /// The marks that it may change, when several requests share an update. No two name the same.
    std::vector<Mark> marks;
  };
  /// Runs `work`, and records what it does to this lender's list as the doing of `asks`.
  void attribute(std::vector<Ask> asks, const std::function<void()>& work);

  /// Safe on any thread, and never waits for the disk. Past a bound, entries are only counted.
  void record_later(risk::AuditEntry audit_entry);
  /// Commits those entries, as `record` and `attribute` do first. They stay queued if it throws.
  void flush();
  /// How many entries could not be kept since the last `flush` that worked.
  [[nodiscard]] std::uint64_t entries_dropped();

  // These two are the ConfigPublisher's to set and to clear.
  risk::SurgeRule surge_rule;
  bool surges_have_changed = false;

 private:
  void on_begin(Transaction& transaction) override;
  void on_change(Transaction& transaction, MemberId lender, const Effects& effects) override;
  void on_roster(Transaction& transaction, const Roster& longer) override;
  void on_committed() override { pending_.reset(); }

  void on_removal(Transaction& transaction, const Member& lender);
  [[nodiscard]] std::vector<risk::AuditEntry> entries_behind(const Effects& effects) const;

  struct Pending {
    risk::AuditEntry audit_entry;
    Writes writes;
  };

  Replica& replica_;
  const Identity& identity_;
  const TimeSource& time_;
  std::optional<risk::Vault> vault_;
  std::optional<Pending> pending_;
  std::vector<Ask> asks_;
  /// Taken from the queue, and not yet committed.
  std::vector<risk::AuditEntry> unflushed_;

  std::mutex mutex_;
  std::vector<risk::AuditEntry> queue_;
  std::size_t queued_weight_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace soden
