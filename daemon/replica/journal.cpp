#include "daemon/replica/journal.hpp"

#include <algorithm>

#include "daemon/replica/layout.hpp"
#include "daemon/replica/replica.capnp.h"
#include "filter/sparse.hpp"
#include "keys/capnp.hpp"

namespace soden::journal {
namespace {

struct State {
  /// The head of the last entry that has gone.
  Head floor;
  std::uint64_t bytes = 0;
};

State load_state(Snapshot& store) {
  const auto record = store.get(table::meta, table::journal_state_key);
  if (!record) return {};
  return read_stored([&] {
    return codec::decode<schema::JournalState>(*record, [](auto in) {
      return State{codec::read(in.getFloor()), in.getBytes()};
    });
  });
}

void save_state(Transaction& store, const State& state) {
  store.put(table::meta, table::journal_state_key, codec::encode<schema::JournalState>([&](auto out) {
              codec::write(out.initFloor(), state.floor);
              out.setBytes(state.bytes);
            }));
}

template <class Read>
void read_entry(ByteView record, const Read& read) {
  const auto visit = [&](schema::JournalEntry::Reader in) {
    read(in);
    return true;
  };
  read_stored([&] { codec::decode<schema::JournalEntry>(record, visit); });
}

bool is_old(ByteView entry, Day today) {
  Day written;
  read_entry(entry, [&](auto in) { written = day_numbered(in.getDay()); });
  return std::chrono::abs(today - written) >= std::chrono::days{2};
}

void append_decoded(capnp::Data::Reader field, std::vector<Mark>& marks) {
  const auto decoded = filter::decode_marks(codec::view(field), 8 * field.size());
  codec::require(decoded.has_value(), "the journal cannot be decoded");
  marks.insert(marks.end(), decoded->begin(), decoded->end());
}

void make_set(std::vector<Mark>& marks) {
  if (!std::ranges::is_sorted(marks)) std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
}

}  // namespace

void record(Transaction& store, std::uint64_t position, const Head& head, const Effects& effects,
            const std::vector<Mark>& also_touched, Day today) {
  std::vector<Mark> added = effects.added;
  std::vector<Mark> touched = also_touched;
  touched.insert(touched.end(), effects.changed.begin(), effects.changed.end());
  touched.insert(touched.end(), effects.removed.begin(), effects.removed.end());
  if (added.empty() && touched.empty()) return;
  make_set(added);
  make_set(touched);
  const Bytes entry = codec::encode<schema::JournalEntry>([&](auto out) {
    codec::write(out.initHead(), head);
    out.setDay(number_of(today));
    out.setAdded(codec::blob(filter::encode_marks(added)));
    out.setTouched(codec::blob(filter::encode_marks(touched)));
  });
  while (store.get(table::journal, position)) ++position;
  store.put(table::journal, position, entry);
  State state = load_state(store);
  state.bytes += entry.size();
  save_state(store, state);
}

std::optional<Divergence> divergence_from(Snapshot& store, const Feed& branch) {
  if (!branch.covers(load_state(store).floor)) return std::nullopt;
  Divergence divergence;
  store.scan(table::journal, 0, last_key, [&](std::uint64_t, ByteView entry) {
    read_entry(entry, [&](auto in) {
      std::vector<Mark> added;
      std::vector<Mark> touched;
      append_decoded(in.getAdded(), added);
      append_decoded(in.getTouched(), touched);
      touched.insert(touched.end(), added.begin(), added.end());
      if (!branch.covers(codec::read(in.getHead()))) {
        divergence.added.insert(divergence.added.end(), added.begin(), added.end());
        divergence.touched.insert(divergence.touched.end(), touched.begin(), touched.end());
      } else if (!divergence.touched.empty()) {
        // An earlier merge gave these marks that branch's state, in place of whatever this node had done.
        make_set(touched);
        const auto overridden = [&](Mark mark) { return std::ranges::binary_search(touched, mark); };
        std::erase_if(divergence.added, overridden);
        std::erase_if(divergence.touched, overridden);
      }
    });
    return true;
  });
  make_set(divergence.added);
  make_set(divergence.touched);
  return divergence;
}

bool can_trim(Snapshot& store, std::uint64_t confirmed, Day today, std::uint64_t max_bytes) {
  bool first_is_old = false;
  store.scan(table::journal, 0, confirmed, [&](std::uint64_t, ByteView entry) {
    first_is_old = is_old(entry, today);
    return false;
  });
  return first_is_old || load_state(store).bytes > max_bytes;
}

void trim(Transaction& store, std::uint64_t confirmed, Day today, std::uint64_t max_bytes) {
  State state = load_state(store);
  std::vector<std::uint64_t> gone;
  store.scan(table::journal, 0, last_key, [&](std::uint64_t position, ByteView entry) {
    if (state.bytes <= max_bytes && (position > confirmed || !is_old(entry, today))) return false;
    read_entry(entry, [&](auto in) { state.floor = codec::read(in.getHead()); });
    state.bytes -= entry.size();
    gone.push_back(position);
    return true;
  });
  for (const std::uint64_t position : gone) store.erase(table::journal, position);
  save_state(store, state);
}

}  // namespace soden::journal
