#include "daemon/replica/finder.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/listing.hpp"

namespace soden {
namespace {

/// Enough for the cache misses to overlap, and few enough that searching again is cheap.
constexpr std::size_t people_per_search = 1024;

std::vector<MarkInput> inputs_of(std::span<const Person> people) {
  std::vector<MarkInput> inputs;
  inputs.reserve(people.size());
  for (const Person& person : people) {
    for (const Identifier& identifier : person) {
      MarkInput& input = inputs.emplace_back();
      input.kind = static_cast<std::uint8_t>(identifier.kind);
      input.value = identifier.value;
    }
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
    std::vector<Suspect> suspects;
    std::size_t index = 0;
    std::size_t first = 0;
    for (const std::size_t at : sift(inputs.size())) {
      while (first + people[index].size() <= at) first += people[index++].size();
      if (suspects.empty() || suspects.back().person != &people[index])
        suspects.push_back({&people[index], first, &matches[index]});
    }
    for (const Suspect& suspect : suspects) plan_lookups(suspect);
    look_up();
    match_all();

    if (!trust_filters_ || view_.is_loading) return;
    std::size_t listed = 0;
    for (const Suspect& suspect : suspects) {
      if (suspect.matches->empty()) ++found.false_positives;
      if (!suspect.matches->empty()) listed += suspect.person->size();
    }
    found.unlisted += (inputs.size() - listed) * epochs_.size();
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
  /// Someone who got past the merged filter.
  struct Suspect {
    const Person* person = nullptr;
    std::size_t first = 0;  ///< The place of their first identifier in `Marked::marks`.
    Matches* matches = nullptr;
  };
  /// A mark of theirs that got past a lender's filter too.
  struct Lead {
    const Suspect* suspect = nullptr;
    MemberId lender = 0;
    std::size_t at = 0;
    const Marked* marked = nullptr;
  };
  struct Hit {
    std::size_t at = 0;
    Kind kind = Kind::phone;
    const Marked* marked = nullptr;
    Listing listing;
    bool same_person = false;
  };

  void add_epoch(std::uint8_t epoch, std::span<const MarkInput> inputs) {
    Marked& marked = epochs_.emplace_back(Marked{epoch, std::vector<Mark>(inputs.size())});
    view_.markers[epoch]->mark(inputs, marked.marks);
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

  /// The places of the identifiers that get past the merged filter under some mark, ascending.
  [[nodiscard]] std::vector<std::size_t> sift(std::size_t identifiers) const {
    std::vector<std::size_t> passed(trust_filters_ ? 0 : identifiers);
    std::iota(passed.begin(), passed.end(), 0);
    if (!trust_filters_) return passed;
    for (const Marked& marked : epochs_) {
      const std::size_t first = passed.size();
      view_.merged->sift(marked.marks, passed);
      for (const std::size_t at : std::span{passed}.subspan(first)) {
        for (const auto& lender : view_.lenders) lender.filter->prefetch(marked.marks[at]);
      }
    }
    if (epochs_.size() > 1) std::ranges::sort(passed);
    return passed;
  }

  /// By lender, then by identifier, and then with the newest marks first.
  void plan_lookups(const Suspect& suspect) {
    const Person& person = *suspect.person;
    for (const auto& lender : view_.lenders) {
      for (auto identifier = person.begin(); identifier != person.end(); ++identifier) {
        if (std::find(person.begin(), identifier, *identifier) != identifier) continue;
        const std::size_t at = suspect.first + (identifier - person.begin());
        for (const Marked& marked : epochs_) {
          const Mark mark = marked.marks[at];
          if (!marked.serves(lender.id, at) || (trust_filters_ && !lender.filter->may_contain(mark)))
            continue;
          leads_.push_back({&suspect, lender.id, at, &marked});
          lookups_.push_back({table::listings(lender.id), mark});
        }
      }
    }
  }

  void look_up() {
    if (lookups_.empty()) return;
    if (!snapshot_) snapshot_ = store_.read();
    if (!view_.is_loading) return snapshot_->get_each(lookups_);
    for (auto& [table, mark, row] : lookups_) row = snapshot_->get(table, mark);
  }

  void match_all() {
    std::vector<Hit> hits;
    for (std::size_t index = 0; index < leads_.size(); ++index) {
      const auto& [suspect, lender, at, marked] = leads_[index];
      if (const auto row = lookups_[index].value; row && (hits.empty() || hits.back().at != at)) {
        Listing listing = Listing::from_row(*row);
        if (listing.epoch == marked->epoch && listing.is_live(today_))
          hits.push_back({at, (*suspect->person)[at - suspect->first].kind, marked, std::move(listing)});
      }
      const bool is_last = index + 1 == leads_.size() || leads_[index + 1].suspect != suspect ||
                           leads_[index + 1].lender != lender;
      if (!is_last) continue;
      pair_up(hits);
      for (const Hit& hit : hits) suspect->matches->push_back(match_of(hit, lender, suspect->first));
      hits.clear();
    }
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

  [[nodiscard]] Match match_of(const Hit& hit, MemberId lender, std::size_t first) const {
    const Listing& listing = hit.listing;
    const Category& category = view_.roster->categories().at(listing.category);
    return {.kind = hit.kind,
            .lender = view_.roster->find(lender)->name,
            .category = category.name,
            .listed = listing.listed,
            .expires = listing.expires,
            .disputed = listing.disputed,
            .same_person = hit.same_person,
            .identifier = hit.at - first,
            // Earlier releases cut the tags off at the limit.
            .shared = listing.is_shared() || (listing.tags.size() == max_tags && !hit.same_person),
            .mark = hit.marked->marks[hit.at],
            .protective = category.is_protective,
            .facts = listing.facts};
  }

  const Store& store_;
  bool trust_filters_;
  std::unique_ptr<Snapshot> snapshot_;
  const Finder::View& view_;
  MarkCache& cache_;
  Day today_;
  std::vector<Marked> epochs_;
  std::vector<Lead> leads_;
  /// One for each lead.
  std::vector<Snapshot::Lookup> lookups_;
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
    for (Matches& earlier : matches) earlier.clear();
    search(std::move(snapshot), *steady);
  }
  unlisted_.fetch_add(found.unlisted, std::memory_order_relaxed);
  if (found.false_positives > 0) false_positives_.fetch_add(found.false_positives, std::memory_order_relaxed);
  return found;
}

}  // namespace soden
