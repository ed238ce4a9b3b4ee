#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "daemon/replica/facts.hpp"
#include "daemon/store/store.hpp"
#include "keys/marker.hpp"
#include "keys/time.hpp"

namespace soden {

inline constexpr std::size_t max_tags = 16;
/// What a listing has in place of its tags once there are too many. Which of them to keep would be an
/// accident of hashing, so none is. A release that does not know these takes them for tags that match nobody.
inline constexpr std::array<Tag, 2> tags_of_many{0, 1};

/// Days are stored and sent as their number since 1970.
inline std::uint16_t number_of(Day day) { return static_cast<std::uint16_t>(day.time_since_epoch().count()); }
inline Day day_numbered(std::uint32_t number) { return Day{std::chrono::days{number}}; }

/// One lender's statement on a mark.
struct Listing {
  std::uint8_t epoch = 0;     ///< The marking epoch that made the mark.
  std::uint8_t category = 0;  ///< An index into the roster's categories.
  bool disputed = false;
  /// Made by `add` or an app, so a replacing import leaves it alone.
  bool by_hand = false;
  Day listed;
  Day expires;  ///< The last day on which it counts.
  /// One for each national ID that it was listed with. Ascending, and at most `max_tags`.
  std::vector<Tag> tags;
  Facts facts;

  [[nodiscard]] bool is_live(Day today) const { return today <= expires; }
  /// Whether it was listed with more than `max_tags` national IDs.
  [[nodiscard]] bool is_shared() const { return std::ranges::equal(tags, tags_of_many); }
  /// Whether it was listed, under `mark`, with the national ID that has that mark in the same marking.
  /// `markers` are by epoch, and one that they lack is taken for the guard epoch.
  [[nodiscard]] bool has_tag_of(Mark mark, Mark national_id,
                                std::span<const std::shared_ptr<const Marker>> markers) const;
  bool operator==(const Listing&) const = default;

  /// Replaces `row` with the listing as a table stores it: flags and category, epoch, two little-endian
  /// 16-bit days, three bytes of facts if it has any, then the tags.
  void to_row(Bytes& row) const;
  // Each throws Error `store_damaged` if `row` cannot be a listing.
  static std::uint8_t epoch_of(ByteView row);
  static Listing from_row(ByteView row);
};

/// Empty if the table has none, or it has expired.
[[nodiscard]] std::optional<Listing> live_listing(Snapshot& store, Table listings, Mark mark, Day today);

}  // namespace soden
