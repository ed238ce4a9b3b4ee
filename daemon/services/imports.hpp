#pragma once

#include <set>

#include "daemon/risk/sources.hpp"
#include "daemon/services/file_intake.hpp"

namespace soden::service {

struct BulkOptions {
  risk::Actor actor;
  Intent intent = Intent::import;
  /// The saved source that the file is of.
  std::optional<risk::Source> source;
  bool dry_run = false;
  /// A dry run that names its plan, and is held to the guards as the real one will be.
  bool previews = false;
  /// The plan that a preview named. Any other is Error `plan_changed`.
  std::optional<std::string> plan;
  /// Lifts every guard.
  bool confirmed = false;
  std::set<risk::Guard> allowed;
  /// The file says nothing of who is still a debtor.
  bool keeps_holds = false;
  /// Called on the caller's thread, with the identifiers published so far and in all.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  /// Called if it has had to wait for another bulk change, or for guarded marks. It may throw, and then
  /// nothing is changed.
  std::function<void()> after_waiting;
};

/// What reading a file came to, beside its batch.
struct RowCounts {
  std::uint64_t rows = 0;
  std::uint64_t rejected = 0;
  /// Among those, the ones with an identifier that may be anyone's.
  std::uint64_t nameless = 0;
  Hash file_digest{};
};

struct BulkResult {
  Tally tally;
  std::vector<Phrase> warnings;
  std::string plan;
  /// In a preview, what a guard will throw unless the import is `confirmed`. The rest is as if it were.
  std::optional<Error> stopped;
};

/// Publishes a sorted batch of any size, in steps between which the node goes on working. A guard throws
/// `confirmation_required` before anything changes. After a crash, the same call completes it.
BulkResult apply(Node& node, Batch batch, const BulkOptions& options, const RowCounts& counts = {});
/// A source's file must be opened with `intake_of` it. Throws Error `source_changed` if its columns are not
/// those that were saved.
BulkResult apply_file(Node& node, FileIntake& file, const BulkOptions& options);

/// Newest first.
[[nodiscard]] std::vector<risk::Import> imports(const Node& node);
/// The latest that changed the list, if it can be undone.
[[nodiscard]] std::optional<risk::Import> import_to_undo(const Node& node);

struct Undone {
  risk::Import summary;
  Tally tally;
};
/// Reverses that one, and leaves alone what has been changed since. Throws Error `nothing_to_undo`, also if
/// it is not the one numbered `expected`.
Undone undo(Node& node, std::optional<std::uint64_t> expected, const risk::Actor& actor);

}  // namespace soden::service
