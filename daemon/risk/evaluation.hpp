#pragma once

#include <deque>
#include <string>
#include <vector>

#include "daemon/risk/model.hpp"
#include "daemon/risk/policy.hpp"

namespace soden::risk {

/// How well one way of flagging applicants picks out those who did not repay.
struct Trial {
  /// "blacklist", "rules", "score" or "together".
  std::string method;
  /// A number of lenders, the least decision that counts (1 for review, 2 for deny), or a risk.
  double threshold = 0;
  Model::Count flagged;
};

struct Evaluation {
  Model::Count learned_from;
  Model::Count held_out;
  Day held_out_from;
  std::vector<Trial> trials;
};

/// Learns a score from the earlier 70% of the applications, and judges the rest by:
///
///   blacklist  listed by so many lenders
///   rules      the policy, less any rule that uses the score
///   score      the learned risk
///   together   listed, and either denied by the rules or at the risk
///
/// It keeps eight bytes of each application.
class Evaluator {
 public:
  /// The policy must outlive it.
  explicit Evaluator(const Policy& policy) : policy_{policy} {}

  /// `matches` are `as_of` the day.
  void add(Day day, bool repaid, const Matches& matches, const SignalCounts& signals = {});
  /// Call it once. Throws Error `too_few_outcomes`.
  [[nodiscard]] Evaluation finish();

 private:
  /// All that the methods look at. Many applications have the same.
  struct Profile {
    Traits traits;
    std::size_t lenders = 0;
    Decision decision = Decision::allow;

    bool operator<(const Profile& other) const {
      return std::tie(traits, lenders, decision) < std::tie(other.traits, other.lenders, other.decision);
    }
  };
  struct Application {
    std::uint32_t profile = 0;
    std::uint16_t day = 0;
    bool repaid = false;
  };

  void put_in_order_of_time();

  const Policy& policy_;
  std::map<Profile, std::uint32_t> numbers_;
  /// By number.
  std::vector<const Profile*> profiles_;
  std::deque<Application> applications_;
};

}  // namespace soden::risk
