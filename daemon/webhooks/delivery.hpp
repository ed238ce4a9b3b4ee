#pragma once

// One delivery, as the Standard Webhooks specification has it.

#include <memory>
#include <stop_token>

#include "daemon/json/json.hpp"
#include "daemon/risk/webhooks.hpp"

namespace soden::webhooks {

/// A receiver's scheme, host and port. Throws Error `bad_request` unless the URL is HTTPS, or HTTP on
/// loopback.
[[nodiscard]] std::string origin_of(const std::string& url);
/// With any password left out.
[[nodiscard]] std::string shown_url(const std::string& url);
/// As a receiver's library takes it.
[[nodiscard]] std::string secret_text(const SecretKey& secret);

struct Message {
  /// The same for every attempt.
  std::string id;
  std::string_view type;
  WallTime time;
  Json data;
};

struct Attempt {
  /// Empty if the receiver took it.
  std::string failure;
  /// 0 if there was no reply.
  long status = 0;
  /// How long the receiver asked to be left alone.
  Duration retry_after{};
};

/// Posts signed messages to one receiver, on a connection that it keeps. Not thread-safe.
class Courier {
 public:
  static constexpr Duration patience = std::chrono::seconds{15};

  Courier();

  /// Blocks for up to `patience`, or a second after `stop`. Only a 2xx reply is a success, and no redirect is
  /// followed.
  [[nodiscard]] Attempt post(const risk::Webhook& webhook, const Message& message, WallTime now,
                             std::stop_token stop);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace soden::webhooks
