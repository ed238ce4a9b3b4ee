#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "filter/or_array.hpp"
#include "keys/marker.hpp"

namespace soden {

/// An MCBF of the marks in some tables. It keeps only the bits that queries read, and works counters out from
/// the tables when a mark is removed. It is cut into shards by the marks' top bits, each sized and rebuilt on
/// its own.
///
/// An import arrives in the order of its marks, so it fills one narrow range at a time. In one array sized
/// for the total, that range would saturate; and growing it would need the old and the new in memory
/// together. A shard is rebuilt from the tables in milliseconds. One that is overfull, not yet built or not
/// yet recounted gives more false positives, never a miss.
class ShardedFilter {
 public:
  /// What readers hold: a fixed set of shards, whose bits the writer goes on changing until it rebuilds one.
  class Shards {
   public:
    [[nodiscard]] bool may_contain(Mark mark) const { return of(mark).may_contain(within(mark)); }
    /// Unless it is inlined at once, g++ finds that it has no effect, and drops the call.
    [[gnu::always_inline]] void prefetch(Mark mark) const { of(mark).prefetch(within(mark)); }
    /// Appends the places of those that it may contain, overlapping their cache misses.
    void sift(std::span<const Mark> marks, std::vector<std::size_t>& passed) const;

   private:
    friend class ShardedFilter;

    [[nodiscard]] std::size_t index_of(Mark mark) const { return std::rotl(mark, bits_) & mask_; }
    [[nodiscard]] const filter::OrArray& of(Mark mark) const { return *arrays_[index_of(mark)]; }
    /// The top bits are spent on the shard, so the next ones choose the block.
    [[nodiscard]] std::uint64_t within(Mark mark) const { return mark << bits_; }

    int bits_ = 0;
    std::size_t mask_ = 0;
    std::vector<std::shared_ptr<filter::OrArray>> arrays_;
  };

  /// What gives a full shard some rate of false positives, whatever its size.
  struct Density {
    explicit Density(double false_positive_rate);

    unsigned probes = 0;
    double marks_per_block = 0;
  };

  /// Appends the tables' marks in [first, last], and returns what that cost, in marks read.
  using ReadMarks = std::function<std::size_t(Mark first, Mark last, std::vector<Mark>& marks)>;

  /// Unless the tables are empty, each shard says yes to everything until it is built.
  ShardedFilter(unsigned shard_bits, Density density, bool is_empty);

  /// As they now are.
  [[nodiscard]] std::shared_ptr<const Shards> shards();

  void add(std::span<const Mark> marks);
  /// For marks that have left the tables. `maintain` clears their bits.
  void remove(std::span<const Mark> marks);
  /// Notes that marks have left which nobody has named.
  void mark_stale();

  [[nodiscard]] std::size_t shard_count() const { return loads_.size(); }
  [[nodiscard]] Mark first_mark_of(std::size_t shard) const { return std::rotr(Mark{shard}, shards_.bits_); }
  [[nodiscard]] Mark last_mark_of(std::size_t shard) const {
    return first_mark_of(shard) | last_mark >> shards_.bits_;
  }
  /// Makes a shard hold exactly `marks`, with room to grow.
  void build(std::size_t shard, std::span<const Mark> marks);

  /// Recounts blocks that have lost marks, and rebuilds shards that are overfull, far too large or stale,
  /// until `budget` is spent. Returns true if it rebuilt any.
  bool maintain(const ReadMarks& read, std::ptrdiff_t& budget);

  [[nodiscard]] std::uint64_t memory_bytes() const;
  /// Its marks, over the number that it is sized for.
  [[nodiscard]] double fill() const;

 private:
  struct Load {
    bool is_built = true;
    bool is_stale = false;
    std::uint64_t marks = 0;
    std::uint64_t capacity = 0;
    std::vector<Mark> removed;
  };

  void recount(std::size_t shard, const ReadMarks& read, std::ptrdiff_t& budget);
  void add_to(filter::OrArray& array, std::span<const Mark> marks) const;

  Density density_;
  Shards shards_;
  /// A copy of those, unless one has been rebuilt since.
  std::shared_ptr<const Shards> shared_;
  std::vector<Load> loads_;
  bool may_need_maintenance_ = false;
};

}  // namespace soden
