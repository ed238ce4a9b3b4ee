#pragma once

#include "daemon/services/answers.hpp"
#include "daemon/services/node.hpp"
#include "daemon/signals/signal_inquiry.hpp"

namespace soden::service {

/// Sets the node to count these people's signals, and to publish those at the places in `applied`, which
/// ascend. It does not wait. Null if there are no people.
[[nodiscard]] std::shared_ptr<signals::SignalInquiry> begin_signal_inquiry(
    Node& node, std::span<const Person> people, std::span<const std::size_t> applied);
[[nodiscard]] std::vector<PersonSignals> signals_in(const signals::SignalInquiry& inquiry,
                                                    const SyncState& state);

// What an operator does about signals.
void signals_on(Node& node, const risk::Actor& actor);
/// Forgets all of this lender's, here and at every member.
void signals_off(Node& node, const risk::Actor& actor);
/// The name "*" stands for every member without a quota of its own.
void set_signal_quota(Node& node, const std::string& name, std::uint64_t daily, const risk::Actor& actor);
/// Returns at once. The signals follow in the background.
void follow_book(Node& node, bool follows, const risk::Actor& actor);

/// What this lender publishes of one person.
struct Published {
  /// How many of the person's marks have a signal.
  std::uint64_t count = 0;
  /// The minute of the latest application that is kept.
  std::optional<WallTime> applied;
  bool borrowing_by_hand = false;
  bool borrowing_by_book = false;
};
[[nodiscard]] Published published_of(const Node& node, const Person& person);
void set_borrowing(Node& node, const Person& person, bool is_borrowing, const risk::Actor& actor);
void erase_signals(Node& node, const Person& person);

/// The signals that this node's recorded checks saw, by which training knows them after they are forgotten.
class PastSignals {
 public:
  /// It reads every check record.
  explicit PastSignals(const Node& node);
  /// Those of the first check of the person on that local day that saw any.
  [[nodiscard]] risk::SignalCounts on(Day day, const Person& person) const;

 private:
  struct Seen {
    std::pair<Mark, Day> whom;
    risk::SignalCounts counts;
  };

  Markers markers_;
  std::vector<Seen> seen_;
};

}  // namespace soden::service
