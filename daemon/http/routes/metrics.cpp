#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "daemon/http/api.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/services/answers.hpp"

namespace soden {
namespace {

using Seconds = std::chrono::duration<double>;

class Scrape {
 public:
  void total(const std::string& name, const std::string& help, std::uint64_t value) {
    prometheus::BuildCounter()
        .Name("soden_" + name)
        .Help(help)
        .Register(registry_)
        .Add({})
        .Increment(static_cast<double>(value));
  }
  prometheus::Family<prometheus::Gauge>& gauges(const std::string& name, const std::string& help) {
    return prometheus::BuildGauge().Name("soden_" + name).Help(help).Register(registry_);
  }
  void gauge(const std::string& name, const std::string& help, auto value) {
    gauges(name, help).Add({}).Set(static_cast<double>(value));
  }
  void per_lender(const std::string& name, const std::string& help, const Status& status,
                  auto LenderStatus::*field) {
    auto& family = gauges(name, help);
    for (const LenderStatus& lender : status.lenders)
      family.Add({{"lender", lender.name}}).Set(static_cast<double>(lender.*field));
  }

  void checks(const CheckStats& stats) {
    auto& people =
        prometheus::BuildCounter().Name("soden_checks_total").Help("People checked.").Register(registry_);
    for (const Verdict verdict : {Verdict::clear, Verdict::listed, Verdict::unknown}) {
      people.Add({{"verdict", std::string{name_of(verdict)}}})
          .Increment(static_cast<double>(stats.verdicts.at(static_cast<std::size_t>(verdict))));
    }
    prometheus::BuildHistogram()
        .Name("soden_check_duration_seconds")
        .Help("Time to look up one check, batch or pipelined run, without reading or writing it.")
        .Register(registry_)
        .Add({}, std::vector<double>(CheckStats::bounds.begin(), CheckStats::bounds.end()))
        .ObserveMultiple(std::vector<double>(stats.lookups.begin(), stats.lookups.end()),
                         stats.lookup_seconds);
  }

  void clients(const ClientBudget::Usage& usage) {
    gauge("client_memory_bytes", "Memory charged to clients' connections and requests.", usage.bytes);
    gauge("client_memory_limit_bytes", "The budget for that.", max_client_bytes);
    auto& refusals = prometheus::BuildCounter()
                         .Name("soden_client_refusals_total")
                         .Help("Requests refused and connections closed, by what ran short.")
                         .Register(registry_);
    for (std::size_t index = 0; index < shortage_names.size(); ++index) {
      refusals.Add({{"shortage", std::string{shortage_names.at(index)}}})
          .Increment(static_cast<double>(usage.refusals.at(index)));
    }
  }

  void guard(const GuardStatus& guard) {
    gauge("guarded", "Whether this lender's list is guarded, and none of it is still open.",
          guard.state == "guarded" || guard.state == "rotating");
    gauge("guard_lacking_listings", "Guarded listings that the private index lacks.", guard.lacking);
    const auto each = [&](const std::string& name, const std::string& help, const auto& lenders,
                          const auto& value_of) {
      auto& family = gauges("guard_" + name, help);
      for (const auto& lender : lenders)
        family.Add({{"lender", lender.name}}).Set(static_cast<double>(std::invoke(value_of, lender)));
    };
    each("asker_quota", "The member's daily quota with this lender.", guard.askers, &AskerStatus::daily);
    each("asker_asked", "Identifiers that the member has asked about today.", guard.askers,
         &AskerStatus::asked);
    each("asker_refused", "Those that it was refused today for lack of quota.", guard.askers,
         &AskerStatus::refused);
    each("asker_left", "What the member has left today, with grants.", guard.askers, &AskerStatus::left);
    each("list_reachable", "Whether this node has a link to the guarded lender.", guard.lists,
         &ListerStatus::reachable);
    each("list_spent", "Quota spent with the lender since this node started.", guard.lists,
         &ListerStatus::spent);
    each("list_watched", "Watched marks that the lender's list may hold.", guard.lists,
         &ListerStatus::watched);
    each("list_covered", "Those whose guarded marks this node has.", guard.lists, &ListerStatus::covered);
    std::vector<ListerStatus> heard = guard.lists;
    std::erase_if(heard, [](const ListerStatus& list) { return !list.standing; });
    each("list_quota", "This lender's daily quota with the lender.", heard,
         [](const ListerStatus& list) { return list.standing->daily; });
    each("list_left", "What it has left with the lender today.", heard,
         [](const ListerStatus& list) { return list.standing->left; });
  }

