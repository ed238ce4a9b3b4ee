#include "daemon/api/api.hpp"

#include <map>

#include <spdlog/spdlog.h>

#include "daemon/api/handlers.hpp"
#include "daemon/api/limits.hpp"

namespace soden {
namespace {

unsigned status_for(std::string_view code) {
  static const std::map<std::string_view, unsigned> statuses{
      {"bad_request", 400},     {"invalid_json", 400},  {"unknown_key", 400},        {"no_identifier", 400},
      {"ambiguous_file", 400},  {"not_found", 404},     {"method_not_allowed", 405}, {"too_large", 413},
      {"bad_config", 400},      {"store_damaged", 500}, {"not_ready", 503},          {"shutting_down", 503},
      {"store_unwritable", 507}};
  if (const auto found = statuses.find(code); found != statuses.end()) return found->second;
  // What is left is a request that makes sense, but not in the node's present state.
  return code.starts_with("invalid_") ? 400 : 409;
}

}  // namespace

std::vector<Route> api_routes(Node& node, const Reload& reload) {
  using enum risk::Dispute::State;
  constexpr bool with_query = true;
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
      {"GET", "/v1/overlap", 0, with(tell_overlap)},
      {"GET", "/v1/policy", 0, with(tell_policy)},
      {"POST", "/v1/policy/reload", max_request_bytes, with(reload_policy, reload)},
      {"POST", "/v1/policy/train", Route::upload, with(train_score)},
      {"POST", "/v1/policy/evaluate", Route::upload, with(evaluate_policy)},
      {"GET", "/v1/allowlist", 0, with(tell_allowlist)},
      {"POST", "/v1/allowlist", max_request_bytes, with(allow)},
      {"POST", "/v1/allowlist/remove", max_request_bytes, with(disallow)},
      {"GET", "/v1/disputes", 0, with(tell_disputes), with_query},
      {"POST", "/v1/disputes", max_request_bytes, with(open_dispute)},
      {"POST", "/v1/disputes/uphold", max_request_bytes, with(close_dispute, upheld)},
      {"POST", "/v1/disputes/withdraw", max_request_bytes, with(close_dispute, withdrawn)},
      {"POST", "/v1/disputes/cancel", max_request_bytes, with(close_dispute, cancelled)},
      {"POST", "/v1/disputes/find", Route::upload, with(find_disputed)},
      {"POST", "/v1/watch", max_request_bytes, with(watch_person)},
      {"POST", "/v1/watch/file", Route::upload, with(watch_file)},
      {"POST", "/v1/watch/remove", max_request_bytes, with(unwatch_person)},
      {"GET", "/v1/events", 0, with(tell_events), with_query},
      {"GET", "/v1/audit", 0, with(export_audit), with_query},
      {"POST", "/v1/audit/verify", max_request_bytes, with(verify_audit)},
      {"POST", "/v1/audit/show", max_request_bytes, with(tell_dossier)},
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
