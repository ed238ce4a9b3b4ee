#pragma once

#include <deque>

#include "daemon/replica/lender_state.hpp"

namespace soden {

/// Holds the lenders' tables to their digests, a few rows at a time, while they go on changing. Each table is
/// read from one snapshot. A mismatch throws Error `store_damaged`: a node that has lost a row must not go on
/// saying `clear`.
class DigestCheck {
 public:
  DigestCheck(const Store& store, std::deque<MemberId> lenders)
      : store_{store}, lenders_{std::move(lenders)} {}

  [[nodiscard]] bool is_done() const { return lenders_.empty(); }
  [[nodiscard]] bool awaits(MemberId lender) const { return std::ranges::count(lenders_, lender) > 0; }
  /// Goes on, in the lenders' order, until it has read `budget` rows.
  void check_some(std::ptrdiff_t& budget);

 private:
  const Store& store_;
  std::deque<MemberId> lenders_;
  /// Of the first lender, once it has been begun.
  std::unique_ptr<Snapshot> snapshot_;
  Mark next_ = 0;
  Contents found_;
};

/// The same for every table, at once.
void require_digests(const Store& store);

}  // namespace soden
