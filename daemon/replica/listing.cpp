#include "daemon/replica/listing.hpp"

#include <boost/endian/conversion.hpp>

#include "daemon/replica/layout.hpp"
#include "keys/list_key.hpp"

namespace soden {
namespace {

constexpr std::size_t fixed_row_bytes = 6;
constexpr std::size_t facts_bytes = Facts::packed_bits / 8;
constexpr std::uint8_t disputed_bit = 0x80;
constexpr std::uint8_t by_hand_bit = 0x40;
constexpr std::uint8_t category_bits = 0x3f;

}  // namespace

bool Listing::has_tag_of(Mark mark, Mark national_id,
                         std::span<const std::shared_ptr<const Marker>> markers) const {
  if (tags.empty()) return false;
  const bool is_open = epoch < markers.size() && markers[epoch];
  return std::ranges::binary_search(
      tags, is_open ? markers[epoch]->tag(mark, national_id) : guarded_tag(national_id));
}

void Listing::to_row(Bytes& row) const {
  const std::size_t tags_at = fixed_row_bytes + (facts.empty() ? 0 : facts_bytes);
  row.resize(tags_at + sizeof(Tag) * tags.size());
  row[0] = static_cast<std::uint8_t>(category | (disputed ? disputed_bit : 0) | (by_hand ? by_hand_bit : 0));
  row[1] = epoch;
  boost::endian::store_little_u16(&row[2], number_of(listed));
  boost::endian::store_little_u16(&row[4], number_of(expires));
  if (!facts.empty()) boost::endian::store_little_u24(&row[fixed_row_bytes], facts.packed());
  for (std::size_t index = 0; index < tags.size(); ++index) {
    boost::endian::store_little_u32(&row[tags_at + sizeof(Tag) * index], tags[index]);
  }
}

std::uint8_t Listing::epoch_of(ByteView row) {
  const std::size_t odd_bytes = (row.size() - fixed_row_bytes) % sizeof(Tag);
  if (row.size() < fixed_row_bytes || (odd_bytes != 0 && odd_bytes != facts_bytes)) {
    throw_damaged("a listing has the wrong length");
  }
  return row[1];
}

Listing Listing::from_row(ByteView row) {
  Listing listing{.epoch = epoch_of(row),
                  .category = static_cast<std::uint8_t>(row[0] & category_bits),
                  .disputed = (row[0] & disputed_bit) != 0,
                  .by_hand = (row[0] & by_hand_bit) != 0,
                  .listed = day_numbered(boost::endian::load_little_u16(&row[2])),
                  .expires = day_numbered(boost::endian::load_little_u16(&row[4]))};
  const std::size_t tags_at = fixed_row_bytes + (row.size() - fixed_row_bytes) % sizeof(Tag);
  if (tags_at > fixed_row_bytes) {
    listing.facts = Facts::unpacked(boost::endian::load_little_u24(&row[fixed_row_bytes]));
    if (listing.facts.empty() || !listing.facts.is_valid())
      throw_damaged("a listing's facts are out of range");
  }
  for (std::size_t at = tags_at; at < row.size(); at += sizeof(Tag)) {
    listing.tags.push_back(boost::endian::load_little_u32(&row[at]));
  }
  return listing;
}

std::optional<Listing> live_listing(Snapshot& store, Table listings, Mark mark, Day today) {
  const auto row = store.get(listings, mark);
  if (!row) return std::nullopt;
  Listing listing = Listing::from_row(*row);
  return listing.is_live(today) ? std::optional{std::move(listing)} : std::nullopt;
}

}  // namespace soden
