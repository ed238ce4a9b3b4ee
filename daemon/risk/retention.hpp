#pragma once

#include <optional>

#include "daemon/risk/vault.hpp"

namespace soden::risk {

/// How long each sort of record is kept. An empty one is for good.
struct Retention {
  std::optional<Duration> checks;
  std::optional<Duration> events;
  std::optional<Duration> audit;

  /// How often it is worth looking for what is due. Empty if nothing ever is.
  [[nodiscard]] std::optional<Duration> interval() const;
  bool operator==(const Retention&) const = default;
};

/// The oldest records that are past their retention, few enough for one commit.
class Overdue {
 public:
  /// An event is kept until every webhook has had it.
  Overdue(Snapshot& store, const Vault& vault, const Retention& retention, WallTime now);

  [[nodiscard]] bool empty() const { return checks_.empty() && events_.empty() && audit_through_ == 0; }
  void trim(Transaction& store, const Vault& vault, WallTime now) const;

 private:
  std::vector<std::uint64_t> checks_;
  std::vector<std::uint64_t> events_;
  std::uint64_t audit_through_ = 0;
};

}  // namespace soden::risk
