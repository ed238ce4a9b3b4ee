#include "daemon/runtime/api_servers.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include "daemon/http/routes.hpp"
#include "daemon/services/access.hpp"
#include "daemon/services/policy.hpp"

namespace soden {
namespace {

FileDescriptor local_socket(const std::filesystem::path& path, std::optional<gid_t> group) {
  FileDescriptor socket = listen_on_socket(path);
  if (!socket) {
    throw Error{"socket_unusable", fmt::format("cannot make {}: {}", path.string(), errno_text()),
                "keep the node's folder on a local disk that this user can write"};
  }
  // The group may pass through the folder to the sockets, and can read nothing else in it.
  for (const auto& [name, mode] : {std::pair{path, 0660}, {path.parent_path(), 0710}}) {
    if (!group ||
        (::chown(name.c_str(), static_cast<uid_t>(-1), *group) == 0 && ::chmod(name.c_str(), mode) == 0))
      continue;
    throw Error{"socket_unusable",
                fmt::format("cannot give {} to `socket_group`: {}", name.string(), errno_text()),
                "add the node's user to that group"};
  }
  return socket;
}

std::vector<Phrase> changes_needing_restart(const Settings& running, const Settings& fresh) {
  std::vector<Phrase> warnings;
  const auto compare = [&](std::string_view key, auto value_of) {
    if (std::invoke(value_of, running) != std::invoke(value_of, fresh))
      warnings.push_back(phrase("needs_restart", "{} has changed in soden.toml, which takes a restart", key));
  };
  compare("`listen`", &Settings::listen);
  compare("`advertise`", &Settings::advertise);
  compare("`threads`", &Settings::threads);
  compare("`socket_group`", &Settings::socket_group);
  compare("`socket_group_scope`", &Settings::socket_group_scope);
  compare("a Redis alias", &Settings::redis_aliases);
  compare("`guarded`", &Settings::guarded);
  compare("`max_unasked`", [](const Settings& s) { return s.freshness.max_unasked; });
  compare("`mode`", [](const Settings& s) { return s.freshness.mode; });
  compare("`epsilon`", [](const Settings& s) { return s.freshness.epsilon; });
  compare("[limits]",
          [](const Settings& s) { return std::tie(s.limits.listings, s.limits.updates_per_second); });
  compare("[tcp]",
          [](const Settings& s) { return std::tie(s.tcp.http, s.tcp.redis, s.tcp.certificate, s.tcp.key); });
  return warnings;
}

}  // namespace

Sockets::Sockets(const Folder& folder, const Settings& settings) : home{folder} {
  const Settings::Tcp& tcp = settings.tcp;
  if (!tcp.certificate.empty())
    certificate = std::make_shared<Certificate>(folder.path() / tcp.certificate, folder.path() / tcp.key);
  if (tcp.http) tcp_http = listen_on_tcp(*tcp.http, !certificate);
  if (tcp.redis) tcp_redis = listen_on_tcp(*tcp.redis, !certificate);
  const std::optional<gid_t> group =
      settings.socket_group ? std::optional{group_named(*settings.socket_group)} : std::nullopt;
  redis = local_socket(folder.redis_socket_file(), group);
  http = local_socket(folder.socket_file(), group);
}

Sockets::~Sockets() {
  ::unlink(home.socket_file().c_str());
  ::unlink(home.redis_socket_file().c_str());
}

ApiServers::ApiServers(Node& node, Sockets& sockets)
    : folder_{sockets.home},
      certificate_{sockets.certificate},
      api_{node, budget_, [this](const risk::Actor& actor) { return reload(actor); }} {
  const Settings& settings = node.settings();
  const auto listeners = [&](FileDescriptor& local, FileDescriptor& tcp) {
    std::vector<ListeningSocket> both;
    const Authenticate by_token = [&node](std::string_view secret) {
      return service::grant_of_token(node, hash_of(bytes_of(secret)));
    };
    both.push_back({.socket = std::move(local),
                    .group_scope = settings.socket_group_scope,
                    .authenticate_staff = by_token});
    if (tcp)
      both.push_back({.socket = std::move(tcp), .authenticate = by_token, .certificate = certificate_});
    return both;
  };
  http_ = std::make_unique<HttpServer>(listeners(sockets.http, sockets.tcp_http), settings.threads,
                                       declared_routes(), api_);
  redis_ = std::make_unique<RedisServer>(listeners(sockets.redis, sockets.tcp_redis), node, budget_);
}

ApiServers::~ApiServers() {
  wind_down();
  http_.reset();
}

void ApiServers::wind_down() {
  http_->wind_down();
  redis_->wind_down();
  api_.console.wind_down();
  api_.webhooks.stop();
}

std::vector<Phrase> ApiServers::reload(const risk::Actor& actor) {
  const std::lock_guard turn{reloading_};
  const Settings fresh = folder_.settings();
  if (certificate_) certificate_->reload();
  service::reload_policy(api_.node, fresh, actor);
  spdlog::info("reloaded; the policy is {}", api_.node.decision_config()->policy.id());
  std::vector<Phrase> warnings = changes_needing_restart(api_.node.settings(), fresh);
  for (const Phrase& warning : warnings) spdlog::warn("{}", warning);
  return warnings;
}

}  // namespace soden
