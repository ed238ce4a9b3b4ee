#include "daemon/replica/undo.hpp"

#include <algorithm>

#include "daemon/replica/replica.capnp.h"
#include "filter/sparse.hpp"
#include "keys/capnp.hpp"

namespace soden::undo {
namespace {

Bytes row_or_nothing(const std::optional<Listing>& listing) {
  Bytes row;
  if (listing) listing->to_row(row);
  return row;
}

void save(Transaction& store, Mark mark, const Record& record) {
  store.put(table::undo, mark, codec::encode<schema::UndoRecord>([&](auto out) {
              out.setListing(codec::blob(row_or_nothing(record.before.listing)));
              out.setShares(codec::blob(row_of(record.before.shares)));
              if (record.before.withdrawal)
                out.setWithdrawal(codec::blob(record.before.withdrawal->to_row()));
              out.setListingAfter(codec::blob(row_or_nothing(record.listing_after)));
              out.setHeldAfter(record.held_after);
            }));
}

template <class Row>
std::optional<Row> row_in(capnp::Data::Reader field) {
  return field.size() == 0 ? std::nullopt : std::optional{Row::from_row(codec::view(field))};
}

}  // namespace

State state_of(Snapshot& store, Table listings, Mark mark) {
  const auto row = store.get(listings, mark);
  if (!row) return {.withdrawal = withdrawal_in(store, table::withdrawals, mark)};
  return {Listing::from_row(*row), shares_in(store, table::shares, mark)};
}

bool Record::is_as_left(const State& now) const {
  std::optional<Listing> listing = now.listing;
  if (listing && listing_after) listing->disputed = listing_after->disputed;
  return listing == listing_after && held_after == (now.withdrawal && now.withdrawal->held);
}

std::optional<Record> record_of(Snapshot& store, Mark mark) {
  const auto record = store.get(table::undo, mark);
  if (!record) return std::nullopt;
  return read_stored([&] {
    return codec::decode<schema::UndoRecord>(*record, [](auto in) {
      return Record{{row_in<Listing>(in.getListing()), shares_from(codec::view(in.getShares())),
                     row_in<Withdrawal>(in.getWithdrawal())},
                    row_in<Listing>(in.getListingAfter()),
                    in.getHeldAfter()};
    });
  });
}

bool would_list(Snapshot& store, Mark mark) {
  const auto record = record_of(store, mark);
  return record && record->before.listing;
}

void remember(Transaction& store, Table listings, const Draft& draft) {
  std::vector<Mark> added;
  added.reserve(draft.change.listed.size());
  const bool has_withdrawals = has_rows(store, table::withdrawals);
  const bool has_records = has_rows(store, table::undo);
  bool may_be_listed = false;
  if (const auto& listed = draft.change.listed; !listed.empty()) {
    const auto [first, last] = std::ranges::minmax_element(listed, {}, &Entry::mark);
    store.scan(listings, first->mark, last->mark, [&](Mark, ByteView) {
      may_be_listed = true;
      return false;
    });
  }
  const auto note = [&](Mark mark, const Listing* after, bool held_after) {
    // Nearly every mark of a large import is new, and at most one lookup shows that.
    if (after != nullptr && !has_withdrawals && !has_records && !(may_be_listed && store.get(listings, mark)))
      return added.push_back(mark);
    State before = state_of(store, listings, mark);
    // An import that is run again after a crash keeps what its first run found.
    auto earlier = record_of(store, mark);
    if (earlier) before = std::move(earlier->before);
    if (!earlier && before == State{} && after != nullptr) return added.push_back(mark);
    save(store, mark,
         {std::move(before), after != nullptr ? std::optional{*after} : std::nullopt, held_after});
  };
  for (const Entry& entry : draft.change.listed) note(entry.mark, &entry.listing, false);
  for (const Mark mark : draft.change.dropped) note(mark, nullptr, false);
  for (const Mark mark : draft.withdrawals.released) note(mark, nullptr, false);
  for (const auto& [mark, withdrawal] : draft.withdrawals.records) note(mark, nullptr, withdrawal.held);
  if (added.empty()) return;
  if (!std::ranges::is_sorted(added)) std::ranges::sort(added);
  std::uint64_t number = added.front();
  while (store.get(table::undo_additions, number)) ++number;
  store.put(table::undo_additions, number, filter::encode_marks(added));
}

void forget(Transaction& store) {
  store.clear(table::undo);
  store.clear(table::undo_additions);
}

bool is_remembered(Snapshot& store) {
  return has_rows(store, table::undo) || has_rows(store, table::undo_additions);
}

SpillVector<Mark> changed_marks(Snapshot& store) {
  SpillVector<Mark> marks;
  store.scan(table::undo, 0, last_mark, [&](Mark mark, ByteView) {
    marks.push_back(mark);
    return true;
  });
  return marks;
}

SpillVector<Mark> added_marks(Snapshot& store) {
  SpillVector<Mark> marks;
  store.scan(table::undo_additions, 0, last_key, [&](std::uint64_t, ByteView run) {
    const auto some = filter::decode_marks(run, 8 * run.size());
    if (!some) throw_damaged("the record of the latest import cannot be decoded");
    marks.insert(marks.end(), some->begin(), some->end());
    return true;
  });
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  return marks;
}

}  // namespace soden::undo
