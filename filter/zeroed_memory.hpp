#pragma once

#include <cstddef>
#include <memory>

namespace soden::filter {

inline constexpr std::size_t cache_line_bytes = 64;

struct ReleaseMemory {
  std::size_t size = 0;
  void operator()(void* memory) const noexcept;
};

using ZeroedMemory = std::unique_ptr<void, ReleaseMemory>;

/// Zeros, aligned to a cache line. A large array is mapped apart from the heap, so that it can use huge pages
/// and returns to the operating system when freed. Throws std::bad_alloc.
[[nodiscard]] ZeroedMemory allocate_zeroed(std::size_t size);

}  // namespace soden::filter
