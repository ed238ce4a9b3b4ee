#include "daemon/risk/watchers.hpp"

#include "daemon/risk/covers.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk::watchlist {

Watchers watchers_of(Snapshot& store, Mark mark) {
  const auto record = store.get(table::watched, mark);
  return record ? watchers_in(*record) : Watchers{};
}

Watchers watchers_in(ByteView record) {
  return read_record<schema::Watchers>(record, [](auto in) {
    Watchers watchers{kind_numbered(in.getKind())};
    for (const auto one : in.getBorrowers()) {
      watchers.sealed_references[one.getId()] = codec::bytes(one.getSealedReference());
      for (const Mark partner : one.getPartners()) watchers.partners[one.getId()].push_back(partner);
    }
    watchers.newer_marks = codec::read_each(in.getNewerMarks(), 255, std::identity{});
    return watchers;
  });
}

void save_watchers(Transaction& store, Mark mark, const Watchers& watchers) {
  if (watchers.sealed_references.empty()) {
    forget_covers(store, mark);
    return store.erase(table::watched, mark);
  }
  store.put(table::watched, mark, codec::encode<schema::Watchers>([&](auto out) {
              out.setKind(static_cast<std::uint8_t>(watchers.kind));
              if (!watchers.newer_marks.empty())
                out.setNewerMarks({watchers.newer_marks.data(), watchers.newer_marks.size()});
              codec::write_each(out.initBorrowers(codec::count(watchers.sealed_references)),
                                watchers.sealed_references, [&](auto one, const auto& entry) {
                                  one.setId(entry.first);
                                  one.setSealedReference(codec::blob(entry.second));
                                  if (const auto found = watchers.partners.find(entry.first);
                                      found != watchers.partners.end())
                                    one.setPartners({found->second.data(), found->second.size()});
                                });
            }));
}

void save_state(Transaction& store, const State& state) {
  store.put(table::meta, table::watch_state_key, codec::encode<schema::WatchState>([&](auto out) {
              out.setIdentifiers(state.identifiers);
              out.setOldestEpoch(state.oldest_epoch);
              out.setLastCursor(state.last_cursor);
            }));
}

}  // namespace soden::risk::watchlist
