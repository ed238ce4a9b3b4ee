#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/tables/row.hpp"

namespace soden {

/// Counts what was left off a file, by cause. Causes quote no cell, so there are few.
class LeftOff {
 public:
  struct Count {
    Phrase cause;
    std::uint64_t rows = 0;
    /// In rows that were otherwise read.
    std::uint64_t cells = 0;
    std::uint64_t first_line = 0;
  };

  void count(const Row& row) {
    if (row.type == RowType::left_off) ++count_of(row.rejection, row.line).rows;
    for (const Phrase* cause : row.cells_left_off) count_cells(*cause, 1, row.line);
  }
  void count_cells(const Phrase& cause, std::uint64_t cells, std::uint64_t first_line) {
    count_of(cause, first_line).cells += cells;
  }

  /// In the order in which the causes were met.
  [[nodiscard]] std::span<const Count> counts() const { return counts_; }

 private:
  Count& count_of(const Phrase& cause, std::uint64_t line);

  std::vector<Count> counts_;
};

}  // namespace soden
