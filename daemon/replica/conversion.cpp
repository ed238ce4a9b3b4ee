#include "daemon/replica/conversion.hpp"

#include <algorithm>

namespace soden {
namespace {

/// An open tag is a hash of two marks, so its national ID is found by trying. This many tries cost about as
/// much as a few evaluations.
constexpr std::size_t max_candidates = 50'000;

template <class Items>
auto some_of(Items& items, std::size_t first, std::size_t count) {
  const auto rest = std::span{items}.subspan(std::min(first, items.size()));
  return rest.first(std::min(count, rest.size()));
}

}  // namespace

Conversion::Conversion(const OwnMarks& marks, Markers markers, Snapshot& store, MemberId self, Day today)
    : marks_{marks}, markers_{std::move(markers)} {
  std::vector<Mark> older;
  for (std::uint32_t place = 0; place < marks.open().size(); ++place) {
    const Mark open = marks.open()[place].mark;
    const Mark to = marks.target(place);
    older.assign(marks.guarded(place).rbegin(), marks.guarded(place).rend());
    older.push_back(open);
    std::erase(older, to);
    bool is_copied = false;
    for (const Mark from : older) {
      Move move{from, to, place, static_cast<std::uint32_t>(tags_.size())};
      if (from == open && !store.get(table::listings(self), open) && !store.get(table::withdrawals, open))
        continue;
      drops_.push_back(move);
      const auto listing = live_listing(store, table::listings(self), from, today);
      if (!listing || std::exchange(is_copied, true)) continue;
      move.tags = static_cast<std::uint8_t>(listing->tags.size());
      move.days = std::uint32_t{number_of(listing->listed)} << 16 | number_of(listing->expires);
      tags_.insert(tags_.end(), listing->tags.begin(), listing->tags.end());
      copies_.push_back(move);
      if (from == open && move.tags == 0) candidates_.push_back({move.days, place, open});
    }
  }
  std::ranges::sort(copies_, {}, &Move::to);
  std::ranges::sort(drops_, {}, &Move::from);
  std::ranges::sort(candidates_, {}, &Candidate::days);
}

std::optional<std::size_t> Conversion::partner_of(const Move& move, Tag tag, bool& gave_up) const {
  const auto [open, epoch] = marks_.open()[move.place];
  if (move.from != open) {
    const auto found = std::ranges::lower_bound(drops_, Mark{tag} << 32, {}, &Move::from);
    for (auto one = found; one != drops_.end() && guarded_tag(one->from) == tag; ++one) {
      if (one->from != marks_.open()[one->place].mark) return one->place;
    }
    return std::nullopt;
  }
  const Marker* marker = markers_.at(epoch).get();
  const std::span<const Candidate> alike{
      std::ranges::lower_bound(candidates_, move.days, {}, &Candidate::days),
      std::ranges::upper_bound(candidates_, move.days, {}, &Candidate::days)};
  for (const std::span<const Candidate> some : {alike, std::span{candidates_}}) {
    gave_up = marker == nullptr || some.size() > max_candidates;
    if (gave_up) break;
    for (const Candidate& candidate : some) {
      if (marker->tag(open, candidate.mark) == tag) return candidate.place;
    }
  }
  return std::nullopt;
}

void Conversion::pair(std::size_t first, std::size_t count) {
  for (Move& move : some_of(copies_, first, count)) {
    const std::span<Tag> tags = some_of(tags_, move.first_tag, move.tags);
    if (std::ranges::equal(tags, tags_of_many)) continue;
    const auto [open, epoch] = marks_.open()[move.place];
    bool has_lost_one = false;
    move.tags = 0;
    for (const Tag tag : tags) {
      bool gave_up = false;
      const auto partner = partner_of(move, tag, gave_up);
      has_lost_one |= gave_up;
      if (partner && marks_.keys().guard_epoch) {
        tags[move.tags++] = guarded_tag(marks_.target(*partner));
      } else if (partner && markers_.at(epoch)) {
        tags[move.tags++] = markers_[epoch]->tag(open, marks_.target(*partner));
      }
    }
    if (has_lost_one) ++unpaired_;
  }
}

void Conversion::copy(Editor& editor, std::size_t first, std::size_t count) const {
  for (const Move& move : some_of(copies_, first, count)) {
    const auto tags = some_of(tags_, move.first_tag, move.tags);
    const auto [open, epoch] = marks_.open()[move.place];
    editor.copy(move.from, move.to, open, marks_.keys().guard_epoch.value_or(epoch),
                {tags.begin(), tags.end()});
  }
}

void Conversion::drop(Editor& editor, std::size_t first, std::size_t count) const {
  for (const Move& move : some_of(drops_, first, count))
    editor.retire(move.from, move.to, marks_.open()[move.place].mark);
}

}  // namespace soden
