#include "daemon/replica/sharded_filter.hpp"

#include <algorithm>

#include "filter/sizing.hpp"

namespace soden {
namespace {

constexpr std::uint64_t least_capacity = 24;

/// Memory at worst exceeds need by this much, and each mark is inserted about four times as a list grows.
std::uint64_t capacity_for(std::uint64_t marks) { return least_capacity + marks + marks * 3 / 10; }

}  // namespace

ShardedFilter::ShardedFilter(unsigned shard_bits, double false_positive_rate)
    : bits_{static_cast<int>(shard_bits)},
      false_positive_rate_{false_positive_rate},
      loads_(std::size_t{1} << shard_bits, Load{.capacity = least_capacity}) {
  auto shards = std::make_shared<Shards>();
  shards->bits_ = bits_;
  const filter::Geometry geometry = filter::geometry_for(least_capacity, false_positive_rate);
  std::generate_n(std::back_inserter(shards->filters_), loads_.size(),
                  [&] { return std::make_shared<filter::Mcbf>(geometry); });
  shards_ = std::move(shards);
}

/// Calls `count` for each stretch of marks that share a shard, with the marks as that shard knows them.
template <class Count>
void ShardedFilter::for_each_run(std::span<const Mark> marks, const Count& count) {
  std::vector<std::uint64_t> run;
  for (auto mark = marks.begin(); mark != marks.end();) {
    const std::size_t shard = shards_->index_of(*mark);
    run.clear();
    for (; mark != marks.end() && shards_->index_of(*mark) == shard; ++mark)
      run.push_back(shards_->within(*mark));
    count(*shards_->filters_[shard], loads_[shard], run);
  }
}

void ShardedFilter::add(std::span<const Mark> marks) {
  for_each_run(marks, [](filter::Mcbf& shard, Load& load, std::span<const std::uint64_t> run) {
    shard.add(run);
    load.marks += run.size();
  });
}

void ShardedFilter::remove(std::span<const Mark> marks) {
  for_each_run(marks, [](filter::Mcbf& shard, Load& load, std::span<const std::uint64_t> run) {
    shard.remove(run);
    load.marks -= run.size();
  });
}

Mark ShardedFilter::first_mark_of(std::size_t shard) const { return std::rotr(Mark{shard}, bits_); }

Mark ShardedFilter::last_mark_of(std::size_t shard) const {
  return first_mark_of(shard) | last_mark >> bits_;
}

std::vector<std::size_t> ShardedFilter::shards_to_rebuild() const {
  std::vector<std::size_t> due;
  for (std::size_t shard = 0; shard < loads_.size(); ++shard) {
    const Load& load = loads_[shard];
    if (load.stale || load.marks > load.capacity || load.capacity > 2 * capacity_for(load.marks))
      due.push_back(shard);
  }
  return due;
}

void ShardedFilter::mark_stale() {
  for (Load& load : loads_) load.stale = true;
}

ShardedFilter::Shard ShardedFilter::build(std::span<const Mark> marks) const {
  std::vector<std::uint64_t> within(marks.size());
  std::ranges::transform(marks, within.begin(), [&](Mark mark) { return std::rotl(mark, bits_); });
  auto filter =
      std::make_shared<filter::Mcbf>(filter::geometry_for(capacity_for(marks.size()), false_positive_rate_));
  filter->add(within);
  return {std::move(filter), marks.size()};
}

void ShardedFilter::install(std::size_t index, Shard shard) {
  auto next = std::make_shared<Shards>(*shards_);
  next->filters_[index] = std::move(shard.filter);
  shards_ = std::move(next);
  loads_[index] = {shard.marks, capacity_for(shard.marks)};
}

double ShardedFilter::fill() const {
  Load all;
  for (const Load& load : loads_) all = {all.marks + load.marks, all.capacity + load.capacity};
  return static_cast<double>(all.marks) / static_cast<double>(all.capacity);
}

std::uint64_t ShardedFilter::memory_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& shard : shards_->filters_) bytes += shard->memory_bytes();
  return bytes;
}

}  // namespace soden
