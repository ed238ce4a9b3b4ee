#pragma once

// The stored side of webhooks. daemon/webhooks delivers.

#include "daemon/risk/webhooks.hpp"
#include "daemon/services/node.hpp"

namespace soden::service {

struct WebhookRequest {
  std::string url;
  /// What the audit chain may say of it, since a path can be a secret.
  std::string origin;
  std::string authority;
  risk::EventTypes types = risk::EventTypes::all();
  /// Empty to begin with the next event.
  std::optional<std::uint64_t> after;
};

risk::Webhook add_webhook(Node& node, const WebhookRequest& request, const risk::Actor& actor);
/// `name` is its id or its URL. Throws Error `unknown_webhook`.
[[nodiscard]] risk::Webhook webhook_named(const Node& node, const std::string& name);
void remove_webhook(Node& node, const risk::Webhook& webhook, const risk::Actor& actor);
/// Oldest first.
[[nodiscard]] std::vector<risk::Webhook> webhooks(const Node& node);
/// Stores that it has had the events up to `cursor`, unless it has been removed.
void note_delivery(Node& node, std::uint64_t id, std::uint64_t cursor);

}  // namespace soden::service
