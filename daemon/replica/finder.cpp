#include "daemon/replica/finder.hpp"

#include <algorithm>
#include <unordered_set>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/listing.hpp"

namespace soden {
namespace {

/// Enough for the cache misses to overlap, and few enough that searching again is cheap.
constexpr std::size_t people_per_search = 256;

std::vector<MarkInput> inputs_of(std::span<const Person> people) {
  std::vector<MarkInput> inputs;
  inputs.reserve(people.size());
  for (const Person& person : people) {
    for (const Identifier& identifier : person)
      inputs.push_back({static_cast<std::uint8_t>(identifier.kind), identifier.value});
  }
  return inputs;
}

/// Empty if this node cannot compute the epoch's marks.
std::vector<Mark> open_marks(const Finder::View& view, std::uint8_t epoch,
                             std::span<const MarkInput> inputs) {
  if (epoch >= view.markers.size() || !view.markers[epoch]) return {};
  std::vector<Mark> marks(inputs.size());
  view.markers[epoch]->mark(inputs, marks);
  return marks;
}

/// One search, of a few people, under one view.
class Search {
 public:
  /// With a snapshot, it reads every table in every epoch. Without, it opens one when the filters call for
  /// it.
  Search(const Store& store, std::unique_ptr<Snapshot> snapshot, const Finder::View& view, MarkCache& cache,
         Day today)
      : store_{store},
        trust_filters_{!snapshot},
        snapshot_{std::move(snapshot)},
        view_{view},
        cache_{cache},
        today_{today} {}

  void run(std::span<const Person> people, std::span<Matches> matches, Found& found) {
    const std::vector<MarkInput> inputs = inputs_of(people);
    for (const auto& list : view_.guarded) add_guarded(list, people, inputs, found);
    found.incomplete |= view_.incomplete;
    for (const std::uint8_t epoch : view_.epochs) found.unknown_marking |= !view_.markers.at(epoch);
    for (std::size_t epoch = view_.markers.size(); epoch-- > 0;) {
      const bool in_use = !trust_filters_ || std::ranges::find(view_.epochs, epoch) != view_.epochs.end();
      if (in_use && view_.markers[epoch]) add_epoch(static_cast<std::uint8_t>(epoch), inputs);
    }

    // Each pass starts the loads that the next one needs.
    std::vector<std::pair<std::size_t, std::size_t>> suspects;
    for (std::size_t index = 0, first = 0; index < people.size(); first += people[index++].size()) {
      matches[index].clear();
      if (may_be_listed(first, people[index].size())) suspects.emplace_back(index, first);
    }
    std::size_t listed = 0;
    std::size_t passed_in_vain = 0;
    for (const auto& [index, first] : suspects) {
      for (const auto& lender : view_.lenders) match(people[index], first, lender, matches[index]);
      if (matches[index].empty()) ++passed_in_vain;
      if (!matches[index].empty()) listed += people[index].size();
    }
    if (!trust_filters_) return;
    found.unlisted += (inputs.size() - listed) * epochs_.size();
    found.false_positives += passed_in_vain;
  }

  /// As in `Found`, but counted from the first of these people, and in no order.
  std::vector<std::pair<std::size_t, MemberId>> unasked;

 private:
  /// The marks of everyone's identifiers, in order.
  struct Marked {
    std::uint8_t epoch = 0;
    std::vector<Mark> marks;
    /// For guarded marks: whose they are, and which of them were obtained.
    MemberId lender = 0;
    std::vector<bool> is_known;

    [[nodiscard]] bool serves(MemberId id, std::size_t at) const {
      return lender == 0 || (lender == id && is_known[at]);
    }
  };
  struct Hit {
    std::size_t at = 0;  ///< The identifier's place in `Marked::marks`.
    Kind kind = Kind::phone;
    const Marked* marked = nullptr;
    Listing listing;
    bool same_person = false;
  };

