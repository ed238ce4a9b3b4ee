#include "daemon/services/watch.hpp"

#include <fmt/format.h>

#include "daemon/http/upload.hpp"
#include "daemon/json/records.hpp"

namespace soden {
namespace {

constexpr std::size_t events_per_page = 1000;

/// Few enough not to hold up the checks on the same thread.
constexpr std::size_t events_per_turn = 50;

/// Writing is how a stream finds that its client has gone.
constexpr std::chrono::seconds keep_alive_interval{10};

Json change_of_book(const Call& call, const char* change, std::uint64_t identifiers) {
  return {{change, identifiers}, {"watched", service::identifiers_watched(call->node())}};
}

Json count_watched(const Call& call) {
  call->node().require_own_node();
  return {{"watched", service::identifiers_watched(call->node())}};
}

Json watch_person(const Call& call) {
  Fields fields{call->body()};
  const std::string reference = fields.required_text("reference");
  return change_of_book(
      call, "added",
      service::watch(call->node(), markable_person(call->node(), fields), reference, call->actor()));
}

void watch_file(const Call& call) {
  Upload upload{call, Content::borrowers};
  upload.run([call, replace = upload.fields.flag("replace"),
              confirmed = upload.confirmed](service::FileIntake& file) {
    const auto change = service::watch_file(call->node(), file, replace, confirmed, call->actor());
    Json summary = change_of_book(call, "added", change.added);
    if (replace) summary.update({{"new", change.fresh}, {"dropped", change.dropped}});
    call->reply(reply_of(with_report(file, std::move(summary))));
  });
}

Json unwatch_person(const Call& call) {
  Fields fields{call->body()};
  const auto reference = fields.text("reference");
  const Person person = reference && fields.empty() ? Person{} : markable_person(call->node(), fields);
  return change_of_book(call, "removed",
                        reference
                            ? service::unwatch_reference(call->node(), *reference, person, call->actor())
                            : service::unwatch(call->node(), person, call->actor()));
}

void unwatch(const Call& call) {
  // A reference alone takes a reading of the whole book.
  on(Fields{call->body()}.text("reference") ? Lane::long_calls : Lane::short_calls, unwatch_person)(call);
}

Reply event_stream(const Node& node, std::uint64_t cursor, risk::EventTypes types) {
  const auto more = [&node, cursor, types, last_sent = SystemTime{}.steady()]() mutable {
    std::string text;
    for (const risk::Event& event : service::events_after(node, cursor, types, events_per_turn)) {
      cursor = event.cursor;
      text += fmt::format("id: {}\ndata: {}\n\n", cursor, dump(json_of(event)));
    }
    const Duration now = SystemTime{}.steady();
    if (text.empty() && now - last_sent >= keep_alive_interval) text = ":\n\n";
    if (!text.empty()) last_sent = now;
    return text;
  };
  return {.body = "retry: 1000\n\n", .content_type = "text/event-stream", .more = more};
}

void tell_events(const Call& call) {
  Query query = call->query();
  // A client that reconnects repeats its first address, so the header is the newer of the two.
  if (const std::string resumed = call->header("Last-Event-ID"); !resumed.empty()) {
    query.erase("after");
    query.emplace("after", resumed);
  }
  Fields fields{std::move(query)};
  const std::uint64_t after = fields.count("after").value_or(0);
  const auto names = fields.text("types");
  const auto types = names ? risk::EventTypes::named(*names) : risk::EventTypes::of_borrowers();
  fields.finish("after or types");
  call->node().require_own_node();  // A follower's would look like a book with no news.
  (void)call->node().decision_config()->vault();
  if (call->header("Accept").find("text/event-stream") != std::string::npos)
    return call->reply(event_stream(call->node(), after, types));
  call->on(Lane::batches, [call, after, types] {
    const std::vector<risk::Event> events =
        service::events_after(call->node(), after, types, events_per_page);
    call->reply(reply_of({{"events", json_of(events)},
                          {"cursor", events.empty() ? after : events.back().cursor},
                          {"more", events.size() == events_per_page}}));
  });
}

const Routes watch_routes{
    {"GET", "/v1/watch", Scope::watch, "How many identifiers are watched",
     on(Lane::short_calls, count_watched)},
    {"POST", "/v1/watch", Scope::watch, "Watch one borrower", on(Lane::short_calls, watch_person)},
    {"POST", "/v1/watch/file", Scope::watch, "Watch a file of borrowers", watch_file, takes_file},
    {"POST", "/v1/watch/remove", Scope::watch, "Stop watching identifiers, or a borrower", unwatch},
    {"GET", "/v1/events", Scope::events, "A page of events or, with Accept: text/event-stream, a stream",
     tell_events, takes_query},
};

}  // namespace
}  // namespace soden
