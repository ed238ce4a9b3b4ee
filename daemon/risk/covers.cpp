#include "daemon/risk/covers.hpp"

#include <array>
#include <set>

#include <boost/endian/conversion.hpp>

#include "daemon/risk/records.hpp"

namespace soden::risk::watchlist {

namespace {

std::set<Mark> guarded_marks_in(const Covers& covers) {
  std::set<Mark> marks;
  for (const auto& [lender, cover] : covers) {
    for (const auto& [key, mark] : cover.marks) marks.insert(mark);
  }
  return marks;
}

void write_cover(schema::Covers::Entry::Builder out, const Covers::value_type& entry) {
  const auto& [lender, cover] = entry;
  out.setLender(lender);
  codec::write_each(out.initMarks(codec::count(cover.marks)), cover.marks, [](auto one, const auto& pair) {
    one.setKey(pair.first);
    one.setMark(pair.second);
  });
  if (!cover.told) return;
  Bytes row;
  cover.told->to_row(row);
  out.setTold(codec::blob(row));
}

}  // namespace

Covers covers_of(Snapshot& store, Mark open) {
  const auto record = store.get(table::covers, open);
  if (!record) return {};
  return read_record<schema::Covers>(*record, [](auto in) {
    Covers covers;
    for (const auto entry : in.getEntries()) {
      Cover& cover = covers[entry.getLender()];
      for (const auto one : entry.getMarks()) cover.marks[one.getKey()] = one.getMark();
      if (entry.hasTold()) cover.told = Listing::from_row(codec::view(entry.getTold()));
    }
    return covers;
  });
}

std::optional<Mark> covered_by(Snapshot& store, Mark guarded) {
  const auto row = store.get(table::covered, guarded);
  if (!row) return std::nullopt;
  if (row->size() != sizeof(Mark)) throw_damaged("a watched mark has the wrong length");
  return boost::endian::load_little_u64(row->data());
}

void save_covers(Transaction& store, Mark open, const Covers& covers) {
  const Covers stored = covers_of(store, open);
  if (stored == covers) return;
  std::set<Mark> added = guarded_marks_in(covers);
  for (const Mark mark : guarded_marks_in(stored)) {
    if (added.erase(mark) == 0) store.erase(table::covered, mark);
  }
  std::array<std::uint8_t, sizeof(Mark)> row{};
  boost::endian::store_little_u64(row.data(), open);
  for (const Mark mark : added) store.put(table::covered, mark, row);
  if (covers.empty()) return store.erase(table::covers, open);
  store.put(table::covers, open, codec::encode<schema::Covers>([&](auto out) {
              codec::write_each(out.initEntries(codec::count(covers)), covers, write_cover);
            }));
}

}  // namespace soden::risk::watchlist
