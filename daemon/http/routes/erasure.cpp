#include "daemon/services/erasure.hpp"

#include "daemon/http/routes.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/services/asking.hpp"

namespace soden {
namespace {

Json erase_person(const Call& call) {
  Node& node = call->node();
  (void)node.decision_config()->vault();
  Fields fields{call->body()};
  const bool dry_run = fields.flag("dry_run");
  const bool confirmed = fields.flag("yes");
  const Person person = fields.person(node.canonicalizer());
  if (!dry_run && !confirmed)
    throw Error{"confirmation_required", "an erasure cannot be undone",
                "see what it takes with dry_run, and then pass yes"};
  const auto inquiry = service::answered(node, service::begin_inquiry(node, {&person, 1}));
  const service::Erasure erasure = service::erase(node, person, inquiry.get(), dry_run, call->actor());
  Json remains = Json::array();
  for (const auto& [what, where, until, text] : erasure.remains)
    remains.push_back({{"what", what},
                       {"where", where},
                       {"until", until ? Json(format_day(*until)) : Json{}},
                       {"text", text}});
  return {{"erased", erasure.erased},
          {"remains", std::move(remains)},
          {"dry_run", dry_run},
          {"clock", json_of(node.sync_state()->clock())}};
}

const Routes erasure_routes{
    {"POST", "/v1/erase", Scope::erase, "Erase a person from this node, and say what remains",
     on(Lane::long_calls, erase_person)},
};

}  // namespace

}  // namespace soden
