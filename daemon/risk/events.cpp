#include "daemon/risk/events.hpp"

#include <deque>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "daemon/risk/event_writer.hpp"
#include "daemon/risk/records.hpp"

namespace soden::risk {
namespace {

constexpr std::array<std::string_view, 10> event_names{
    "listed",         "changed",        "withdrawn",      "expired",   "surge",
    "dispute_opened", "dispute_closed", "import_overdue", "quota_low", "member_removed"};

Event::Type type_of_event(ByteView record) {
  return Event::Type{read_record<schema::Event>(record, [](auto in) { return in.getType(); })};
}

}  // namespace

std::string_view name_of(Event::Type type) { return event_names.at(static_cast<std::size_t>(type) - 1); }

EventTypes EventTypes::named(std::string_view names) {
  if (names == "all") return all();
  std::vector<std::string> pieces;
  boost::split(pieces, names, [](char c) { return c == ','; });
  EventTypes types;
  for (const std::string& piece : pieces) {
    const auto* found = std::ranges::find(event_names, boost::trim_copy(piece));
    if (found == event_names.end()) {
      throw Error{"bad_request", "there is no such type of event",
                  fmt::format("use all, or some of {}", fmt::join(event_names, ", "))};
    }
    types.bits |= 2U << (found - event_names.begin());
  }
  return types;
}

std::string EventTypes::names() const {
  if (bits == all().bits) return "all";
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < event_names.size(); ++index) {
    if (has(static_cast<Event::Type>(index + 1))) names.push_back(event_names.at(index));
  }
  return fmt::to_string(fmt::join(names, ","));
}

namespace events {

void raise(Transaction& store, Event::Type type, const std::string& lender, const Event::Details& details,
           WallTime now) {
  watchlist::State next = watchlist::state(store);
  store.put(
      table::events, watchlist::next_cursor(next, now), codec::encode<schema::Event>([&](auto out) {
        out.setType(static_cast<std::uint8_t>(type));
        out.setTime(milliseconds_of(now));
        out.setLender(lender);
        codec::write_each(out.initDetails(codec::count(details)), details, [](auto one, const auto& detail) {
          one.setName(detail.first);
          const auto* text = std::get_if<std::string>(&detail.second);
          text != nullptr ? one.setText(*text) : one.setNumber(std::get<std::uint64_t>(detail.second));
        });
      }));
  watchlist::save_state(store, next);
}

Event open(const Vault& vault, std::uint64_t cursor, ByteView record) {
  return read_record<schema::Event>(record, [&](auto in) {
    codec::require(in.getType() >= 1 && in.getType() <= event_names.size(), "an event is of no known type");
    Event event{.cursor = cursor,
                .type = Event::Type{in.getType()},
                .time = WallTime{Duration{in.getTime()}},
                .lender = codec::text(in.getLender())};
    if (event.type == Event::Type::surge)
      event.details = {{"before", in.getBefore()}, {"added", in.getAdded()}};
    for (const auto one : in.getDetails()) {
      auto& value = event.details[codec::text(one.getName())] = one.getNumber();
      if (one.hasText()) value = codec::text(one.getText());
    }
    if (event.is_alert()) return event;
    event.subject = {in.getMark(), kind_numbered(in.getKind())};
    event.reference = vault.open_text(codec::view(in.getSealedReference()), table::watched);
    event.category = codec::text(in.getCategory());
    event.listed = day_numbered(in.getListed());
    event.expires = day_numbered(in.getExpires());
    event.disputed = in.getDisputed();
    event.facts = Facts::unpacked(in.getFacts());
    event.protective = in.getProtective();
    event.same_person = in.getSamePerson();
    return event;
  });
}

std::uint64_t count(Snapshot& store, std::uint64_t after, EventTypes types, std::uint64_t most) {
  std::uint64_t found = 0;
  store.scan(table::events, after + 1, last_key, [&](std::uint64_t, ByteView record) {
    if (types.has(type_of_event(record))) ++found;
    return found < most;
  });
  return found;
}

void read(Snapshot& store, const Vault& vault, std::uint64_t after, const std::function<bool(Event)>& visit) {
  if (after == last_key) return;
  store.scan(table::events, after + 1, last_key,
             [&](std::uint64_t cursor, ByteView record) { return visit(open(vault, cursor, record)); });
}

std::vector<Event> latest(Snapshot& store, const Vault& vault, std::uint64_t before, EventTypes types,
                          std::size_t most, WallTime now) {
  std::vector<Event> found;
  // The store scans only forwards, so this goes back through stretches of time that grow from a second.
  for (std::uint64_t stretch = 1'000'000; before > 0 && found.size() < most; stretch *= 4) {
    const std::uint64_t end = std::min(before, cursor_at(now));
    const std::uint64_t first = end - std::min(end, stretch);
    std::deque<std::uint64_t> last;
    store.scan(table::events, first, before - 1, [&](std::uint64_t cursor, ByteView record) {
      if (types.has(type_of_event(record))) last.push_back(cursor);
      if (found.size() + last.size() > most) last.pop_front();
      return true;
    });
    for (; !last.empty(); last.pop_back())
      found.push_back(open(vault, last.back(), store.get(table::events, last.back()).value()));
    before = first;
  }
  return found;
}

}  // namespace events

}  // namespace soden::risk
