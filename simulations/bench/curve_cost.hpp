#pragma once

#include <cstddef>

namespace soden::bench {

/// What libsodium's group calls take on one core of this machine, in seconds, and what RFC 9497 needs of
/// them. Hashing is left out, so these floors are a little low.
class CurveCost {
 public:
  /// Each round takes about 5 ms.
  explicit CurveCost(std::size_t rounds = 101);

  [[nodiscard]] double multiplication() const { return multiply_; }
  /// A lender's mark for one of its own listings.
  [[nodiscard]] double own_mark() const { return from_hash_ + multiply_; }
  /// Both sides' work for one batch of identifiers that is put to several lists.
  [[nodiscard]] double asking(double identifiers, double lists) const;

 private:
  double multiply_ = 0;
  double multiply_base_ = 0;
  double add_ = 0;
  double from_hash_ = 0;
  double invert_ = 0;
};

}  // namespace soden::bench
