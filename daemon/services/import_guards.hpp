#pragma once

// What keeps a wrong export from reaching the members.

#include <set>

#include "daemon/replica/bulk.hpp"
#include "daemon/risk/guards.hpp"

namespace soden::service {

struct ImportRisks {
  std::uint64_t rows = 0;
  std::uint64_t rejected = 0;
  /// How many listings there were, of the source or else in all.
  std::uint64_t listings = 0;
};

struct Breach {
  risk::Guard guard;
  /// Follows "this import": "adds 500 listings to 100, over the guard of 20% on growth".
  Phrase what;
};
/// `removals` counts those that only leave a source, and stay listed through another.
[[nodiscard]] std::vector<Breach> breaches_of(const risk::Guards& guards, const ImportRisks& risks,
                                              std::uint64_t additions, std::uint64_t removals);

/// Names what a file would do to the list. It changes with the file, and with any change to the list that
/// alters the outcome, but not with one that does not.
[[nodiscard]] std::string name_of_plan(const BulkPlan& plan, const Hash& file);
/// Throws Error `plan_changed`.
void require_plan(const std::string& previewed, const std::string& present);

// Each throws Error `confirmation_required`.

void require_allowed(const std::vector<Breach>& breaches, const std::set<risk::Guard>& allowed);
/// What a replacing import with no source is held to even with no `[guards]`.
void vet_plain_replace(const BulkPlan& plan, const ImportRisks& risks, const std::set<risk::Guard>& allowed);
/// For a list that came back without its record of withdrawals.
void refuse_to_list_again(const Tally& tally);

}  // namespace soden::service
