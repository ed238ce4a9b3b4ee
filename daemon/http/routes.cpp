#include "daemon/http/routes.hpp"

#include "daemon/services/listings.hpp"

namespace soden {
namespace {

std::vector<Route>& route_table() {
  static std::vector<Route> table;
  return table;
}

}  // namespace

Routes::Routes(std::initializer_list<Route> routes) {
  for (Route route : routes) {
    if (route.method == "GET") route.input.max_body = 0;
    // Each request looks for its route from the front, and nearly all are checks.
    std::vector<Route>& table = route_table();
    const auto place = route.scope == Scope::check ? table.begin() : table.end();
    table.insert(place, std::move(route));
  }
}

const std::vector<Route>& declared_routes() { return route_table(); }

Route::Handler on(Lane lane, std::function<Json(const Call&)> answer) {
  return [lane, answer = std::move(answer)](const Call& call) {
    call->on(lane, [call, answer] { call->reply(reply_of(answer(call))); });
  };
}

Person markable_person(const Node& node, const Fields& fields) {
  node.require_writable();
  return fields.person(node.canonicalizer());
}

std::optional<Duration> take_wait(Fields& fields) {
  const Duration timeout = fields.timeout(usual_receipt_wait, max_receipt_wait);
  return fields.flag("wait") ? std::optional{timeout} : std::nullopt;
}

Route::Handler when_writable(const std::function<void(const Call&)>& step) {
  return [step](const Call& call) {
    call->after(service::until_writable(), [=] { call->on(Lane::long_calls, [=] { step(call); }); });
  };
}

std::pair<std::string, std::uint64_t> take_quota(Fields& fields) {
  std::string name = fields.required_text("name");
  const auto identifiers = fields.count("identifiers");
  fields.finish("name and identifiers");
  if (!identifiers) refuse_request("`identifiers` is missing", "give it as a whole number");
  return {std::move(name), *identifiers};
}

void acknowledge(const Call& call, Json summary, std::optional<Duration> wait) {
  const auto state = call->node().sync_state();
  summary["clock"] = json_of(state->clock());
  if (!wait) return call->reply(reply_of(summary));

  const std::uint64_t seq = state->own().seq;
  call->after(service::until_held(call->node(), seq, *wait),
              [call, seq, summary = std::move(summary)]() mutable {
                summary["lacking"] = call->node().sync_state()->lacking(seq);
                call->reply(reply_of(summary));
              });
}

}  // namespace soden
