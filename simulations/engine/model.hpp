#pragma once

#include <map>
#include <optional>
#include <vector>

#include "net/feed.hpp"
#include "simulations/engine/scheduler.hpp"

namespace soden::sim {

/// People are numbers here, and phone numbers to the nodes.
using PersonId = std::uint32_t;

/// One request to a lender's node.
struct Write {
  /// The people `first` to `first + count - 1`.
  PersonId first = 0;
  std::uint32_t count = 1;
  bool lists = true;
  std::uint8_t category = 0;
  Day expires = last_day;

  Instant at{};
  /// The lender's feed when the request came, and its head afterwards. With no acknowledgement, the head that
  /// its first update would have had.
  Feed past;
  Head head;
  bool acknowledged = true;
  /// It changed a listing that the node had, and left it under the same mark key.
  bool amends = false;
  /// Every disk that held it has been lost, or a new key has cut it off.
  bool may_be_lost = false;

  [[nodiscard]] bool concerns(PersonId person) const { return person >= first && person - first < count; }
};

/// What a lender's list must say of a person.
struct Expectation {
  enum class State { absent, listed, either };

  State state = State::absent;
  /// For `listed`: a bit for each category that it may have.
  unsigned categories = 0;
};

/// The slow, obvious twin of a lender's list: every request that its nodes were given. It knows nothing of
/// marks, filters, checkpoints or merging, only which requests a feed includes and which came after which.
class LenderModel {
 public:
  void record(Write write);
  [[nodiscard]] std::vector<Write>& writes() { return writes_; }
  [[nodiscard]] const std::vector<Write>& writes() const { return writes_; }

  /// Whether a node that has followed the lender as far as `feed` must reflect the write.
  [[nodiscard]] bool includes(const Feed& feed, const Write& write) const;
  /// For a feed that is not partial. A listing that has expired by `today` is absent, and one that has by
  /// `latest_day` may have been purged by a node whose clock is ahead.
  [[nodiscard]] Expectation expect(const Feed& feed, PersonId person, Day today, Day latest_day) const;
  /// Whether any request about the person lies between two feeds.
  [[nodiscard]] bool differs(const Feed& earlier, const Feed& later, PersonId person) const;
  /// Whether the newest request about the person lists it, wherever that has or has not arrived.
  [[nodiscard]] bool last_listed(PersonId person) const;

  /// The lender has had more than one history, so that a number no longer names an update.
  bool forked = false;
  /// The others mean to vote it out, and its list with it.
  bool dismissed = false;
  /// Its requests tell what its list is only at nodes whose feed starts here or later: it has equivocated.
  std::uint64_t honest_from = 0;

 private:
  /// Whether the feed may have some, and not surely all, of the write's effects.
  [[nodiscard]] bool is_in_doubt(const Feed& feed, const Write& write) const;
  [[nodiscard]] bool reaches(const Feed& feed, Incarnation incarnation, std::uint64_t seq) const;
  [[nodiscard]] std::vector<const Write*> about(PersonId person) const;

  std::vector<Write> writes_;
  std::multimap<PersonId, std::size_t> singles_;
  std::vector<std::size_t> imports_;
};

}  // namespace soden::sim
