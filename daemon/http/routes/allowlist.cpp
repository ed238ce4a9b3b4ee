#include "daemon/services/allowlist.hpp"

#include "daemon/http/routes.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/json/records.hpp"

namespace soden {
namespace {

Json list_allowances(const Call& call) { return {{"allowlist", json_of(service::allowances(call->node()))}}; }

Json allow(const Call& call) {
  Fields fields{call->body()};
  const auto expires = fields.day("expires");
  const std::string reason = fields.text("reason").value_or("");
  const Person person = markable_person(call->node(), fields);
  const Day until = service::allow(call->node(), person, reason, expires, call->actor());
  return {{"allowed", person.size()}, {"expires", format_day(until)}};
}

Json disallow(const Call& call) {
  Fields fields{call->body()};
  std::vector<Mark> marks;
  if (const auto id = fields.text("id")) {
    fields.finish("either an id or identifiers");
    const auto mark = risk::mark_from_hex(*id);
    if (!mark) refuse_request("that is not the id of an allowance", "see `soden allow list`");
    marks = {*mark};
  } else {
    const Person person = markable_person(call->node(), fields);
    marks = marks_of(risk::subjects_of(person, call->node().markers()));
  }
  return {{"removed", service::disallow(call->node(), marks, call->actor())}};
}

const Routes allowlist_routes{
    {"GET", "/v1/allowlist", Scope::allowlist, "The allowlist", on(Lane::long_calls, list_allowances)},
    {"POST", "/v1/allowlist", Scope::allowlist, "Have decisions disregard a person's listings",
     on(Lane::short_calls, allow)},
    {"POST", "/v1/allowlist/remove", Scope::allowlist, "Take a person, or one id, off the allowlist",
     on(Lane::short_calls, disallow)},
};

}  // namespace
}  // namespace soden
