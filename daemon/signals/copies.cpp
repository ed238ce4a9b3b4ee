#include "daemon/signals/copies.hpp"

#include <algorithm>
#include <set>

#include "daemon/risk/records.hpp"
#include "daemon/signals/edition_codec.hpp"

namespace soden::signals {
namespace {

constexpr Duration write_interval = 1s;
/// In rows, for `Pace`: the cost of a commit that cannot wait, and of one that fails.
constexpr std::size_t commit_cost = 20'000;
constexpr std::size_t failure_cost = 2'000'000;

}  // namespace

Copies::Copies(Replica& replica, const Context& context, const Links& links)
    : replica_{replica}, context_{context}, links_{links} {
  replica.store().read()->scan(table::signal_states, 1, max_member_id, [&](std::uint64_t key, ByteView) {
    const auto lender = static_cast<MemberId>(key);
    copies_[lender] = load(lender);
    return true;
  });
}

Copies::Copy Copies::load(MemberId lender) const {
  Copy copy{.usable_at = context_.now()};
  const auto store = replica_.store().read();
  const auto record = store->get(table::signal_states, lender);
  if (!record) return copy;
  copy.held = risk::read_record<schema::SignalCopy>(*record, [](auto in) {
    return Held{in.hasWhole() ? std::optional{read_edition(in.getWhole(), false)} : std::nullopt,
                in.hasLoading() ? std::optional{read_edition(in.getLoading(), false)} : std::nullopt,
                in.getFrom(), in.getPosition(), WallTime{Duration{in.getHeard()}}};
  });
  copy.heard_as_written = copy.held.heard;
  return copy;
}

void Copies::write(MemberId lender, Copy& copy) {
  Held& held = copy.held;
  try {
    replica_.committer.commit([&](Transaction& store) {
      for (const Table rows : copy.dropped) store.clear(rows);
      if (!held.whole && !held.loading) return store.erase(table::signal_states, lender);
      for (auto* edition : {&held.whole, &held.loading}) {
        if (!*edition) continue;
        (*edition)->write(store, copy.unwritten[(*edition)->id()]);
        if ((*edition)->applied + (*edition)->borrowing > replica_.limits().listings)
          throw replica_.limits().too_many_listings();
      }
      store.put(table::signal_states, lender, codec::encode<schema::SignalCopy>([&](auto out) {
                  if (held.whole) write_edition(out.initWhole(), *held.whole);
                  if (held.loading) write_edition(out.initLoading(), *held.loading);
                  out.setFrom(held.from);
                  out.setPosition(held.position);
                  out.setHeard(milliseconds_of(held.heard));
                }));
    });
  } catch (const Error&) {
    const Duration usable_at = copy.usable_at;
    copy = load(lender);
    copy.usable_at = usable_at;
    copy.pace.count(failure_cost, context_.now());
    throw;
  }
  copy.unwritten.clear();
  copy.dropped.clear();
  copy.written_at = context_.now();
  copy.heard_as_written = held.heard;
}

void Copies::drop(Copy& copy, std::optional<Edition>& edition) {
  if (!edition) return;
  copy.dropped.push_back(edition->table());
  copy.unwritten.erase(edition->id());
  edition.reset();
}

Edition Copies::new_edition(const voprf::Element& public_key) const {
  std::set<std::uint32_t> taken;
  for (const auto& [lender, copy] : copies_) {
    for (const auto* edition : {&copy.held.whole, &copy.held.loading}) {
      if (*edition) taken.insert((*edition)->number);
    }
  }
  Edition edition{public_key, Edition::first_copied};
  while (taken.contains(edition.number)) ++edition.number;
  return edition;
}

void Copies::tend(const std::vector<MemberId>& lenders) {
  for (const MemberId lender : lenders) copies_.try_emplace(lender, Copy{.usable_at = context_.now()});
  for (auto next = copies_.begin(); next != copies_.end();) {
    auto& [lender, copy] = *next++;
    const bool is_wanted = std::ranges::count(lenders, lender) > 0;
    if (!is_wanted || std::chrono::abs(context_.time.wall() - copy.held.heard) > life) {
      drop(copy, copy.held.whole);
      drop(copy, copy.held.loading);
      if (!copy.dropped.empty()) copy.link.reset();
      copy.held = {};
    }
    const bool is_due = copy.unwritten.empty() ? copy.held.heard - copy.heard_as_written > 1h
                                               : context_.now() >= copy.written_at + write_interval;
    if (is_due || !copy.dropped.empty()) write(lender, copy);
    if (!is_wanted) {
      copies_.erase(MemberId{lender});
      continue;
    }
    if (!copy.link || !links_.all().contains(*copy.link)) {
      const Link* link = links_.link_to(lender);
      copy.link = link != nullptr ? std::optional{link->id} : std::nullopt;
      copy.fetch = 0;
      copy.offer = {};
      copy.current_at.reset();
    }
    if (!obstacle(lender)) copy.usable_at = context_.now();
    fetch(copy);
  }
}

void Copies::fetch(Copy& copy) {
  if (!copy.link || copy.fetch != 0 || !copy.pace.allows(context_.now())) return;
  const Held& held = copy.held;
  Fetch fetch{copy.fetch = next_fetch_++, held.position};
  if (held.whole) fetch.key = held.whole->id();
  if (held.loading) std::tie(fetch.key, fetch.from) = std::pair{held.loading->id(), held.from};
  copy.fetched_at = context_.now();
  context_.send(*copy.link, message::Direct{encode_word(encode_step(fetch))});
}

bool Copies::absorb(Copy& copy, const Delivery& delivery) const {
  Held& held = copy.held;
  const auto& keys = delivery.offer.keys;
  if (held.whole && (delivery.restarts || std::ranges::count(keys, held.whole->public_key) == 0))
    drop(copy, held.whole);
  if (held.loading && (delivery.restarts || held.loading->public_key != keys.back()))
    drop(copy, held.loading);
  const bool is_new = !held.loading && (!held.whole || held.whole->id() != id_of(keys.back()));
  if (is_new) {
    if (const Edition edition = new_edition(keys.back()); edition.table().is_valid()) {
      held.loading = edition;
      held.from = 0;
    }
  }
  const bool is_reshaped = is_new || !copy.dropped.empty();

  for (std::size_t index = 0; index < keys.size(); ++index) {
    const auto is_under_it = [&](const std::optional<Edition>& edition) {
      return edition && edition->public_key == keys[index];
    };
    if (!is_under_it(held.whole) && !is_under_it(held.loading)) continue;
    for (const auto& [mark, signal] : delivery.rows[index]) copy.unwritten[id_of(keys[index])][mark] = signal;
  }
  held.position = delivery.position;
  held.heard = context_.time.wall();

  if (!held.loading || delivery.is_behind) return is_reshaped;
  held.from = delivery.more_from.value_or(0);
  if (delivery.more_from) return is_reshaped;
  drop(copy, held.whole);
  held.whole = std::exchange(held.loading, std::nullopt);
  return true;
}

void Copies::take(const Link& link, const Delivery& delivery) {
  const auto found = copies_.find(link.member);
  if (found == copies_.end() || found->second.link != link.id || delivery.id == 0 ||
      found->second.fetch != delivery.id)
    return;
  Copy& copy = found->second;
  copy.fetch = 0;
  copy.offer = delivery.offer;
  copy.pace.count(delivery, context_.now());
  if (!delivery.offer.keys.empty()) {
    const bool is_reshaped = absorb(copy, delivery);
    if (is_reshaped) copy.pace.count(commit_cost, context_.now());
    const auto is_large = [](const auto& entry) { return entry.second.size() >= Delivery::usual_rows; };
    try {
      if (is_reshaped || std::ranges::any_of(copy.unwritten, is_large)) write(link.member, copy);
    } catch (const Error&) {
      return;  // The replica keeps the failure for `status`.
    }
    if (!delivery.is_behind) copy.current_at = copy.fetched_at;
  }
  fetch(copy);
}

std::optional<Why> Copies::obstacle(MemberId lender) const {
  if (!links_.reaches(lender)) return Why::unreachable;
  const auto found = copies_.find(lender);
  if (found == copies_.end()) return Why::catching_up;
  const Copy& copy = found->second;
  if (copy.offer.refusal) return copy.offer.refusal;
  if (!copy.held.whole || !copy.current_at) return Why::catching_up;
  return context_.now() - *copy.current_at > freshness ? std::optional{Why::timeout} : std::nullopt;
}

Duration Copies::time_obstructed(MemberId lender) const {
  const auto found = copies_.find(lender);
  return found == copies_.end() ? 0s : context_.now() - found->second.usable_at;
}

bool Copies::gives(MemberId lender) const {
  const auto found = copies_.find(lender);
  return found != copies_.end() && (found->second.held.whole || found->second.held.loading);
}

const Edition* Copies::edition(MemberId lender) const {
  const auto found = copies_.find(lender);
  return found != copies_.end() && found->second.held.whole ? &*found->second.held.whole : nullptr;
}

Signal Copies::find(Snapshot& store, MemberId lender, Mark guarded) const {
  const Copy& copy = copies_.at(lender);
  const Edition& whole = copy.held.whole.value();
  if (const auto rows = copy.unwritten.find(whole.id()); rows != copy.unwritten.end()) {
    if (const auto row = rows->second.find(guarded); row != rows->second.end()) return row->second;
  }
  return whole.find(store, guarded);
}

}  // namespace soden::signals
