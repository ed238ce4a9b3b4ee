#pragma once

#include <span>

#include "daemon/services/node.hpp"

namespace soden::service {

/// For a node that has just started or joined to take changes.
[[nodiscard]] Wait until_writable();

/// A listing's terms as a request gives them. Throws Error if they make no sense today.
[[nodiscard]] Terms checked_terms(const Node& node, const std::optional<std::string>& category,
                                  std::optional<Day> listed, std::optional<Day> expires);

/// Throws Error if the members have not allowed facts, or the day settled is in the future.
void require_allowed(const Node& node, Facts facts);

/// Adds or removes a few people, whom the tally numbers from 1. It neither waits nor throws.
void edit(Node& node, Intent intent, std::span<const Person> people, const Terms& terms,
          const risk::Actor& actor, const EditQueue::Done& done);

/// How many of this lender's live listings were made together with one of the person's national IDs. It reads
/// the whole list.
[[nodiscard]] std::uint64_t listings_paired_with(Node& node, const Person& person);

/// Asks every member to say at once, not at its next heartbeat, when it holds this lender's update `seq`. It
/// does not itself wait.
[[nodiscard]] Wait until_held(Node& node, std::uint64_t seq, Duration timeout);

}  // namespace soden::service
