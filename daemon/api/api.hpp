#pragma once

#include <exception>
#include <vector>

#include "daemon/api/http_server.hpp"
#include "daemon/node/node.hpp"

namespace soden {

/// Reads soden.toml again, and has the node take what it can without a restart. Throws Error, and changes
/// nothing, if the file is bad.
using Reload = std::function<void(const risk::Actor& actor)>;

/// The routes of docs/http.md. `node` must outlive the server that is given them.
[[nodiscard]] std::vector<Route> api_routes(Node& node, const Reload& reload);

/// The error object for a failure, under the status that fits its code.
[[nodiscard]] Reply explain_failure(const std::exception_ptr& failure);

}  // namespace soden
