#include "daemon/services/audit.hpp"

#include "daemon/http/routes.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/json/records.hpp"

namespace soden {
namespace {

void export_audit(const Call& call) {
  Fields fields{call->query()};
  const std::uint64_t after = fields.count("after").value_or(0);
  fields.finish("after");
  call->on(Lane::long_calls, [call, after] {
    call->reply({.body = service::audit_page(call->node(), after), .content_type = "application/x-ndjson"});
  });
}

/// A statement without what only ties it into the chain.
Json readable(const std::string& statement) {
  Json record = Json::parse(statement);
  for (const char* link : {"marks", "previous", "salt"}) record.erase(link);
  return record;
}

Json tell_latest_records(const Call& call) {
  constexpr std::uint64_t records_in_page = 50;
  Fields fields{call->query()};
  const std::uint64_t before = fields.count("before").value_or(UINT64_MAX);
  fields.finish("before");
  Json records = Json::array();
  for (const std::string& statement : service::latest_statements(call->node(), before, records_in_page + 1))
    records.push_back(readable(statement));
  const bool has_more = records.size() > records_in_page;
  if (has_more) records.erase(records_in_page);
  return {{"records", std::move(records)}, {"more", has_more}};
}

Json verify_audit(const Call& call) {
  Fields fields{call->body()};
  const auto noted = fields.text("hash");
  fields.finish("hash");
  return json_of(service::verify_audit(call->node(), noted));
}

Json tell_dossier(const Call& call) {
  Node& node = call->node();
  (void)node.decision_config()->vault();
  const service::Dossier dossier = service::dossier(
      node, Fields{call->body()}.person(Canonicalizer{node.sync_state()->region}), call->actor());
  Json shown{{"listings", Json::array()},
             {"allowlist", json_of(dossier.allowances)},
             {"disputes", json_of(dossier.disputes)},
             {"watched_as", dossier.references},
             {"events", json_of(dossier.events)},
             {"checks", json_of(dossier.checks)},
             {"records", Json::array()}};
  if (const service::Published& own = dossier.signals; own.count > 0) {
    shown["signals"] = {{"applied", own.applied ? Json(format_time(*own.applied)) : Json{}},
                        {"borrowing", own.borrowing_by_hand || own.borrowing_by_book}};
  }
  shown["unasked"] = Json::array();
  for (const Unasked& unasked : dossier.unasked)
    shown["unasked"].push_back({{"lender", unasked.lender}, {"why", name_of(unasked.why)}});
  for (const Match& listing : dossier.listings) {
    shown["listings"].push_back({{"kind", name_of(listing.kind)},
                                 {"lender", listing.lender},
                                 {"category", listing.category},
                                 {"listed", format_day(listing.listed)},
                                 {"expires", format_day(listing.expires)},
                                 {"disputed", listing.disputed}});
    shown["listings"].back().update(json_of(listing.facts));
  }
  for (const auto& [statement, about] : dossier.records)
    shown["records"].emplace_back(readable(statement))["about"] = about;
  return shown;
}

const Routes audit_routes{
    {"GET", "/v1/audit", Scope::audit, "A page of the audit chain; one under 4 MiB is the last", export_audit,
     takes_query},
    {"GET", "/v1/audit/latest", Scope::audit, "A page of audit records without their marks, newest first",
     on(Lane::long_calls, tell_latest_records), takes_query},
    {"POST", "/v1/audit/verify", Scope::audit, "Verify the audit chain", on(Lane::long_calls, verify_audit)},
    {"POST", "/v1/audit/show", Scope::audit, "Everything recorded about a person",
     on(Lane::long_calls, tell_dossier)},
};

}  // namespace
}  // namespace soden
