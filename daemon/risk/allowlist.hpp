#pragma once

// Identifiers whose listings this lender has chosen to disregard. Nobody else learns of them.

#include <optional>
#include <string>
#include <vector>

#include "daemon/risk/subject.hpp"
#include "daemon/risk/vault.hpp"

namespace soden::risk {

struct Allowance {
  Subject subject;
  WallTime since;
  /// The last day on which it counts.
  Day expires;
  std::string actor;
  std::string reason;
};

namespace allowlist {

void put(Transaction& store, const Vault& vault, const Allowance& allowance);
/// Drops the expired allowances if there are more than `most` in all. False if there still are.
[[nodiscard]] bool make_room(Transaction& store, std::size_t most, Day today);
/// Expired ones too.
[[nodiscard]] std::optional<Allowance> find(Snapshot& store, const Vault& vault, Mark mark);
/// Oldest first.
[[nodiscard]] std::vector<Allowance> all(Snapshot& store, const Vault& vault);
/// The last day of an identifier's allowance, unless it has passed. `subjects` are its marks.
[[nodiscard]] std::optional<Day> allowed_until(Snapshot& store, const Subjects& subjects, Day today);

}  // namespace allowlist
}  // namespace soden::risk
