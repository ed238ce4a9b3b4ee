#include "daemon/services/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "daemon/replica/private_index.hpp"
#include "daemon/risk/contribution.hpp"
#include "daemon/services/asking.hpp"

namespace soden::service {

namespace {

/// Wilson's interval, narrowed as the sample nears the whole list.
OwnSample::Estimate estimate_from(std::string lender, std::uint64_t found, std::uint64_t sampled,
                                  std::uint64_t listings) {
  if (sampled >= listings) return {std::move(lender), found, found, found, found};
  if (sampled == 0) return {std::move(lender), 0, 0, 0, listings};
  const auto all = static_cast<double>(listings);
  const double share = static_cast<double>(found) / static_cast<double>(sampled);
  const double size = static_cast<double>(sampled) * (all - 1) / static_cast<double>(listings - sampled);
  const auto [least, most] = risk::wilson_interval(share, size);
  const auto count = [&](double part) {
    return std::clamp<std::uint64_t>(std::llround(std::max(part, 0.0) * all), found,
                                     listings - (sampled - found));
  };
  return {std::move(lender), found, count(share), count(least), count(most)};
}

}  // namespace

Comparison compare_lists(const Node& node, const SyncState& state) {
  const auto store = node.store().read();
  Comparison comparison;
  std::vector<MemberId> ids;
  for (const LenderSyncState& lender : state.lenders) {
    const bool is_guarded = !LenderState::load(*store, lender.id).guarding.keys.empty();
    (is_guarded ? comparison.guarded : comparison.open).push_back(lender.name);
    if (!is_guarded) ids.push_back(lender.id);
  }
  comparison.exact = measure_overlap(*store, ids, node.today());
  return comparison;
}

OwnSample::OwnSample(Node& node, std::size_t size) : node_{node} {
  node.require_writable();
  const auto state = node.sync_state();
  const auto store = node.store().read();
  const Table own = table::listings(state->self);
  const Day today = node.today();
  const auto guard_epoch = state->roster->guard_epoch();
  std::set<Mark> sample;
  store->scan(own, 0, last_mark, [&](Mark mark, ByteView row) {
    const Listing listing = Listing::from_row(row);
    if (!listing.is_live(today)) return true;
    ++listings_;
    if (listing.epoch != guard_epoch && sample.size() < size) sample.insert(mark);
    return true;
  });
  IndexEntry entry;
  std::size_t indexed = 0;
  store->scan(table::private_index, 0, last_mark, [&](Mark open, ByteView row) {
    entry.read(row);
    const auto is_listed = [&](const auto& keyed) {
      return live_listing(*store, own, keyed.second, today).has_value();
    };
    if (std::ranges::any_of(entry.marks, is_listed) && sample.insert(open).second) ++indexed;
    return indexed < size;
  });
  marks_.assign(sample.begin(), sample.end());
  marks_.resize(std::min(size, marks_.size()));
}

std::vector<Want> OwnSample::wants() const {
  std::vector<Want> all;
  const auto view = node_.finder().view();
  for (const auto& list : view->guarded) {
    Want want{list.lender};
    std::ranges::copy_if(marks_, std::back_inserter(want.marks), [&](Mark open) {
      return std::ranges::any_of(list.keys,
                                 [&](ListKeyId key) { return !node_.finder().cache().find(key, open); });
    });
    if (!want.marks.empty() && list.lender != node_.sync_state()->self) all.push_back(std::move(want));
  }
  return all;
}

std::map<std::string, std::uint64_t> OwnSample::cost() const {
  std::map<std::string, std::uint64_t> cost;
  const auto state = node_.sync_state();
  for (const auto& [lender, marks] : wants()) {
    if (const Member* member = state->roster->find(lender)) cost[member->name] = marks.size();
  }
  return cost;
}

std::vector<OwnSample::Estimate> OwnSample::estimate() const {
  const auto inquiry = answered(node_, begin_inquiry(node_, wants(), true));
  const auto state = node_.sync_state();
  const auto store = node_.store().read();
  const Day today = node_.today();
  std::vector<Estimate> estimates;
  for (const LenderSyncState& lender : state->lenders) {
    const Guarding guarding = LenderState::load(*store, lender.id).guarding;
    if (lender.id == state->self || (lender.muted && !guarding.keys.empty())) continue;
    const auto is_listed = [&](Mark mark) {
      return live_listing(*store, table::listings(lender.id), mark, today).has_value();
    };
    const auto has = [&](Mark open) {
      return is_listed(open) || std::ranges::any_of(guarding.keys, [&](const Guarding::Key& key) {
               const auto guarded = node_.finder().cache().find(key.id(), open);
               if (!guarded)
                 throw unasked_error(unasked_in({.unasked = {{0, lender.id}}}, node_, inquiry.get()).at(0));
               return is_listed(*guarded);
             });
    };
    const bool is_empty = !has_rows(*store, table::listings(lender.id));
    estimates.push_back(estimate_from(lender.name, is_empty ? 0 : std::ranges::count_if(marks_, has),
                                      marks_.size(), listings_));
  }
  return estimates;
}

}  // namespace soden::service
