#include "daemon/services/import_guards.hpp"

#include <fmt/format.h>

namespace soden::service {

std::vector<Breach> breaches_of(const risk::Guards& guards, const ImportRisks& risks, std::uint64_t additions,
                                std::uint64_t removals) {
  std::vector<Breach> breaches;
  const auto hold = [&](risk::Guard guard, double most, std::uint64_t some, std::uint64_t all,
                        const Phrase& what) {
    if (100 * static_cast<double>(some) <= most * static_cast<double>(all)) return;
    breaches.push_back(
        {guard, phrase("breach", "{}, over the guard of {}% on {}", what, most, name_of(guard))});
  };
  hold(risk::Guard::growth, guards.max_growth, additions, risks.listings,
       phrase("adds", "adds {} listings to {}", additions, risks.listings));
  hold(risk::Guard::removal, guards.max_removal, removals, risks.listings,
       phrase("removes", "removes {} of {} listings", removals, risks.listings));
  hold(risk::Guard::rejected, guards.max_rejected, risks.rejected, risks.rows,
       phrase("cannot_read", "cannot read {} of {} rows", risks.rejected, risks.rows));
  return breaches;
}

std::string name_of_plan(const BulkPlan& plan, const Hash& file) {
  const Tally& tally = plan.tally;
  const std::span<const Mark> dropped = plan.leftovers.marks;
  const std::array counts{tally.added,     tally.changed,  tally.removed,    tally.unchanged, tally.expired,
                          tally.held_back, tally.relisted, tally.taken_over, tally.spared};
  const std::string outcome = fmt::format(
      "{} {} {} {}", hex_of(file), fmt::join(counts, ","), fmt::join(tally.added_lines, ","),
      hex_of(
          hash_of({reinterpret_cast<const std::uint8_t*>(dropped.data()), dropped.size() * sizeof(Mark)})));
  return hex_of(hash_of(bytes_of(outcome))).substr(0, 32);
}

void require_plan(const std::string& previewed, const std::string& present) {
  if (previewed == present) return;
  throw Error{"plan_changed", "the list or the file has changed since the preview, so nothing was changed",
              "preview it again"};
}

void require_allowed(const std::vector<Breach>& breaches, const std::set<risk::Guard>& allowed) {
  Phrase causes;
  std::vector<std::string_view> names;
  for (const Breach& breach : breaches) {
    if (allowed.contains(breach.guard)) continue;
    causes = causes.empty() ? breach.what : phrase("both", "{}, and {}", causes, breach.what);
    names.push_back(name_of(breach.guard));
  }
  if (causes.empty()) return;
  throw Error{
      "confirmation_required", phrase("import_stopped", "this import {}, so nothing was changed", causes),
      fmt::format("if the file is right, run it again with --allow {}", fmt::join(names, " --allow "))};
}

void vet_plain_replace(const BulkPlan& plan, const ImportRisks& risks, const std::set<risk::Guard>& allowed) {
  const std::uint64_t removed = plan.tally.removed;
  const bool has_rejects = risks.rejected > 0 && !allowed.contains(risk::Guard::rejected);
  if (removed == 0 ||
      !(has_rejects || (removed * 5 > risks.listings && !allowed.contains(risk::Guard::removal))))
    return;
  throw Error{"confirmation_required",
              phrase("replace_stopped", "this would remove {} of {} listings, {}, so nothing was changed",
                     removed, risks.listings,
                     has_rejects ? phrase("with_rejects", "and some of the file's rows were rejected")
                                 : phrase("over_a_fifth", "more than a fifth")),
              "if the file is whole, run it again with --yes"};
}

void refuse_to_list_again(const Tally& tally) {
  if (tally.added == 0) return;
  const auto lines = std::span{tally.added_lines}.first(std::min<std::size_t>(tally.added_lines.size(), 20));
  throw Error{"confirmation_required",
              phrase("may_list_withdrawn",
                     "this lender's list came back without its record of withdrawals, and this would list {} "
                     "identifiers that may have been withdrawn (lines {}{}), so nothing was changed",
                     tally.added, fmt::to_string(fmt::join(lines, ", ")),
                     tally.added_lines.size() > lines.size() ? " and more" : ""),
              "take those that were withdrawn out of the file, and run it again with --yes"};
}

}  // namespace soden::service
