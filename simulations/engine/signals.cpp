// The part of Cluster that plays a lender's use of signals.

#include "daemon/services/signals.hpp"

#include <fmt/format.h>

#include "daemon/signals/copies.hpp"
#include "simulations/engine/cluster.hpp"

namespace soden::sim {

void Cluster::switch_signals(Host& host, bool on) {
  if (!host.is_up() || host.node().has_signals() == on || !host.core().may_write_unasked()) return;
  if (on) signals_judge_.note_opt_in(host);
  auto& event = signals_judge_.begin(host, SignalsJudge::Event::Kind::all_forgotten);
  try {
    if (host.serve(
            [&](soden::Node& node) { (on ? service::signals_on : service::signals_off)(node, "operator"); }))
      signals_judge_.acknowledge(host, event);
  } catch (const Error& refusal) {
    trace(host.name(), refusal.what());
  }
}

void Cluster::set_borrowing(std::size_t node, PersonId person, bool is_borrowing) {
  using enum SignalsJudge::Event::Kind;
  Host& host = (*this)[node];
  if (!host.is_up() || !host.node().has_signals() || !host.core().may_write_unasked()) return;
  trace(host.name(), fmt::format("person {} {}", person, is_borrowing ? "borrows" : "repays"));
  auto& event = signals_judge_.begin(host, is_borrowing ? borrowed : repaid, person);
  try {
    if (host.serve([&](soden::Node& running) {
          service::set_borrowing(running, person_of(person), is_borrowing, "app");
        }))
      signals_judge_.acknowledge(host, event);
  } catch (const Error& refusal) {
    trace(host.name(), refusal.what());
  }
}

void Cluster::count_signals(std::size_t node, PersonId person, bool applied,
                            std::function<void(const PersonSignals&)> then) {
  Host& host = (*this)[node];
  if (!host.is_up() || !host.node().has_signals()) return;
  const std::array people{person_of(person)};
  wiretap_.note_check(host, people);
  const SignalsJudge::Question question = signals_judge_.question_at(host);
  auto* event = applied ? &signals_judge_.begin(host, SignalsJudge::Event::Kind::applied, person) : nullptr;
  std::shared_ptr<signals::SignalInquiry> inquiry;
  if (!host.serve([&](soden::Node& running) {
        inquiry = service::begin_signal_inquiry(running, people, std::vector<std::size_t>(applied ? 1 : 0));
      }))
    return;
  host.await({[inquiry](const SyncState&) { return inquiry->is_done(); }, inquiry->patience()},
             [=, this, &host, then = std::move(then)] {
               const PersonSignals seen = service::signals_in(*inquiry, *host.node().sync_state()).front();
               trace(host.name(),
                     fmt::format("person {} {}: {} lenders, {} borrowing, {} unasked", person,
                                 seen.is_published == true ? "applies"
                                 : applied                 ? "may apply"
                                                           : "is checked",
                                 seen.counts.applied.back(), seen.counts.borrowing, seen.unasked.size()));
               if (seen.is_published == true) signals_judge_.acknowledge(host, *event);
               signals_judge_.examine(host, question, person, seen);
               if (seen.counts.applied.back() > 0) reach("application_counted");
               if (seen.counts.borrowing > 0) reach("loan_counted");
               for (const Unasked& unasked : seen.unasked)
                 reach(fmt::format("signals_{}", name_of(unasked.why)));
               if (then) then(seen);
             });
}

PersonSignals Cluster::signals_of(std::size_t node, PersonId person, bool applied) {
  std::optional<PersonSignals> given;
  count_signals(node, person, applied, [&](const PersonSignals& seen) { given = seen; });
  while (!given && (*this)[node].has_waiters()) advance(1ms);
  return std::move(given).value();
}

void Cluster::examine_signals() {
  if (!signals_judge_.has_begun()) return;
  const std::vector<Host*> members = member_hosts();
  const auto takes_part = [](const Host* host) { return host->node().has_signals(); };
  // Elsewhere the network keeps some lenders apart for good.
  const bool may_be_apart = scenario_.topology != Topology::open && size() > 2;
  const Duration deadline = now() + scenario_.patience;
  std::optional<std::string> complaint;
  do {
    complaint.reset();
    advance(signals::Copies::freshness + 1s);
    for (const Host* host : members) {
      for (PersonId person = 0; takes_part(host) && !complaint &&
                                person < std::min<std::size_t>(scenario_.workload.people, signal_people);
           ++person) {
        for (const Unasked& unasked : signals_of(host->site(), person).unasked) {
          if (unasked.why != Why::quota && unasked.why != Why::incomplete &&
              (unasked.why != Why::unreachable || !may_be_apart))
            complaint = fmt::format("{} cannot count the signals of {}: {}", host->name(), unasked.lender,
                                    name_of(unasked.why));
        }
      }
    }
  } while (complaint && now() < deadline);
  if (complaint) accuse("after healing, " + *complaint);
  for (const Host* host : members) signals_judge_.search_disk(*host);
}

}  // namespace soden::sim
