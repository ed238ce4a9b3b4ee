#pragma once

// What the files in routes/ share. Each declares its own routes, and nothing else lists them.

#include <vector>

#include "daemon/http/exchange.hpp"
#include "daemon/http/fields.hpp"
#include "daemon/http/replies.hpp"

namespace soden {

/// Declares routes, when made at namespace scope.
struct Routes {
  Routes(std::initializer_list<Route> routes);
};
[[nodiscard]] const std::vector<Route>& declared_routes();

/// The usual handler: runs `answer` on a thread that may block, and replies with what it returns.
[[nodiscard]] Route::Handler on(Lane lane, std::function<Json(const Call&)> answer);

/// Runs `step` on a thread that may block, once a node that has just started takes changes.
[[nodiscard]] Route::Handler when_writable(const std::function<void(const Call&)>& step);

/// Reads a request that has only a member's `name` and a number of `identifiers`.
[[nodiscard]] std::pair<std::string, std::uint64_t> take_quota(Fields& fields);
/// Reads what is left of a request as a person. Throws Error if the node takes no changes.
[[nodiscard]] Person markable_person(const Node& node, const Fields& fields);

/// Takes `wait` and `timeout`. Empty if the caller does not want to wait.
[[nodiscard]] std::optional<Duration> take_wait(Fields& fields);
/// Replies with `summary` and the clock. With `wait` it first waits for receipts, and says whose are lacking.
void acknowledge(const Call& call, Json summary, std::optional<Duration> wait);

}  // namespace soden
