#include "daemon/risk/retention.hpp"

#include "daemon/risk/check_records.hpp"
#include "daemon/risk/webhooks.hpp"

namespace soden::risk {
namespace {

std::vector<std::uint64_t> first_keys(Snapshot& store, Table table, std::uint64_t last) {
  constexpr std::size_t rows_per_commit = 2000;
  std::vector<std::uint64_t> keys;
  store.scan(table, 0, last, [&](std::uint64_t key, ByteView) {
    keys.push_back(key);
    return keys.size() < rows_per_commit;
  });
  return keys;
}

}  // namespace

std::optional<Duration> Retention::interval() const {
  if (*this == Retention{}) return std::nullopt;
  Duration shortest = std::chrono::hours{1};
  for (const auto& age : {checks, events, audit}) {
    if (age) shortest = std::min(shortest, *age / 10);
  }
  return shortest;
}

Overdue::Overdue(Snapshot& store, const Vault& vault, const Retention& retention, WallTime now) {
  const auto before = [&](Duration age) { return std::max(now - age, WallTime{}); };
  if (retention.checks) checks_ = first_keys(store, table::checks, checks::id_at(before(*retention.checks)));
  if (retention.audit) audit_through_ = audit::last_to_trim(store, vault, before(*retention.audit));
  if (!retention.events) return;
  std::uint64_t last = events::cursor_at(before(*retention.events));
  for (const Webhook& webhook : load_webhooks(store, vault)) last = std::min(last, webhook.cursor);
  events_ = first_keys(store, table::events, last);
}

void Overdue::trim(Transaction& store, const Vault& vault, WallTime now) const {
  for (const std::uint64_t id : checks_) checks::erase(store, vault, id);
  for (const std::uint64_t cursor : events_) store.erase(table::events, cursor);
  if (audit_through_ != 0) audit::trim(store, vault, audit_through_, now);
}

}  // namespace soden::risk
