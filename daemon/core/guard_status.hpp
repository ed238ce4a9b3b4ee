#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/guard/asks.hpp"
#include "keys/phrase.hpp"
#include "keys/time.hpp"

namespace soden {

/// How far the moving of this lender's listings to other marks has got.
struct ConversionProgress {
  /// "surveying", "evaluating", "pairing", "copying" or "dropping".
  std::string phase;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

[[nodiscard]] inline bool is_nearly_spent(std::uint64_t left, std::uint64_t daily) {
  return left == 0 || left < daily / 5;
}

/// What another member has asked of this lender's list today, in identifiers.
struct AskerStatus {
  std::string name;
  std::uint64_t daily = 0;
  std::uint64_t asked = 0;
  std::uint64_t refused = 0;
  /// What remains of grants, which `left` includes.
  std::uint64_t granted = 0;
  std::uint64_t left = 0;

  [[nodiscard]] bool runs_low() const { return daily > 0 && asked > 0 && is_nearly_spent(left, daily); }
};

/// Where this lender stands with another's guarded list.
struct ListerStatus {
  std::string name;
  bool reachable = false;
  /// As that lender last said.
  std::optional<Standing> standing;
  /// Since this node started.
  std::uint64_t spent = 0;
  std::optional<Why> trouble;
  /// The watched marks that it may list, and how many of those this node would see it list.
  std::uint64_t watched = 0;
  std::uint64_t covered = 0;
  /// When `standing` was said.
  Day standing_day;

  [[nodiscard]] bool runs_low() const { return standing && is_nearly_spent(standing->left, standing->daily); }
};

struct GuardStatus {
  /// Of this lender's list: "open", "awaiting_vote", "guarding", "guarded", "rotating" or "opening".
  std::string state;
  /// The members have voted to allow guarded lists.
  bool allowed = false;
  /// The id of the key of new listings, in hex, or empty.
  std::string key;
  std::optional<ConversionProgress> progress;
  /// Why the conversion is held up, or empty.
  std::string failure;
  /// Guarded listings that the private index cannot explain, and so cannot move.
  std::uint64_t lacking = 0;
  std::uint64_t default_quota = 0;
  /// Empty while this lender's list is open.
  std::vector<AskerStatus> askers;
  std::vector<ListerStatus> lists;
  /// Each a sentence with cause and remedy.
  std::vector<Phrase> warnings;
};

}  // namespace soden
