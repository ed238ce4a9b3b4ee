#pragma once

#include <cstdint>

namespace soden {

/// Has the heap keep buffers of a request's size for reuse, and return larger ones. Under a limit on its
/// data, has all threads share one heap, and keeps large buffers out of it. What a heap has freed still
/// counts against the limit, and is of no use to the others. Call it before any thread starts.
void tune_heap();

/// Whether this process could take so many more bytes, by the least of its data limit, its control group's
/// limit and the machine's available memory. It reads a few files in /proc. Thread-safe.
[[nodiscard]] bool has_spare_memory(std::uint64_t bytes);

/// How much more this process may take under its data limit, less a reserve for checks and the writer. With
/// no such limit it is UINT64_MAX and reads no file, so it is fit to call whenever a buffer grows.
/// Thread-safe.
[[nodiscard]] std::uint64_t spare_memory_for_clients();

}  // namespace soden
