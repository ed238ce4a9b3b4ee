#include "simulations/engine/meter.hpp"

namespace soden::sim {

void Meter::on_write(const Host& writer, std::size_t listings, Duration at) {
  const MemberId lender = writer.core().gossip().context().self;
  const Replica& replica = writer.core().replica();
  const auto& members = replica.roster().members();
  tracked_[lender].push_back(
      {spreads_.size(), replica.feed(lender).head, scheduler_.now(), members.rbegin()->first});
  spreads_.push_back({at, writer.site(), listings, members.size() - 1});
}

void Meter::on_received(const Host& host, const Frame& frame) {
  Message message = decode_message(*frame);
  if (auto* push = std::get_if<message::Push>(&message)) {
    message = message::Updates{push->holding, {std::move(push->update)}};
  }
  const auto* bodies = std::get_if<message::Updates>(&message);
  if (bodies == nullptr || bodies->holding.lender == host.core().gossip().context().self) return;

  Arrivals& arrivals = by_site_[host.site()];
  for (const Bytes& update : bodies->updates) {
    ++arrivals.counts.updates_received;
    arrivals.counts.update_bytes_received += update.size();
    if (arrivals.seen.insert(std::hash<std::string_view>{}(text_of(update))).second) continue;
    ++arrivals.counts.duplicates;
    arrivals.counts.duplicate_bytes += update.size();
  }

  note_arrivals(host, bodies->holding.lender);
}

void Meter::on_start(const Host& host) {
  for (const auto& [lender, writes] : tracked_) note_arrivals(host, lender);
}

void Meter::note_arrivals(const Host& host, MemberId lender) {
  if (lender == host.core().gossip().context().self) return;
  Arrivals& arrivals = by_site_[host.site()];
  const Feed& feed = host.core().replica().feed(lender);
  const std::vector<Tracked>& writes = tracked_[lender];
  for (std::size_t& done = arrivals.done[lender]; !feed.partial && done < writes.size(); ++done) {
    const Tracked& write = writes[done];
    if (write.head.seq > feed.head.seq) break;
    Result::Spread& spread = spreads_[write.spread];
    // A newcomer was not in the audience of what came before it.
    if (feed.covers(write.head) && host.core().gossip().context().self <= write.newest_member) {
      spread.delays.push_back(std::chrono::duration<double, std::milli>{scheduler_.now() - write.at}.count());
    }
  }
}

void Meter::report(const Host& host, Result::Node& node) const {
  const auto found = by_site_.find(host.site());
  if (found == by_site_.end()) return;
  const Result::Node& counts = found->second.counts;
  node.updates_received = counts.updates_received;
  node.duplicates = counts.duplicates;
  node.update_bytes_received = counts.update_bytes_received;
  node.duplicate_bytes = counts.duplicate_bytes;
}

}  // namespace soden::sim
