#pragma once

// How a member copies another's signals, over their direct link: the messages of signals.capnp, as plain
// values.
//
// Signals are not in the feed. They are many and short-lived, only those who take part may have them, and
// they are of no use while their lender cannot be asked. So each has one source, and any doubt is settled by
// copying afresh.

#include <variant>
#include <vector>

#include "daemon/guard/asks.hpp"
#include "daemon/signals/edition.hpp"
#include "net/gossip/token_bucket.hpp"

namespace soden::signals {

/// Names the state of a lender's signals after one commit. It is random, so that no restored or cloned node
/// gives one to two states. 0 names none.
using Position = std::uint64_t;

/// A fetch is answered after this long even if there is no news.
inline constexpr Duration longest_fetch = std::chrono::seconds{1};

/// What a member holds. It has one of these outstanding with each lender.
struct Fetch {
  std::uint64_t id = 0;
  Position position = 0;
  /// The newest that it has any rows under, or 0; and where those end, if it does not have them all.
  ListKeyId key = 0;
  std::optional<Mark> from;
};

/// How a lender stands towards a member.
struct Offer {
  /// Why the member's asks would be refused, if they would.
  std::optional<Why> refusal;
  /// Oldest first. There are two while members move to a new one, and none if nothing is delivered.
  std::vector<voprf::Element> keys;
  /// Its signals are of open marks of this epoch or later ones.
  std::uint8_t oldest_epoch = 0;
  /// A disaster has cost it some that would still count.
  bool is_incomplete = false;

  bool operator==(const Offer&) const = default;
};

struct Delivery {
  /// Of one commit, of the changes that more commits may be added to, and of a slice.
  static constexpr std::size_t usual_rows = 8192;

  std::uint64_t id = 0;
  Offer offer;
  /// The fetch's position is not known here, so all that the member holds must go.
  bool restarts = false;
  Position position = 0;
  /// More changes follow that position.
  bool is_behind = false;
  /// For each key, what has changed since the fetch's position. Unless it is behind, the last also has the
  /// next slice of the rows that the member lacks, and `more_from` says where the slice after that begins.
  std::vector<Rows> rows;
  std::optional<Mark> more_from;

  [[nodiscard]] std::size_t size() const;
};

/// Bounds the work that one member can cause another by fetching or delivering.
class Pace {
 public:
  [[nodiscard]] bool allows(Duration now) const { return !bucket_.is_empty(now, std::chrono::seconds{1}); }
  void count(const Delivery& delivery, Duration now) { count(200 + delivery.size(), now); }
  void count(std::size_t rows, Duration now) { bucket_.spend(static_cast<double>(rows), 1e6, now); }

 private:
  TokenBucket bucket_;
};

using Step = std::variant<Fetch, Delivery>;

[[nodiscard]] SignalSync encode_step(const Step& step);
/// Empty for a kind that only a later release knows. Throws Malformed.
[[nodiscard]] std::optional<Step> decode_step(const SignalSync& sync);

}  // namespace soden::signals
