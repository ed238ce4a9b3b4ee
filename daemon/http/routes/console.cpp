#include "daemon/http/api.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/services/audit.hpp"

namespace soden {
namespace {

Json open_console(const Call& call) {
  if (!call->grant().is_local) {
    throw Error{"forbidden", "a link to the console is given only on the Unix socket",
                "run `soden console` on the node's machine"};
  }
  if (!call->grant().staff && !call->grant().scopes.allows(Scope::admin)) {
    throw Error{"forbidden", "the console is for the scope admin, and for staff",
                "run it as the node's user, or with your own token in SODEN_TOKEN"};
  }
  Fields fields{call->body()};
  const std::uint64_t port = fields.count("port").value_or(0);
  if (port > 65535) refuse_request("there is no such port", "use 1 to 65535");
  fields.finish("port");
  const std::string link = call->api().console.open(static_cast<unsigned>(port), call->grant());
  service::record_console_link(call->node(), call->actor());
  return {{"url", link}};
}

const Routes console_routes{
    {"POST", "/v1/console", Scope::status, "A link that signs in to the console; only on the Unix socket",
     on(Lane::short_calls, open_console)},
};

}  // namespace
}  // namespace soden
