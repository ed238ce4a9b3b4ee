#include "daemon/services/imports.hpp"

#include <limits>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "daemon/core/guarded_lists.hpp"
#include "daemon/replica/undo.hpp"
#include "daemon/services/import_guards.hpp"
#include "daemon/services/limits.hpp"
#include "daemon/services/listings.hpp"
#include "daemon/services/own_marks.hpp"
#include "daemon/services/sources.hpp"

namespace soden::service {
namespace {

bool is_import(Intent intent) { return intent == Intent::import || intent == Intent::replace; }

void commit(Node& node, const std::function<void(Transaction&)>& write) {
  node.run([&](Role& role) { role.core().replica().committer.commit(write); });
}

std::uint64_t own_rows(Node& node) {
  return node.run(
      [](Role& role) { return role.replica().lender_state(role.replica().self()).contents.rows(); });
}

/// By the least that a batch must add to the filters. A small job is let through.
void require_memory_to_apply(const Node& node, std::uint64_t claims, std::uint64_t rows, Intent intent) {
  constexpr std::uint64_t filter_bytes_per_mark = 5;
  constexpr std::uint64_t small_job_marks = 200'000;
  if (intent != Intent::remove && claims > rows + small_job_marks)
    node.require_memory((claims - rows) * filter_bytes_per_mark);
}

/// Adds to the count of a source's imports, unless it has been removed meanwhile.
void count_import(const Node& node, Transaction& store, const std::string& name, bool is_undone) {
  const auto config = node.decision_config();
  auto source = risk::load_sources(store, config->vault()).extract(name);
  if (source.empty()) return;
  std::uint64_t& imports = source.mapped().imports;
  imports = is_undone ? std::max<std::uint64_t>(imports, 1) - 1 : imports + 1;
  if (!is_undone) source.mapped().last_import = node.now();
  risk::save_source(store, config->vault(), source.mapped());
}

/// Keeps the record of one import, and what it takes to undo it.
class ImportLog {
 public:
  ImportLog(const Node& node, const BulkOptions& options, const RowCounts& counts)
      : node_{node},
        summary_{.time = node.now(),
                 .actor = options.actor,
                 .source = options.source ? options.source->name : "",
                 .replace = options.intent == Intent::replace,
                 .rows = counts.rows,
                 .rejected = counts.rejected} {
    const std::vector<risk::Import> earlier = imports(node);
    summary_.number = earlier.empty() ? 1 : earlier.front().number + 1;
    // Running an interrupted import again completes it, so the two are undone as one.
    if (!earlier.empty() && earlier.front().state == risk::Import::State::unfinished &&
        earlier.front().source == summary_.source) {
      summary_.number = earlier.front().number;
      summary_.published = true;
    }
  }

  /// Call it on the writer's thread, before the draft is published.
  void remember(Replica& replica, const Draft& draft) {
    // Holds alone are not worth the undoing of the import before.
    if (draft.change.size() == 0 && (draft.withdrawals.empty() || !summary_.published)) return;
    replica.committer.commit([&](Transaction& store) {
      if (!std::exchange(summary_.published, true)) soden::undo::forget(store);
      soden::undo::remember(store, table::listings(replica.self()), draft);
      risk::save_import(store, summary_);
    });
  }

  void finish(Transaction& store, const Tally& tally) {
    summary_.state = risk::Import::State::done;
    std::tie(summary_.added, summary_.changed, summary_.removed) =
        std::tie(tally.added, tally.changed, tally.removed);
    risk::save_import(store, summary_);
    count_import(node_, store, summary_.source, false);
  }

