#include "daemon/replica/sharded_filter.hpp"

#include <algorithm>
#include <array>

#include "filter/sizing.hpp"

namespace soden {
namespace {

constexpr std::uint64_t least_capacity = 24;

/// Memory at worst exceeds need by this much, and each mark is inserted about five times as a list grows.
std::uint64_t capacity_for(std::uint64_t marks) { return least_capacity + marks + marks / 4; }

}  // namespace

void ShardedFilter::Shards::sift(std::span<const Mark> marks, std::vector<std::size_t>& passed) const {
  constexpr std::size_t marks_ahead = 32;
  for (const Mark mark : marks.first(std::min(marks_ahead, marks.size()))) prefetch(mark);
  std::size_t count = passed.size();
  passed.resize(count + marks.size());
  for (std::size_t at = 0; at < marks.size(); ++at) {
    if (at + marks_ahead < marks.size()) prefetch(marks[at + marks_ahead]);
    // With no branch, whose misprediction would stall the loads.
    passed[count] = at;
    count += may_contain(marks[at]) ? 1 : 0;
  }
  passed.resize(count);
}

ShardedFilter::Density::Density(double false_positive_rate) {
  constexpr std::uint64_t marks = 100'000;
  const filter::Geometry geometry = filter::geometry_for(marks, false_positive_rate);
  probes = geometry.probes;
  marks_per_block = static_cast<double>(marks) / static_cast<double>(geometry.blocks);
}

ShardedFilter::ShardedFilter(unsigned shard_bits, Density density, bool is_empty)
    : density_{density}, loads_(std::size_t{1} << shard_bits) {
  shards_.bits_ = static_cast<int>(shard_bits);
  shards_.mask_ = loads_.size() - 1;
  shards_.arrays_.resize(loads_.size());
  for (std::size_t shard = 0; shard < loads_.size(); ++shard) {
    build(shard, {});
    if (is_empty) continue;
    const filter::Words& bits = shards_.arrays_[shard]->words();
    std::fill_n(bits.data(), bits.size(), ~std::uint64_t{0});
    loads_[shard].is_built = false;
  }
}

std::shared_ptr<const ShardedFilter::Shards> ShardedFilter::shards() {
  if (!shared_) shared_ = std::make_shared<const Shards>(shards_);
  return shared_;
}

void ShardedFilter::add_to(filter::OrArray& array, std::span<const Mark> marks) const {
  for (std::array<std::uint64_t, 512> within; !marks.empty();) {
    const std::size_t count = std::min(marks.size(), within.size());
    for (std::size_t at = 0; at < count; ++at) within[at] = shards_.within(marks[at]);
    array.add({within.data(), count});
    marks = marks.subspan(count);
  }
}

void ShardedFilter::add(std::span<const Mark> marks) {
  while (!marks.empty()) {
    const std::size_t shard = shards_.index_of(marks.front());
    const auto end = std::ranges::find_if(marks, [&](Mark mark) { return shards_.index_of(mark) != shard; });
    add_to(*shards_.arrays_[shard], {marks.begin(), end});
    loads_[shard].marks += end - marks.begin();
    marks = {end, marks.end()};
  }
  may_need_maintenance_ = true;
}

void ShardedFilter::remove(std::span<const Mark> marks) {
  for (const Mark mark : marks) {
    Load& load = loads_[shards_.index_of(mark)];
    if (!load.is_built || load.is_stale) continue;
    --load.marks;
    load.removed.push_back(mark);
    // By then most of its blocks are to be recounted.
    if (load.removed.size() > least_capacity + load.marks / 16) load = {.is_stale = true};
  }
  may_need_maintenance_ = true;
}

void ShardedFilter::mark_stale() {
  for (Load& load : loads_) load.is_stale = true;
  may_need_maintenance_ = true;
}

void ShardedFilter::build(std::size_t shard, std::span<const Mark> marks) {
  const auto blocks =
      static_cast<std::size_t>(static_cast<double>(capacity_for(marks.size())) / density_.marks_per_block) +
      1;
  auto array = std::make_shared<filter::OrArray>(filter::Geometry{blocks, density_.probes});
  add_to(*array, marks);
  shards_.arrays_[shard] = std::move(array);
  shared_.reset();
  loads_[shard] = {
      .marks = marks.size(),
      .capacity = static_cast<std::uint64_t>(static_cast<double>(blocks) * density_.marks_per_block)};
}

void ShardedFilter::recount(std::size_t shard, const ReadMarks& read, std::ptrdiff_t& budget) {
  filter::OrArray& array = *shards_.arrays_[shard];
  std::vector<Mark>& removed = loads_[shard].removed;
  std::ranges::sort(removed, std::greater{});
  std::vector<Mark> remaining;
  while (!removed.empty() && budget > 0) {
    const std::uint64_t place = shards_.within(removed.back());
    const auto [least, greatest] = array.block_range(place);
    const Mark first =
        first_mark_of(shard) + (least >> shards_.bits_) + ((least & shards_.mask_) != 0 ? 1 : 0);
    const Mark last = first_mark_of(shard) + (greatest >> shards_.bits_);
    remaining.clear();
    budget -= static_cast<std::ptrdiff_t>(read(first, last, remaining));
    for (Mark& mark : remaining) mark = shards_.within(mark);
    array.recount(place, remaining);
    while (!removed.empty() && removed.back() <= last) removed.pop_back();
  }
  if (removed.empty()) removed.shrink_to_fit();
}

bool ShardedFilter::maintain(const ReadMarks& read, std::ptrdiff_t& budget) {
  if (!may_need_maintenance_) return false;
  bool has_rebuilt = false;
  std::vector<Mark> marks;
  for (std::size_t shard = 0; shard < loads_.size() && budget > 0; ++shard) {
    const Load& load = loads_[shard];
    if (!load.is_built) continue;
    if (load.is_stale || load.marks > load.capacity || load.capacity > 3 * capacity_for(load.marks)) {
      marks.clear();
      budget -= static_cast<std::ptrdiff_t>(read(first_mark_of(shard), last_mark_of(shard), marks));
      build(shard, marks);
      has_rebuilt = true;
    } else if (!load.removed.empty()) {
      recount(shard, read, budget);
    }
  }
  may_need_maintenance_ = budget <= 0;
  return has_rebuilt;
}

double ShardedFilter::fill() const {
  std::uint64_t marks = 0;
  std::uint64_t capacity = 1;
  for (const Load& load : loads_) {
    if (!load.is_built || load.is_stale) continue;
    marks += load.marks;
    capacity += load.capacity;
  }
  return static_cast<double>(marks) / static_cast<double>(capacity);
}

std::uint64_t ShardedFilter::memory_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& array : shards_.arrays_) bytes += array->memory_bytes();
  return bytes;
}

}  // namespace soden
