#pragma once

// Disputes travel in each member's post note, which every node stores and relays, so they wait for a lender
// that is offline. The note holds one letter for each recipient, which only that recipient can read.
//
// A letter states everything that is outstanding, so losing or repeating one does no harm. A request stays
// until it is answered, and an answer stays until the request has gone.

#include <map>
#include <optional>
#include <vector>

#include "daemon/risk/disputes.hpp"

namespace soden::risk {

struct Letter {
  std::vector<Dispute> requests;
  /// Only their id, state, reply and how long they are settled.
  std::vector<Dispute> answers;

  bool operator==(const Letter&) const = default;

  [[nodiscard]] Bytes encode() const;
  /// Throws Malformed.
  static Letter decode(ByteView plain);
};

/// The content of `author`'s note. Each recipient must be a member.
[[nodiscard]] Bytes seal_letters(const std::map<MemberId, Letter>& letters, MemberId author,
                                 const Roster& roster, Random& random);

/// The letter to `reader` in `author`'s note: a blank one if there is none, and nothing if it cannot be read,
/// as when it was sealed to a key that has since been replaced.
[[nodiscard]] std::optional<Letter> open_letter(ByteView content, MemberId author, MemberId reader,
                                                const Identity& identity);

}  // namespace soden::risk
