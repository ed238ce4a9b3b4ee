#pragma once

#include <cstdint>

namespace soden {

/// Under a limit on its data, has all threads share one heap, since what one heap has freed would count
/// against the limit and be of no use to the others. Call it before any thread starts.
void share_heap_if_limited();

/// Whether this process could take so many more bytes, by the least of its data limit, its control group's
/// limit and the machine's available memory. It reads a few files in /proc. Thread-safe.
[[nodiscard]] bool has_spare_memory(std::uint64_t bytes);

}  // namespace soden
