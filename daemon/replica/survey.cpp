#include "daemon/replica/survey.hpp"

#include "daemon/replica/listing.hpp"
#include "daemon/replica/undo.hpp"
#include "daemon/replica/withdrawal.hpp"

namespace soden {
namespace {

/// The index, by guarded mark.
struct Reversed {
  Mark guarded = 0;
  Mark open = 0;
  std::uint8_t epoch = 0;
  bool is_target = false;
};

std::vector<Reversed> reverse_index(Snapshot& store, const ListKeys& keys, Day today,
                                    std::vector<Mark>& old) {
  std::vector<Reversed> all;
  IndexEntry entry;
  store.scan(table::private_index, 0, last_mark, [&](Mark open, ByteView row) {
    entry.read(row);
    if (std::chrono::abs(today - entry.written) >= std::chrono::days{2}) old.push_back(open);
    for (const auto& [key, mark] : entry.marks) {
      if (std::ranges::count(keys.held, key, &ListKey::id) > 0)
        all.push_back({mark, open, entry.epoch, key == keys.target()});
    }
    return true;
  });
  std::ranges::sort(all, {}, &Reversed::guarded);
  return all;
}

}  // namespace

Survey::Survey(Snapshot& store, MemberId self, const Roster& roster, const ListKeys& keys, Day today) {
  const std::vector<Reversed> index = reverse_index(store, keys, today, unused);
  const auto entry_of = [&](Mark guarded) {
    const auto found = std::ranges::lower_bound(index, guarded, {}, &Reversed::guarded);
    return found != index.end() && found->guarded == guarded ? &*found : nullptr;
  };
  const auto guard_epoch = roster.guard_epoch();
  store.scan(table::listings(self), 0, last_mark, [&](Mark mark, ByteView row) {
    if (const std::uint8_t epoch = Listing::epoch_of(row); epoch != guard_epoch) {
      known.push_back({mark, epoch});
      if (keys.guard_epoch) ++to_move;
    } else if (const Reversed* entry = entry_of(mark)) {
      known.push_back({entry->open, entry->epoch});
      epochs.insert(entry->epoch);
      if (!entry->is_target) ++to_move;
    } else {
      lacking.push_back(mark);
    }
    return true;
  });
  for (const Mark mark : undo::changed_marks(store)) {
    const Reversed* entry = entry_of(mark);
    if (entry == nullptr || !undo::would_list(store, mark)) continue;
    known.push_back({entry->open, entry->epoch});
    epochs.insert(entry->epoch);
  }
  store.scan(table::withdrawals, 0, last_mark, [&](Mark mark, ByteView row) {
    const Withdrawal withdrawal = Withdrawal::from_row(row);
    const Reversed* entry = entry_of(mark);
    // A hold that the index does not explain is nearly always on an open mark.
    if (withdrawal.held && (entry != nullptr || withdrawal.epoch != guard_epoch))
      known.push_back(entry != nullptr ? OpenMark{entry->open, entry->epoch}
                                       : OpenMark{mark, withdrawal.epoch});
    return true;
  });

  // A hold may overstate its mark's epoch, so the least stands.
  std::ranges::sort(known);
  const auto has_same_mark = [](const OpenMark& one, const OpenMark& other) {
    return one.mark == other.mark;
  };
  known.erase(std::unique(known.begin(), known.end(), has_same_mark), known.end());
  std::erase_if(unused,
                [&](Mark open) { return std::ranges::binary_search(known, open, {}, &OpenMark::mark); });
}

}  // namespace soden
