#include "daemon/replica/leftovers.hpp"

#include <algorithm>
#include <utility>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/withdrawal.hpp"

namespace soden {
namespace {

/// Says whether a batch has an identifier with a given mark, in any epoch. Marks must be asked in ascending
/// order.
class BatchWalk {
 public:
  BatchWalk(const Batch& batch, std::span<const Mark> older) : runs_{batch.runs()}, older_{older} {}

  bool has(Mark mark) {
    while (claims_.empty() ? !runs_.empty() : claims_.front().mark < mark) {
      claims_ =
          claims_.empty() ? std::span{std::exchange(runs_, runs_.subspan(1)).front()} : claims_.subspan(1);
    }
    return (!claims_.empty() && claims_.front().mark == mark) || std::ranges::binary_search(older_, mark);
  }

 private:
  std::span<const SpillVector<Claim>> runs_;
  std::span<const Claim> claims_;
  std::span<const Mark> older_;
};

/// Takes out of `marks` those that the batch spares, and those listed together with them.
void spare(Snapshot& store, Table listings, const Batch& batch, SpillVector<Mark>& marks) {
  // Only a tag shows a pair, so every pair must be tried. This many take about two seconds.
  constexpr std::size_t max_pairs = 50'000'000;
  const auto listings_of = [&](std::span<const Mark> some, const auto& is_wanted) {
    std::vector<Entry> entries;
    for (const Mark mark : some) {
      const auto row = store.get(listings, mark);
      if (row && !is_wanted(entries.emplace_back(Entry{mark, Listing::from_row(*row)}))) entries.pop_back();
    }
    return entries;
  };
  const auto is_tagged_with = [&](const Entry& entry, const Entry& national_id) {
    const auto& [mark, listing, shares] = entry;
    return listing.has_tag_of(mark, national_id.mark, batch.markers());
  };

  std::erase_if(marks, [&](Mark mark) { return std::ranges::binary_search(batch.spared(), mark); });
  std::vector<Entry> spared = listings_of(batch.spared(), [](const Entry&) { return true; });
  // A phone leads to the national ID, and that to the person's other identifiers.
  for (int round = 0; round < 2 && !spared.empty() && spared.size() * marks.size() <= max_pairs; ++round) {
    std::vector<Entry> partners = listings_of(marks, [&](const Entry& entry) {
      return std::ranges::any_of(spared, [&](const Entry& other) {
        return is_tagged_with(entry, other) || is_tagged_with(other, entry);
      });
    });
    std::erase_if(marks,
                  [&](Mark mark) { return std::ranges::binary_search(partners, mark, {}, &Entry::mark); });
    spared = std::move(partners);
  }
}

}  // namespace

Leftovers find_leftovers(Snapshot& store, Table listings, const Batch& batch, Day today, Tally& tally) {
  SpillVector<Mark> older;
  older.reserve(batch.aliases().size());
  for (const Batch::Alias& alias : batch.aliases()) older.push_back(alias.older);
  std::ranges::sort(older);

  const SourceId source = batch.source.id;
  const bool has_shares = has_rows(store, table::shares);
  const auto shares_of = [&](Mark mark) {
    return has_shares ? shares_in(store, table::shares, mark) : Shares{};
  };
  Leftovers found{.plain_imports_are_over = true};
  BatchWalk beside_listings{batch, older};
  store.scan(listings, 0, last_mark, [&](Mark mark, ByteView row) {
    const Listing listing = Listing::from_row(row);
    if (!listing.is_live(today)) return true;
    const bool is_in_batch = beside_listings.has(mark);
    if (!is_in_batch && listing.by_hand && listing.epoch < batch.open_epoch() &&
        listing.epoch != batch.epoch())
      tally.count_unmoved(listing);
    const Shares shares = source != no_source ? shares_of(mark) : Shares{};
    if (shares.empty() && !listing.by_hand) found.plain_imports_are_over = false;
    if (source != no_source && !has_share(shares, source)) return true;
    ++found.live_listings;
    if (!is_in_batch && !listing.by_hand && (source != no_source || shares_of(mark).empty()))
      found.marks.push_back(mark);
    return true;
  });
  const std::size_t lacking = found.marks.size();
  if (!batch.spared().empty()) spare(store, listings, batch, found.marks);
  tally.spared = lacking - found.marks.size();

  BatchWalk beside_withdrawals{batch, older};
  store.scan(table::withdrawals, 0, last_mark, [&](Mark mark, ByteView row) {
    const Withdrawal hold = Withdrawal::from_row(row);
    const bool has_say = hold.sources.empty() || std::ranges::count(hold.sources, source) > 0 ||
                         (found.plain_imports_are_over && hold.sources == std::vector{no_source});
    if (hold.held && has_say && !beside_withdrawals.has(mark) &&
        !std::ranges::binary_search(batch.spared(), mark))
      found.holds.push_back(mark);
    return true;
  });
  return found;
}

}  // namespace soden
