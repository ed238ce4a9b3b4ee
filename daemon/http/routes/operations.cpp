#include "daemon/services/operations.hpp"

#include "daemon/http/routes.hpp"
#include "daemon/services/listings.hpp"

namespace soden {
namespace {

void write_checkpoint(const Call& call) {
  Fields fields{call->body()};
  const bool as_is = fields.flag("as_is");
  const auto wait = take_wait(fields);
  fields.finish("as_is, wait or timeout");
  const auto begin = [=] {
    const std::uint64_t first = service::begin_checkpoint(call->node(), as_is, call->actor());
    call->after(service::until_checkpointed(first), [=] {
      service::require_checkpointed(call->node(), first);
      acknowledge(call, Json::object(), wait);
    });
  };
  if (as_is) return call->on(Lane::long_calls, begin);  // It is the way out of a wait that would not end.
  call->after(service::until_writable(), [=] { call->on(Lane::long_calls, begin); });
}

Json dismiss(const Call& call) {
  Fields{call->body()}.finish("an empty object");
  return {{"dismissed", service::dismiss(call->node(), call->actor())}};
}

Json accept_surge(const Call& call) {
  const std::string lender = Fields{call->body()}.only_text("lender");
  return {{"lender", lender}, {"accepted", service::accept_surge(call->node(), lender, call->actor())}};
}

Route::Handler set_muted(bool muted) {
  return on(Lane::short_calls, [muted](const Call& call) -> Json {
    const std::string lender = Fields{call->body()}.only_text("lender");
    service::mute(call->node(), lender, muted, call->actor());
    return {{"lender", lender}, {"muted", muted}};
  });
}

const Routes operations_routes{
    {"POST", "/v1/checkpoint", Scope::operate, "Restate this lender's list", write_checkpoint},
    {"POST", "/v1/dismiss", Scope::operate, "Take the notices that a disaster has left out of the status",
     on(Lane::short_calls, dismiss)},
    {"POST", "/v1/accept", Scope::policy, "Accept the listings of a lender's surge",
     on(Lane::short_calls, accept_surge)},
    {"POST", "/v1/mute", Scope::policy, "Leave a lender out of this node's answers", set_muted(true)},
    {"POST", "/v1/unmute", Scope::policy, "Undo mute", set_muted(false)},

};

}  // namespace
}  // namespace soden
