#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "daemon/guard/inquiry.hpp"
#include "daemon/replica/private_index.hpp"
#include "daemon/risk/signal_counts.hpp"

namespace soden::signals {

/// One person of a check.
struct Query {
  /// In every epoch, the newest last.
  std::vector<OpenMark> marks;
  bool applied = false;
};

struct Outcome {
  risk::SignalCounts counts;
  /// The lenders that are not in the counts, and those that are in them though `incomplete`.
  std::vector<std::pair<MemberId, Why>> unasked;
  /// The person's application is on disk, and on its way to the members.
  bool is_published = false;
};

/// One request's question about signals, and in time the answer. Whoever made it keeps it alive. Thread-safe.
class SignalInquiry {
 public:
  /// `lenders` are the others that take part, as far as the asking node knows.
  SignalInquiry(std::vector<Query> people, std::vector<MemberId> lenders);

  [[nodiscard]] const std::vector<Query>& people() const { return people_; }
  /// How long it is worth waiting for.
  [[nodiscard]] Duration patience() const { return patience_; }

  /// Only the first call of these two counts. Only the writer's thread calls them.
  void finish(std::vector<Outcome> outcomes);
  void give_up(Why why) { finish(without_any(why)); }

  [[nodiscard]] bool is_done() const { return is_done_; }
  /// By person. Until it is done, every lender has had a `timeout`.
  [[nodiscard]] std::vector<Outcome> outcomes() const {
    return is_done_ ? outcomes_ : without_any(Why::timeout);
  }

 private:
  [[nodiscard]] std::vector<Outcome> without_any(Why why) const;

  std::vector<Query> people_;
  std::vector<MemberId> lenders_;
  Duration patience_{};
  std::vector<Outcome> outcomes_;
  std::atomic<bool> is_done_ = false;
};

}  // namespace soden::signals
