#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "keys/list_key.hpp"

namespace soden {

/// The guarded marks that this node has obtained. One holds until its key is rotated, so asking again would
/// only cost quota. It is kept in memory alone, and takes at most 48 MB: a mark stays until about 780,000
/// others have been used after it. Thread-safe.
class MarkCache {
 public:
  [[nodiscard]] std::optional<Mark> find(ListKeyId key, Mark open);
  void put(ListKeyId key, Mark open, Mark guarded);

 private:
  struct Slot {
    /// 0 in an empty slot.
    ListKeyId key = 0;
    Mark open = 0;
    Mark guarded = 0;
  };
  /// Open addressing, with a power of two of slots, of which a quarter stay empty.
  struct Generation {
    std::vector<Slot> slots = std::vector<Slot>(16);
    std::size_t used = 0;

    /// The slot that has the mark, or the empty one where it belongs.
    Slot& slot_of(ListKeyId key, Mark open);
  };

  void insert(const Slot& entry);

  std::mutex mutex_;
  Generation young_;
  Generation old_;
};

}  // namespace soden
