#pragma once

#include <vector>

#include "daemon/replica/guarding.hpp"
#include "daemon/replica/shares.hpp"
#include "keys/keyring.hpp"
#include "keys/update.hpp"

namespace soden {

struct Entry {
  Mark mark = 0;
  Listing listing;
  /// Only the lender's own node reads or keeps them.
  Shares shares;

  bool operator==(const Entry&) const = default;
};

/// The plaintext of an update: a change to one lender's MCBF in sparse form, with the listings behind it.
/// Each list ascends strictly by mark, and they apply in the order in which they stand here.
struct Change {
  static constexpr std::size_t max_entries = 1 << 18;

  /// New listings, and new states of old ones.
  std::vector<Entry> listed;
  /// Removed at someone's request.
  std::vector<Mark> withdrawn;
  /// Removed as routine: expired, gone from the nightly file, or moved to a new marking epoch.
  std::vector<Mark> dropped;
  /// Whether it is known that none of `dropped` has moved.
  bool no_moves = false;

  /// The lender's `Withdrawals`, which no other member can read. Empty if there are none.
  Bytes sealed;
  /// In a checkpoint part: those are all that the lender has in the part's range.
  bool states_withdrawals = false;
  /// In an update that changes it, and in the first part of each later checkpoint.
  std::optional<Guarding> guarding;

  [[nodiscard]] std::size_t size() const { return listed.size() + withdrawn.size() + dropped.size(); }
  bool operator==(const Change&) const = default;

  [[nodiscard]] Bytes encode() const;
  /// Throws Malformed.
  static Change decode(ByteView bytes, bool with_shares = false);
  /// Decrypts and decodes an update, and checks it against the roster. Throws Error `unreadable_update`.
  static Change open(const Update& update, const Roster& roster, const Keyring& keyring,
                     bool with_shares = false);
};

}  // namespace soden
