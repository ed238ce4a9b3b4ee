#include "daemon/services/evidence.hpp"

#include "daemon/config/config.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/json/records.hpp"

namespace soden {
namespace {

Json explain_checks(const Call& call) {
  Fields fields{call->body()};
  const service::CheckQuery query{fields.text("check_id"), fields.text("reference")};
  fields.finish("check_id or reference");
  Json checks = Json::array();
  for (const auto& [check, policy_text] : service::explain_checks(call->node(), query, call->actor()))
    checks.emplace_back(json_of(check))["policy"]["text"] = policy_text;
  return {{"checks", std::move(checks)}};
}

Json write_notice(const Call& call) {
  Fields fields{call->body()};
  const service::CheckQuery query{fields.text("check_id"), fields.text("reference")};
  const auto language = fields.text("language");
  const bool names_lenders = fields.flag("name_lenders");
  fields.finish("check_id, reference, language or name_lenders");
  const service::Notice notice = service::notice(call->node(), query, language, names_lenders, call->actor());
  return {{"check_id", risk::check_id_text(notice.check_id)}, {"notice", notice.texts}};
}

void tell_notice_template(const Call& call) { call->reply(reply_of({{"template", default_notice}})); }

const Routes evidence_routes{
    {"POST", "/v1/explain", Scope::explain, "Recorded checks, as they were answered",
     on(Lane::short_calls, explain_checks)},
    {"POST", "/v1/notice", Scope::explain, "A notice for the customer of a recorded check",
     on(Lane::short_calls, write_notice)},
    {"GET", "/v1/notice/template", Scope::status, "The default wording of notices, for soden.toml",
     tell_notice_template},
};

}  // namespace

}  // namespace soden
