#pragma once

#include <list>

#include "daemon/guard/asker.hpp"
#include "daemon/signals/applications.hpp"
#include "daemon/signals/copies.hpp"
#include "daemon/signals/signal_inquiry.hpp"

namespace soden::signals {

/// Answers inquiries. It gets the people's guarded marks from every lender that takes part, looks those up in
/// this node's copies, and counts. Meanwhile it publishes those who applied. Only the writer's thread calls
/// it.
class Counter {
 public:
  Counter(const Copies& copies, Asker& asker, Applications& applications, const Replica& replica,
          const Context& context)
      : copies_{copies}, asker_{asker}, applications_{applications}, replica_{replica}, context_{context} {}

  /// Sees it finished within its patience, if `tend` is called a few times a second.
  void submit(const std::shared_ptr<SignalInquiry>& inquiry);
  /// Call it also when a copy may have become usable.
  void tend();

 private:
  struct Job {
    std::weak_ptr<SignalInquiry> inquiry;
    Duration deadline{};
    /// Null until it has asked.
    std::shared_ptr<Inquiry> asks;
    /// The key that each lender was asked under.
    std::map<MemberId, ListKeyId> keys;
    bool is_publishing = false;
    bool is_published = false;
  };

  /// Why the lender cannot be asked about these people now, if it cannot.
  [[nodiscard]] std::optional<Why> obstacle(MemberId lender, const std::vector<Query>& people) const;
  void ask(const std::shared_ptr<Job>& job, const SignalInquiry& inquiry);
  /// Whether a lender has taken another key since it was asked.
  [[nodiscard]] bool is_outdated(const Job& job) const;
  void finish_if_ready(const std::weak_ptr<Job>& weak);
  void finish(const Job& job, SignalInquiry& inquiry) const;
  /// Empty if a mark of the person's is lacking.
  [[nodiscard]] std::optional<risk::SignalCounts> look_up(Snapshot& store, MemberId lender,
                                                          const Query& person) const;

  const Copies& copies_;
  Asker& asker_;
  Applications& applications_;
  const Replica& replica_;
  const Context& context_;
  std::list<std::shared_ptr<Job>> jobs_;
};

}  // namespace soden::signals
