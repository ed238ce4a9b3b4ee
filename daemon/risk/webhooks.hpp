#pragma once

#include "daemon/risk/events.hpp"

namespace soden::risk {

/// A receiver of this lender's events.
struct Webhook {
  std::uint64_t id = 0;
  std::string url;
  /// Signs each delivery.
  SecretKey secret;
  /// Certificates in PEM that vouch for the receiver. If it is empty, the system's do.
  std::string authority;
  EventTypes types = EventTypes::all();
  WallTime created;
  /// It has had every event up to this one.
  std::uint64_t cursor = 0;

  /// Eight hex digits.
  [[nodiscard]] std::string name() const;
};

[[nodiscard]] std::vector<Webhook> load_webhooks(Snapshot& store, const Vault& vault);
[[nodiscard]] std::optional<Webhook> load_webhook(Snapshot& store, const Vault& vault, std::uint64_t id);
void save_webhook(Transaction& store, const Vault& vault, const Webhook& webhook);

}  // namespace soden::risk
