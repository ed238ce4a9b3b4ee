#include "daemon/replica/bulk.hpp"

#include <utility>

#include "daemon/replica/undo.hpp"

namespace soden {
namespace {

/// About one update's worth, and some tens of milliseconds of the writer's time.
constexpr std::size_t claims_per_step = 100'000;
/// Members' live checks wait for a guarded lender's writer, and for their own while it takes the update.
constexpr std::size_t guarded_claims_per_step = 24'000;
constexpr std::size_t guarded_changes_per_step = 4'000;

/// How many of `total` marks, spread over a list of `rows`, make a step. A step costs the pages that it
/// changes, and the fewer the marks, the more likely is each to have a page to itself.
std::size_t step_size(std::uint64_t total, std::uint64_t rows) {
  constexpr std::uint64_t max_scattered = 4096;
  constexpr std::uint64_t max_rows_spanned = 600'000;
  return std::clamp<std::uint64_t>(total * max_rows_spanned / (rows + 1), max_scattered, claims_per_step);
}

void in_steps(std::span<const Mark> marks, std::uint64_t rows,
              const std::function<void(std::span<const Mark>)>& step) {
  const std::size_t size = step_size(marks.size(), rows);
  for (std::size_t first = 0; first < marks.size(); first += size)
    step(marks.subspan(first, std::min(marks.size() - first, size)));
}

}  // namespace

BulkPlan plan_bulk(Editor editor, const Batch& batch, Intent intent) {
  BulkPlan plan;
  for (const auto& run : batch.runs()) {
    editor.edit(intent, batch, run, plan.tally);
    (void)editor.take();
  }
  if (intent != Intent::replace && batch.source.id == no_source) return plan;
  Tally beyond;
  plan.leftovers = editor.leftovers(batch, intent == Intent::replace ? plan.tally : beyond);
  if (intent != Intent::replace) plan.leftovers = {.live_listings = plan.leftovers.live_listings};
  in_steps(plan.leftovers.marks, 0, [&](std::span<const Mark> some) {
    editor.drop_imported(batch.source.id, some, plan.tally);
    (void)editor.take();
  });
  in_steps(plan.leftovers.holds, 0, [&](std::span<const Mark> some) {
    editor.end_holds(batch.source, plan.leftovers.plain_imports_are_over, some, plan.tally);
    (void)editor.take();
  });
  return plan;
}

Tally publish_bulk(const Batch& batch, Intent intent, const BulkPlan& plan, std::uint64_t rows,
                   const BulkStep& step) {
  Tally tally;
  const std::uint64_t total = batch.size() + plan.leftovers.marks.size() + plan.leftovers.holds.size();
  std::uint64_t done = 0;
  const std::size_t size =
      std::min(step_size(batch.size(), rows), batch.is_guarded() ? guarded_claims_per_step : claims_per_step);
  auto run = batch.runs().begin();
  std::span<const Claim> rest = *run++;
  do {
    const auto edit_some = [&](Editor& editor) {
      if (intent != Intent::remove) editor.expect_listings(std::min(size, batch.size()));
      for (const std::uint64_t enough = done + size; done < std::min<std::uint64_t>(enough, batch.size());) {
        if (batch.is_guarded() && editor.draft().change.size() >= guarded_changes_per_step) return;
        while (rest.empty()) rest = *run++;
        std::size_t count = std::min<std::size_t>({enough - done, rest.size(), guarded_changes_per_step});
        while (count < rest.size() && rest[count].mark == rest[count - 1].mark) ++count;
        editor.edit(intent, batch, std::exchange(rest, rest.subspan(count)).first(count), tally);
        done += count;
      }
    };
    step(edit_some, done, total);
  } while (done < batch.size());
  if (intent != Intent::replace) return tally;

  in_steps(plan.leftovers.marks, rows, [&](std::span<const Mark> some) {
    step([&](Editor& editor) { editor.drop_imported(batch.source.id, some, tally); }, done += some.size(),
         total);
  });
  in_steps(plan.leftovers.holds, rows, [&](std::span<const Mark> some) {
    step(
        [&](Editor& editor) {
          editor.end_holds(batch.source, plan.leftovers.plain_imports_are_over, some, tally);
        },
        done += some.size(), total);
  });
  step([&](Editor& editor) { editor.end_replace(batch.source); }, done, total);
  tally.spared = plan.tally.spared;
  tally.unmoved = plan.tally.unmoved;
  tally.unmoved_listings = plan.tally.unmoved_listings;
  return tally;
}

// What was there comes back first, so that an identifier which had moved to a new mark is never without one.
Tally publish_undo(const Store& store, std::uint64_t rows, const BulkStep& step) {
  const SpillVector<Mark> changed = undo::changed_marks(*store.read());
  const SpillVector<Mark> added = undo::added_marks(*store.read());
  Tally tally;
  std::uint64_t done = 0;
  const auto publish = [&](std::span<const Mark> marks, void (Editor::*work)(std::span<const Mark>, Tally&)) {
    in_steps(marks, rows, [&](std::span<const Mark> some) {
      step([&](Editor& editor) { (editor.*work)(some, tally); }, done += some.size(),
           changed.size() + added.size());
    });
  };
  publish(changed, &Editor::restore);
  publish(added, &Editor::drop_added);
  return tally;
}

}  // namespace soden
