#pragma once

#include "daemon/services/node.hpp"

namespace soden::service {

void mute(Node& node, const std::string& lender, bool muted, const risk::Actor& actor);
/// Ends a lender's surge, and returns how many listings it had. Throws Error `no_surge`.
std::uint64_t accept_surge(Node& node, const std::string& lender, const risk::Actor& actor);
/// Takes the notices that disasters have left out of `status`, and returns them.
std::vector<std::string> dismiss(Node& node, const risk::Actor& actor);

/// Starts to restate this lender's list, and returns the checkpoint's first number. `as_is` also overrules
/// every other branch of its feed that peers hold: the last resort when one cannot be fetched whole.
std::uint64_t begin_checkpoint(Node& node, bool as_is, const risk::Actor& actor);
/// For that checkpoint to be whole, or to fail.
[[nodiscard]] Wait until_checkpointed(std::uint64_t first);
/// Throws Error unless it is whole.
void require_checkpointed(const Node& node, std::uint64_t first);

}  // namespace soden::service
