#include "daemon/services/signals.hpp"

#include <algorithm>

#include "daemon/core/signal_exchange.hpp"
#include "daemon/identifiers/forms.hpp"

namespace soden::service {
namespace {

/// In every epoch that this node can compute, the newest last.
std::vector<OpenMark> open_marks_of(const Person& person, const Markers& markers) {
  std::vector<OpenMark> marks;
  for (std::size_t epoch = 0; epoch < markers.size(); ++epoch) {
    if (!markers[epoch]) continue;
    for (const Identifier& identifier : person) {
      const MarkInput input{static_cast<std::uint8_t>(identifier.kind), identifier.value};
      markers[epoch]->mark({&input, 1},
                           {&marks.emplace_back(OpenMark{0, static_cast<std::uint8_t>(epoch)}).mark, 1});
    }
  }
  return marks;
}

}  // namespace

std::shared_ptr<signals::SignalInquiry> begin_signal_inquiry(Node& node, std::span<const Person> people,
                                                             std::span<const std::size_t> applied) {
  if (people.empty()) return nullptr;
  const Markers markers = node.markers();
  std::vector<signals::Query> queries;
  queries.reserve(people.size());
  for (const Person& person : people)
    queries.push_back({open_marks_of(person, markers), std::ranges::binary_search(applied, queries.size())});
  const auto state = node.sync_state();
  std::vector<MemberId> lenders;
  for (const LenderSyncState& lender : state->lenders) {
    if (lender.gives_signals && !lender.muted && lender.id != state->signalling) lenders.push_back(lender.id);
  }
  auto inquiry = std::make_shared<signals::SignalInquiry>(std::move(queries), std::move(lenders));
  node.post([inquiry](Role& role) { role.inquire(inquiry); });
  return inquiry;
}

std::vector<PersonSignals> signals_in(const signals::SignalInquiry& inquiry, const SyncState& state) {
  std::vector<PersonSignals> all;
  for (const signals::Outcome& outcome : inquiry.outcomes()) {
    const std::size_t person = all.size();
    const signals::Query& query = inquiry.people()[person];
    PersonSignals& one = all.emplace_back(PersonSignals{outcome.counts});
    if (query.applied) one.is_published = outcome.is_published && !query.marks.empty();
    for (const auto& [lender, why] : outcome.unasked) {
      if (const Member* member = state.roster->find(lender))
        one.unasked.push_back({person, member->name, why});
    }
  }
  return all;
}

void signals_on(Node& node, const risk::Actor& actor) {
  node.run([&](Role& role) { role.signal_exchange().turn_on(actor); });
}

void signals_off(Node& node, const risk::Actor& actor) {
  node.run([&](Role& role) { role.signal_exchange().turn_off(actor); });
}

void set_signal_quota(Node& node, const std::string& name, std::uint64_t daily, const risk::Actor& actor) {
  node.run([&](Role& role) { role.signal_exchange().set_quota(name, daily, actor); });
}

void follow_book(Node& node, bool follows, const risk::Actor& actor) {
  node.run([&](Role& role) { role.signal_exchange().follow_book(follows, actor); });
}

Published published_of(const Node& node, const Person& person) {
  Published published;
  const auto store = node.store().read();
  for (const OpenMark& open : open_marks_of(person, node.markers())) {
    const auto own = signals::OwnSignal::of(*store, open.mark);
    if (!own.signal().empty()) ++published.count;
    if (own.minute != 0)
      published.applied = std::max(published.applied, {WallTime{std::chrono::minutes{own.minute}}});
    published.borrowing_by_hand |= own.by_hand;
    published.borrowing_by_book |= own.by_book;
  }
  return published;
}

void set_borrowing(Node& node, const Person& person, bool is_borrowing, const risk::Actor& actor) {
  node.run([&](Role& role) {
    role.signal_exchange().set_borrowing(open_marks_of(person, node.markers()), is_borrowing, actor);
  });
}

void erase_signals(Node& node, const Person& person) {
  node.run([&](Role& role) { role.signal_exchange().erase(open_marks_of(person, node.markers())); });
}

PastSignals::PastSignals(const Node& node) : markers_{node.markers()} {
  const auto config = node.decision_config();
  const auto utc_offset = forms::utc_offset_of(node.sync_state()->region);
  scan_in_slices(node.store(), table::checks, [&](std::uint64_t id, ByteView sealed) {
    const risk::CheckRecord check = risk::checks::open(config->vault(), id, sealed);
    if (check.signals.empty()) return;
    for (const risk::Subject& subject : check.subjects) {
      if (seen_.size() == seen_.capacity()) node.require_memory(2 * seen_.size() * sizeof(Seen));
      seen_.push_back({{subject.mark, day_of(check.time + utc_offset)}, check.signals});
    }
  });
  std::ranges::stable_sort(seen_, {}, &Seen::whom);
}

risk::SignalCounts PastSignals::on(Day day, const Person& person) const {
  if (seen_.empty()) return {};
  for (const OpenMark& open : open_marks_of(person, markers_)) {
    const std::pair whom{open.mark, day};
    const auto found = std::ranges::lower_bound(seen_, whom, {}, &Seen::whom);
    if (found != seen_.end() && found->whom == whom) return found->counts;
  }
  return {};
}

}  // namespace soden::service
