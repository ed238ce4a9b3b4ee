#include "daemon/replica/branch_merge.hpp"

#include <algorithm>

#include "daemon/replica/journal.hpp"
#include "daemon/replica/layout.hpp"

namespace soden {
namespace {

/// Calls `visit` with each row of a table, in order. It may write to the store.
template <class Visit>
void for_each_row(Transaction& store, Table source, const Visit& visit) {
  constexpr std::size_t bytes_per_slice = 1 << 20;
  struct Row {
    std::uint64_t key;
    std::size_t size;
  };
  std::vector<Row> rows;
  Bytes values;
  for (std::uint64_t first = 0;; first = rows.back().key + 1) {
    rows.clear();
    values.clear();
    store.scan(source, first, last_key, [&](std::uint64_t key, ByteView value) {
      rows.push_back({key, value.size()});
      values.insert(values.end(), value.begin(), value.end());
      return values.size() < bytes_per_slice;
    });
    const std::uint8_t* value = values.data();
    for (const Row& row : rows) visit(row.key, ByteView{std::exchange(value, value + row.size), row.size});
    if (rows.empty() || rows.back().key == last_key) return;
  }
}

void merge_rows(Transaction& store, MemberId self, ListWriter& ours, const journal::Divergence& divergence) {
  const Table theirs = table::listings(table::branch);
  for_each_row(store, table::listings(self), [&](Mark mark, ByteView) {
    if (store.get(theirs, mark)) return;
    // Listing a mark releases it, so one that is both listed and held back was withdrawn on the branch.
    if (!std::ranges::binary_search(divergence.added, mark) || store.get(table::held_back, mark))
      ours.erase(mark);
  });
  for_each_row(store, theirs, [&](Mark mark, ByteView row) {
    if (!std::ranges::binary_search(divergence.touched, mark)) ours.put(mark, row);
  });
}

bool includes_history(const Feed& branch, const Feed& own) {
  return std::ranges::all_of(own.lineage, [&](const Coverage& coverage) {
    return branch.covers({own.head.term, coverage.seq, coverage.incarnation});
  });
}

}  // namespace

void supersede(Account& own, const std::vector<Coverage>& other) {
  for (const Coverage& coverage : other) own.feed.cover(coverage);
  own.feed.partial = true;
  own.feed.checkpoint.reset();
}

std::optional<Effects> merge_branch_into(Transaction& store, MemberId self, Account& own,
                                         const Account& branch, Day today) {
  ListWriter ours{store, self, own};
  std::uint64_t position = branch.feed.head.seq;
  if (includes_history(branch.feed, own.feed)) {
    merge_rows(store, self, ours, {});
    store.clear(table::feed(self));
    for_each_row(store, table::feed(table::branch),
                 [&](std::uint64_t seq, ByteView update) { store.put(table::feed(self), seq, update); });
    own = branch;
  } else {
    const auto divergence = journal::divergence_from(store, branch.feed);
    supersede(own, branch.feed.lineage);
    if (!divergence) return std::nullopt;
    merge_rows(store, self, ours, *divergence);
    position = own.feed.lineage.back().seq + 1;
  }

  // A checkpoint does not say why a listing went. If it was withdrawn, the next nightly file must not bring
  // it back; if it was not, holding it back is reported and costs one `add`.
  if (branch.feed.base > 1) {
    for (const Mark mark : ours.effects().removed) store.put(table::held_back, mark, {});
  }
  if (has_rows(store, table::held_back)) {
    for (const Mark mark : ours.effects().added) store.erase(table::held_back, mark);
  }
  journal::record(store, position, branch.feed.head, ours.effects(), {}, today);
  return ours.effects();
}

}  // namespace soden
