#pragma once

// Each prints its figures, and throws Wrong at the first wrong answer.

#include <cstdint>

namespace soden::bench {

/// Five lenders each import `rows` phones, check, withdraw, and lose and regain nodes.
void run_story(std::uint64_t rows);
/// One node imports a clean and a messy file of `rows` rows, and a clean one ten times as long.
void run_files(std::uint64_t rows);

}  // namespace soden::bench
