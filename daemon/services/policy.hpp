#pragma once

#include "daemon/risk/evaluation.hpp"
#include "daemon/services/file_intake.hpp"

namespace soden::service {

/// Takes the policy, the guards, and whether checks are recorded, from `fresh`. A follower keeps its lender's
/// policy.
void reload_policy(Node& node, const Settings& fresh, const risk::Actor& actor);
[[nodiscard]] std::vector<std::string> policy_warnings(Node& node);

// Each reads a file of past applications, and throws `not_ready` if listings may be missing, or
// `unasked_lenders` if the quota that live checks leave does not reach.

/// Learns a score, and puts it in force.
risk::Model train(Node& node, FileIntake& file, const risk::Actor& actor);
[[nodiscard]] risk::Evaluation evaluate(Node& node, FileIntake& file);

}  // namespace soden::service
