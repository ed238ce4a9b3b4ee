#include "daemon/services/signals.hpp"

#include "daemon/http/routes.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/listings.hpp"

namespace soden {
namespace {

Json tell_signals(const Call& call) { return json_of(call->node().status().signals); }

/// Makes `change`, and replies with the status once the members that are in touch know of it.
Route::Handler change_signals(const std::function<void(const Call&, Fields&)>& change) {
  return when_writable([change](const Call& call) {
    constexpr std::chrono::seconds receipt_wait{3};
    Fields fields{call->body()};
    call->node().require_writable();
    change(call, fields);
    call->after(service::until_held(call->node(), call->node().sync_state()->own().seq, receipt_wait),
                [call] { on(Lane::short_calls, tell_signals)(call); });
  });
}

/// `cost` follows "this".
Route::Handler switch_signals(void (*change)(Node&, const risk::Actor&), const std::string& cost) {
  return change_signals([=](const Call& call, Fields& fields) {
    const bool confirmed = fields.flag("yes");
    fields.finish("yes");
    if (!confirmed)
      throw Error{"confirmation_required", "this " + cost, "if that is meant, run it again with --yes"};
    change(call->node(), call->actor());
  });
}

void set_signal_quota(const Call& call, Fields& fields) {
  const auto [name, identifiers] = take_quota(fields);
  service::set_signal_quota(call->node(), name, identifiers, call->actor());
}

Route::Handler follow_book(bool follows) {
  return change_signals([follows](const Call& call, Fields& fields) {
    fields.finish("an empty object");
    service::follow_book(call->node(), follows, call->actor());
  });
}

Route::Handler set_borrowing(bool is_borrowing) {
  return on(Lane::short_calls, [is_borrowing](const Call& call) {
    const Person person = markable_person(call->node(), Fields{call->body()});
    service::set_borrowing(call->node(), person, is_borrowing, call->actor());
    const service::Published published = service::published_of(call->node(), person);
    return Json{{"borrowing", published.borrowing_by_hand || published.borrowing_by_book},
                {"by_book", published.borrowing_by_book}};
  });
}

const Routes signals_routes{
    {"GET", "/v1/signals", Scope::status, "What each lender gives and takes in signals",
     on(Lane::short_calls, tell_signals)},
    {"POST", "/v1/signals/on", Scope::operate, "Take part in signals",
     switch_signals(service::signals_on,
                    "lets the members that take part learn of this lender's applicants and borrowers, within "
                    "their quotas")},
    {"POST", "/v1/signals/off", Scope::operate, "Stop taking part, and forget this lender's signals",
     switch_signals(service::signals_off, "forgets all of this lender's signals, for good")},
    {"POST", "/v1/signals/quota", Scope::operate, "Set a member's daily quota for signals",
     change_signals(set_signal_quota)},
    {"POST", "/v1/borrowing", Scope::watch, "Say that a person has a loan open here", set_borrowing(true)},
    {"POST", "/v1/borrowing/remove", Scope::watch, "Take that back", set_borrowing(false)},
    {"POST", "/v1/borrowing/follow", Scope::operate, "Say it of everyone in the watched book",
     follow_book(true)},
    {"POST", "/v1/borrowing/unfollow", Scope::operate, "Stop doing that", follow_book(false)},
};

}  // namespace
}  // namespace soden
