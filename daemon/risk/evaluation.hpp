#pragma once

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
/// Throws Error `too_few_outcomes`.
[[nodiscard]] Evaluation evaluate(std::vector<Application> applications, const Policy& policy);

}  // namespace soden::risk
