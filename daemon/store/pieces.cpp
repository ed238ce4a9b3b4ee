#include "daemon/store/pieces.hpp"

#include <algorithm>
#include <array>

#include "daemon/store/block.hpp"
#include "filter/key.hpp"

namespace soden::pieces {
namespace {

namespace endian = boost::endian;

constexpr std::size_t piece_bytes = Block::usual_bytes;
constexpr std::uint64_t max_pieces = 0xffff;

/// It has the row's key and the value's length, and the pieces follow it.
using Header = std::array<std::uint8_t, 16>;

std::uint64_t header_key_of(std::uint64_t key) { return filter::mix(key) & ~max_pieces; }
std::uint64_t pieces_in(std::uint64_t length) { return (length + piece_bytes - 1) / piece_bytes; }

/// 0 unless the row is in pieces.
std::uint64_t length_of(Snapshot& beneath, Table table, std::uint64_t key) {
  const auto header = beneath.get(table.inner(), header_key_of(key));
  if (!header) return 0;
  const std::uint64_t length = header->size() == sizeof(Header) ? endian::load_little_u64(&(*header)[8]) : 0;
  if (length == 0 || length > max_pieces * piece_bytes) throw_damaged("a long row has lost its length");
  return endian::load_little_u64(header->data()) == key ? length : 0;
}

void erase_pieces(Transaction& beneath, Table table, std::uint64_t key) {
  const std::uint64_t length = length_of(beneath, table, key);
  for (std::uint64_t piece = 0; length > 0 && piece <= pieces_in(length); ++piece)
    beneath.erase(table.inner(), header_key_of(key) + piece);
}

}  // namespace

void put(Transaction& beneath, Table table, std::uint64_t key, ByteView value) {
  erase_pieces(beneath, table, key);
  std::uint64_t place = header_key_of(key);
  // If another row has the place, this one stays whole.
  if (value.size() <= piece_bytes || pieces_in(value.size()) > max_pieces ||
      beneath.get(table.inner(), place))
    return beneath.put(table, key, value);
  Header header{};
  endian::store_little_u64(header.data(), key);
  endian::store_little_u64(&header[8], value.size());
  beneath.put(table.inner(), place, header);
  for (std::size_t at = 0; at < value.size(); at += piece_bytes)
    beneath.put(table.inner(), ++place, value.subspan(at, std::min(piece_bytes, value.size() - at)));
  beneath.put(table, key, {});
}

void erase(Transaction& beneath, Table table, std::uint64_t key) {
  erase_pieces(beneath, table, key);
  beneath.erase(table, key);
}

Bytes join(Snapshot& beneath, Table table, std::uint64_t key) {
  const std::uint64_t length = length_of(beneath, table, key);
  Bytes value;
  if (length == 0) return value;
  value.reserve(length);
  const std::uint64_t header_key = header_key_of(key);
  beneath.scan(table.inner(), header_key + 1, header_key + pieces_in(length),
               [&](std::uint64_t, ByteView piece) {
                 value.insert(value.end(), piece.begin(), piece.end());
                 return true;
               });
  if (value.size() != length) throw_damaged("a piece of a long row is missing");
  return value;
}

}  // namespace soden::pieces
