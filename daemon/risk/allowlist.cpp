#include "daemon/risk/allowlist.hpp"

#include "daemon/replica/listing.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk::allowlist {
namespace {

Allowance read_allowance(Mark mark, ByteView record, const Vault& vault) {
  return read_record<schema::Allowance>(record, [&](auto in) {
    return Allowance{{mark, kind_numbered(in.getKind())},
                     WallTime{Duration{in.getSince()}},
                     day_numbered(in.getExpires()),
                     codec::text(in.getActor()),
                     vault.open_text(codec::view(in.getSealedReason()), table::allowed)};
  });
}

}  // namespace

void put(Transaction& store, const Vault& vault, const Allowance& allowance) {
  store.put(table::allowed, allowance.subject.mark, codec::encode<schema::Allowance>([&](auto out) {
              out.setKind(static_cast<std::uint8_t>(allowance.subject.kind));
              out.setSince(milliseconds_of(allowance.since));
              out.setExpires(number_of(allowance.expires));
              out.setActor(allowance.actor);
              out.setSealedReason(codec::blob(vault.seal(bytes_of(allowance.reason), table::allowed)));
            }));
}

bool make_room(Transaction& store, std::size_t most, Day today) {
  std::vector<Mark> marks;
  store.scan(table::allowed, 0, last_mark, [&](Mark mark, ByteView) {
    marks.push_back(mark);
    return true;
  });
  std::size_t left = marks.size();
  if (left <= most) return true;
  for (const Mark mark : marks) {
    if (allowed_until(store, {{mark}}, today)) continue;
    store.erase(table::allowed, mark);
    --left;
  }
  return left <= most;
}

std::optional<Allowance> find(Snapshot& store, const Vault& vault, Mark mark) {
  const auto record = store.get(table::allowed, mark);
  if (!record) return std::nullopt;
  return read_allowance(mark, *record, vault);
}

std::vector<Allowance> all(Snapshot& store, const Vault& vault) {
  std::vector<Allowance> found;
  store.scan(table::allowed, 0, last_mark, [&](Mark mark, ByteView record) {
    found.push_back(read_allowance(mark, record, vault));
    return true;
  });
  std::ranges::stable_sort(found, {}, &Allowance::since);
  return found;
}

std::optional<Day> allowed_until(Snapshot& store, const Subjects& subjects, Day today) {
  for (const Subject& subject : subjects) {
    const auto record = store.get(table::allowed, subject.mark);
    if (!record) continue;
    const Day expires =
        day_numbered(read_record<schema::Allowance>(*record, [](auto in) { return in.getExpires(); }));
    if (today <= expires) return expires;
  }
  return std::nullopt;
}

}  // namespace soden::risk::allowlist
