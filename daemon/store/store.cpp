#include "daemon/store/store.hpp"

#include "keys/error.hpp"

namespace soden {

void Snapshot::get_each(std::span<Lookup> lookups) {
  for (Lookup& lookup : lookups) lookup.value = get(lookup.table, lookup.key);
}

std::optional<Snapshot::Row> Snapshot::seek(Table table, std::uint64_t key) {
  std::optional<std::uint64_t> first;
  scan(table, key, UINT64_MAX, [&first](std::uint64_t found, ByteView) {
    first = found;
    return false;
  });
  return first ? std::optional{Row{*first, get(table, *first).value()}} : std::nullopt;
}

void throw_damaged(const std::string& what) {
  throw Error{
      "store_damaged", "the store is damaged: " + what,
      "stop the node, move its `store` folder away, and either start it again to fetch every list from the "
      "other members or `soden restore` a backup"};
}

}  // namespace soden
