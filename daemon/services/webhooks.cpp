#include "daemon/services/webhooks.hpp"

#include <fmt/format.h>

#include "daemon/risk/watchlist.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {

risk::Webhook add_webhook(Node& node, const WebhookRequest& request, const risk::Actor& actor) {
  node.require_own_node();
  const auto config = node.decision_config();
  const risk::Vault& vault = config->vault();
  risk::Webhook webhook{system_random().next() >> 32,
                        request.url,
                        SecretKey{system_random()},
                        request.authority,
                        request.types,
                        node.now()};
  const auto write = [&](Transaction& store) {
    const std::vector<risk::Webhook> others = risk::load_webhooks(store, vault);
    if (std::ranges::count(others, request.url, &risk::Webhook::url) > 0)
      throw Error{"already_exists", "a webhook already has that URL", "remove it first, for a new secret"};
    if (others.size() == max_webhooks)
      throw Error{"limit_exceeded", fmt::format("a node can have {} webhooks", max_webhooks), "remove one"};
    const std::uint64_t last = risk::watchlist::state(store).last_cursor;
    webhook.cursor = std::min(request.after.value_or(last), last);
    risk::save_webhook(store, vault, webhook);
  };
  node.run([&](Role& role) {
    role.recorder().record({actor, "webhook_add", {{"name", webhook.name()}, {"origin", request.origin}}},
                           write);
  });
  return webhook;
}

risk::Webhook webhook_named(const Node& node, const std::string& name) {
  for (risk::Webhook& webhook : webhooks(node)) {
    if (webhook.name() == name || webhook.url == name) return std::move(webhook);
  }
  throw Error{"unknown_webhook", "no webhook has that id or URL", "see `soden webhook list`"};
}

void remove_webhook(Node& node, const risk::Webhook& webhook, const risk::Actor& actor) {
  node.run([&](Role& role) {
    role.recorder().record({actor, "webhook_remove", {{"name", webhook.name()}}},
                           [&](Transaction& store) { store.erase(table::webhooks, webhook.id); });
  });
}

std::vector<risk::Webhook> webhooks(const Node& node) {
  const auto config = node.decision_config();
  if (!config->keys) return {};
  std::vector<risk::Webhook> all = risk::load_webhooks(*node.store().read(), *config->keys);
  std::ranges::stable_sort(all, {}, &risk::Webhook::created);
  return all;
}

void note_delivery(Node& node, std::uint64_t id, std::uint64_t cursor) {
  const auto config = node.decision_config();
  node.run([&](Role& role) {
    role.recorder().commit([&](Transaction& store) {
      auto webhook = risk::load_webhook(store, config->vault(), id);
      if (!webhook) return;
      webhook->cursor = cursor;
      risk::save_webhook(store, config->vault(), *webhook);
    });
  });
}

}  // namespace soden::service
