#include "simulations/engine/model.hpp"

namespace soden::sim {

void LenderModel::record(Write write) {
  if (write.count == 1) {
    singles_.emplace(write.first, writes_.size());
  } else {
    imports_.push_back(writes_.size());
  }
  writes_.push_back(std::move(write));
}

std::vector<const Write*> LenderModel::about(PersonId person) const {
  std::vector<const Write*> found;
  for (const std::size_t index : imports_) {
    if (writes_[index].concerns(person)) found.push_back(&writes_[index]);
  }
  const auto [first, last] = singles_.equal_range(person);
  for (auto single = first; single != last; ++single) found.push_back(&writes_[single->second]);
  return found;
}

bool LenderModel::reaches(const Feed& feed, Incarnation incarnation, std::uint64_t seq) const {
  if (!forked) return feed.head.seq >= seq;
  return std::ranges::any_of(feed.lineage, [&](const Coverage& covered) {
    return covered.incarnation == incarnation && covered.seq >= seq;
  });
}

bool LenderModel::includes(const Feed& feed, const Write& write) const {
  return write.acknowledged && reaches(feed, write.head.incarnation, write.head.seq);
}

bool LenderModel::is_in_doubt(const Feed& feed, const Write& write) const {
  return !includes(feed, write) && reaches(feed, write.head.incarnation, write.past.head.seq + 1);
}

Expectation LenderModel::expect(const Feed& feed, PersonId person, Day today, Day latest_day) const {
  using enum Expectation::State;
  if (honest_from != 0 && (feed.base < honest_from)) return {either};
  std::vector<const Write*> seen = about(person);
  std::erase_if(seen,
                [&](const Write* write) { return !includes(feed, *write) && !is_in_doubt(feed, *write); });

  // The last word on each branch: the requests that no other here came after.
  std::vector<const Write*> listings;
  std::vector<const Write*> withdrawals;
  for (const Write* write : seen) {
    const auto follows = [&](const Write* other) {
      return other > write && includes(feed, *other) &&
             (includes(other->past, *write) || is_in_doubt(other->past, *write));
    };
    if (std::ranges::any_of(seen, follows)) continue;
    if (!includes(feed, *write)) return {either};
    (write->lists ? listings : withdrawals).push_back(write);
  }
  if (listings.empty()) return {absent};
  if (!withdrawals.empty()) {
    // A withdrawal beats another branch's change to the listing that it withdrew, but not always a new
    // listing.
    const bool any_new = std::ranges::any_of(seen, [&](const Write* write) {
      return write->lists && !write->amends &&
             std::ranges::none_of(
                 withdrawals, [&](const Write* withdrawal) { return includes(withdrawal->past, *write); });
    });
    return {any_new ? either : absent};
  }
  Expectation expectation{listed};
  for (const Write* listing : listings) {
    if (listing->expires < today && listings.size() == 1) return {absent};
    if (listing->expires < latest_day) return {either};
    expectation.categories |= 1U << listing->category;
  }
  return expectation;
}

bool LenderModel::differs(const Feed& earlier, const Feed& later, PersonId person) const {
  return std::ranges::any_of(about(person), [&](const Write* write) {
    return includes(earlier, *write) != includes(later, *write) || is_in_doubt(later, *write);
  });
}

bool LenderModel::last_listed(PersonId person) const {
  const std::vector<const Write*> all = about(person);
  const auto newest = std::ranges::max_element(all);
  return newest != all.end() && (*newest)->lists && (*newest)->acknowledged;
}

}  // namespace soden::sim
