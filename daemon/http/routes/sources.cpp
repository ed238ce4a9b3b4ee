#include "daemon/services/sources.hpp"

#include <fmt/format.h>

#include "daemon/http/upload.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/services/census.hpp"
#include "daemon/services/imports.hpp"

namespace soden {
namespace {

Json describe_source(const risk::Source& source, WallTime now) {
  const auto shown = [](double percent) { return fmt::format("{}%", percent); };
  Json json{
      {"name", source.name},
      {"options", Json::array()},
      {"columns", Json::array()},
      {"max_growth", shown(source.guards.max_growth)},
      {"max_removal", shown(source.guards.max_removal)},
      {"max_rejected", shown(source.guards.max_rejected)},
      {"every_seconds", source.every ? Json(std::chrono::duration<double>{*source.every}.count()) : Json{}},
      {"saved", format_time(source.saved)},
      {"last_import", source.last_import ? Json(format_time(*source.last_import)) : Json{}},
      {"overdue", source.is_overdue(now)}};
  for (const auto& [name, value] : source.choices)
    json["options"].push_back({{"name", name}, {"value", value}});
  for (const auto& [header, field] : source.columns)
    json["columns"].push_back({{"header", header}, {"read_as", field}});
  return json;
}

std::uint64_t total_of(const auto& counts) {
  std::uint64_t total = 0;
  for (const auto& [name, count] : counts) total += count;
  return total;
}

Json list_sources(const Call& call) {
  service::Census census = service::census(call->node());
  Json list = Json::array();
  for (const auto& [name, source] : service::sources(call->node()))
    list.emplace_back(describe_source(source, call->node().now()))["listings"] =
        std::exchange(census.by_source[risk::id_of_source(name)], 0);
  return {{"sources", std::move(list)},
          {"of_unsaved_sources", total_of(census.by_source)},
          {"of_no_source", census.plain},
          {"by_hand", total_of(census.by_hand)}};
}

void save_source(const Call& call) {
  Upload upload{call, Content::listings};
  Fields& fields = upload.fields;
  const risk::Guards usual;
  const risk::Source source{.name = fields.required_text("name"),
                            .guards = {fields.percent("max_growth").value_or(usual.max_growth),
                                       fields.percent("max_removal").value_or(usual.max_removal),
                                       fields.percent("max_rejected").value_or(usual.max_rejected)},
                            .every = fields.duration("every")};
  if (!is_member_name(source.name))
    refuse_request(phrase("bad_name", "the name is not allowed"),
                   "use 1 to 40 ASCII letters, digits, `.`, `_` or `-`");
  if (source.every == Duration{0})
    refuse_request(phrase("bad_interval", "`every` is no time at all"), "write it like 1d or 12h");
  upload.options.skip_invalid = true;
  upload.run([call, source, confirmed = upload.confirmed](service::FileIntake& file) {
    const service::SourcePreview preview = service::preview_source(call->node(), file);
    Json report = with_report(file, {{"saved", confirmed},
                                     {"people", preview.people},
                                     {"identifiers", preview.identifiers},
                                     {"categories", preview.categories}});
    for (std::size_t index = 0; index < preview.columns.size(); ++index)
      report["columns"][index].update(
          {{"filled", preview.columns[index].filled}, {"samples", preview.columns[index].samples}});
    if (confirmed)
      report["source"] = describe_source(service::save_source(call->node(), source, file, call->actor()),
                                         call->node().now());
    call->reply(reply_of(report));
  });
}

void remove_source(const Call& call) {
  Fields fields{call->body()};
  const std::string name = fields.required_text("name");
  const bool withdraws = fields.flag("withdraw");
  const auto wait = take_wait(fields);
  fields.finish("name, withdraw, wait or timeout");
  call->on(Lane::long_calls, [=] {
    Node& node = call->node();
    const service::BulkOptions emptying{.actor = call->actor(),
                                        .intent = Intent::replace,
                                        .source = service::source_named(node, name),
                                        .confirmed = true,
                                        .keeps_holds = true};
    const std::uint64_t removed =
        withdraws ? service::apply(node, Batch{node.markers()}, emptying).tally.removed : 0;
    service::remove_source(node, name, call->actor());
    acknowledge(call,
                {{"name", name},
                 {"removed", removed},
                 {"left", service::census(node).by_source[risk::id_of_source(name)]}},
                wait);
  });
}

Json count_hand_made(const Call& call) {
  const service::Census census = service::census(call->node());
  return {{"listings", total_of(census.by_hand)}, {"categories", census.by_hand}};
}

void find_hand_made(const Call& call) {
  Upload upload{call, Content::people};
  upload.options.skip_invalid = true;
  upload.run([call](service::FileIntake& file) {
    const service::HandMadeInFile found = service::find_hand_made(call->node(), file);
    Json summary = count_hand_made(call);
    summary.update({{"in_file", found.listings}, {"lines", found.lines}});
    call->reply(reply_of(with_report(file, std::move(summary))));
  });
}

const Routes sources_routes{
    {"GET", "/v1/sources", Scope::listings, "The saved sources, and where this lender's listings came from",
     on(Lane::long_calls, list_sources)},
    {"POST", "/v1/sources", Scope::listings, "Show how a file is read and, with yes, save that as a source",
     save_source, takes_file},
    {"POST", "/v1/sources/remove", Scope::listings, "Remove a saved source", remove_source},
    {"GET", "/v1/hand-made", Scope::listings, "Count the listings made by hand",
     on(Lane::long_calls, count_hand_made)},
    {"POST", "/v1/hand-made/find", Scope::listings, "Which lines of a file have listings made by hand",
     find_hand_made, takes_file},
};

}  // namespace
}  // namespace soden
