#pragma once

#include "daemon/risk/contribution.hpp"
#include "daemon/risk/evaluation.hpp"
#include "daemon/services/file_intake.hpp"

namespace soden::service {

/// Takes the policy, the guards, and whether checks are recorded, from `fresh`. A follower keeps its lender's
/// policy.
void reload_policy(Node& node, const Settings& fresh, const risk::Actor& actor);
[[nodiscard]] std::vector<Phrase> policy_warnings(Node& node);

// Each reads a file of past applications, and throws `not_ready` if listings may be missing, or
// `unasked_lenders` if the quota that live checks leave does not reach.

/// Learns a score, and puts it in force unless this is a dry run.
risk::Model train(Node& node, FileIntake& file, bool dry_run, const risk::Actor& actor);
[[nodiscard]] risk::Evaluation evaluate(Node& node, FileIntake& file);
[[nodiscard]] risk::Contributions evaluate_by_lender(Node& node, FileIntake& file);

/// Puts back the score from before the last `train`, or none. Throws Error `nothing_to_undo`.
void undo_training(Node& node, const risk::Actor& actor);

}  // namespace soden::service
