#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "daemon/tables/records.hpp"
#include "daemon/tables/settings.hpp"

namespace soden::tables {

/// Watches the columns that are ignored only because their headers are unknown. If one holds identifiers
/// or categories, reading on would drop them silently, so it throws Error `ambiguous_file`.
/// Each column is judged by its first values, wherever in the file they come.
class Lookalikes {
 public:
  /// Both must outlive it.
  Lookalikes(const Settings& settings, const Layout& layout) : settings_{settings}, layout_{layout} {}

  /// Stops watching a column.
  void excuse(std::size_t column);
  void observe(const Record& record) {
    if (record.cells.size() > settled_) tally(record);
  }
  /// Judges the columns that had too few values to be judged before.
  void finish() const;

 private:
  struct Tally {
    bool settled = false;
    std::uint32_t values = 0;
    std::uint32_t categories = 0;
    std::uint32_t bare_phones = 0;
    std::array<std::uint32_t, all_kinds.size() + 1> sure{};
  };

  void tally(const Record& record);
  void judge(std::size_t column) const;

  const Settings& settings_;
  const Layout& layout_;
  std::vector<Tally> tallies_;
  /// The columns before this one are all settled.
  std::size_t settled_ = 0;
};

}  // namespace soden::tables
