#pragma once

#include <deque>

#include "daemon/signals/sync.hpp"
#include "simulations/engine/judge.hpp"

namespace soden::sim {

/// Holds signals against what each lender was asked to publish. It keeps a plain history of those requests,
/// from which every count has a least and a most.
class SignalsJudge {
 public:
  struct Event {
    enum class Kind { applied, borrowed, repaid, erased, all_forgotten };

    Kind kind = Kind::applied;
    PersonId person = 0;
    Instant began{};
    /// Empty unless it was acknowledged.
    std::optional<Instant> ended;
    /// The lender's calendar meanwhile.
    WallTime earliest;
    WallTime latest;
    /// The disk that held it has been replaced, and then whether the node could not tell.
    bool may_be_lost = false;
    bool lost_unseen = false;
  };
  /// What a check saw as it began.
  struct Question {
    Instant at{};
    WallTime wall;
    /// The others that the node knew to take part.
    std::set<std::string> lenders;
  };

  /// `accuse` is given each broken promise.
  SignalsJudge(const Scheduler& scheduler, std::function<void(const std::string&)> accuse)
      : scheduler_{scheduler}, accuse_{std::move(accuse)} {}

  /// Call these two around a request. The event lasts as long as the judge.
  Event& begin(const Host& host, Event::Kind kind, PersonId person = 0);
  void acknowledge(const Host& host, Event& event) const;
  void note_opt_in(const Host& host) { has_begun_ = lenders_[host.name()].has_opted_in = true; }
  [[nodiscard]] bool has_begun() const { return has_begun_; }
  void note_new_disk(const Host& host, bool is_noticed);
  /// Members may hear from either copy.
  void note_clone(const Host& host) { lenders_[host.name()].was_cloned = true; }

  [[nodiscard]] Question question_at(const Host& host) const;
  /// Checks that nothing is counted that was never published, has been taken back or is too old, and that
  /// every signal which has had time to arrive is counted unless its lender is named.
  void examine(const Host& host, const Question& question, PersonId person, const PersonSignals& seen) const;
  /// Checks that only those who have opted in give or get signals, and that no key outlasts its time.
  void on_sent(const Host& host, const std::string& peer, const Word& word);
  /// Checks that a lender which takes no part keeps no signals.
  void search_disk(const Host& host) const;

 private:
  struct Lender {
    std::deque<Event> events;
    bool has_opted_in = false;
    bool was_cloned = false;
  };
  /// Adds one lender's part to each.
  void bound(const Host& host, const Question& question, const Lender& lender, PersonId person,
             risk::SignalCounts& least, risk::SignalCounts& most) const;

  const Scheduler& scheduler_;
  std::function<void(const std::string&)> accuse_;
  std::map<std::string, Lender> lenders_;
  bool has_begun_ = false;
  std::map<voprf::Element, WallTime> keys_offered_;
};

}  // namespace soden::sim
