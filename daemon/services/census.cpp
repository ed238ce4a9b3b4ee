#include "daemon/services/census.hpp"

#include <unordered_set>

#include "daemon/replica/private_index.hpp"
#include "daemon/risk/subject.hpp"

namespace soden::service {

Census census(const Node& node) {
  node.require_own_node();
  const auto state = node.sync_state();
  const auto store = node.store().read();
  const Day today = node.today();
  Census counts;
  if (state->self == 0) return counts;
  store->scan(table::listings(state->self), 0, last_mark, [&](Mark mark, ByteView row) {
    const Listing listing = Listing::from_row(row);
    if (!listing.is_live(today)) return true;
    const Shares shares = shares_in(*store, table::shares, mark);
    for (const Share& share : shares) ++counts.by_source[share.source];
    if (shares.empty())
      ++(listing.by_hand ? counts.by_hand[state->categories.at(listing.category)] : counts.plain);
    return true;
  });
  return counts;
}

HandMadeInFile find_hand_made(const Node& node, FileIntake& file) {
  node.require_writable();
  const Day today = node.today();
  std::unordered_set<Mark> by_hand;
  node.store().read()->scan(
      table::listings(node.sync_state()->self), 0, last_mark, [&](Mark mark, ByteView row) {
        if (const Listing listing = Listing::from_row(row); listing.by_hand && listing.is_live(today))
          by_hand.insert(mark);
        return true;
      });
  IndexEntry entry;
  node.store().read()->scan(table::private_index, 0, last_mark, [&](Mark open, ByteView row) {
    entry.read(row);
    for (const auto& [key, guarded] : entry.marks) {
      if (by_hand.erase(guarded) > 0) by_hand.insert(open);
    }
    return !by_hand.empty();
  });
  const Markers markers = node.markers();
  HandMadeInFile found;
  file.read([&](const Row& row) {
    const std::uint64_t before = found.listings;
    for (const risk::Subject& subject : risk::subjects_of(row.person, markers))
      found.listings += by_hand.erase(subject.mark);
    if (found.listings > before && found.lines.size() < Tally::max_lines) found.lines.push_back(row.line);
  });
  return found;
}

}  // namespace soden::service
