#include "daemon/risk/model.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/risk/records.hpp"

namespace soden::risk {
namespace {

/// Each is true or false of an applicant, except those of these two features, of which exactly one is true.
constexpr std::array<std::string_view, 3> lender_counts{"lenders=1", "lenders=2", "lenders=3+"};
constexpr std::array<std::string_view, 4> ages{"newest=0-90d", "newest=91d-1y", "newest=1-3y", "newest=3y+"};

constexpr const char* only_signals = "only_signals";

/// Stands for the time before the first score.
constexpr std::array<std::uint8_t, 1> no_model{};

/// How many values the trait's feature can take.
std::size_t values_beside(std::string_view trait) {
  return trait.starts_with("lenders=")  ? lender_counts.size()
         : trait.starts_with("newest=") ? ages.size()
                                        : 2;
}

}  // namespace

Traits traits_of(std::span<const Match> matches, std::string_view self, Day today,
                 const SignalCounts& signals) {
  Traits traits;
  std::size_t lenders = 0;
  Day newest;
  for (const Match& match : matches) {
    if (match.allowed || match.protective || match.lender == self) continue;
    lenders += traits.insert("lender=" + match.lender).second ? 1 : 0;
    traits.insert("category=" + match.category);
    if (match.same_person || match.kind == Kind::national_id) traits.insert("identified");
    newest = std::max(newest, match.listed);
  }
  const auto [hour, day, week, month] = signals.applied;
  if (month > 0) traits.emplace(month < 3 ? fmt::format("applied={}", month) : "applied=3+");
  if (day > 0) traits.emplace("applied_that_day");
  if (signals.borrowing > 0) traits.emplace(signals.borrowing == 1 ? "borrowing=1" : "borrowing=2+");
  if (lenders == 0 && !traits.empty()) traits.emplace(only_signals);
  if (lenders == 0) return traits;
  const auto age = (today - newest).count();
  traits.emplace(lender_counts.at(std::min(lenders, lender_counts.size()) - 1));
  traits.emplace(ages.at(age <= 90 ? 0 : age <= 365 ? 1 : age <= 3 * 365 ? 2 : 3));
  return traits;
}

Matches as_of(Day day, Matches matches, std::string_view self) {
  std::erase_if(matches, [&](const Match& match) {
    return match.lender == self || match.listed >= day || match.expires < day;
  });
  const Matches kept = matches;
  for (Match& match : matches) {
    match.disputed = false;
    match.facts = match.facts.as_of(day);
    match.same_person &= std::ranges::any_of(kept, [&](const Match& other) {
      return other.same_person && other.lender == match.lender &&
             (other.kind == Kind::national_id) != (match.kind == Kind::national_id);
    });
  }
  return matches;
}

void Model::Learner::add(const Traits& traits, bool repaid) {
  const auto count = [&](const std::string& trait) {
    ++(repaid ? counts_[trait].repaid : counts_[trait].unpaid);
  };
  count("all");
  if (!traits.empty()) count("listed");
  std::ranges::for_each(traits, count);
}

Model Model::Learner::fit(WallTime now) const {
  const Count listed = counts_.at("listed");
  if (listed.repaid == 0 || listed.unpaid == 0) {
    throw Error{"too_few_outcomes",
                phrase("outcomes_too_few",
                       "of the {} applications to learn from, other lenders had already listed {} that "
                       "were repaid and {} that were not, and a score needs some of each",
                       counts_.at("all").all(), listed.repaid, listed.unpaid),
                "give more applications; only listings older than an application count"};
  }
  Model model;
  model.trained_ = now;
  model.counts_ = counts_;
  return model;
}

std::optional<double> Model::risk(const Traits& traits) const {
  if (traits.empty() || (traits.contains(only_signals) && !counts_.contains(only_signals)))
    return std::nullopt;
  const Count listed = counts_.at("listed");
  const auto share = [](std::uint64_t some, std::uint64_t all, std::size_t values) {
    return static_cast<double>(some + 1) / static_cast<double>(all + values);
  };
  double log_odds = std::log(share(listed.unpaid, listed.all(), 2) / share(listed.repaid, listed.all(), 2));
  // A trait that no past applicant had says nothing either way.
  for (const auto& [trait, count] : counts_) {
    const std::size_t values = values_beside(trait);
    const bool has_it = traits.contains(trait);
    if (trait == "all" || trait == "listed" || (!has_it && values > 2)) continue;
    const Count alike = has_it ? count : Count{listed.repaid - count.repaid, listed.unpaid - count.unpaid};
    log_odds +=
        std::log(share(alike.unpaid, listed.unpaid, values) / share(alike.repaid, listed.repaid, values));
  }
  // Thresholds see the figure that answers show.
  return std::round(1000 / (1 + std::exp(-log_odds))) / 1000;
}

void Model::save(Transaction& store) const {
  store.put(table::meta, table::earlier_model_key,
            copy_of(store.get(table::meta, table::model_key).value_or(no_model)));
  store.put(table::meta, table::model_key, codec::encode<schema::Model>([&](auto out) {
              out.setTrained(milliseconds_of(trained_));
              codec::write_each(out.initCounts(codec::count(counts_)), counts_,
                                [](auto one, const auto& entry) {
                                  one.setTrait(entry.first);
                                  one.setRepaid(entry.second.repaid);
                                  one.setUnpaid(entry.second.unpaid);
                                });
            }));
}

void Model::restore_earlier(Transaction& store) {
  const Bytes earlier = copy_of(store.get(table::meta, table::earlier_model_key).value_or(ByteView{}));
  if (earlier.empty())
    throw Error{"nothing_to_undo", "there is no training to undo",
                "only the last `soden policy train` can be, once"};
  std::ranges::equal(earlier, no_model) ? store.erase(table::meta, table::model_key)
                                        : store.put(table::meta, table::model_key, earlier);
  store.erase(table::meta, table::earlier_model_key);
}

std::optional<Model> Model::load(Snapshot& store) {
  const auto record = store.get(table::meta, table::model_key);
  if (!record) return std::nullopt;
  return read_record<schema::Model>(*record, [](auto in) {
    Model model;
    model.trained_ = WallTime{Duration{in.getTrained()}};
    for (const auto count : in.getCounts()) {
      model.counts_[codec::text(count.getTrait())] = {count.getRepaid(), count.getUnpaid()};
    }
    codec::require(model.counts_.contains("listed"), "the score has no totals");
    return model;
  });
}

}  // namespace soden::risk
