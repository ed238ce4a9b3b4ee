#include "daemon/config/config.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/services/access.hpp"

namespace soden {
namespace {

Json describe_token(const Token& token) {
  Json shown{{"name", token.name}, {"scope", token.scopes.names()}, {"created", format_time(token.created)}};
  if (token.expires) shown["expires"] = format_time(*token.expires);
  if (token.role) shown["role"] = name_of(*token.role);
  return shown;
}

Json describe_tokens(const std::vector<Token>& tokens) {
  Json list = Json::array();
  for (const Token& token : tokens) list.push_back(describe_token(token));
  return list;
}

Json with_secret(const service::NewToken& made) {
  Json shown = describe_token(made.token);
  shown["token"] = made.secret;
  return shown;
}

/// A last day, or a time from now.
std::optional<WallTime> take_expiry(Fields& fields, const Node& node) {
  const auto text = fields.text("expires");
  if (!text) return std::nullopt;
  if (const auto lifetime = parse_age(*text)) return node.now() + *lifetime;
  if (text->find('-') == std::string::npos)
    refuse_request(phrase("bad_expiry", "that is not an expiry"),
                   "give a last day like 2027-06-30, or a time like 90d or 8h");
  return parse_iso_day(*text) + std::chrono::days{1};
}

Json list_tokens(const Call& call) { return {{"tokens", describe_tokens(service::tokens(call->node()))}}; }

Json create_token(const Call& call) {
  Fields fields{call->body()};
  const Scopes scopes = Scopes::named(fields.required_text("scope"));
  const auto name = fields.text("name");
  const auto expires = take_expiry(fields, call->node());
  fields.finish("scope, name and expires");
  return with_secret(service::create_token(call->node(), scopes, name, expires, call->actor()));
}

Json revoke_token(const Call& call) {
  const std::string name = Fields{call->body()}.only_text("name");
  service::revoke_token(call->node(), name, call->actor());
  return {{"name", name}, {"revoked", true}};
}

Json list_staff(const Call& call) { return {{"staff", describe_tokens(service::staff(call->node()))}}; }

Json add_staff(const Call& call) {
  Fields fields{call->body()};
  const std::string name = fields.required_text("name");
  const StaffRole role = role_named(fields.required_text("role"));
  const auto expires = take_expiry(fields, call->node());
  fields.finish("name, role and expires");
  return with_secret(service::add_staff(call->node(), name, role, expires, call->actor()));
}

Json remove_staff(const Call& call) {
  const std::string name = Fields{call->body()}.only_text("name");
  service::remove_staff(call->node(), name, call->actor());
  return {{"name", name}, {"removed", true}};
}

const Routes tokens_routes{
    {"GET", "/v1/tokens", Scope::admin, "The tokens, without their secrets",
     on(Lane::short_calls, list_tokens)},
    {"POST", "/v1/tokens", Scope::admin, "Create a token", on(Lane::short_calls, create_token)},
    {"POST", "/v1/tokens/revoke", Scope::admin, "Revoke a token", on(Lane::short_calls, revoke_token)},
    {"GET", "/v1/staff", Scope::admin, "The staff and their roles", on(Lane::short_calls, list_staff)},
    {"POST", "/v1/staff", Scope::admin, "Give a person a role, and a token",
     on(Lane::short_calls, add_staff)},
    {"POST", "/v1/staff/remove", Scope::admin, "End a person's access", on(Lane::short_calls, remove_staff)},
};

}  // namespace

}  // namespace soden
