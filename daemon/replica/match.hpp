#pragma once

#include <string>
#include <vector>

#include "daemon/identifiers/identifier.hpp"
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
};

/// One person's matches, by lender and then in the order of the person's identifiers.
using Matches = std::vector<Match>;

}  // namespace soden
