#pragma once

#include <cstddef>

// Past any of these a file is refused with Error `too_large`.
namespace soden::tables {

inline constexpr std::size_t max_cell_bytes = std::size_t{64} << 10;
inline constexpr std::size_t max_row_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_columns = 1024;
inline constexpr std::size_t max_sheets = 1024;
inline constexpr std::size_t max_xlsx_bytes = std::size_t{128} << 20;
/// Holds for the parts that are read, and again for a sheet with its shared strings written out.
inline constexpr std::size_t max_unpacked_bytes = std::size_t{1} << 30;

}  // namespace soden::tables
