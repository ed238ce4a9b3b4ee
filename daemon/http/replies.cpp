#include "daemon/http/replies.hpp"

#include <spdlog/spdlog.h>

namespace soden {

Reply reply_of(const Json& value, unsigned status) { return {status, dump(value) + '\n'}; }

unsigned status_for(std::string_view code) {
  static const std::map<std::string_view, unsigned> statuses{
      {"bad_request", 400},        {"invalid_json", 400},  {"unknown_key", 400}, {"no_identifier", 400},
      {"ambiguous_file", 400},     {"unauthorized", 401},  {"forbidden", 403},   {"not_found", 404},
      {"method_not_allowed", 405}, {"too_large", 413},     {"bad_config", 400},  {"store_damaged", 500},
      {"not_ready", 503},          {"shutting_down", 503}, {"overloaded", 503},  {"unasked_lenders", 503},
      {"store_unwritable", 507},   {"webhook_failed", 502}};
  if (const auto found = statuses.find(code); found != statuses.end()) return found->second;
  // What is left is a request that makes sense, but not in the node's present state.
  return code.starts_with("invalid_") ? 400 : 409;
}

Reply explain_failure(const std::exception_ptr& failure, ClientBudget& budget, std::string_view client) {
  const auto explain = [](const Error& error) {
    Reply reply = reply_of(json_of(error), status_for(error.code()));
    if (error.code() == "overloaded") reply.headers = "Retry-After: 1\r\n";
    return reply;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return explain(error);
  } catch (const std::bad_alloc&) {
    budget.count_refusal(Shortage::memory, client);
    // It may have come part way through a change, so this does not say that nothing was done.
    return explain({"overloaded", "the node ran out of memory", "send it again, or less at once"});
  } catch (const std::exception& surprise) {
    // Its text could hold part of a request, so only the caller sees that.
    spdlog::error("a request failed with an unexpected {}", typeid(surprise).name());
    return reply_of(json_of(Error{"internal", surprise.what(), "try again, and report it if it persists"}),
                    500);
  }
}

}  // namespace soden
