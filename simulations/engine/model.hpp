#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "daemon/replica/batch.hpp"
#include "net/gossip/feed.hpp"
#include "simulations/engine/scheduler.hpp"

namespace soden::sim {

/// People are numbers here, and phone numbers to the nodes.
using PersonId = std::uint32_t;

/// What a request says of a person.
struct Row {
  std::uint8_t category = 0;
  Day expires = last_day;

  auto operator<=>(const Row&) const = default;
};

/// One request to a lender's node, whether or not it changed anything.
struct Request {
  Intent intent = Intent::add;
  /// The people `first` to `first + count - 1`, each with `row`.
  PersonId first = 0;
  std::uint32_t count = 1;
  Row row;
  /// In their place, for `replace`.
  std::map<PersonId, Row> file;
  bool has_source = false;
  /// It reverses the import of those people, which came just before.
  bool is_undo = false;
  /// A withdrawal that `erase` makes.
  bool erases = false;

  Instant at{};
  /// The day at its node, and the furthest that any node's calendar had been.
  Day today;
  Day latest_day;
  std::uint8_t epoch = 0;
  /// Names the store that took it, from one loss or rollback to the next.
  std::uint64_t disk = 0;
  /// The lender's feed when the request came, and its head afterwards. With no acknowledgement, the head that
  /// its first update would have had.
  Feed past;
  Head head;
  bool acknowledged = true;
  /// How many of its updates only stated the list key that it needed.
  std::uint64_t statements = 0;
  /// Its node refused it at first, for fear of undoing withdrawals.
  bool overrides_holds = false;

  // What has happened since.

  /// Its node has lost its disk, was one of two clones, or cannot tell that it has not been rolled back.
  bool node_forgot = false;
  /// At some time no member's disk held it.
  bool may_be_lost = false;

  [[nodiscard]] bool is_published() const { return head != past.head; }
  [[nodiscard]] bool changes_list() const {
    return statements == 0 ? is_published() : head.seq != past.head.seq + statements;
  }
  [[nodiscard]] std::optional<Row> row_of(PersonId person) const;
};

/// What a lender's list may say of a person.
struct Expectation {
  bool may_be_absent = false;
  /// A bit for each category that a listing may have.
  unsigned categories = 0;
  /// The latest request about the person, if there is one.
  const Request* last = nullptr;
};

/// The slow, obvious twin of a lender's list: its requests, applied one after another as its operators made
/// them. It knows nothing of marks, filters, checkpoints or journals, only which requests a feed includes.
/// Wherever it allows more than one answer, docs/simulator.md says why.
class LenderModel {
 public:
  void record(Request request);
  /// Whatever has been listed so far may be gone: its list key is lost, or its operators have dropped it.
  void allow_loss();
  /// Whatever has been listed so far may be back: two branches that mark the list differently have met.
  void allow_return();
  [[nodiscard]] std::deque<Request>& requests() { return requests_; }
  [[nodiscard]] const std::deque<Request>& requests() const { return requests_; }

  /// Whether a node that has followed the lender as far as `feed` must reflect the request.
  [[nodiscard]] static bool includes(const Feed& feed, const Request& request);
  /// For a feed that is not partial. Once the members have `converged`, requests that published nothing count
  /// too. A listing that has expired by `today` is absent, and one that has by `latest_day` may have been
  /// purged.
  [[nodiscard]] Expectation expect(const Feed& feed, PersonId person, Day today, Day latest_day,
                                   bool converged) const;
  /// Whether any request about the person lies between two feeds.
  [[nodiscard]] bool differs(const Feed& earlier, const Feed& later, PersonId person) const;
  /// Whether the newest request about the person lists it, wherever that has or has not arrived.
  [[nodiscard]] bool last_listed(PersonId person) const;

  /// Its list has been guarded since it was founded.
  bool was_never_open = false;
  /// The lender has had more than one history.
  bool forked = false;
  /// It has been cloned or rolled back unawares, so that a number may name two updates.
  bool reuses_numbers = false;
  /// The others mean to vote it out, and its list with it.
  bool dismissed = false;
  /// Its requests tell what its list is only at nodes whose feed starts here or later: it has equivocated.
  std::uint64_t honest_from = 0;
  /// They tell nothing any more: it has overruled its feed, or may have taken its own lie back.
  bool is_unknown = false;

  // What its operators have been told.
  bool told_of_guess = false;
  bool told_of_newer_mark_key = false;
  bool told_of_void_updates = false;

 private:
  struct State {
    std::optional<Row> listing;
    bool by_hand = false;
    std::uint8_t epoch = 0;
    bool held = false;
    bool has_source = false;
    /// The position of the request that withdrew it, unless it has been listed since.
    std::optional<std::size_t> withdrawal;

    auto operator<=>(const State&) const = default;
  };
  using States = std::set<State>;
  /// A history: the requests that a feed includes, before a position.
  struct View {
    const Feed& feed;
    std::size_t end = 0;
    bool converged = false;
  };

  [[nodiscard]] std::vector<std::size_t> about(PersonId person) const;
  [[nodiscard]] bool is_in(const View& view, std::size_t position) const;
  [[nodiscard]] bool has_seen(std::size_t later, std::size_t earlier, const View& view) const;
  [[nodiscard]] View past_of(std::size_t position, bool converged) const;

  /// What one request makes of each state, on one node with nothing else going on.
  [[nodiscard]] States apply(std::size_t position, PersonId person, const States& states) const;
  [[nodiscard]] States states_in(const View& view, PersonId person) const;
  [[nodiscard]] States states_after(std::size_t position, const View& view, PersonId person) const;
  /// Joins the `earlier` branches' states, whose last requests are `tips`, with those of a later branch.
  [[nodiscard]] States join(const States& earlier, const std::vector<std::size_t>& tips,
                            std::size_t later_tip, const std::vector<std::size_t>& history, const View& view,
                            PersonId person) const;

  std::deque<Request> requests_;
  std::multimap<PersonId, std::size_t> singles_;
  std::vector<std::size_t> files_;
  /// How many requests came before `allow_loss`, and before `allow_return`.
  std::size_t losable_ = 0;
  std::size_t returnable_ = 0;
  /// What each request's node had of a person when the request came.
  mutable std::map<std::tuple<std::size_t, PersonId, bool>, States> states_before_;
};

}  // namespace soden::sim
