#include "daemon/api/api.hpp"

#include <map>

#include <spdlog/spdlog.h>

#include "daemon/api/handlers.hpp"
#include "daemon/api/limits.hpp"

namespace soden {
namespace {

unsigned status_for(std::string_view code) {
  static const std::map<std::string_view, unsigned> statuses{
      {"bad_request", 400},    {"invalid_json", 400}, {"unknown_key", 400},        {"no_identifier", 400},
      {"ambiguous_file", 400}, {"not_found", 404},    {"method_not_allowed", 405}, {"too_large", 413},
      {"store_damaged", 500},  {"not_ready", 503},    {"shutting_down", 503},      {"store_unwritable", 507}};
  if (const auto found = statuses.find(code); found != statuses.end()) return found->second;
  // What is left is a request that makes sense, but not in the node's present state.
  return code.starts_with("invalid_") ? 400 : 409;
}

}  // namespace

std::vector<Route> api_routes(Node& node) {
  const auto with = [&node](auto handler, auto... arguments) -> std::function<void(const Call&)> {
    return [&node, handler, arguments...](const Call& call) { handler(node, arguments..., call); };
  };
  return {
      {"POST", "/v1/check", max_request_bytes, with(check_one)},
      {"POST", "/v1/check/batch", max_batch_bytes, with(check_batch)},
      {"POST", "/v1/listings", max_request_bytes, with(edit_person, Intent::add)},
      {"POST", "/v1/listings/remove", max_request_bytes, with(edit_person, Intent::remove)},
      {"POST", "/v1/listings/file", Route::upload, with(apply_file, Intent::add)},
      {"POST", "/v1/listings/remove/file", Route::upload, with(apply_file, Intent::remove)},
      {"POST", "/v1/import", Route::upload, with(apply_file, Intent::import)},
      {"GET", "/v1/status", 0, with(tell_status)},
      {"GET", "/v1/members", 0, with(tell_members)},
      {"POST", "/v1/members/propose", max_request_bytes, with(propose)},
      {"POST", "/v1/members/approve", max_request_bytes, with(approve)},
      {"POST", "/v1/members/cancel", max_request_bytes, with(cancel)},
      {"POST", "/v1/checkpoint", max_request_bytes, with(write_checkpoint)},
      {"POST", "/v1/mute", max_request_bytes, with(mute, true)},
      {"POST", "/v1/unmute", max_request_bytes, with(mute, false)},
      {"GET", "/healthz", 0,
       [](const Call& call) {
         call->reply(reply_of({{"alive", true}}));
       }},
      {"GET", "/readyz", 0, with(tell_readiness)},
      {"GET", "/metrics", 0, with(tell_metrics)},
  };
}

Reply explain_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return reply_of(json_of(error), status_for(error.code()));
  } catch (const std::exception& surprise) {
    // Its text could hold part of a request, so only the caller sees that.
    spdlog::error("a request failed with an unexpected {}", typeid(surprise).name());
    return reply_of(json_of(Error{"internal", surprise.what(), "try again, and report it if it persists"}),
                    500);
  }
}

}  // namespace soden
