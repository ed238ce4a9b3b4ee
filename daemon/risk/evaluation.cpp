#include "daemon/risk/evaluation.hpp"

#include <algorithm>
#include <functional>

#include "daemon/replica/listing.hpp"
#include "keys/error.hpp"
#include "keys/random.hpp"

namespace soden::risk {
namespace {

/// What each method makes of the applications with one profile.
struct Judged {
  double lenders = 0;
  Decision decision = Decision::allow;
  double risk = 0;
  Model::Count held_out;
};

template <class Flags>
Model::Count count_flagged(const std::vector<Judged>& all, const Flags& flags) {
  Model::Count count;
  for (const Judged& one : all) {
    if (!flags(one)) continue;
    count.repaid += one.held_out.repaid;
    count.unpaid += one.held_out.unpaid;
  }
  return count;
}

}  // namespace

void Evaluator::add(Day day, bool repaid, const Matches& matches, const SignalCounts& signals) {
  Matches adverse = matches;
  std::erase_if(adverse, std::mem_fn(&Match::protective));
  const auto [known, is_new] =
      numbers_.try_emplace({traits_of(matches, {}, day, signals), lenders_among(adverse),
                            decide(policy_, {.matches = matches, .today = day, .signals = signals}).decision},
                           static_cast<std::uint32_t>(profiles_.size()));
  if (is_new) profiles_.push_back(&known->first);
  applications_.push_back({known->second, number_of(day), repaid});
}

// Those of one day are shuffled, always alike, in case the file is sorted by outcome.
void Evaluator::put_in_order_of_time() {
  SeededRandom random{0};
  for (std::size_t left = applications_.size(); left > 1; --left) {
    std::swap(applications_[left - 1], applications_[random.below(left)]);
  }
  std::ranges::stable_sort(applications_, {}, &Application::day);
}

Evaluation Evaluator::finish() {
  put_in_order_of_time();
  const auto later = applications_.begin() + std::ssize(applications_) * 7 / 10;
  Model::Learner learner;
  for (auto one = applications_.begin(); one != later; ++one)
    learner.add(profiles_[one->profile]->traits, one->repaid);
  const Model model = learner.fit({});

  std::vector<Judged> judged;
  judged.reserve(profiles_.size());
  for (const Profile* profile : profiles_) {
    judged.push_back(
        {static_cast<double>(profile->lenders), profile->decision, model.risk(profile->traits).value_or(0)});
  }
  for (auto one = later; one != applications_.end(); ++one) {
    Model::Count& count = judged[one->profile].held_out;
    ++(one->repaid ? count.repaid : count.unpaid);
  }
  Evaluation result{model.counts().at("all"), count_flagged(judged, [](const Judged&) { return true; }),
                    day_numbered(later->day)};
  if (result.held_out.unpaid == 0) {
    throw Error{"too_few_outcomes",
                phrase("outcomes_too_recent",
                       "all of the latest 30% of the applications, which are held out, were repaid"),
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
