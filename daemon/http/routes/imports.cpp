#include "daemon/services/imports.hpp"

#include <boost/algorithm/string/split.hpp>
#include <spdlog/spdlog.h>

#include "daemon/http/upload.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/services/listings.hpp"
#include "daemon/services/sources.hpp"

namespace soden {
namespace {

Json summary_of_file(const Tally& tally, const service::BulkOptions& options,
                     const std::vector<std::string>& categories) {
  Json summary{{"dry_run", options.dry_run}, {"removed", tally.removed}, {"repeats", tally.repeats}};
  if (options.intent == Intent::remove) {
    summary.update({{"not_listed", tally.not_listed}, {"not_listed_lines", tally.not_listed_lines}});
  } else {
    summary.update({{"added", tally.added},
                    {"changed", tally.changed},
                    {"unchanged", tally.unchanged},
                    {"expired", tally.expired},
                    {"relisted", tally.relisted},
                    {"held_back", tally.held_back},
                    {"held_back_lines", tally.held_back_lines}});
  }
  if (options.source)
    summary.update(
        {{"source", options.source->name}, {"taken_over", tally.taken_over}, {"spared", tally.spared}});
  if (tally.holds_ended > 0) summary["holds_ended"] = tally.holds_ended;
  if (tally.shared > 0) summary.update({{"shared", tally.shared}, {"shared_lines", tally.shared_lines}});
  if (tally.moved > 0) summary.update({{"moved", tally.moved}, {"moved_lines", tally.moved_lines}});
  if (tally.unmoved > 0) summary["unmoved"] = tally.unmoved;
  for (const Listing& listing : tally.unmoved_listings) {
    summary["unmoved_listings"].push_back({{"category", categories.at(listing.category)},
                                           {"listed", format_day(listing.listed)},
                                           {"expires", format_day(listing.expires)}});
  }
  return summary;
}

std::set<risk::Guard> guards_allowed(Fields& fields) {
  std::set<risk::Guard> allowed;
  std::vector<std::string> names;
  if (const auto given = fields.text("allow")) boost::split(names, *given, [](char c) { return c == ','; });
  for (const std::string& name : names) {
    const auto guard = risk::guard_named(name);
    if (!guard) refuse_request("there is no such guard to allow", "use growth, removal or rejected");
    allowed.insert(*guard);
  }
  return allowed;
}

Route::Handler apply_file(Intent intent) {
  return [intent](const Call& call) {
    Upload upload{call, intent == Intent::remove ? Content::people : Content::listings};
    service::BulkOptions bulk{.actor = call->actor(),
                              .intent = intent,
                              .dry_run = upload.fields.flag("dry_run"),
                              .confirmed = upload.confirmed};
    if (intent == Intent::import) {
      if (upload.fields.flag("replace")) bulk.intent = Intent::replace;
      bulk.allowed = guards_allowed(upload.fields);
      bulk.previews = upload.fields.flag("preview");
      bulk.dry_run |= bulk.previews;
      bulk.plan = upload.fields.text("plan");
      if (const auto name = upload.fields.text("source"))
        bulk.source = service::source_named(call->node(), *name);
      if (bulk.source) upload.options = service::intake_of(*bulk.source, upload.options);
    }
    upload.options.keep_digest = bulk.previews || bulk.plan;
    if (upload.wants_progress)
      bulk.progress = [call](std::uint64_t done, std::uint64_t total) { call->report_progress(done, total); };
    bulk.after_waiting = [call] { call->require_client(); };
    const auto wait = take_wait(upload.fields);
    const auto apply = [call, bulk, wait](service::FileIntake& file) {
      const auto [tally, warnings, plan, stopped] = service::apply_file(call->node(), file, bulk);
      if (!bulk.dry_run) {
        spdlog::info("took a file: {} added, {} changed, {} removed, {} unchanged, {} rows rejected",
                     tally.added, tally.changed, tally.removed, tally.unchanged, file.report().rejected);
      }
      Json summary = summary_of_file(tally, bulk, call->node().sync_state()->categories);
      if (!warnings.empty()) put_phrases(summary, "warnings", warnings);
      if (bulk.previews) summary["plan"] = plan;
      if (stopped) summary["stopped"] = json_of(*stopped)["error"];
      acknowledge(call, with_report(file, std::move(summary)), bulk.dry_run ? std::nullopt : wait);
    };
    upload.run(apply, intent == Intent::remove ? Lane::removals : Lane::uploads);
  };
}

Json describe_import(const risk::Import& one) {
  return {{"id", one.number},       {"time", format_time(one.time)},
          {"by", one.actor},        {"source", one.source.empty() ? Json{} : Json(one.source)},
          {"replace", one.replace}, {"state", name_of(one.state)},
          {"rows", one.rows},       {"rejected", one.rejected},
          {"added", one.added},     {"changed", one.changed},
          {"removed", one.removed}};
}

Json list_imports(const Call& call) {
  const auto undoable = service::import_to_undo(call->node());
  Json list = Json::array();
  for (const risk::Import& one : service::imports(call->node()))
    list.emplace_back(describe_import(one))["undoable"] = undoable && undoable->number == one.number;
  return {{"imports", std::move(list)}};
}

void undo_import(const Call& call) {
  Fields fields{call->body()};
  const auto expected = fields.count("id");
  const auto wait = take_wait(fields);
  fields.finish("id, wait or timeout");
  const auto undo = [=] {
    const auto [undone, tally] = service::undo(call->node(), expected, call->actor());
    acknowledge(call,
                {{"import", describe_import(undone)},
                 {"added", tally.added},
                 {"changed", tally.changed},
                 {"removed", tally.removed},
                 {"left_alone", tally.left_alone}},
                wait);
  };
  call->after(service::until_writable(), [=] { call->on(Lane::long_calls, undo); });
}

const Routes imports_routes{
    {"POST", "/v1/listings/file", Scope::listings, "List a file's rows as if by hand",
     apply_file(Intent::add), takes_file},
    {"POST", "/v1/listings/remove/file", Scope::listings, "Withdraw a file's identifiers",
     apply_file(Intent::remove), takes_file},
    {"POST", "/v1/import", Scope::listings, "Import a list", apply_file(Intent::import), takes_file},
    {"GET", "/v1/imports", Scope::listings, "The recent imports, newest first",
     on(Lane::short_calls, list_imports)},
    {"POST", "/v1/undo", Scope::listings, "Reverse the latest import", undo_import},
};

}  // namespace
}  // namespace soden
