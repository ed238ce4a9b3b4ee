#include "daemon/services/access.hpp"

#include <fmt/format.h>

#include "daemon/core/follower_server.hpp"
#include "daemon/identifiers/composed.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/identifiers/printable.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {
namespace {

void change_tokens(Node& node, risk::AuditEntry entry, const std::function<void(Tokens&)>& change) {
  node.run([&](Role& role) {
    const auto config = node.decision_config();
    Tokens all = config->tokens;
    change(all);
    node.require_own_node();
    (void)config->vault();
    role.recorder().record(std::move(entry), [&](Transaction& store) { save_tokens(store, all); });
    role.config().revise();
  });
}

NewToken issue(Node& node, Token token, std::string secret, risk::AuditEntry entry) {
  token.hash = hash_of(bytes_of(secret));
  token.created = node.now();
  if (token.has_expired(token.created))
    throw Error{"invalid_date", phrase("expiry_passed", "the expiry has passed"),
                "give a later day, or a time such as 90d"};
  if (token.expires) entry.details["expires"] = format_time(*token.expires);
  entry.details["name"] = token.name;
  change_tokens(node, std::move(entry), [&](Tokens& all) {
    if (std::ranges::any_of(all, [&](const auto& other) { return other.second.name == token.name; })) {
      throw Error{"already_exists",
                  fmt::format("{} is already named {}", token.role ? "someone" : "a token", token.name),
                  "use another name, or remove that one first"};
    }
    if (all.size() == max_tokens)
      throw Error{"limit_exceeded", fmt::format("a node can have {} tokens", max_tokens), "revoke some"};
    all[token.hash] = token;
  });
  return {token, std::move(secret)};
}

bool erase_named(Tokens& all, std::string_view name, bool is_staff) {
  return std::erase_if(all, [&](const auto& entry) {
           return entry.second.name == name && entry.second.role.has_value() == is_staff;
         }) > 0;
}

std::vector<Token> tokens_by_name(const Node& node, bool of_staff) {
  std::vector<Token> all;
  const auto config = node.decision_config();
  for (const auto& [hash, token] : config->tokens) {
    if (token.role.has_value() == of_staff) all.push_back(token);
  }
  std::ranges::sort(all, {}, &Token::name);
  return all;
}

}  // namespace

NewToken create_token(Node& node, Scopes scopes, const std::optional<std::string>& name,
                      std::optional<WallTime> expires, const risk::Actor& actor) {
  std::string secret = new_secret();
  const std::string names = scopes.names();
  const Token token{.name = name.value_or(fmt::format("{}-{:.6}", names.substr(0, names.find(',')),
                                                      hex_of(hash_of(bytes_of(secret))))),
                    .scopes = scopes,
                    .expires = expires};
  if (!is_member_name(token.name))
    throw Error{"bad_request", phrase("bad_name", "the name is not allowed"),
                "use 1 to 40 ASCII letters, digits, `.`, `_` or `-`"};
  return issue(node, token, std::move(secret), {actor, "token_create", {{"scope", names}}});
}

void revoke_token(Node& node, const std::string& name, const risk::Actor& actor) {
  change_tokens(node, {actor, "token_revoke", {{"name", name}}}, [&](Tokens& all) {
    if (!erase_named(all, name, false))
      throw Error{"unknown_token", "no token has that name", "see `soden token list`"};
  });
}

std::vector<Token> tokens(const Node& node) { return tokens_by_name(node, false); }

NewToken add_staff(Node& node, std::string_view name, StaffRole role, std::optional<WallTime> expires,
                   const risk::Actor& actor) {
  constexpr std::size_t max_name_bytes = 100;
  const Token token{
      .name = composed(trimmed(name)), .scopes = scopes_of(role), .expires = expires, .role = role};
  if (token.name.empty() || token.name.size() > max_name_bytes || !is_printable_text(token.name))
    throw Error{"bad_request", phrase("bad_staff_name", "the name is not allowed"),
                fmt::format("use one line of up to {} bytes", max_name_bytes)};
  return issue(node, token, new_secret(staff_secret_prefix),
               {actor, "staff_add", {{"role", std::string{name_of(role)}}}});
}

void remove_staff(Node& node, std::string_view name, const risk::Actor& actor) {
  const std::string known = composed(trimmed(name));
  change_tokens(node, {actor, "staff_remove", {{"name", known}}}, [&](Tokens& all) {
    if (!erase_named(all, known, true))
      throw Error{"unknown_staff", "no member of staff has that name", "see `soden staff list`"};
  });
}

std::vector<Token> staff(const Node& node) { return tokens_by_name(node, true); }

std::optional<Grant> grant_of_token(const Node& node, const Hash& hash) {
  const auto config = node.decision_config();
  const auto found = config->tokens.find(hash);
  if (found == config->tokens.end() || found->second.has_expired(node.now())) return std::nullopt;
  const Token& token = found->second;
  if (token.role) return Grant{.actor = "staff=" + token.name, .scopes = token.scopes, .staff = hash};
  return Grant{"token=" + token.name, token.scopes};
}

void add_follower(Node& node, const Applicant& follower, const risk::Actor& actor) {
  node.require_own_node();
  if (!node.settings().listen) {
    throw Error{"cannot_listen", "this node only dials out, so a follower could not reach it",
                "set `listen` in soden.toml, and restart it"};
  }
  node.run([&](Role& role) { role.followers().authorise(follower, actor); });
}

void remove_follower(Node& node, const std::string& name, const risk::Actor& actor) {
  node.run([&](Role& role) { role.followers().revoke(name, actor); });
}

}  // namespace soden::service
