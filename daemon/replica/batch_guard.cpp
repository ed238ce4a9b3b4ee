// The part of Batch that puts it under a lender's list keys.

#include <algorithm>

#include <boost/sort/spreadsort/integer_sort.hpp>

#include "daemon/replica/batch.hpp"

namespace soden {

Error list_key_changed_error() {
  return {"not_ready", "the key of this lender's list changed while this was being read",
          "run it again, which completes it"};
}

SpillVector<OpenMark> Batch::open_marks(const ListKeys& keys) const {
  SpillVector<OpenMark> open;
  for (const SpillVector<Claim>& run : runs_) {
    for (const Claim& claim : run) {
      if (open.empty() || open.back().mark != claim.mark) open.push_back({claim.mark, open_epoch()});
    }
  }
  const std::size_t claimed = open.size();
  const auto is_used = [&](const OpenMark& one) {
    return std::ranges::binary_search(keys.epochs, one.epoch);
  };
  for (const Alias& alias : aliases_) {
    if (const OpenMark older{alias.older, alias.epoch}; is_used(older)) open.push_back(older);
  }
  std::ranges::copy_if(spared_open_, std::back_inserter(open), is_used);
  if (open.size() > claimed) std::ranges::sort(open);
  open.erase(std::unique(open.begin(), open.end()), open.end());
  return open;
}

void Batch::guard(const OwnMarks& marks, const std::function<bool(Mark)>& is_in_use) {
  if (!may_be_guarded_ && size_ + spared_.size() > 0) throw list_key_changed_error();
  guard_epoch_ = marks.keys().guard_epoch;
  boost::sort::spreadsort::integer_sort(
      partners_.begin(), partners_.end(),
      [](const Partner& one, unsigned shift) { return one.mark >> shift; }, std::less{});

  SpillVector<Alias> aliases;
  const auto add_aliases = [&](Mark target, Mark open) {
    if (open != target && is_in_use(open)) aliases.push_back({target, open});
    const auto place = marks.find(open);
    for (const Mark guarded : place ? marks.guarded(*place) : std::span<const Mark>{}) {
      if (guarded != target) aliases.push_back({target, guarded});
    }
  };
  const auto target_of = [&](Mark open) { return marks.target(marks.find(open).value()); };

  size_ = 0;
  auto partner = partners_.begin();
  for (SpillVector<Claim>& run : std::exchange(runs_, std::vector<SpillVector<Claim>>(1))) {
    std::optional<Mark> previous;
    for (Claim claim : std::exchange(run, {})) {
      const Mark open = claim.mark;
      claim.mark = target_of(open);
      if (std::exchange(previous, open) != open) {
        add_aliases(claim.mark, open);
        for (const Alias& alias : aliases_of(open)) add_aliases(claim.mark, alias.older);
      }
      if (claim.has_tag && guard_epoch_) {
        while (partner->mark < open) ++partner;
        const Partner sought{open, claim.tag};
        claim.tag = guarded_tag(target_of(
            (partner->tag == claim.tag ? partner : std::lower_bound(partner, partners_.end(), sought))
                ->national_id));
      }
      append(claim);
    }
  }
  for (const OpenMark& open : std::exchange(spared_open_, {})) {
    if (const auto place = marks.find(open.mark))
      std::ranges::copy(marks.guarded(*place), std::back_inserter(spared_));
  }
  partners_ = SpillVector<Partner>{};
  aliases_ = std::move(aliases);
  sort();
}

}  // namespace soden
