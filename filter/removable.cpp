#include "filter/removable.hpp"

#include <algorithm>

#include "filter/sizing.hpp"

namespace soden::filter {
namespace {

std::vector<std::uint64_t> listed(const Words& words) { return {words.view().begin(), words.view().end()}; }

/// Marks are evenly spread, so a mark's value says about where it lies. A few such guesses miss the cache far
/// less than halving does, and halving then finishes, however the marks lie.
bool holds(std::span<const std::uint64_t> marks, std::uint64_t mark) {
  const std::uint64_t size = marks.size();
  std::size_t low = 0;
  std::size_t high = size;
  std::size_t at = below(mark, size);
  for (int guesses = 0; guesses < 8 && low < high; ++guesses) {
    if (marks[at] == mark) return true;
    if (marks[at] < mark) {
      low = at + 1;
      at = std::min(low + below(mark - marks[at], size), high - 1);
    } else {
      high = at;
      at -= std::min(below(marks[at] - mark, size) + 1, at - low);
    }
  }
  return std::ranges::binary_search(marks.subspan(low, high - low), mark);
}

}  // namespace

RemovableFilter::RemovableFilter(double target_rate, std::uint64_t capacity, Key key)
    : target_rate_{target_rate}, front_{geometry_for(capacity, target_rate), key} {}

RemovableFilter::RemovableFilter(double target_rate, Mcbf front, Words marks)
    : target_rate_{target_rate}, front_{std::move(front)}, marks_{std::move(marks)} {
  validate_rate(target_rate);
}

bool RemovableFilter::may_contain(std::uint64_t mark) const noexcept {
  return front_.may_contain(mark) && holds(marks_.view(), mark);
}

std::vector<std::uint64_t> RemovableFilter::sift(std::vector<std::uint64_t> marks, bool in) const {
  if (!std::ranges::is_sorted(marks)) std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  std::size_t kept = 0;
  std::size_t ours = 0;
  for (const std::uint64_t mark : marks) {
    while (ours < size() && marks_[ours] < mark) ++ours;
    if ((ours < size() && marks_[ours] == mark) == in) marks[kept++] = mark;
  }
  marks.resize(kept);
  return marks;
}

std::size_t RemovableFilter::add(std::vector<std::uint64_t> marks) {
  marks = sift(std::move(marks), false);
  Words all{size() + marks.size()};
  std::ranges::merge(marks_.view(), marks, all.data());
  if (false_positive_rate(front_.geometry(), all.size()) <= target_rate_) {
    front_.add(marks);
  } else {
    front_ = Mcbf{geometry_for(std::max(all.size(), size() + size() / 2), target_rate_), key()};
    front_.add(all.view());
  }
  marks_ = std::move(all);
  return marks.size();
}

std::size_t RemovableFilter::remove(std::vector<std::uint64_t> marks) {
  marks = sift(std::move(marks), true);
  Words rest{size() - marks.size()};
  std::ranges::set_difference(marks_.view(), marks, rest.data());
  front_.remove(marks);
  marks_ = std::move(rest);
  return marks.size();
}

void RemovableFilter::merge(const RemovableFilter& other) {
  require_same(key(), other.key());
  add(listed(other.marks_));
}

void RemovableFilter::intersect(const RemovableFilter& other) {
  require_same(key(), other.key());
  remove(other.sift(listed(marks_), false));
}

std::size_t RemovableFilter::shared_with(const RemovableFilter& other) const {
  require_same(key(), other.key());
  return sift(listed(other.marks_), true).size();
}

}  // namespace soden::filter
