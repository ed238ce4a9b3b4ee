#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/node/answer.hpp"
#include "daemon/replica/limits.hpp"
#include "keys/card.hpp"

namespace soden {

/// What an operator decides about a node.
struct Settings {
  std::string name;
  /// Without it the node only dials out.
  std::optional<std::string> listen;
  /// The address to publish to the other members. Empty publishes that there is none.
  std::string advertise;
  /// Members' cards, trusted as the way into the consortium and dialled when no member can be reached.
  std::vector<Card> cards;
  Freshness freshness;
  Limits limits;
  /// How many threads serve each of the local sockets.
  unsigned threads = 1;
  /// Keys that Redis clients may use in place of a kind's name.
  std::map<std::string, Kind, std::less<>> redis_aliases;
};

/// A change of membership or keys, as an operator asks for it.
struct Proposal {
  Motion::Kind kind = Motion::Kind::add;
  /// For `remove`. This lender's own name means leaving, which needs nobody's approval.
  std::string name;
  /// For `add`, and for `replace_key` of the member that the card names.
  std::optional<Card> card;
};

}  // namespace soden
