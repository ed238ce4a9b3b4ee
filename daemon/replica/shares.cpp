#include "daemon/replica/shares.hpp"

#include <algorithm>
#include <array>

#include <boost/endian/conversion.hpp>

#include "daemon/replica/layout.hpp"

namespace soden {
namespace {

constexpr std::size_t full_share_bytes = 9;
constexpr std::size_t share_bytes_with_facts = 12;
constexpr std::uint8_t has_facts_bit = 0x80;

}  // namespace

bool has_share(const Shares& shares, SourceId source) {
  return std::ranges::count(shares, source, &Share::source) > 0;
}

std::vector<SourceId> sources_in(const Shares& shares) {
  std::vector<SourceId> sources(shares.size());
  std::ranges::transform(shares, sources.begin(), &Share::source);
  return sources;
}

Shares merge_shares(Shares shares, Listing& listing, const Precedence& precedence, Day today) {
  std::erase_if(shares, [&](const Share& share) { return share.expires < today; });
  if (shares.empty()) return shares;
  if (shares.size() > max_sources)
    shares.erase(shares.begin());  // Only sources that are long gone can do that.
  std::ranges::sort(shares, {}, &Share::source);
  listing.category = shares.front().category;
  listing.facts = shares.front().facts;
  for (const Share& share : shares) {
    listing.category = precedence.prevailing(listing.category, share.category);
    listing.facts = listing.facts.with(share.facts);
  }
  listing.listed = std::ranges::min(shares, {}, &Share::listed).listed;
  listing.expires = std::ranges::max(shares, {}, &Share::expires).expires;
  if (shares.size() == 1) shares.front() = {shares.front().source};
  return shares;
}

Bytes row_of(const Shares& shares) {
  Bytes row;
  for (const Share& share : shares) {
    std::array<std::uint8_t, share_bytes_with_facts> one{};
    boost::endian::store_little_u32(one.data(), share.source);
    one[4] = share.facts.empty() ? share.category : share.category | has_facts_bit;
    boost::endian::store_little_u16(&one[5], number_of(share.listed));
    boost::endian::store_little_u16(&one[7], number_of(share.expires));
    boost::endian::store_little_u24(&one[9], share.facts.packed());
    const std::size_t size = shares.size() == 1    ? sizeof(SourceId)
                             : share.facts.empty() ? full_share_bytes
                                                   : one.size();
    row.insert(row.end(), one.begin(), one.begin() + size);
  }
  return row;
}

Shares shares_from(ByteView row) {
  if (row.size() == sizeof(SourceId)) return {{boost::endian::load_little_u32(row.data())}};
  Shares shares;
  while (!row.empty()) {
    const bool has_facts = row.size() > full_share_bytes && (row[4] & has_facts_bit) != 0;
    const std::size_t size = has_facts ? share_bytes_with_facts : full_share_bytes;
    if (row.size() < size || shares.size() == max_sources)
      throw Malformed{"a listing's sources have the wrong length"};
    const Share& share = shares.emplace_back(
        Share{boost::endian::load_little_u32(row.data()), static_cast<std::uint8_t>(row[4] & ~has_facts_bit),
              day_numbered(boost::endian::load_little_u16(&row[5])),
              day_numbered(boost::endian::load_little_u16(&row[7])),
              Facts::unpacked(has_facts ? boost::endian::load_little_u24(&row[9]) : 0)});
    if (!share.facts.is_valid()) throw Malformed{"a source's facts are out of range"};
    row = row.subspan(size);
  }
  return shares;
}

Shares shares_in(Snapshot& store, Table shares, Mark mark) {
  const auto row = store.get(shares, mark);
  return row ? read_stored([&] { return shares_from(*row); }) : Shares{};
}

void put_shares(Transaction& store, Table shares, Mark mark, const Shares& value) {
  if (shares_in(store, shares, mark) == value) return;
  value.empty() ? store.erase(shares, mark) : store.put(shares, mark, row_of(value));
}

}  // namespace soden
