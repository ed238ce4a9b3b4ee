#include "daemon/webhooks/sender.hpp"

#include <set>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/watch.hpp"

namespace soden::webhooks {
namespace {

constexpr std::size_t events_per_page = 100;
constexpr Duration poll_interval = 100ms;
constexpr Duration first_retry = 1s;
constexpr Duration longest_retry = std::chrono::minutes{1};

}  // namespace

void Sender::refresh() {
  // Joined after the lock has gone, since their threads take it.
  std::map<std::uint64_t, Line> ended;
  const std::lock_guard lock{mutex_};
  // By key alone: a node whose key was replaced cannot read them until it has been admitted.
  std::set<std::uint64_t> stored;
  node_.store().read()->scan(table::webhooks, 0, last_key, [&](std::uint64_t id, ByteView) {
    if (!stopping_.stop_requested()) stored.insert(id);
    return true;
  });
  for (auto line = lines_.begin(); line != lines_.end();) {
    if (const auto one = line++; !stored.contains(one->first)) {
      one->second.thread.request_stop();
      ended.insert(lines_.extract(one));
    }
  }
  for (const std::uint64_t id : stored) {
    if (Line& line = lines_[id]; !line.thread.joinable())
      line.thread =
          std::jthread{[this, id, &line](const std::stop_token& stop) { deliver_all(id, line, stop); }};
  }
}

void Sender::stop() {
  stopping_.request_stop();
  refresh();
}

Attempt Sender::deliver_some(Courier& courier, std::uint64_t id, std::uint64_t& cursor,
                             const std::stop_token& stop) {
  const auto config = node_.decision_config();
  const auto webhook =
      config->keys ? risk::load_webhook(*node_.store().read(), *config->keys, id) : std::nullopt;
  if (!webhook) return {};
  cursor = std::max(cursor, webhook->cursor);
  Attempt attempt;
  for (const risk::Event& event :
       service::events_after(node_, cursor, risk::EventTypes::all(), events_per_page)) {
    if (stop.stop_requested()) break;
    if (webhook->types.has(event.type)) {
      const Message message{fmt::format("evt_{}_{}", webhook->name(), event.cursor), name_of(event.type),
                            event.time, soden::json_of(event)};
      attempt = courier.post(*webhook, message, node_.now(), stop);
      if (!attempt.failure.empty()) break;
    }
    cursor = event.cursor;
  }
  try {
    if (cursor != webhook->cursor) service::note_delivery(node_, id, cursor);
  } catch (const Error&) {
    // A full disk holds up no delivery. Only a crash meanwhile would repeat them.
  }
  return attempt;
}

void Sender::note_outcome(std::uint64_t id, Line& line, const std::string& failure) {
  const std::lock_guard lock{mutex_};
  if (line.failure.empty() && !failure.empty()) {
    line.failing_since = node_.now();
    spdlog::warn("the webhook {:08x} is failing: {}", id, failure);
  } else if (!line.failure.empty() && failure.empty()) {
    spdlog::info("the webhook {:08x} works again", id);
  }
  line.failure = failure;
}

void Sender::deliver_all(std::uint64_t id, Line& line, const std::stop_token& stop) {
  Courier courier;
  std::uint64_t cursor = 0;
  for (Duration retry = first_retry; !stop.stop_requested();) {
    const std::uint64_t before = cursor;
    Attempt attempt;
    try {
      attempt = deliver_some(courier, id, cursor, stop);
    } catch (const std::exception& failure) {
      attempt.failure = failure.what();
    }
    if (stop.stop_requested()) return;
    note_outcome(id, line, attempt.failure);
    if (cursor != before || attempt.failure.empty()) retry = first_retry;
    Duration pause = cursor != before ? 0ms : poll_interval;
    if (!attempt.failure.empty()) {
      pause = std::max(attempt.retry_after, retry + Duration{system_random().below(retry.count() / 4)});
      retry = std::min(2 * retry, longest_retry);
    }
    std::unique_lock lock{mutex_};
    roused_.wait_for(lock, stop, pause, [&] { return std::exchange(line.is_roused, false); });
  }
}

Attempt Sender::test(const risk::Webhook& webhook) {
  const Message message{fmt::format("test_{:016x}", system_random().next()),
                        "test",
                        node_.now(),
                        {{"webhook", webhook.name()}}};
  Attempt attempt = Courier{}.post(webhook, message, node_.now(), stopping_.get_token());
  const std::lock_guard lock{mutex_};
  if (const auto line = lines_.find(webhook.id); line != lines_.end() && attempt.failure.empty()) {
    line->second.is_roused = true;
    roused_.notify_all();
  }
  return attempt;
}

std::vector<WebhookStatus> Sender::status() {
  std::vector<WebhookStatus> all;
  for (risk::Webhook& webhook : service::webhooks(node_)) {
    WebhookStatus& status = all.emplace_back(WebhookStatus{std::move(webhook)});
    status.waiting = risk::events::count(*node_.store().read(), status.webhook.cursor, status.webhook.types,
                                         WebhookStatus::max_counted);
    const std::lock_guard lock{mutex_};
    if (const auto line = lines_.find(status.webhook.id); line != lines_.end())
      std::tie(status.failure, status.failing_since) =
          std::tie(line->second.failure, line->second.failing_since);
  }
  return all;
}

Json json_of(const WebhookStatus& status) {
  const auto& [webhook, waiting, failure, since] = status;
  return {{"id", webhook.name()},
          {"origin", origin_of(webhook.url)},
          {"types", webhook.types.names()},
          {"created", format_time(webhook.created)},
          {"cursor", webhook.cursor},
          {"waiting", waiting},
          {"failure", failure.empty() ? Json{} : Json(failure)},
          {"failing_since", failure.empty() ? Json{} : Json(format_time(since))}};
}

std::vector<Phrase> warnings_of(const std::vector<WebhookStatus>& all) {
  std::vector<Phrase> warnings;
  for (const auto& [webhook, waiting, failure, since] : all) {
    if (failure.empty()) continue;
    warnings.push_back(
        phrase("webhook_failing",
               "the webhook {0} at {1} has failed since {2:.19}Z ({3}), with {4}{5} waiting; nothing is "
               "lost, so mend "
               "its receiver, or run `soden webhook remove {0}`",
               webhook.name(), origin_of(webhook.url), format_time(since), failure, waiting,
               waiting == WebhookStatus::max_counted ? " or more" : ""));
  }
  return warnings;
}

}  // namespace soden::webhooks
