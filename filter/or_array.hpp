#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "filter/placement.hpp"

namespace soden::filter {

/// The fifth of an Mcbf that queries read, for an owner who keeps the marks in order elsewhere, and so can
/// work out any counter from the few marks that share its block. After the same additions and removals it has
/// the very bits of an Mcbf's OR array, but for counters that saturated there.
///
/// One thread may change it while any number call `may_contain` and `prefetch`, as with an Mcbf.
class OrArray {
 public:
  /// Empty. Throws std::invalid_argument for a geometry out of range.
  explicit OrArray(Geometry geometry);

  /// Any order works; sorted is fastest.
  void add(std::span<const std::uint64_t> marks) noexcept;

  /// The least and the greatest mark that have the same block as this one.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> block_range(std::uint64_t mark) const noexcept;
  /// Removal: leaves in the block of `mark` just `remaining`, which must all be in that range. Queries for
  /// those succeed throughout.
  void recount(std::uint64_t mark, std::span<const std::uint64_t> remaining) noexcept;

  [[nodiscard]] bool may_contain(std::uint64_t mark) const noexcept {
    return detail::Placement{mark}.is_set_in(line_of(mark), geometry_.probes);
  }
  [[gnu::always_inline]] void prefetch(std::uint64_t mark) const noexcept {
    __builtin_prefetch(&line_of(mark));
  }

  [[nodiscard]] Geometry geometry() const noexcept { return geometry_; }
  [[nodiscard]] const Words& words() const noexcept { return words_; }
  [[nodiscard]] std::size_t memory_bytes() const noexcept { return words_.view().size_bytes(); }

 private:
  [[nodiscard]] detail::Line& line_of(std::uint64_t mark) const noexcept {
    return reinterpret_cast<detail::Line*>(words_.data())[below(mark, geometry_.blocks)];
  }

  Geometry geometry_;
  Words words_;
};

}  // namespace soden::filter
