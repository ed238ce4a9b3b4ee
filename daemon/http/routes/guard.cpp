#include "daemon/http/routes.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/guarding.hpp"
#include "daemon/services/listings.hpp"
#include "daemon/services/votes.hpp"

namespace soden {

namespace {

Json tell_guard(const Call& call) { return json_of(service::guard_status(call->node())); }

void turn_guard_on(const Call& call) {
  Fields{call->body()}.finish("an empty object");
  const auto proposal = service::guard_on(call->node(), call->actor());
  if (!proposal) return call->reply(reply_of(tell_guard(call)));
  call->after(service::until_enacted(*proposal), [=] {
    call->on(Lane::short_calls, [=] {
      Json guard = tell_guard(call);
      if (guard["allowed"] == false) guard["proposal"] = json_of(*proposal);
      call->reply(reply_of(guard));
    });
  });
}

/// `cost` follows "this".
Route::Handler change_key(void (*change)(Node&, bool, const risk::Actor&), const std::string& cost) {
  return when_writable([=](const Call& call) {
    Fields fields{call->body()};
    const bool confirmed = fields.flag("yes");
    const bool drops_lacking = fields.flag("drop_lacking");
    fields.finish("yes or drop_lacking");
    call->node().require_writable();
    if (!confirmed)
      throw Error{"confirmation_required", "this " + cost, "if that is meant, run it again with --yes"};
    change(call->node(), drops_lacking, call->actor());
    call->reply(reply_of(tell_guard(call)));
  });
}

Route::Handler change_quota(void (*change)(Node&, const std::string&, std::uint64_t, const risk::Actor&)) {
  return when_writable([=](const Call& call) {
    Fields fields{call->body()};
    const auto [name, identifiers] = take_quota(fields);
    change(call->node(), name, identifiers, call->actor());
    call->reply(reply_of(tell_guard(call)));
  });
}

const Routes guard_routes{
    {"GET", "/v1/guard", Scope::status,
     "Who has asked how much of this lender, and what it has left with others",
     on(Lane::short_calls, tell_guard)},
    {"POST", "/v1/guard/on", Scope::operate, "Guard this lender's list", when_writable(turn_guard_on)},
    {"POST", "/v1/guard/off", Scope::operate, "Open this lender's list",
     change_key(service::guard_off,
                "lets every member read this lender's whole list, and keep what it reads")},
    {"POST", "/v1/guard/rotate", Scope::operate, "Move this lender's list to a new key",
     change_key(service::rotate_list_key,
                "makes every member spend quota again on all that it has asked, and ends open disputes")},
    {"POST", "/v1/guard/quota", Scope::operate, "Set a member's daily quota",
     change_quota(service::set_quota)},
    {"POST", "/v1/guard/grant", Scope::operate, "Give a member a one-time amount",
     change_quota(service::grant_quota)},
};

}  // namespace

}  // namespace soden
