#include "daemon/replica/overlap.hpp"

#include <algorithm>
#include <bitset>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/listing.hpp"

namespace soden {

Overlap measure_overlap(Snapshot& store, const std::vector<MemberId>& lenders, Day today) {
  constexpr int slice_bits = 12;
  const std::vector<std::uint64_t> zeros(lenders.size());
  Overlap overlap{.unique = zeros, .shared = {lenders.size(), zeros}};
  std::bitset<256> epochs;
  std::vector<std::pair<Mark, std::size_t>> slice;
  for (Mark top = 0; top < 1 << slice_bits; ++top, slice.clear()) {
    const Mark first = top << (64 - slice_bits);
    for (std::size_t lender = 0; lender < lenders.size(); ++lender) {
      store.scan(table::listings(lenders[lender]), first, first | last_mark >> slice_bits,
                 [&](Mark mark, ByteView row) {
                   const Listing listing = Listing::from_row(row);
                   if (!listing.is_live(today)) return true;
                   slice.emplace_back(mark, lender);
                   epochs.set(listing.epoch);
                   return true;
                 });
    }
    std::ranges::sort(slice);
    for (auto begin = slice.begin(), end = begin; begin != slice.end(); begin = end) {
      while (end != slice.end() && end->first == begin->first) ++end;
      ++overlap.distinct;
      if (end - begin == 1) ++overlap.unique[begin->second];
      for (auto one = begin; one != end; ++one) {
        for (auto other = begin; other != end; ++other) ++overlap.shared[one->second][other->second];
      }
    }
  }
  overlap.mixed_epochs = epochs.count() > 1;
  return overlap;
}

}  // namespace soden
