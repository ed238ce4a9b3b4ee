#pragma once

#include <memory>

#include "daemon/node/node.hpp"
#include "keys/descriptor.hpp"

namespace soden {

class SocketServer;

/// Serves the commands of docs/redis.md, on as many threads of its own as the node's settings say.
class RedisServer {
 public:
  /// `node` must outlive it, and be stopped before it goes.
  RedisServer(const FileDescriptor& listener, Node& node);
  ~RedisServer();
  RedisServer(const RedisServer&) = delete;
  RedisServer& operator=(const RedisServer&) = delete;

  /// Takes no more commands. Writes that are under way still get their replies.
  void wind_down();

 private:
  std::unique_ptr<SocketServer> server_;
};

}  // namespace soden
