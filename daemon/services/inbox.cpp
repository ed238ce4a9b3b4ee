#include "daemon/services/inbox.hpp"

#include <boost/endian/conversion.hpp>

#include "daemon/replica/layout.hpp"

namespace soden::service {
namespace {

constexpr std::size_t events_in_inbox_page = 50;

/// A reader's place is kept beside the occasions on which alerts were last raised.
std::uint64_t key_of_reader(const Node& node, const Grant& reader) {
  return node.decision_config()->vault().id_of("read by " + (reader.staff ? hex_of(*reader.staff) : ""));
}

std::uint64_t place_of_reader(Snapshot& store, std::uint64_t key) {
  const ByteView place = store.get(table::alerts, key).value_or(ByteView{});
  return place.size() == sizeof(std::uint64_t) ? boost::endian::load_big_u64(place.data()) : 0;
}

}  // namespace

InboxPage inbox(const Node& node, const Grant& reader, std::optional<std::uint64_t> before,
                risk::EventTypes types) {
  node.require_own_node();
  const auto store = node.store().read();
  InboxPage page{risk::events::latest(*store, node.decision_config()->vault(), before.value_or(last_key),
                                      types, events_in_inbox_page + 1, node.now())};
  page.has_more = page.events.size() > events_in_inbox_page;
  if (page.has_more) page.events.pop_back();
  page.read_to = place_of_reader(*store, key_of_reader(node, reader));
  page.unread = risk::events::count(*store, page.read_to, types, most_unread);
  return page;
}

void mark_read(Node& node, const Grant& reader, std::uint64_t cursor) {
  node.require_own_node();
  const std::uint64_t key = key_of_reader(node, reader);
  // A place beyond the newest event would hide those to come.
  const auto newest = risk::events::latest(*node.store().read(), node.decision_config()->vault(), last_key,
                                           risk::EventTypes::all(), 1, node.now());
  cursor = std::min(cursor, newest.empty() ? 0 : newest.front().cursor);
  node.run([&](Role& role) {
    role.recorder().commit([&](Transaction& store) {
      std::array<std::uint8_t, sizeof(cursor)> place{};
      boost::endian::store_big_u64(place.data(), std::max(cursor, place_of_reader(store, key)));
      store.put(table::alerts, key, place);
    });
  });
}

}  // namespace soden::service
