#include "daemon/replica/filters.hpp"

#include "daemon/replica/layout.hpp"

namespace soden {
namespace {

// A false positive costs one lookup in a table.
ShardedFilter::Density merged_density() {
  static const ShardedFilter::Density density{0.001};
  return density;
}
ShardedFilter::Density lender_density() {
  static const ShardedFilter::Density density{0.012};
  return density;
}

/// Returns the cost, in marks read.
std::size_t append_marks(Snapshot& store, MemberId lender, Mark first, Mark last, std::vector<Mark>& marks) {
  constexpr std::size_t cost_of_seek = 100;
  const std::size_t before = marks.size();
  store.scan(table::listings(lender), first, last, [&marks](Mark mark, ByteView) {
    marks.push_back(mark);
    return true;
  });
  return cost_of_seek + marks.size() - before;
}

}  // namespace

Filters::Filters(unsigned shard_bits, const std::map<MemberId, LenderState>& lender_states)
    : shard_bits_{shard_bits},
      merged_{shard_bits, merged_density(), lender_states.empty()},
      next_unbuilt_{lender_states.empty() ? merged_.shard_count() : 0} {
  for (const auto& [lender, lender_state] : lender_states) {
    if (lender_state.contents.rows() > 0)
      by_lender_.try_emplace(lender, shard_bits_, lender_density(), false);
  }
}

void Filters::build_some(const Store& store, std::ptrdiff_t& budget) {
  const auto snapshot = store.read();
  for (std::vector<Mark> marks; !are_built() && budget > 0; ++next_unbuilt_, marks.clear()) {
    for (auto& [lender, filter] : by_lender_) {
      const std::size_t first = marks.size();
      budget -=
          static_cast<std::ptrdiff_t>(append_marks(*snapshot, lender, merged_.first_mark_of(next_unbuilt_),
                                                   merged_.last_mark_of(next_unbuilt_), marks));
      filter.build(next_unbuilt_, std::span{marks}.subspan(first));
    }
    merged_.build(next_unbuilt_, marks);
  }
}

bool Filters::count_in(MemberId lender, std::span<const Mark> marks) {
  if (marks.empty()) return false;
  const auto [filter, is_new] = by_lender_.try_emplace(lender, shard_bits_, lender_density(), true);
  filter->second.add(marks);
  merged_.add(marks);
  return is_new;
}

void Filters::count_out(MemberId lender, std::span<const Mark> marks) {
  if (marks.empty()) return;
  by_lender_.at(lender).remove(marks);
  merged_.remove(marks);
}

void Filters::forget(MemberId lender) {
  if (by_lender_.erase(lender) > 0) merged_.mark_stale();
}

bool Filters::maintain(const Store& store, std::ptrdiff_t& budget) {
  std::unique_ptr<Snapshot> snapshot;
  const auto read = [&](MemberId lender, Mark first, Mark last, std::vector<Mark>& marks) {
    if (!snapshot) snapshot = store.read();
    return append_marks(*snapshot, lender, first, last, marks);
  };
  const auto read_all = [&](Mark first, Mark last, std::vector<Mark>& marks) {
    std::size_t cost = 0;
    for (const auto& [lender, filter] : by_lender_) cost += read(lender, first, last, marks);
    return cost;
  };
  bool has_rebuilt = merged_.maintain(std::cref(read_all), budget);
  for (auto& [lender, filter] : by_lender_)
    has_rebuilt |= filter.maintain(std::bind_front(std::cref(read), lender), budget);
  return has_rebuilt;
}

std::uint64_t Filters::memory_bytes() const {
  std::uint64_t bytes = merged_.memory_bytes();
  for (const auto& [lender, filter] : by_lender_) bytes += filter.memory_bytes();
  return bytes;
}

}  // namespace soden
