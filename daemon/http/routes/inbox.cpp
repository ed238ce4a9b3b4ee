#include "daemon/services/inbox.hpp"

#include "daemon/http/routes.hpp"
#include "daemon/json/records.hpp"

namespace soden {
namespace {

Json tell_inbox(const Call& call) {
  Fields fields{call->query()};
  const auto before = fields.count("before");
  const auto types = risk::EventTypes::named(fields.text("types").value_or("all"));
  fields.finish("before or types");
  const service::InboxPage page = service::inbox(call->node(), call->grant(), before, types);
  return {{"events", json_of(page.events)},
          {"more", page.has_more},
          {"read_to", page.read_to},
          {"unread", page.unread}};
}

Json mark_inbox_read(const Call& call) {
  Fields fields{call->body()};
  const auto cursor = fields.count("cursor");
  fields.finish("cursor");
  if (!cursor) refuse_request("`cursor` is missing", "give that of the last event that was read");
  service::mark_read(call->node(), call->grant(), *cursor);
  return Json::object();
}

const Routes inbox_routes{
    {"GET", "/v1/inbox", Scope::events, "A page of events, newest first, and how many are unread",
     on(Lane::batches, tell_inbox), takes_query},
    {"POST", "/v1/inbox/read", Scope::events, "Mark the events up to a cursor as read",
     on(Lane::short_calls, mark_inbox_read)},
};

}  // namespace
}  // namespace soden
