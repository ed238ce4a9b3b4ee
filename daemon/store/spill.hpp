#pragma once

// Arrays that grow with a user's file. The first few tens of megabytes of them, over the whole process, are
// on the heap. The rest are mapped from unnamed files, so the kernel writes them out when memory is short,
// and nothing is left after a crash. They must hold only marks, and never an identifier.

#include <cstddef>
#include <filesystem>
#include <vector>

namespace soden {

/// Until this is called, all of them are on the heap. Call it before any thread that makes one starts.
void spill_into(const std::filesystem::path& folder);

/// Throws Error `too_large` if the disk cannot spare the room.
[[nodiscard]] void* allocate_spillable(std::size_t bytes);
void free_spillable(void* memory, std::size_t bytes) noexcept;

template <class Item>
struct SpillAllocator {
  using value_type = Item;

  SpillAllocator() = default;
  template <class Other>
  explicit SpillAllocator(const SpillAllocator<Other>& /*other*/) {}

  [[nodiscard]] Item* allocate(std::size_t count) {
    return static_cast<Item*>(allocate_spillable(count * sizeof(Item)));
  }
  void deallocate(Item* items, std::size_t count) noexcept { free_spillable(items, count * sizeof(Item)); }
  bool operator==(const SpillAllocator&) const = default;
};

template <class Item>
using SpillVector = std::vector<Item, SpillAllocator<Item>>;

}  // namespace soden