  void add_epoch(std::uint8_t epoch, std::span<const MarkInput> inputs) {
    Marked& marked = epochs_.emplace_back(Marked{epoch, std::vector<Mark>(inputs.size())});
    // A few at a time, so that hashing the next hides the wait for memory.
    constexpr std::size_t stride = 4;
    for (std::size_t first = 0; first < inputs.size(); first += stride) {
      const auto marks = std::span{marked.marks}.subspan(first, std::min(stride, inputs.size() - first));
      view_.markers[epoch]->mark(inputs.subspan(first, marks.size()), marks);
      for (const Mark mark : marks) view_.merged->prefetch(mark);
    }
  }

  void add_guarded(const Finder::View::GuardedList& list, std::span<const Person> people,
                   std::span<const MarkInput> inputs, Found& found) {
    std::vector<bool> is_lacking(inputs.size(), list.has_lost_key);
    for (const std::uint8_t epoch : list.epochs) {
      const std::vector<Mark> open = open_marks(view_, epoch, inputs);
      found.unknown_marking |= open.size() != inputs.size();
      for (auto key = list.keys.rbegin(); key != list.keys.rend() && !open.empty(); ++key) {
        Marked& marked = epochs_.emplace_back(Marked{*view_.roster->guard_epoch(), {}, list.lender});
        marked.marks.reserve(open.size());
        for (std::size_t at = 0; at < open.size(); ++at) {
          const auto mark = cache_.find(*key, open[at]);
          marked.marks.push_back(mark.value_or(0));
          marked.is_known.push_back(mark.has_value());
          if (!mark) is_lacking[at] = true;
        }
      }
    }
    auto next = is_lacking.begin();
    for (std::size_t person = 0; person < people.size(); ++person) {
      const auto first = std::exchange(next, next + std::ssize(people[person]));
      if (std::find(first, next, true) != next) unasked.emplace_back(person, list.lender);
    }
  }

  [[nodiscard]] bool may_be_listed(std::size_t first, std::size_t count) const {
    bool passed = !trust_filters_;
    for (const Marked& marked : epochs_) {
      for (const Mark mark : std::span{marked.marks}.subspan(first, count)) {
        if (!view_.merged->may_contain(mark)) continue;
        passed = true;
        for (const auto& lender : view_.lenders) lender.filter->prefetch(mark);
      }
    }
    return passed;
  }

  std::optional<Hit> look_up(std::size_t at, Kind kind, const Finder::View::Lender& lender) {
    for (const Marked& marked : epochs_) {
      if (!marked.serves(lender.id, at)) continue;
      if (trust_filters_ && !lender.filter->may_contain(marked.marks[at])) continue;
      if (!snapshot_) snapshot_ = store_.read();
      const auto row = snapshot_->get(table::listings(lender.id), marked.marks[at]);
      if (!row) continue;
      Listing listing = Listing::from_row(*row);
      if (listing.epoch == marked.epoch && listing.is_live(today_))
        return Hit{at, kind, &marked, std::move(listing)};
    }
    return std::nullopt;
  }

  void pair_up(std::vector<Hit>& hits) const {
    for (Hit& national_id : hits) {
      if (national_id.kind != Kind::national_id) continue;
      for (Hit& other : hits) {
        if (other.listing.tags.empty()) continue;
        const auto& [epoch, marks, lender, is_known] = *other.marked;
        if (!other.marked->serves(lender, national_id.at)) continue;
        const Tag tag = lender != 0 ? guarded_tag(marks[national_id.at])
                                    : view_.markers[epoch]->tag(marks[other.at], marks[national_id.at]);
        if (std::ranges::binary_search(other.listing.tags, tag))
          national_id.same_person = other.same_person = true;
      }
    }
  }

