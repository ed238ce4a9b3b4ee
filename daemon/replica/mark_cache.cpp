#include "daemon/replica/mark_cache.hpp"

#include <utility>

namespace soden {

MarkCache::Slot& MarkCache::Generation::slot_of(ListKeyId key, Mark open) {
  for (std::size_t at = open + (key >> 8);; ++at) {
    Slot& slot = slots[at & (slots.size() - 1)];
    if (slot.key == 0 || (slot.key == key && slot.open == open)) return slot;
  }
}

void MarkCache::insert(const Slot& entry) {
  constexpr std::size_t max_slots = 1 << 20;
  if (4 * young_.used >= 3 * young_.slots.size()) {
    if (young_.slots.size() == max_slots) {
      old_ = std::exchange(young_, {});
    } else {
      for (const Slot& slot : std::exchange(young_.slots, std::vector<Slot>(2 * young_.slots.size()))) {
        if (slot.key != 0) young_.slot_of(slot.key, slot.open) = slot;
      }
    }
  }
  if (std::exchange(young_.slot_of(entry.key, entry.open), entry).key == 0) ++young_.used;
}

std::optional<Mark> MarkCache::find(ListKeyId key, Mark open) {
  const std::lock_guard lock{mutex_};
  if (const Slot& slot = young_.slot_of(key, open); slot.key != 0) return slot.guarded;
  const Slot slot = old_.slot_of(key, open);
  if (slot.key == 0) return std::nullopt;
  insert(slot);
  return slot.guarded;
}

void MarkCache::put(ListKeyId key, Mark open, Mark guarded) {
  const std::lock_guard lock{mutex_};
  if (key != 0) insert({key, open, guarded});
}

}  // namespace soden
