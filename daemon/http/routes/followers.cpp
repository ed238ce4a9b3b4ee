#include "daemon/http/routes.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/access.hpp"

namespace soden {
namespace {

Json list_followers(const Call& call) { return {{"followers", json_of(call->node().status().followers)}}; }

Json add_follower(const Call& call) {
  const Applicant follower = Card::read(Fields{call->body()}.only_text("card")).holder;
  service::add_follower(call->node(), follower, call->actor());
  return {{"name", follower.name}, {"fingerprint", follower.key.fingerprint()}};
}

Json remove_follower(const Call& call) {
  const std::string name = Fields{call->body()}.only_text("name");
  service::remove_follower(call->node(), name, call->actor());
  return {{"name", name}, {"revoked", true}};
}

const Routes followers_routes{
    {"GET", "/v1/followers", Scope::operate, "The followers", on(Lane::short_calls, list_followers)},
    {"POST", "/v1/followers", Scope::operate, "Authorise a follower", on(Lane::short_calls, add_follower)},
    {"POST", "/v1/followers/remove", Scope::operate, "Revoke a follower",
     on(Lane::short_calls, remove_follower)},
};

}  // namespace
}  // namespace soden
