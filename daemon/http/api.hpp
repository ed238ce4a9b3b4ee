#pragma once

#include "daemon/http/console.hpp"
#include "daemon/server/budget.hpp"
#include "daemon/webhooks/sender.hpp"

namespace soden {

/// All that a route can reach.
struct Api {
  Node& node;
  ClientBudget& budget;
  /// Reads the node's settings again, and returns a warning for each change that waits for a restart.
  std::function<std::vector<Phrase>(const risk::Actor&)> reload;
  webhooks::Sender webhooks{node};
  Console console{*this};
};

}  // namespace soden
