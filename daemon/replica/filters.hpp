#pragma once

#include <map>

#include "daemon/replica/lender_state.hpp"
#include "daemon/replica/sharded_filter.hpp"
#include "daemon/store/store.hpp"

namespace soden {

/// The filters in front of the tables. The merged one, the sum of every lender's, turns away nearly every
/// clean applicant in one cache line; a leaner one for each lender says which tables are worth opening. Only
/// the writer calls this class. A `budget` is in marks read, and each call that takes one does some work.
class Filters {
 public:
  /// They pass every mark of these lists until they are built.
  Filters(unsigned shard_bits, const std::map<MemberId, LenderState>& lender_states);

  [[nodiscard]] bool are_built() const { return next_unbuilt_ == merged_.shard_count(); }
  void build_some(const Store& store, std::ptrdiff_t& budget);

  /// Returns true if the lender had no filter until now.
  bool count_in(MemberId lender, std::span<const Mark> marks);
  /// For marks that the lender's committed table lacks. `maintain` completes it.
  void count_out(MemberId lender, std::span<const Mark> marks);
  void forget(MemberId lender);
  /// See `ShardedFilter`. It reads committed tables, so call it between transactions.
  bool maintain(const Store& store, std::ptrdiff_t& budget);

  [[nodiscard]] ShardedFilter& merged() { return merged_; }
  [[nodiscard]] std::map<MemberId, ShardedFilter>& by_lender() { return by_lender_; }
  [[nodiscard]] double fill() const { return merged_.fill(); }
  [[nodiscard]] std::uint64_t memory_bytes() const;

 private:
  unsigned shard_bits_;
  ShardedFilter merged_;
  std::map<MemberId, ShardedFilter> by_lender_;
  std::size_t next_unbuilt_;
};

}  // namespace soden