 private:
  const Node& node_;
  risk::Import summary_;
};

/// Throws if a guard stops the import.
void vet(const Node& node, const BulkPlan& plan, const BulkOptions& options, const ImportRisks& risks) {
  const auto guards = options.source ? options.source->guards : node.decision_config()->guards;
  const bool is_first = risks.listings == 0 && (!options.source || options.source->imports == 0);
  // With no source and no `[guards]`, a dry run shows what a replacing import would do, however much that is.
  const bool only_shows = options.dry_run && !options.previews;
  const bool is_vetted = options.source || (options.intent == Intent::replace && !only_shows);
  if (is_vetted && node.sync_state()->withdrawals_lost) refuse_to_list_again(plan.tally);
  if (guards && !is_first) {
    const std::uint64_t removals = std::max<std::uint64_t>(plan.tally.removed, plan.leftovers.marks.size());
    require_allowed(breaches_of(*guards, risks, plan.tally.added, removals), options.allowed);
  }
  if (options.source || options.intent != Intent::replace || (only_shows && !guards)) return;
  std::set<risk::Guard> allowed = options.allowed;
  if (guards) allowed.insert(risk::Guard::removal);
  vet_plain_replace(plan, risks, allowed);
}

/// The same, but for a preview it returns what it would throw.
std::optional<Error> vet_or_foresee(const Node& node, const BulkPlan& plan, const BulkOptions& options,
                                    const ImportRisks& risks) {
  try {
    if (is_import(options.intent) && !options.confirmed) vet(node, plan, options, risks);
    return std::nullopt;
  } catch (const Error& error) {
    if (!options.previews || error.code() != "confirmation_required") throw;
    return error;
  }
}

std::vector<Phrase> warnings_of_plain_import(const Tally& tally, const ImportRisks& risks) {
  std::vector<Phrase> warnings;
  if (risks.listings == 0) return warnings;
  for (const Breach& breach : breaches_of({}, {.listings = risks.listings}, tally.added, tally.removed))
    warnings.push_back(phrase(
        "would_stop_source",
        "this import {} that would stop a saved source; `soden undo` reverses a wrong import", breach.what));
  return warnings;
}

/// Spares every identifier that a text with a few masked digits may be. Returns false if there are too many.
bool spare_masked(Batch& batch, const Canonicalizer& canonicalizer, Identifier masked) {
  constexpr std::size_t max_masked_digits = 4;
  constexpr std::size_t max_spared_marks = 5'000'000;
  std::string& text = masked.value;
  boost::replace_all(text, "•", "*");
  std::vector<std::size_t> places;
  for (std::size_t at = 0; (at = text.find_first_of("*xX#?", at)) != std::string::npos; ++at)
    places.push_back(at);
  if (places.empty() || places.size() > max_masked_digits || batch.spared().size() > max_spared_marks)
    return false;
  Identifier candidate{masked.kind};
  for (std::size_t digits = 0;; ++digits) {
    std::size_t rest = digits;
    for (const std::size_t at : places)
      text[at] = static_cast<char>('0' + std::exchange(rest, rest / 10) % 10);
    if (rest > 0) return true;
    if (canonicalizer.canonicalize(masked.kind, text, candidate.value)) batch.spare(candidate);
  }
}

/// Returns false if one of the row's identifiers may be anyone's.
bool spare_person(Batch& batch, const Canonicalizer& canonicalizer, const Row& row) {
  const Person& known = row.type == RowType::person ? row.person : row.salvaged;
  for (const Identifier& identifier : known) batch.spare(identifier);
  // A person is taken with a rejection only for an identifier.
  bool is_told = !row.masked.empty() || !row.salvaged.empty();
  for (const Identifier& masked : row.masked) is_told &= spare_masked(batch, canonicalizer, masked);
  return is_told;
}

}  // namespace

BulkResult apply(Node& node, Batch batch, const BulkOptions& options, const RowCounts& counts) {
  node.require_writable();
  // A first import of a guarded list takes minutes here, which other changes need not wait for.
  const bool lists = options.intent != Intent::remove && !options.dry_run && batch.size() > 0;
  BulkMarks marks{node, batch, lists, [&](std::size_t done, std::size_t total) {
                    if (options.after_waiting) options.after_waiting();
                    if (options.progress) options.progress(done, total + batch.size());
                  }};
  std::unique_lock turn{node.bulk_turn, std::try_to_lock};
  if (!turn) {
    turn.lock();
    if (options.after_waiting) options.after_waiting();
  }
  node.require_writable();
  marks.put_on(batch, options.intent);
  const auto config = node.decision_config();
  for (const auto& [name, source] : risk::load_sources(*node.store().read(), config->vault()))
    batch.source.all.push_back(risk::id_of_source(name));
  if (options.source) {
    batch.source.id = risk::id_of_source(options.source->name);
    if (std::ranges::count(batch.source.all, batch.source.id) == 0)
      batch.source.all.push_back(batch.source.id);
  }

  const Limits& limits = node.settings().limits;
  const std::uint64_t rows = own_rows(node);
  const bool may_overflow = options.intent != Intent::remove && rows + batch.size() > limits.listings;
  const bool is_guarded = is_import(options.intent) && (options.source || config->guards);
  const bool has_leftovers = options.intent == Intent::replace || options.source;
  require_memory_to_apply(node, batch.size(), rows, options.intent);
  BulkPlan plan;
  if (options.dry_run || options.plan || has_leftovers || is_guarded || may_overflow) {
    const auto view = node.finder().view();
    plan = plan_bulk({node.store(), node.sync_state()->self, *view->roster, node.today()}, batch,
                     options.intent);
  }
  if (may_overflow && plan.tally.added > 0 && rows + plan.tally.added > limits.listings)
    throw limits.too_many_listings();
  const ImportRisks risks{counts.rows, counts.rejected, has_leftovers ? plan.leftovers.live_listings : rows};
  const std::string plan_name =
      options.previews || options.plan ? name_of_plan(plan, counts.file_digest) : "";
  if (options.plan) require_plan(*options.plan, plan_name);
  const std::optional<Error> stopped = vet_or_foresee(node, plan, options, risks);
  // Such a row may be that of an identifier which is held back.
  const bool may_hide_holds = counts.nameless > 0 && !options.confirmed && !stopped &&
                              !options.allowed.contains(risk::Guard::rejected);
  std::uint64_t holds_kept = 0;
  if (may_hide_holds || options.keeps_holds) {
    plan.leftovers.holds.clear();
    holds_kept = std::exchange(plan.tally.holds_ended, 0);
  }
  const auto result_of = [&](const Tally& tally) {
    BulkResult result{.tally = tally, .plan = plan_name, .stopped = stopped};
    if (is_import(options.intent) && !is_guarded) result.warnings = warnings_of_plain_import(tally, risks);
    if (holds_kept == 0) return result;
    result.warnings.push_back(
        phrase("holds_kept",
               "{} withdrawn identifiers are still held back though the file lacks them, since {} rows "
               "that cannot be read may be theirs; correct those rows, or run it with --allow rejected",
               holds_kept, counts.nameless));
    return result;
  };
  if (options.dry_run) return result_of(plan.tally);

  std::optional<ImportLog> log;
  if (is_import(options.intent)) log.emplace(node, options, counts);
  const auto step = [&](const std::function<void(Editor&)>& work, const std::uint64_t& done,
                        std::uint64_t total) {
    node.run([&](Role& role) {
      marks.require_current(role, batch);
      const auto draft = [&](Editor& editor) {
        work(editor);
        if (log) log->remember(role.core().replica(), editor.draft());
      };
      role.recorder().attribute({{options.actor, std::string{name_of(options.intent)}}},
                                [&] { role.core().edit(draft); });
    });
    if (options.progress) options.progress(marks.evaluated() + done, marks.evaluated() + total);
  };
  const Tally tally = publish_bulk(batch, options.intent, plan, rows, step);
  if (log) commit(node, [&](Transaction& store) { log->finish(store, tally); });
  if (options.intent == Intent::add && tally.expired > 0 &&
      tally.added + tally.changed + tally.unchanged + tally.removed == 0) {
    throw Error{"invalid_date",
                phrase("all_expired", "every listing in the file has already expired, so nothing was listed"),
                "give later days listed, or expiries"};
  }
  return result_of(tally);
}

BulkResult apply_file(Node& node, FileIntake& file, const BulkOptions& options) {
  node.require_writable();
  Batch batch{node.markers(), node.sync_state()->may_guard};
  batch.is_from_file = true;
  const Canonicalizer canonicalizer = node.canonicalizer().value();
  RowCounts counts;
  const auto take = [&](const Row& row) {
    const auto line = std::min<std::uint64_t>(row.line, std::numeric_limits<std::uint32_t>::max());
    Terms terms{row.category, row.listed, row.expires};
    if (row.has_fact_columns) {
      terms.facts = Facts{row.amount.value_or(0), row.days_past_due.value_or(0), row.settled};
      require_allowed(node, *terms.facts);
    }
    batch.add(row.person, terms, static_cast<std::uint32_t>(line));
    require_at_most(batch.size() + batch.spared().size(), max_file_identifiers, "identifiers");
  };
  const auto see = [&](const Row& row) {
    if (row.type != RowType::rejected && (row.type != RowType::person || row.rejection.empty())) return;
    if (!options.source || !spare_person(batch, canonicalizer, row)) ++counts.nameless;
  };
  file.read(take, see, [&](const Person& shared) { batch.take_back(shared); });
  if (options.source) require_same_columns(*options.source, file.layout());
  batch.sort();
  if (const Claim* claim = batch.find_claimed_over(max_rows_of_identifier)) {
    throw Error{"too_large",
                fmt::format("an identifier on line {} is given over {} times, so nothing was changed",
                            claim->line, max_rows_of_identifier),
                "leave out its repeats"};
  }
  counts.rows = file.report().rows;
  counts.rejected = file.report().rejected;
  counts.file_digest = file.digest();
  return apply(node, std::move(batch), options, counts);
}

std::vector<risk::Import> imports(const Node& node) {
  node.require_own_node();
  return risk::load_imports(*node.store().read());
}

std::optional<risk::Import> import_to_undo(const Node& node) {
  const std::vector<risk::Import> all = imports(node);
  const auto latest = std::ranges::find_if(all, &risk::Import::published);
  return latest != all.end() && soden::undo::is_remembered(*node.store().read()) ? std::optional{*latest}
                                                                                 : std::nullopt;
}

Undone undo(Node& node, std::optional<std::uint64_t> expected, const risk::Actor& actor) {
  const std::lock_guard turn{node.bulk_turn};
  node.require_writable();
  if (node.sync_state()->doubt == Doubt::catching_up) {
    throw Error{"not_ready",
                "this node is catching up, and the members may hold a later import than it knows of",
                "wait, and see `soden status`"};
  }
  const auto pause = node.run([](Role& role) {
    if (role.guard().own().stated().moving)
      throw Error{"not_ready", phrase("list_moving", "this lender's listings are moving to new marks"),
                  "import the right file with --replace"};
    return role.guard().converter().pause_for_bulk();
  });
  auto latest = import_to_undo(node);
  if (!latest) {
    throw Error{"nothing_to_undo",
                "there is no import to undo, since only the latest can be, once, and not after this node has "
                "taken its list back from the members or changed its list key",
                "import the right file with --replace"};
  }
  if (expected && *expected != latest->number)
    throw Error{"nothing_to_undo",
                fmt::format("import {} is not the latest, so nothing was changed", *expected),
                "see `soden imports`"};

  const Tally tally =
      publish_undo(node.store(), own_rows(node),
                   [&](const std::function<void(Editor&)>& work, const std::uint64_t&, std::uint64_t) {
                     node.run([&](Role& role) {
                       role.recorder().attribute({{actor, "undo"}}, [&] { role.core().edit(work); });
                     });
                   });
  const bool was_counted =
      std::exchange(latest->state, risk::Import::State::undone) == risk::Import::State::done;
  commit(node, [&](Transaction& store) {
    soden::undo::forget(store);
    risk::save_import(store, *latest);
    if (was_counted) count_import(node, store, latest->source, true);
  });
  return {*latest, tally};
}

}  // namespace soden::service
