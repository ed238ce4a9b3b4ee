#include "daemon/replica/list_writer.hpp"

#include <algorithm>

#include "daemon/replica/layout.hpp"

namespace soden {

void ListWriter::put(Mark mark, ByteView row) {
  if (const auto old = store_.get(table::listings(lender_), mark)) {
    if (std::ranges::equal(*old, row)) return;
    lender_state_.contents.remove(mark, *old);
    effects_.changed.push_back(mark);
  } else {
    effects_.added.push_back(mark);
  }
  lender_state_.contents.add(mark, row);
  store_.put(table::listings(lender_), mark, row);
}

void ListWriter::erase(Mark mark) {
  const auto old = store_.get(table::listings(lender_), mark);
  if (!old) return;
  lender_state_.contents.remove(mark, *old);
  effects_.removed.push_back(mark);
  store_.erase(table::listings(lender_), mark);
}

void ListWriter::erase_unless_listed(Mark first, Mark last, const std::vector<Entry>& listed) {
  std::vector<Mark> unlisted;
  auto entry = listed.begin();
  store_.scan(table::listings(lender_), first, last, [&](Mark mark, ByteView) {
    while (entry != listed.end() && entry->mark < mark) ++entry;
    if (entry == listed.end() || entry->mark != mark) unlisted.push_back(mark);
    return true;
  });
  for (const Mark mark : unlisted) erase(mark);
  std::ranges::copy(unlisted, std::back_inserter(effects_.maybe_moved));
}

void ListWriter::apply(const Update& update, const Change& change, Day today) {
  if (update.header().part != 0) {
    erase_unless_listed(lender_state_.feed.first_restated(update), update.header().through, change.listed);
  }
  if (change.guarding || update.header().part == 1)
    lender_state_.guarding = change.guarding.value_or(Guarding{});
  Bytes row;
  for (const Entry& entry : change.listed) {
    entry.listing.to_row(row);
    put(entry.mark, row);
  }
  for (const Mark mark : change.withdrawn) erase(mark);
  for (const Mark mark : change.dropped) erase(mark);
  if (!change.no_moves) std::ranges::copy(change.dropped, std::back_inserter(effects_.maybe_moved));
  effects_.may_have_moves |= !change.no_moves;
  log(update, change, today);
}

void ListWriter::log(const Update& update, const Change& change, Day today) {
  if (update.header().part == 1) lender_state_.log_since_checkpoint = {};
  for (LogSize* size : {&lender_state_.log, &lender_state_.log_since_checkpoint}) {
    ++size->updates;
    if (update.header().part != 0) ++size->parts;
    size->bytes += update.encoded().size();
    size->entries += change.size();
    if (!size->first_removal && change.size() > change.listed.size()) size->first_removal = today;
  }

  Feed& feed = lender_state_.feed;
  const Table updates = table::feed(lender_);
  const bool jumps = feed.fit(update) == Fit::jump;
  const std::uint64_t old_base = feed.base;
  feed.advance(update);
  if (jumps) {
    store_.clear(updates);
  } else {
    for (std::uint64_t seq = old_base; seq < feed.base; ++seq) store_.erase(updates, seq);
  }
  if (jumps || feed.base != old_base) lender_state_.log = lender_state_.log_since_checkpoint;
  store_.put(updates, feed.head.seq, update.encoded());
}

}  // namespace soden
