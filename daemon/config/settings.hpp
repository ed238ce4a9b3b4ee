#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daemon/config/access.hpp"
#include "daemon/replica/limits.hpp"
#include "daemon/risk/guards.hpp"
#include "daemon/risk/notice.hpp"
#include "daemon/risk/policy.hpp"
#include "daemon/risk/retention.hpp"
#include "keys/card.hpp"

namespace soden {

/// Those of every consortium that this release founds, mildest first.
inline constexpr std::array<std::string_view, 3> default_categories{"late", "default", "fraud"};

enum class Mode {
  async,  ///< Answer from what the node has, and name the stale lenders.
  sync,   ///< Say `unknown` in place of `clear` while any lender is stale.
};

struct Freshness {
  Mode mode = Mode::async;
  Duration epsilon = std::chrono::minutes{5};
  /// How many guarded lists may go unasked before `clear` becomes `unknown`.
  std::size_t max_unasked = 0;
};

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
  risk::Policy policy;
  /// Whether checks are recorded in the audit chain too.
  bool audit_checks = false;
  risk::Retention retention;
  risk::NoticeTemplates notice;
  /// For imports with no saved source, which otherwise only warn.
  std::optional<risk::Guards> guards;
  /// By how many percent another lender's list may grow in a day before what it adds gives at most `review`.
  std::optional<double> surge;
  /// Makes the node a follower of the member whose card it is.
  std::optional<Card> follow;
  /// The list is guarded from its first listing. Once the lender's feed says how it is marked, that decides.
  bool guarded = false;

  /// A group that may use the local sockets, and what for.
  std::optional<std::string> socket_group;
  Scopes socket_group_scope{Scope::write};
  struct Tcp {
    std::optional<std::string> http;
    std::optional<std::string> redis;
    /// PEM files, from the node's folder. Both or neither are empty.
    std::string certificate;
    std::string key;
  };
  Tcp tcp;
};

}  // namespace soden
