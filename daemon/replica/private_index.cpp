#include "daemon/replica/private_index.hpp"

#include <bit>
#include <numeric>

#include <boost/endian/conversion.hpp>

#include "daemon/replica/listing.hpp"

namespace soden {
namespace {

constexpr std::size_t entry_head_bytes = 3;
constexpr std::size_t entry_mark_bytes = sizeof(ListKeyId) + sizeof(Mark);

}  // namespace

void IndexEntry::read(ByteView row) {
  if (row.size() % entry_mark_bytes != entry_head_bytes)
    throw_damaged("an entry of the private index has the wrong length");
  written = day_numbered(boost::endian::load_little_u16(row.data()));
  epoch = row[2];
  marks.clear();
  for (std::size_t at = entry_head_bytes; at < row.size(); at += entry_mark_bytes)
    marks.emplace_back(boost::endian::load_little_u64(&row[at]),
                       boost::endian::load_little_u64(&row[at + sizeof(ListKeyId)]));
}

Bytes IndexEntry::to_row() const {
  Bytes row(entry_head_bytes + entry_mark_bytes * marks.size());
  boost::endian::store_little_u16(row.data(), number_of(written));
  row[2] = epoch;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    std::uint8_t* at = &row[entry_head_bytes + entry_mark_bytes * index];
    boost::endian::store_little_u64(at, marks[index].first);
    boost::endian::store_little_u64(at + sizeof(ListKeyId), marks[index].second);
  }
  return row;
}

OwnMarks::OwnMarks(ListKeys keys, SpillVector<OpenMark> open, Snapshot& store)
    : keys_{std::move(keys)},
      open_{std::move(open)},
      guarded_(open_.size() * keys_.held.size()),
      shift_{64 - static_cast<int>(std::bit_width(open_.size() / 4 + 1))} {
  starts_.resize((last_mark >> shift_) + 2);
  IndexEntry entry;
  for (std::size_t place = 0; place < open_.size(); ++place) {
    ++starts_[(open_[place].mark >> shift_) + 1];
    entry.marks.clear();
    if (const auto row = store.get(table::private_index, open_[place].mark)) entry.read(*row);
    for (const auto& [id, mark] : entry.marks) {
      const auto key = std::ranges::find(keys_.held, id, &ListKey::id);
      if (key != keys_.held.end()) guarded_[place * keys_.held.size() + (key - keys_.held.begin())] = mark;
    }
    if (std::ranges::count(guarded(place), Mark{0}) > 0)
      missing_.push_back(static_cast<std::uint32_t>(place));
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::span<const std::uint32_t> OwnMarks::some_missing(std::size_t first, std::size_t count) const {
  const auto rest = std::span{missing_}.subspan(std::min(first, missing_.size()));
  return rest.first(std::min(count, rest.size()));
}

void OwnMarks::evaluate(std::size_t first, std::size_t count) {
  for (const std::size_t place : some_missing(first, count)) {
    for (std::size_t key = 0; key < keys_.held.size(); ++key) {
      Mark& mark = guarded_[place * keys_.held.size() + key];
      if (mark == 0) mark = keys_.held[key].mark(open_[place].mark);
    }
  }
}

void OwnMarks::save(Transaction& store, std::size_t first, std::size_t count, Day today) const {
  for (const std::size_t place : some_missing(first, count)) {
    IndexEntry entry{today, open_[place].epoch};
    for (std::size_t key = 0; key < keys_.held.size(); ++key)
      entry.marks.emplace_back(keys_.held[key].id(), guarded(place)[key]);
    store.put(table::private_index, open_[place].mark, entry.to_row());
  }
}

std::optional<std::size_t> OwnMarks::find(Mark open) const {
  for (std::size_t place = starts_[open >> shift_]; place < starts_[(open >> shift_) + 1]; ++place) {
    if (open_[place].mark == open) return place;
  }
  return std::nullopt;
}

}  // namespace soden
