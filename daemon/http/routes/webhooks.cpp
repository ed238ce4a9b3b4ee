#include "daemon/http/api.hpp"
#include "daemon/http/routes.hpp"

namespace soden {
namespace {

Json describe_webhook(const webhooks::WebhookStatus& status) {
  Json shown = json_of(status);
  shown["url"] = webhooks::shown_url(status.webhook.url);
  return shown;
}

Json list_webhooks(const Call& call) {
  Json list = Json::array();
  for (const webhooks::WebhookStatus& status : call->api().webhooks.status())
    list.push_back(describe_webhook(status));
  return {{"webhooks", std::move(list)}};
}

Json add_webhook(const Call& call) {
  Fields fields{call->body()};
  service::WebhookRequest request{.url = fields.required_text("url"),
                                  .authority = fields.text("ca").value_or(""),
                                  .types = risk::EventTypes::named(fields.text("types").value_or("all")),
                                  .after = fields.count("after")};
  fields.finish("url, types, after or ca");
  request.origin = webhooks::origin_of(request.url);
  if (!request.authority.empty() &&
      request.authority.find("-----BEGIN CERTIFICATE-----") == std::string::npos)
    refuse_request("the authority is no certificate in PEM",
                   "give the text that starts with -----BEGIN CERTIFICATE-----");
  const risk::Webhook webhook = service::add_webhook(call->node(), request, call->actor());
  call->api().webhooks.refresh();
  Json shown = describe_webhook({webhook});
  shown["secret"] = webhooks::secret_text(webhook.secret);
  return shown;
}

Json remove_webhook(const Call& call) {
  const risk::Webhook webhook = service::webhook_named(call->node(), Fields{call->body()}.only_text("id"));
  service::remove_webhook(call->node(), webhook, call->actor());
  call->api().webhooks.refresh();
  return {{"id", webhook.name()}, {"removed", true}};
}

Json test_webhook(const Call& call) {
  const risk::Webhook webhook = service::webhook_named(call->node(), Fields{call->body()}.only_text("id"));
  const webhooks::Attempt attempt = call->api().webhooks.test(webhook);
  if (!attempt.failure.empty())
    throw Error{"webhook_failed", "the receiver did not take the test: " + attempt.failure,
                "see that it is up, and replies 2xx"};
  return {{"id", webhook.name()}, {"status", attempt.status}};
}

const Routes webhooks_routes{
    {"GET", "/v1/webhooks", Scope::operate, "The webhooks, and how far each has got",
     on(Lane::short_calls, list_webhooks)},
    {"POST", "/v1/webhooks", Scope::operate, "Have events posted to a URL",
     on(Lane::short_calls, add_webhook)},
    {"POST", "/v1/webhooks/remove", Scope::operate, "Remove a webhook",
     on(Lane::short_calls, remove_webhook)},
    {"POST", "/v1/webhooks/test", Scope::operate, "Post a test message to a webhook",
     on(Lane::long_calls, test_webhook)},
};

}  // namespace

}  // namespace soden
