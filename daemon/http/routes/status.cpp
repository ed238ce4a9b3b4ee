#include "daemon/http/api.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/check.hpp"

namespace soden {
namespace {

Json seconds_of(std::optional<Duration> span) {
  return span ? Json(std::chrono::duration<double>{*span}.count()) : Json{};
}

Json describe_lender(const LenderStatus& lender) {
  return {{"name", lender.name},
          {"fingerprint", lender.fingerprint},
          {"address", lender.address},
          {"self", lender.self},
          {"listings", lender.listings},
          {"seq", lender.seq},
          {"feed_bytes", lender.feed_bytes},
          {"feed_updates", lender.feed_updates},
          {"connected", lender.connected},
          {"in_touch", lender.in_touch},
          {"stale", lender.stale},
          {"partial", lender.partial},
          {"muted", lender.muted},
          {"holds_latest", lender.holds_latest},
          {"lag", lender.lag},
          {"age_seconds", seconds_of(lender.age)},
          {"skew_seconds", seconds_of(lender.skew)}};
}

Json tell_status(const Call& call) {
  Status status = call->node().status();
  const auto hooks = call->api().webhooks.status();
  std::ranges::move(webhooks::warnings_of(hooks), std::back_inserter(status.warnings));
  const auto state = call->node().sync_state();
  Json report{{"name", status.name},
              {"fingerprint", status.fingerprint},
              {"consortium", status.consortium},
              {"region", state->region},
              {"categories", state->ranked_categories()},
              {"roster_version", status.roster_version},
              {"marking_epoch", status.marking_epoch},
              {"ready", !status.doubt},
              {"listings", status.listings},
              {"content_hash", status.content_hash},
              {"clock", json_of(status.clock)},
              {"lenders", Json::array()},
              {"proposals", json_of(status.proposals)},
              {"open_disputes", status.open_disputes},
              {"links", status.links},
              {"followers", json_of(status.followers)},
              {"store_bytes", status.store_bytes},
              {"filter_bytes", status.filter_bytes},
              {"bytes_sent", status.bytes_sent},
              {"bytes_received", status.bytes_received}};
  put_phrases(report, "warnings", status.warnings);
  for (const LenderStatus& lender : status.lenders) report["lenders"].push_back(describe_lender(lender));
  report["webhooks"] = Json::array();
  for (const webhooks::WebhookStatus& hook : hooks) report["webhooks"].push_back(json_of(hook));
  if (status.guard) report["guard"] = json_of(*status.guard);
  report["signals"] = json_of(status.signals);
  if (!status.follows.empty()) report["follows"] = status.follows;
  if (status.doubt)
    report.update({{"reason", name_of(*status.doubt)}, {"explanation", explain(*status.doubt)}});
  return report;
}

void tell_health(const Call& call) { call->reply(reply_of({{"alive", true}})); }

void tell_readiness(const Call& call) {
  const auto doubt = service::doubt_of(call->node(), call->node().settings().freshness);
  if (!doubt) return call->reply(reply_of({{"ready", true}}));
  call->reply(
      reply_of({{"ready", false}, {"reason", name_of(*doubt)}, {"explanation", explain(*doubt)}}, 503));
}

const Routes status_routes{
    {"GET", "/v1/status", Scope::status, "Each lender, and any warnings", on(Lane::short_calls, tell_status)},
    {"GET", "/healthz", Scope::none, "Whether the process answers", tell_health},
    {"GET", "/readyz", Scope::none, "Whether the node can answer clear", tell_readiness},
};

}  // namespace
}  // namespace soden
