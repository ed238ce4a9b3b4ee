#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/replica/overlap.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

/// Open lists can be compared exactly. A guarded one only by asking it about a sample of this lender's own.
struct Comparison {
  /// The lenders whose lists are open, in the order of `exact`.
  std::vector<std::string> open;
  Overlap exact;
  std::vector<std::string> guarded;
};

[[nodiscard]] Comparison compare_lists(const Node& node, const SyncState& state);

inline constexpr std::size_t usual_sample = 1000;

/// This lender's first live listings in the order of their open marks, which is random. So a second sample is
/// the same as the first, and costs nothing.
class OwnSample {
 public:
  /// `size` is at most `Inquiry::max_marks`.
  OwnSample(Node& node, std::size_t size);

  [[nodiscard]] std::size_t size() const { return marks_.size(); }
  /// This lender's live listings.
  [[nodiscard]] std::uint64_t listings() const { return listings_; }
  /// The quota that `estimate` would take, by lender.
  [[nodiscard]] std::map<std::string, std::uint64_t> cost() const;

  /// How many of this lender's listings another lender has too, with the bounds of a 95% interval.
  struct Estimate {
    std::string lender;
    std::uint64_t found = 0;
    std::uint64_t shared = 0;
    std::uint64_t least = 0;
    std::uint64_t most = 0;
  };
  /// For each other lender. Throws Error `unasked_lenders`.
  [[nodiscard]] std::vector<Estimate> estimate() const;

 private:
  [[nodiscard]] std::vector<Want> wants() const;

  Node& node_;
  std::vector<Mark> marks_;
  std::uint64_t listings_ = 0;
};

}  // namespace soden::service
