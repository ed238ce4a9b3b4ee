#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "daemon/identifiers/identifier.hpp"
#include "daemon/replica/facts.hpp"
#include "keys/marker.hpp"
#include "keys/time.hpp"

namespace soden {

/// A live listing of one of a person's identifiers.
struct Match {
  Kind kind = Kind::phone;
  std::string lender;
  std::string category;
  Day listed;
  Day expires;
  bool disputed = false;
  /// The lender listed this identifier together with another that was asked about, one of the two being a
  /// national ID, and both listings are live.
  bool same_person = false;
  /// Which of the person's identifiers it is.
  std::size_t identifier = 0;
  /// The last day of the identifier's allowance, if it has one. The replica knows of none.
  std::optional<Day> allowed;
  /// It came in a surge that this lender has yet to accept. Nor does the replica know of those.
  bool in_surge = false;
  /// The lender listed it with too many national IDs to record, so it may have with one that was asked about
  /// though `same_person` is false.
  bool shared = false;
  /// The mark that it is listed under.
  Mark mark = 0;
  /// Its category speaks for the person.
  bool protective = false;
  Facts facts;
};

/// One person's matches, by lender and then in the order of the person's identifiers.
using Matches = std::vector<Match>;

/// Whether one of them speaks against the person.
inline bool has_adverse(const Matches& matches) { return !std::ranges::all_of(matches, &Match::protective); }

/// How many different lenders they are of.
inline std::size_t lenders_among(const Matches& matches) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < matches.size(); ++index) {
    if (index == 0 || matches[index].lender != matches[index - 1].lender) ++count;
  }
  return count;
}

}  // namespace soden
