#pragma once

#include "daemon/risk/audit.hpp"
#include "daemon/risk/policy.hpp"
#include "daemon/risk/subject.hpp"

namespace soden::risk {

/// The evidence for one answer, kept because the check named a reference.
struct CheckRecord {
  /// Begins with the time, and ends in random bits, so that no follower or restored node gives one out again.
  std::uint64_t id = 0;
  WallTime time;
  Actor actor;
  std::string reference;
  /// Of the identifiers asked about, under the newest mark key.
  Subjects subjects;
  /// The JSON that the caller got, less its `check_id`.
  std::string answer;
  std::string verdict;
  Decision decision = Decision::allow;
  Grounds grounds;
  /// The policy's id.
  std::string policy;
  std::optional<WallTime> model_trained;
  /// The number of its record in the audit chain.
  std::uint64_t audit_record = 0;
  /// As they were, for training after they are forgotten.
  SignalCounts signals;
};

/// As 16 hex digits.
[[nodiscard]] std::string check_id_text(std::uint64_t id);

namespace checks {

/// Stores records that `policy` decided, each with an audit record, and fills in what that gives them.
void append(Transaction& store, const Vault& vault, const Policy& policy, std::span<CheckRecord> records);
void erase(Transaction& store, const Vault& vault, std::uint64_t id);

/// Records from `time` on have ids from this.
[[nodiscard]] std::uint64_t id_at(WallTime time);
/// Throws Error `store_damaged`.
[[nodiscard]] CheckRecord open(const Vault& vault, std::uint64_t id, ByteView sealed);
[[nodiscard]] std::optional<CheckRecord> find(Snapshot& store, const Vault& vault, std::uint64_t id);
/// The newest `most`, oldest first.
[[nodiscard]] std::vector<CheckRecord> under_reference(Snapshot& store, const Vault& vault,
                                                       std::string_view reference, std::size_t most);
/// The text of a policy that a record names.
[[nodiscard]] std::string policy_text(Snapshot& store, const Vault& vault, const std::string& id);

}  // namespace checks

}  // namespace soden::risk
