#include "daemon/http/console.hpp"

#include <fmt/format.h>

#include "daemon/http/api.hpp"
#include "daemon/http/embedded.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/services/access.hpp"

namespace soden {
namespace {

constexpr std::chrono::minutes code_lifetime{10};

constexpr std::chrono::hours session_lifetime{10};

/// The page may load and call only its own origin, and no other may frame it.
constexpr std::string_view console_headers =
    "Content-Security-Policy: default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "X-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\nCross-Origin-Opener-Policy: "
    "same-origin\r\nCache-Control: no-store\r\n";

/// Who has signed in, and every scope that they have or that one of theirs includes.
void tell_session(const Call& call) {
  const Grant& grant = call->grant();
  Json session{{"scopes", Json::array()}};
  for (const Scope scope : all_scopes()) {
    if (grant.scopes.allows(scope)) session["scopes"].push_back(name_of(scope));
  }
  const auto config = call->node().decision_config();
  if (const auto token = grant.staff ? config->tokens.find(*grant.staff) : config->tokens.end();
      token != config->tokens.end())
    session.update({{"name", token->second.name}, {"role", name_of(token->second.role.value())}});
  call->reply(reply_of(session));
}

}  // namespace

std::vector<Route> Console::routes() {
  std::vector<Route> all = declared_routes();
  const auto take_code = [this](const Call& call) {
    call->reply(reply_of({{"token", sign_in(Fields{call->body()}.only_text("code"))}}));
  };
  const auto end_session = [this](const Call& call) {
    const std::string header = call->header("Authorization");
    sign_out(std::string_view{header}.substr(header.rfind(' ') + 1));
    call->reply(reply_of(Json::object()));
  };
  all.push_back({"POST", "/sign-in", Scope::none, "", take_code, {max_stranger_bytes}});
  all.push_back({"POST", "/sign-out", Scope::status, "", end_session});
  all.push_back({"GET", "/session", Scope::status, "", tell_session, {0}});
  for (const auto& [name, content] : embedded_files()) {
    if (!name.starts_with("console/")) continue;
    const bool is_page = name.ends_with(".html");
    const std::string type = is_page ? "text/html" : name.ends_with(".css") ? "text/css" : "text/javascript";
    const Reply reply{200, std::string{content}, type + "; charset=utf-8", console_headers};
    all.push_back({"GET",
                   is_page ? "/" : std::string{name.substr(name.find('/'))},
                   Scope::none,
                   "",
                   [reply](const Call& call) { call->reply(reply); },
                   {0}});
  }
  return all;
}

std::string Console::open(unsigned port, const Grant& grant) {
  const std::lock_guard lock{mutex_};
  if (is_winding_down_) throw shutting_down_error();
  if (!server_) {
    std::vector<ListeningSocket> loopback;
    loopback.push_back({listen_on_tcp(fmt::format("127.0.0.1:{}", port), true),
                        [this](std::string_view secret) { return grant_of_session(secret); }});
    port_ = port_of(loopback.front().socket);
    server_ = std::make_unique<HttpServer>(std::move(loopback), 1, routes(), api_);
  } else if (port != 0 && port != port_) {
    throw Error{"already_exists", fmt::format("the console is on port {} until the node restarts", port_),
                "leave out --port"};
  }
  const Duration now = SystemTime{}.steady();
  for (Passes* passes : {&codes_, &sessions_})
    std::erase_if(*passes, [&](const auto& pass) { return pass.second.expires < now; });
  const std::string code = new_secret();
  codes_[hash_of(bytes_of(code))] = {{"console " + grant.actor, grant.scopes, false, grant.staff},
                                     now + code_lifetime};
  // A browser sends no server what follows the #.
  return fmt::format("http://127.0.0.1:{}/#{}", port_, code);
}

std::string Console::sign_in(std::string_view code) {
  const std::lock_guard lock{mutex_};
  const Duration now = SystemTime{}.steady();
  const auto pass = codes_.extract(hash_of(bytes_of(code)));
  if (pass.empty() || pass.mapped().expires < now) {
    throw Error{"unauthorized", "that link has been used, or is over ten minutes old",
                "run `soden console` for another"};
  }
  std::string secret = new_secret();
  sessions_[hash_of(bytes_of(secret))] = {pass.mapped().grant, now + session_lifetime};
  return secret;
}

void Console::sign_out(std::string_view secret) {
  const std::lock_guard lock{mutex_};
  sessions_.erase(hash_of(bytes_of(secret)));
}

std::optional<Grant> Console::grant_of_session(std::string_view secret) {
  const std::lock_guard lock{mutex_};
  const auto session = sessions_.find(hash_of(bytes_of(secret)));
  if (session == sessions_.end() || session->second.expires < SystemTime{}.steady()) return std::nullopt;
  const Grant& grant = session->second.grant;
  if (grant.staff && !service::grant_of_token(api_.node, *grant.staff)) return std::nullopt;
  return grant;
}

void Console::wind_down() {
  const std::lock_guard lock{mutex_};
  is_winding_down_ = true;
  if (server_) server_->wind_down();
}

}  // namespace soden
