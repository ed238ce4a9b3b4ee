#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/core/guard_status.hpp"
#include "daemon/core/signal_status.hpp"
#include "daemon/core/sync_state.hpp"

namespace soden {

struct LenderStatus {
  std::string name;
  std::string fingerprint;
  /// Empty if it only dials out.
  std::string address;
  /// Stored rows, which include expired ones until their lender purges them.
  std::uint64_t listings = 0;
  std::uint64_t seq = 0;
  std::uint64_t feed_bytes = 0;
  std::uint64_t feed_updates = 0;
  bool self = false;
  /// This node has a link to it, or is it.
  bool connected = false;
  /// It is connected, or is heard through others. One that has stopped is not, long before it is stale.
  bool in_touch = false;
  bool stale = false;
  bool partial = false;
  bool muted = false;
  /// It holds this lender's latest change.
  bool holds_latest = false;
  /// How old its newest usable heartbeat is.
  std::optional<Duration> age;
  /// Updates that it is known to have written, and this node lacks.
  std::uint64_t lag = 0;
  /// Its clock less this node's, if they are linked.
  std::optional<Duration> skew;
};

struct FollowerStatus {
  std::string name;
  std::string fingerprint;
  bool connected = false;
  /// It had all that this node did when it last asked.
  bool current = false;
};

struct ProposalStatus {
  std::string id;
  /// "add", "remove", "replace_key", "rotate_data_key", "rotate_mark_key", "allow_guarding", "add_category",
  /// "allow_facts" or "refound".
  std::string action;
  /// The member or applicant concerned, if any, and the fingerprint and address on its card. For "refound",
  /// the absent members.
  std::string name;
  std::string fingerprint;
  std::string address;
  std::vector<std::string> proposers;
  std::vector<std::string> approvers;
  std::size_t needed = 0;
  /// What a voter should know first.
  std::vector<Phrase> warnings;
  std::optional<Category> category;
};

struct Status {
  std::string name;
  std::string fingerprint;
  /// Empty until the node has a roster.
  std::string consortium;
  std::uint32_t roster_version = 0;
  std::uint32_t marking_epoch = 0;
  std::optional<Doubt> doubt;
  std::uint64_t listings = 0;
  std::string content_hash;
  VectorClock clock;
  std::vector<LenderStatus> lenders;
  std::vector<ProposalStatus> proposals;
  /// Against this lender's listings.
  std::size_t open_disputes = 0;
  std::size_t links = 0;
  /// The lender whose follower this node is, or empty.
  std::string follows;
  std::vector<FollowerStatus> followers;
  /// Empty at a follower, and until the node has been admitted.
  std::optional<GuardStatus> guard;
  /// Empty unless this lender takes part.
  std::optional<SignalStatus> signals;
  std::uint64_t filter_bytes = 0;
  double filter_fill = 0;
  /// See `Replica::load_some`.
  bool is_loading = false;
  /// As in Found.
  std::uint64_t unlisted_probes = 0;
  std::uint64_t false_positives = 0;
  std::uint64_t store_bytes = 0;
  std::uint64_t disk_free_bytes = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  /// Each a sentence with cause and remedy.
  std::vector<Phrase> warnings;
};

}  // namespace soden
