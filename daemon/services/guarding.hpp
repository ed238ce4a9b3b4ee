#pragma once

#include <optional>
#include <string>

#include "daemon/services/node.hpp"

namespace soden::service {

// What an operator does about this lender's guarded list. Each returns once the feed says so; the listings
// then move in the background, as `guard_status` shows.

[[nodiscard]] GuardStatus guard_status(Node& node);

/// Returns the vote that it waits for, if it does.
std::optional<ProposalStatus> guard_on(Node& node, const risk::Actor& actor);

// These two throw Error `index_incomplete` if some listings could not follow, unless told to drop those.
void guard_off(Node& node, bool drops_lacking, const risk::Actor& actor);
void rotate_list_key(Node& node, bool drops_lacking, const risk::Actor& actor);

/// The name "*" stands for every member without a quota of its own.
void set_quota(Node& node, const std::string& name, std::uint64_t daily, const risk::Actor& actor);
void grant_quota(Node& node, const std::string& name, std::uint64_t identifiers, const risk::Actor& actor);

}  // namespace soden::service