  void signals(const SignalStatus& status) {
    gauge("signals_applied", "Identifiers that this lender publishes as having applied.", status.applied);
    gauge("signals_borrowing", "Identifiers that it publishes as borrowing.", status.borrowing);
    auto& counted = gauges("signals_counted", "Whether answers have all of the lender's signals.");
    auto& asked = gauges("signals_asked", "Identifiers whose signals the member has asked for today.");
    auto& left =
        gauges("signals_left", "What this lender has left today of its quota for the lender's signals.");
    for (const SignalPartner& partner : status.partners) {
      const prometheus::Labels lender{{"lender", partner.name}};
      counted.Add(lender).Set(partner.trouble ? 0 : 1);
      asked.Add(lender).Set(static_cast<double>(partner.takes.asked));
      if (partner.standing) left.Add(lender).Set(static_cast<double>(partner.standing->left));
    }
  }

  void deliveries(const std::vector<webhooks::WebhookStatus>& all) {
    auto& waiting = gauges("webhook_waiting_events", "Events that the webhook has yet to get, up to 10,000.");
    auto& failing = gauges("webhook_failing", "Whether the last delivery to the webhook failed.");
    for (const auto& one : all) {
      waiting.Add({{"webhook", one.webhook.name()}}).Set(static_cast<double>(one.waiting));
      failing.Add({{"webhook", one.webhook.name()}}).Set(one.failure.empty() ? 0 : 1);
    }
  }

  [[nodiscard]] std::string text() const {
    return prometheus::TextSerializer{}.Serialize(registry_.Collect());
  }

 private:
  prometheus::Registry registry_;
};

std::string metrics_of(Api& api) {
  const Status status = api.node.status();
  const auto hooks = api.webhooks.status();
  Scrape scrape;
  scrape.clients(api.budget.usage());
  scrape.checks(api.node.check_stats);
  scrape.deliveries(hooks);
  if (status.guard) scrape.guard(*status.guard);
  if (status.signals && status.follows.empty()) scrape.signals(*status.signals);
  scrape.gauge("ready", "Whether the node is a member or follower and has caught up.", !status.doubt);
  scrape.gauge("warnings", "Warnings in `soden status`.",
               status.warnings.size() + webhooks::warnings_of(hooks).size());
  scrape.gauge("links", "Open links to other members.", status.links);
  scrape.gauge("open_proposals", "Proposals that await votes.", status.proposals.size());
  scrape.gauge("open_disputes", "Disputes that await this lender's review.", status.open_disputes);
  scrape.total("sent_bytes_total", "Bytes sent to other nodes.", status.bytes_sent);
  scrape.total("received_bytes_total", "Bytes received from other nodes.", status.bytes_received);

  scrape.gauge("filter_bytes", "Memory taken by the filters.", status.filter_bytes);
  scrape.gauge("filter_fill_ratio", "Listings over what the merged filter is sized for.", status.filter_fill);
  scrape.gauge("loading", "1 from a start until the filters are built and the lists verified.",
               status.is_loading ? 1 : 0);
  scrape.total("filter_unlisted_total", "Identifiers checked that turned out not to be listed.",
               status.unlisted_probes);
  scrape.total("filter_false_positives_total",
               "Those of them that passed the merged filter, and were cleared by the tables.",
               status.false_positives);
  scrape.gauge("filter_false_positive_ratio", "The second over the first, since the node started.",
               static_cast<double>(status.false_positives) /
                   static_cast<double>(std::max<std::uint64_t>(status.unlisted_probes, 1)));
  scrape.gauge("store_bytes", "The size of the store on disk.", status.store_bytes);
  scrape.gauge("disk_free_bytes", "Room left on the store's disk.", status.disk_free_bytes);

  scrape.per_lender("listings", "Listings stored.", status, &LenderStatus::listings);
  scrape.per_lender("clock", "The last update applied.", status, &LenderStatus::seq);
  scrape.per_lender("feed_bytes", "The size of the stored feed.", status, &LenderStatus::feed_bytes);
  scrape.per_lender("lag_updates", "Updates that the lender is known to have written, and this node lacks.",
                    status, &LenderStatus::lag);
  scrape.per_lender("stale", "Whether the lender is stale.", status, &LenderStatus::stale);
  auto& ages = scrape.gauges("heartbeat_age_seconds",
                             "The age of the lender's newest heartbeat that this node's copy bears out.");
  for (const LenderStatus& lender : status.lenders) {
    if (lender.age) ages.Add({{"lender", lender.name}}).Set(Seconds{*lender.age}.count());
  }
  auto& followers = scrape.gauges("follower_connected", "Whether the follower has a link to this node.");
  for (const FollowerStatus& follower : status.followers)
    followers.Add({{"follower", follower.name}}).Set(follower.connected ? 1 : 0);
  return scrape.text();
}

void tell_metrics(const Call& call) {
  call->on(Lane::short_calls, [call] {
    call->reply({.body = metrics_of(call->api()), .content_type = "text/plain; version=0.0.4"});
  });
}

const Routes metrics_routes{
    {"GET", "/metrics", Scope::status, "Prometheus metrics", tell_metrics},
};

}  // namespace
}  // namespace soden
