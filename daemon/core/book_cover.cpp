#include "daemon/core/book_cover.hpp"

#include <algorithm>
#include <utility>

namespace soden {

namespace {

constexpr Duration least_rest = 1s;

}  // namespace

BookCover::Coverage BookCover::coverage(MemberId lender) const {
  const auto found = coverage_.find(lender);
  return found == coverage_.end() ? Coverage{} : found->second;
}

BookCover::Outline BookCover::outline() const {
  Outline lists;
  for (const MemberId lender : asker_.listers()) {
    const LenderState& state = core_.replica().lender_state(lender);
    lists.emplace_back(lender, state.guarding.key_ids(), state.guarding.epochs, state.guarding.has_lost_key(),
                       state.feed.partial);
  }
  return lists;
}

std::vector<MemberId> BookCover::askable() const {
  std::vector<MemberId> lenders = asker_.listers();
  std::erase_if(lenders, [&](MemberId lender) {
    return coverage(lender).covered >= coverage(lender).watched || !asker_.has_spare_quota(lender);
  });
  return lenders;
}

void BookCover::tend() {
  if (!core_.replica().roster().guard_epoch()) return;
  if (has_step()) return write_slice();
  if (pass_) return;
  if (Outline current = outline(); current != outline_) {
    outline_ = std::move(current);
    must_count_ = true;
  }
  Pass next{asker_.listers(), askable(), must_count_, now()};
  if (now() < (next.counts ? next_count_ : next_asking_) || (!next.counts && next.askable.empty())) return;
  if (std::exchange(must_count_, false)) {
    next.askable.clear();
    if (next.listers.empty() && !has_rows(*core_.replica().store().read(), table::covers))
      return coverage_.clear();
  }
  pass_ = std::make_shared<Pass>(std::move(next));
  read_slice(0);
}

void BookCover::read_slice(Mark first) {
  const Replica& replica = core_.replica();
  const auto roster = replica.finder().view()->roster;
  std::erase_if(pass_->listers, [&](MemberId lender) { return roster->find(lender) == nullptr; });
  pass_->is_read = false;
  pass_->inquiry.reset();
  const auto work = [pass = pass_, &store = replica.store(), roster, first, today = replica.today()] {
    pass->slice.emplace(*store.read(), *roster, pass->listers, pass->askable, first, today);
  };
  workers_.run(Urgency::bulk, work, [this](const std::optional<Error>& failure) {
    if (failure) {
      must_count_ = true;
      next_count_ = now() + least_rest;
      return pass_.reset();
    }
    pass_->is_read = true;
    std::vector<Want> wants;
    for (const auto& [lender, marks] : pass_->slice->uncovered) wants.push_back({lender, marks});
    if (!wants.empty()) asker_.submit(pass_->inquiry = std::make_shared<Inquiry>(std::move(wants), true));
  });
}

void BookCover::write_slice() {
  Replica& replica = core_.replica();
  // If the store refuses, the pass ends here, and another follows.
  auto pass = std::exchange(pass_, nullptr);
  const bool must_count = std::exchange(must_count_, true);
  next_count_ = now() + least_rest;
  const auto& slice = pass->slice.value();
  std::map<MemberId, std::uint64_t> gained;
  if (!slice.uncovered.empty() || !slice.unsettled.empty()) {
    replica.committer.commit([&](Transaction& store) {
      gained = slice.write(store, replica.finder(), core_.gossip().context().time.wall());
    });
  }
  must_count_ = must_count;
  for (const auto& [lender, part] : slice.coverage) {
    pass->coverage[lender].watched += part.watched;
    pass->coverage[lender].covered += part.covered + gained[lender];
    coverage_[lender].covered =
        std::min(coverage_[lender].covered + gained[lender], coverage_[lender].watched);
  }
  if (pass->inquiry) {
    for (const auto& [lender, why] : pass->inquiry->failures()) std::erase(pass->askable, lender);
  }
  if (slice.next && (pass->counts || !pass->askable.empty())) {
    pass_ = std::move(pass);
    return read_slice(*slice.next);
  }
  if (!slice.next) coverage_ = pass->coverage;
  // However often a large book changes, going through it takes a small part of a worker's time.
  if (pass->counts) next_count_ = now() + std::max(least_rest, 10 * (now() - pass->began));
  next_asking_ = pass->counts ? now() : now() + 5 * least_rest;
}

}  // namespace soden
