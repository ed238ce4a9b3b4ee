#pragma once

#include <memory>

#include "daemon/server/budget.hpp"
#include "daemon/server/listener.hpp"
#include "daemon/services/node.hpp"

namespace soden {

class SocketServer;

/// Serves the commands of docs/redis.md, on as many threads of its own as the node's settings say.
class RedisServer {
 public:
  /// `node` and `budget` must outlive it, and the node be stopped before it goes.
  RedisServer(std::vector<ListeningSocket> listeners, Node& node, ClientBudget& budget);
  ~RedisServer();
  RedisServer(const RedisServer&) = delete;
  RedisServer& operator=(const RedisServer&) = delete;

  /// Takes no more commands. Writes that are under way still get their replies.
  void wind_down();

 private:
  std::vector<std::unique_ptr<SocketServer>> servers_;
};

}  // namespace soden
