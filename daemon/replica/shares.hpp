#pragma once

// Which of a lender's saved sources list a mark. Only its own node keeps this. Its feed carries it, so that
// it outlasts the store, and unlike withdrawals it is not sealed, so that it outlasts the key too.

#include <vector>

#include "daemon/replica/listing.hpp"
#include "keys/category.hpp"

namespace soden {

/// Made from a source's name, so that a source which is saved again after a disaster finds its listings.
using SourceId = std::uint32_t;
inline constexpr SourceId no_source = 0;
inline constexpr std::size_t max_sources = 16;

/// One source's say in a listing.
struct Share {
  SourceId source = no_source;
  // These are kept only beside other shares. A lone share's are the listing's own.
  std::uint8_t category = 0;
  Day listed;
  Day expires;
  Facts facts;

  bool operator==(const Share&) const = default;
};
/// Ascending by source. Empty for a listing made by hand, or by an import with no source.
using Shares = std::vector<Share>;

[[nodiscard]] bool has_share(const Shares& shares, SourceId source);
[[nodiscard]] std::vector<SourceId> sources_in(const Shares& shares);

/// Gives `listing` the prevailing category, earliest day, latest expiry and joint facts of the shares that
/// have not expired, which must all have their terms, and returns those as they are kept.
[[nodiscard]] Shares merge_shares(Shares shares, Listing& listing, const Precedence& precedence, Day today);

/// A row is one source's id, or for each of several its id, category and two days, and then its facts if
/// the category's top bit is set. All are little-endian.
[[nodiscard]] Bytes row_of(const Shares& shares);
/// Throws Malformed.
[[nodiscard]] Shares shares_from(ByteView row);
[[nodiscard]] Shares shares_in(Snapshot& store, Table shares, Mark mark);
void put_shares(Transaction& store, Table shares, Mark mark, const Shares& value);

}  // namespace soden
