#pragma once

// The hash-chained record of what was done at this node, and at whose request. docs/audit.md gives the
// format.

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "daemon/risk/vault.hpp"
#include "keys/marker.hpp"
#include "net/gossip/vector_clock.hpp"

namespace soden::risk {

/// Who asked: "uid=1000 pid=4242", "token=NAME", "staff=NAME", "lender=NAME", "signal", or "node" for its own
/// routine.
using Actor = std::string;

/// Something to record.
struct AuditEntry {
  Actor actor;
  std::string action;
  using Texts = std::map<std::string, std::string>;
  std::map<std::string, std::variant<std::string, std::uint64_t, VectorClock, Texts>> details;
  /// Whom it concerns, by what was done to them. In any order.
  std::map<std::string, std::vector<Mark>> marks;
  WallTime time;
};

namespace audit {

/// How long a chain is, and the hash of its last record.
struct Head {
  std::uint64_t records = 0;
  Hash hash{};

  bool operator==(const Head&) const = default;
};
[[nodiscard]] Head head(Snapshot& store);

void append(Transaction& store, const Vault& vault, std::span<const AuditEntry> audit_entries);

struct Record {
  std::uint64_t seq = 0;
  /// JSON, which holds the hash of the statement before and that of `marks`.
  std::string statement;
  std::map<std::string, std::vector<Mark>> marks;

  /// Set once an erasure has rewritten the statement. The chain still passes through this hash.
  std::optional<Hash> original_hash;

  /// Throws Error `store_damaged`.
  [[nodiscard]] static Record open(const Vault& vault, std::uint64_t seq, ByteView sealed);
  [[nodiscard]] Hash hash() const { return original_hash.value_or(hash_of(bytes_of(statement))); }
  [[nodiscard]] bool has_any(std::span<const Mark> sought) const;
  /// Its line in an export, without the line end.
  [[nodiscard]] std::string exported() const;
};

/// Visits the records after number `after`, in order, until `visit` returns false.
void read(Snapshot& store, const Vault& vault, std::uint64_t after,
          const std::function<bool(const Record&)>& visit);

/// Takes the marks out of these records, with whatever else was said of them. A new record vouches for what
/// is left of each.
void redact(Transaction& store, const Vault& vault, std::span<const std::uint64_t> records,
            std::span<const Mark> marks, const Actor& actor, WallTime now);

/// The last of the first records that are older than `before`, few enough to trim in one commit. 0 if none
/// is.
[[nodiscard]] std::uint64_t last_to_trim(Snapshot& store, const Vault& vault, WallTime before);
/// Drops the records up to that one. A new record vouches for where the chain then starts.
void trim(Transaction& store, const Vault& vault, std::uint64_t through, WallTime now);

/// What a whole chain came to.
struct Verified {
  Head head;
  /// How many records have been trimmed, and how many of the rest were rewritten by an erasure.
  std::uint64_t trimmed = 0;
  std::uint64_t erased = 0;
};

/// Follows a chain from its first record. Calls throw Error `audit_broken`, which says where.
class Verifier {
 public:
  /// The chain must pass through a record whose hash, in hex, is `noted`. Throws Error if that is no hash.
  explicit Verifier(const std::optional<std::string>& noted);

  void take(const Record& record);
  void take_exported(std::string_view line);
  [[nodiscard]] Verified finish() const;

 private:
  [[noreturn]] void refuse(std::string_view problem, std::uint64_t seq = 0) const;

  std::string noted_;
  Head head_;
  /// What the first record follows from, and whether a later one has vouched for that.
  std::uint64_t trimmed_ = 0;
  std::string start_;
  bool start_is_vouched_ = true;
  std::uint64_t erased_ = 0;
  /// By number, the hashes of rewritten statements that no later record has vouched for yet.
  std::map<std::uint64_t, std::string> unvouched_;
};

/// Verifies the stored chain, and that it ends where the store says.
[[nodiscard]] Verified verify(Snapshot& store, const Vault& vault, const std::optional<std::string>& noted);

}  // namespace audit
}  // namespace soden::risk
