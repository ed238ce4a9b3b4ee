#include "daemon/replica/lender_state.hpp"

#include <algorithm>
#include <numeric>

#include <boost/endian/conversion.hpp>
#include <sodium.h>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/replica.capnp.h"
#include "keys/capnp.hpp"

namespace soden {
namespace {

/// SipHash-2-4-128 of the row, keyed by its mark.
std::array<std::uint64_t, 2> hash_of_row(Mark mark, ByteView row) {
  std::array<std::uint8_t, crypto_shorthash_siphashx24_KEYBYTES> key{};
  boost::endian::store_little_u64(key.data(), mark);
  std::array<std::uint8_t, crypto_shorthash_siphashx24_BYTES> hash{};
  crypto_shorthash_siphashx24(hash.data(), row.data(), row.size(), key.data());
  return {boost::endian::load_little_u64(hash.data()), boost::endian::load_little_u64(hash.data() + 8)};
}

void write_log(schema::LogSize::Builder out, const LogSize& log) {
  out.setUpdates(log.updates);
  out.setBytes(log.bytes);
  out.setEntries(log.entries);
  out.setParts(log.parts);
  out.setFirstRemoval(log.first_removal ? number_of(*log.first_removal) : 0);
}

LogSize read_log(schema::LogSize::Reader in) {
  LogSize log{in.getUpdates(), in.getBytes(), in.getEntries(), {}, in.getParts()};
  if (in.getFirstRemoval() != 0) log.first_removal = day_numbered(in.getFirstRemoval());
  return log;
}

LenderState read_lender_state(schema::LenderState::Reader in) {
  LenderState lender_state{
      .feed = {.head = codec::read(in.getHead()),
               .hash = codec::fixed<Hash>(in.getHash()),
               .base = in.getBase(),
               .partial = in.getPartial(),
               .lineage = codec::read_each(in.getLineage(), max_lineage),
               .skipped = codec::read_each(in.getSkipped(), max_skipped + 1)},
      .contents = {codec::read_each(in.getRowsByEpoch(), 256, [](std::uint64_t rows) { return rows; }),
                   {in.getDigestLow(), in.getDigestHigh()}},
      .log = read_log(in.getLog()),
      .log_since_checkpoint = read_log(in.getLogSinceCheckpoint()),
      .changing_epoch = in.getChangingEpoch()};
  if (in.hasGuarding()) lender_state.guarding = Guarding::decode(codec::view(in.getGuarding()));
  if (in.getCheckpointStart() != 0) {
    lender_state.feed.checkpoint = {in.getCheckpointStart(), in.getCheckpointNextPart(),
                                    in.getCheckpointNextMark()};
  }
  return lender_state;
}

}  // namespace

void Contents::add(Mark mark, ByteView row) {
  const std::uint8_t epoch = Listing::epoch_of(row);
  if (epoch >= rows_by_epoch.size()) rows_by_epoch.resize(epoch + 1);
  ++rows_by_epoch[epoch];
  std::ranges::transform(digest, hash_of_row(mark, row), digest.begin(), std::plus{});
}

void Contents::remove(Mark mark, ByteView row) {
  const std::uint8_t epoch = Listing::epoch_of(row);
  if (epoch >= rows_by_epoch.size() || rows_by_epoch[epoch] == 0)
    throw_damaged("a listing was never counted");
  --rows_by_epoch[epoch];
  while (!rows_by_epoch.empty() && rows_by_epoch.back() == 0) rows_by_epoch.pop_back();
  std::ranges::transform(digest, hash_of_row(mark, row), digest.begin(), std::minus{});
}

Contents& Contents::operator+=(const Contents& other) {
  rows_by_epoch.resize(std::max(rows_by_epoch.size(), other.rows_by_epoch.size()));
  std::ranges::transform(other.rows_by_epoch, rows_by_epoch, rows_by_epoch.begin(), std::plus{});
  std::ranges::transform(other.digest, digest, digest.begin(), std::plus{});
  return *this;
}

std::uint64_t Contents::rows() const { return std::reduce(rows_by_epoch.begin(), rows_by_epoch.end()); }

Bytes LenderState::encode() const {
  return codec::encode<schema::LenderState>([&](schema::LenderState::Builder out) {
    codec::write(out.initHead(), feed.head);
    out.setHash(codec::blob(feed.hash));
    out.setBase(feed.base);
    out.setPartial(feed.partial);
    codec::write_each(out.initLineage(codec::count(feed.lineage)), feed.lineage);
    codec::write_each(out.initSkipped(codec::count(feed.skipped)), feed.skipped);
    if (feed.checkpoint) {
      out.setCheckpointStart(feed.checkpoint->start);
      out.setCheckpointNextPart(feed.checkpoint->next_part);
      out.setCheckpointNextMark(feed.checkpoint->next_mark);
    }
    out.setRowsByEpoch({contents.rows_by_epoch.data(), contents.rows_by_epoch.size()});
    out.setDigestLow(contents.digest[0]);
    out.setDigestHigh(contents.digest[1]);
    write_log(out.initLog(), log);
    write_log(out.initLogSinceCheckpoint(), log_since_checkpoint);
    out.setChangingEpoch(changing_epoch);
    if (guarding.version != 0) out.setGuarding(codec::blob(guarding.encode()));
  });
}

LenderState LenderState::load(Snapshot& store, MemberId lender) {
  const auto record = store.get(table::lender_states, lender);
  return record ? decode(*record) : LenderState{};
}

LenderState LenderState::decode(ByteView record) {
  return read_stored([&] { return codec::decode<schema::LenderState>(record, read_lender_state); });
}

}  // namespace soden
