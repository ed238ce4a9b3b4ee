#pragma once

#include <memory>
#include <mutex>

#include "daemon/http/api.hpp"
#include "daemon/redis/server.hpp"
#include "daemon/runtime/folder.hpp"
#include "daemon/services/node.hpp"

namespace soden {

/// The sockets that a node's settings ask for. They are bound before the lists load, so that clients queue
/// meanwhile, and a bad address is found at once. Throws Error.
struct Sockets {
  Sockets(const Folder& folder, const Settings& settings);
  /// Removes the names of the Unix sockets.
  ~Sockets();
  Sockets(const Sockets&) = delete;
  Sockets& operator=(const Sockets&) = delete;

  const Folder& home;
  std::shared_ptr<Certificate> certificate;
  FileDescriptor tcp_http;
  FileDescriptor tcp_redis;
  FileDescriptor redis;
  FileDescriptor http;
};

/// Every way into a running node, and who may come in by it. Any thread may call it.
class ApiServers {
 public:
  /// Takes over the sockets, and serves them until it goes.
  ApiServers(Node& node, Sockets& sockets);
  ~ApiServers();
  ApiServers(const ApiServers&) = delete;
  ApiServers& operator=(const ApiServers&) = delete;

  /// Takes no more requests. Call it before the node stops.
  void wind_down();

  /// Reads soden.toml and the certificate again, and takes what needs no restart. Throws Error, and the old
  /// policy stays, if either is bad. Returns a warning for each change that waits for a restart.
  std::vector<Phrase> reload(const risk::Actor& actor);

 private:
  const Folder& folder_;
  std::shared_ptr<Certificate> certificate_;

  std::mutex reloading_;
  ClientBudget budget_;
  Api api_;

  // Last, so that their threads end before the rest goes.
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<RedisServer> redis_;
};

}  // namespace soden
