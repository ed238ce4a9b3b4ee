#pragma once

#include "daemon/core/guard_status.hpp"
#include "keys/phrase.hpp"

namespace soden {

/// What another lender that takes part gives, and takes.
struct SignalPartner {
  std::string name;
  /// The identifiers that it publishes as having applied, and as borrowing.
  std::uint64_t applied = 0;
  std::uint64_t borrowing = 0;
  /// What it has asked of this lender today, and may.
  AskerStatus takes;
  /// Where this lender stands with it, as it last said.
  std::optional<Standing> standing;
  /// Why it would be named in an answer now.
  std::optional<Why> trouble;
};

/// Of a node whose lender takes part. A follower knows only the first field.
struct SignalStatus {
  bool follows_book = false;
  std::uint64_t applied = 0;
  std::uint64_t borrowing = 0;
  /// The id of the key in hex, and when it was made.
  std::string key;
  std::optional<WallTime> key_since;
  std::optional<WallTime> incomplete_until;
  std::uint64_t default_quota = 0;
  std::vector<SignalPartner> partners;
  /// Each a sentence with cause and remedy.
  std::vector<Phrase> warnings;
};

}  // namespace soden
