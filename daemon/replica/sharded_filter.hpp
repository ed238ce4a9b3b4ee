#pragma once

#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "filter/mcbf.hpp"
#include "keys/marker.hpp"

namespace soden {

/// An MCBF cut into shards by the marks' top bits, each sized and rebuilt on its own.
///
/// An import arrives in the order of its marks, so it fills one narrow range at a time. In one array sized
/// for the total, that range would saturate; and growing it would need the old and the new in memory
/// together. A shard is rebuilt from the tables in milliseconds. An overfull one gives more false positives,
/// never a miss.
class ShardedFilter {
 public:
  /// What readers hold: a fixed set of shards, whose counters the writer goes on changing until it rebuilds
  /// one.
  class Shards {
   public:
    [[nodiscard]] bool may_contain(Mark mark) const { return of(mark).may_contain(within(mark)); }
    /// Unless it is inlined at once, g++ finds that it has no effect, and drops the call.
    [[gnu::always_inline]] void prefetch(Mark mark) const { of(mark).prefetch(within(mark)); }

   private:
    friend class ShardedFilter;

    [[nodiscard]] std::size_t index_of(Mark mark) const { return within(mark) & (filters_.size() - 1); }
    [[nodiscard]] filter::Mcbf& of(Mark mark) const { return *filters_[index_of(mark)]; }
    /// The top bits are spent on the shard, so the next ones choose the block.
    [[nodiscard]] std::uint64_t within(Mark mark) const { return std::rotl(mark, bits_); }

    int bits_ = 0;
    std::vector<std::shared_ptr<filter::Mcbf>> filters_;
  };

  ShardedFilter(unsigned shard_bits, double false_positive_rate);

  /// Changes after each `install`.
  [[nodiscard]] const std::shared_ptr<const Shards>& shards() const { return shards_; }

  void add(std::span<const Mark> marks);
  void remove(std::span<const Mark> marks);

  [[nodiscard]] std::size_t shard_count() const { return loads_.size(); }
  [[nodiscard]] Mark first_mark_of(std::size_t shard) const;
  [[nodiscard]] Mark last_mark_of(std::size_t shard) const;
  /// The shards that are overfull, far too large, or marked as stale.
  [[nodiscard]] std::vector<std::size_t> shards_to_rebuild() const;
  /// Notes that marks have left without being counted out.
  void mark_stale();
  struct Shard {
    std::shared_ptr<filter::Mcbf> filter;
    std::uint64_t marks = 0;
  };
  /// A shard that holds exactly `marks`, with room to grow. Any thread may call it.
  [[nodiscard]] Shard build(std::span<const Mark> marks) const;
  void install(std::size_t index, Shard shard);

  [[nodiscard]] std::uint64_t memory_bytes() const;
  /// Its marks, over the number that it is sized for.
  [[nodiscard]] double fill() const;

 private:
  struct Load {
    std::uint64_t marks = 0;
    std::uint64_t capacity = 0;
    bool stale = false;
  };

  template <class Count>
  void for_each_run(std::span<const Mark> marks, const Count& count);

  int bits_;
  double false_positive_rate_;
  std::shared_ptr<const Shards> shards_;
  std::vector<Load> loads_;
};

}  // namespace soden
