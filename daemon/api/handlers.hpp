#pragma once

// What each route does. All are called on the serving thread.

#include <optional>

#include "daemon/api/http_server.hpp"
#include "daemon/api/json.hpp"
#include "daemon/node/node.hpp"

namespace soden {

// checks.cpp
void check_one(Node& node, const Call& call);
void check_batch(Node& node, const Call& call);
void tell_readiness(Node& node, const Call& call);

// changes.cpp
void edit_person(Node& node, Intent intent, const Call& call);
/// Takes `wait` and `timeout`. Empty if the caller does not want to wait.
[[nodiscard]] std::optional<Duration> take_wait(Json& request);
/// Runs `step` once the node takes changes, or has had its time to.
void when_writable(Node& node, const Call& call, Exchange::Step step);
/// Replies with `summary` and the clock. With `wait` it first waits for receipts, and says whose are lacking.
void acknowledge(Node& node, const Call& call, Json summary, std::optional<Duration> wait);

// uploads.cpp
void apply_file(Node& node, Intent intent, const Call& call);

// reports.cpp
void tell_status(Node& node, const Call& call);
void tell_metrics(Node& node, const Call& call);
void tell_members(Node& node, const Call& call);
[[nodiscard]] Json json_of(const ProposalStatus& proposal);

// controls.cpp
void propose(Node& node, const Call& call);
void approve(Node& node, const Call& call);
void cancel(Node& node, const Call& call);
void write_checkpoint(Node& node, const Call& call);
void mute(Node& node, bool muted, const Call& call);

}  // namespace soden
