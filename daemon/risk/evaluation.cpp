#include "daemon/risk/evaluation.hpp"

#include <algorithm>

#include "keys/error.hpp"
#include "keys/random.hpp"

namespace soden::risk {
namespace {

/// What each method makes of one application.
struct Judged {
  bool repaid = false;
  double lenders = 0;
  Decision decision = Decision::allow;
  double risk = 0;
};

template <class Flags>
Model::Count count_flagged(const std::vector<Judged>& all, const Flags& flags) {
  Model::Count count;
  for (const Judged& one : all) {
    if (flags(one)) ++(one.repaid ? count.repaid : count.unpaid);
  }
  return count;
}

/// Those of one day are shuffled, always alike, in case the file is sorted by outcome.
void put_in_order_of_time(std::vector<Application>& applications) {
  SeededRandom random{0};
  for (std::size_t left = applications.size(); left > 1; --left) {
    std::swap(applications[left - 1], applications[random.below(left)]);
  }
  std::ranges::stable_sort(applications, {}, &Application::day);
}

}  // namespace

Evaluation evaluate(std::vector<Application> applications, const Policy& policy) {
  put_in_order_of_time(applications);
  const auto earlier = std::span{applications}.first(applications.size() * 7 / 10);
  const auto later = std::span{applications}.subspan(earlier.size());
  const Model model = Model::fit(earlier, {});

  std::vector<Judged> judged;
  judged.reserve(later.size());
  for (const auto& [day, repaid, matches] : later) {
    judged.push_back({repaid, static_cast<double>(lenders_among(matches)),
                      decide(policy, {.matches = matches, .today = day}).decision,
                      model.risk(matches, {}, day).value_or(0)});
  }
  Evaluation result{model.counts().at("all"), count_flagged(judged, [](const Judged&) { return true; }),
                    later.front().day};
  if (result.held_out.unpaid == 0) {
    throw Error{"too_few_outcomes",
                "all of the latest 30% of the applications, which are held out, were repaid",
                "leave out loans that are too recent to have failed"};
  }

  const auto try_method = [&](const char* method, std::initializer_list<double> thresholds,
                              const auto& flags) {
    for (const double threshold : thresholds) {
      result.trials.push_back({method, threshold, count_flagged(judged, [&](const Judged& one) {
                                 return flags(one, threshold);
                               })});
    }
  };
  const auto risks = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
  try_method("blacklist", {1, 2, 3}, [](const Judged& one, double least) { return one.lenders >= least; });
  try_method("rules", {1, 2},
             [](const Judged& one, double least) { return static_cast<int>(one.decision) >= least; });
  try_method("score", risks, [](const Judged& one, double least) { return one.risk >= least; });
  try_method("together", risks, [](const Judged& one, double least) {
    return one.lenders > 0 && (one.decision == Decision::deny || one.risk >= least);
  });
  return result;
}

}  // namespace soden::risk
