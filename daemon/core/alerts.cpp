#include "daemon/core/alerts.hpp"

#include "daemon/identifiers/dates.hpp"
#include "daemon/risk/events.hpp"
#include "daemon/risk/sources.hpp"

namespace soden {
namespace {

struct Alert {
  risk::Event::Type type = risk::Event::Type::quota_low;
  std::string lender;
  /// It is raised once for each occasion of each topic.
  std::string topic;
  std::string occasion;
  risk::Event::Details details;
};

std::vector<Alert> standing_alerts(Snapshot& store, const risk::Vault& vault, const std::string& own_lender,
                                   const GuardStatus& guard, WallTime now) {
  std::vector<Alert> alerts;
  for (const auto& [name, source] : risk::load_sources(store, vault)) {
    if (!source.is_overdue(now)) continue;
    const std::string since = format_time(source.last_import.value_or(source.saved));
    alerts.push_back({risk::Event::Type::import_overdue,
                      own_lender,
                      "source " + name,
                      since,
                      {{"source", name}, {"since", since}}});
  }
  const auto add_quota = [&](const std::string& lender, const std::string& side, std::uint64_t daily,
                             std::uint64_t left) {
    alerts.push_back({risk::Event::Type::quota_low,
                      lender,
                      side + ' ' + lender,
                      format_day(day_of(now)),
                      {{"side", side}, {"quota", daily}, {"left", left}}});
  };
  for (const AskerStatus& asker : guard.askers) {
    if (asker.runs_low()) add_quota(asker.name, "theirs", asker.daily, asker.left);
  }
  // Until a lister has spoken today, its word may be yesterday's.
  for (const ListerStatus& list : guard.lists) {
    if (list.runs_low() && list.standing_day == day_of(now))
      add_quota(list.name, "ours", list.standing->daily, list.standing->left);
  }
  return alerts;
}

}  // namespace

void raise_due_alerts(const Replica& replica, Recorder& recorder, const GuardStatus& guard, WallTime now) {
  if (replica.self() == 0 || !recorder.vault()) return;
  const risk::Vault& vault = *recorder.vault();
  std::vector<Alert> due;
  {
    const auto store = replica.store().read();
    due = standing_alerts(*store, vault, replica.roster().find(replica.self())->name, guard, now);
    std::erase_if(due, [&](const Alert& alert) {
      return text_of(store->get(table::alerts, vault.id_of(alert.topic)).value_or(ByteView{})) ==
             alert.occasion;
    });
  }
  if (due.empty()) return;
  recorder.commit([&](Transaction& store) {
    for (const Alert& alert : due) {
      risk::events::raise(store, alert.type, alert.lender, alert.details, now);
      store.put(table::alerts, vault.id_of(alert.topic), bytes_of(alert.occasion));
    }
  });
}

}  // namespace soden