  void match(const Person& person, std::size_t first, const Finder::View::Lender& lender, Matches& matches) {
    std::vector<Hit> hits;
    for (auto identifier = person.begin(); identifier != person.end(); ++identifier) {
      if (std::find(person.begin(), identifier, *identifier) != identifier) continue;
      if (auto hit = look_up(first + (identifier - person.begin()), identifier->kind, lender)) {
        hits.push_back(std::move(*hit));
      }
    }
    pair_up(hits);
    for (const Hit& hit : hits) {
      const Category& category = view_.roster->categories().at(hit.listing.category);
      matches.push_back({hit.kind, view_.roster->find(lender.id)->name, category.name, hit.listing.listed,
                         hit.listing.expires, hit.listing.disputed, hit.same_person, hit.at - first});
      matches.back().mark = hit.marked->marks[hit.at];
      matches.back().protective = category.is_protective;
      matches.back().facts = hit.listing.facts;
      // Earlier releases cut the tags off at the limit.
      matches.back().shared =
          hit.listing.is_shared() || (hit.listing.tags.size() == max_tags && !hit.same_person);
    }
  }

  const Store& store_;
  bool trust_filters_;
  std::unique_ptr<Snapshot> snapshot_;
  const Finder::View& view_;
  MarkCache& cache_;
  Day today_;
  std::vector<Marked> epochs_;
};

}  // namespace

std::vector<Want> Finder::wants(std::span<const Person> people) const {
  const auto current = view();
  const std::vector<MarkInput> inputs = inputs_of(people);
  std::vector<Want> all;
  for (const auto& list : current->guarded) {
    Want want{list.lender};
    std::unordered_set<Mark> seen;
    for (const std::uint8_t epoch : list.epochs) {
      for (const Mark open : open_marks(*current, epoch, inputs)) {
        const auto is_cached = [&](ListKeyId key) { return cache_.find(key, open).has_value(); };
        if (!std::ranges::all_of(list.keys, is_cached) && seen.insert(open).second)
          want.marks.push_back(open);
      }
    }
    if (!want.marks.empty()) all.push_back(std::move(want));
  }
  return all;
}

std::vector<Mark> Finder::guarded_marks(MemberId lender, const Identifier& identifier) const {
  const auto current = view();
  const auto list = std::ranges::find(current->guarded, lender, &View::GuardedList::lender);
  std::vector<Mark> marks;
  if (list == current->guarded.end()) return marks;
  const MarkInput input{static_cast<std::uint8_t>(identifier.kind), identifier.value};
  for (const std::uint8_t epoch : list->epochs) {
    for (const Mark open : open_marks(*current, epoch, {&input, 1})) {
      for (const ListKeyId key : list->keys) {
        if (const auto mark = cache_.find(key, open)) marks.push_back(*mark);
      }
    }
  }
  return marks;
}

Found Finder::find(std::span<const Person> people, Day today) const {
  Found found{std::vector<Matches>(people.size())};
  for (std::size_t first = 0; first < people.size(); first += people_per_search) {
    const std::size_t count = std::min(people_per_search, people.size() - first);
    const auto some = people.subspan(first, count);
    const auto matches = std::span{found.matches}.subspan(first, count);

    const std::uint64_t generation = generation_;
    const auto search = [&](std::unique_ptr<Snapshot> snapshot, const View& under) {
      Search one{store_, std::move(snapshot), under, cache_, today};
      one.run(some, matches, found);
      // Those of a search that is made again go.
      while (!found.unasked.empty() && found.unasked.back().first >= first) found.unasked.pop_back();
      std::ranges::sort(one.unasked);
      for (const auto& [person, lender] : one.unasked) found.unasked.emplace_back(first + person, lender);
    };
    search(nullptr, *view());
    if (generation == generation_) continue;
    // A view that stood throughout the opening of a snapshot knows every lender and epoch in it.
    std::shared_ptr<const View> steady;
    std::unique_ptr<Snapshot> snapshot;
    do {
      steady = view();
      snapshot = store_.read();
    } while (steady != view());
    search(std::move(snapshot), *steady);
  }
  unlisted_.fetch_add(found.unlisted, std::memory_order_relaxed);
  if (found.false_positives > 0) false_positives_.fetch_add(found.false_positives, std::memory_order_relaxed);
  return found;
}

}  // namespace soden
