#include "simulations/engine/network.hpp"

namespace soden::sim {
namespace {

constexpr std::size_t packet_payload = 1448;
/// A length prefix and a TLS record for each frame; IP and TCP headers for each packet.
constexpr std::size_t frame_overhead = 4 + 22;
constexpr std::size_t packet_overhead = 52;
constexpr Duration retransmission_timeout = 200ms;
constexpr Duration dial_timeout = 5s;

constexpr LinkId far_end(LinkId link) { return link ^ 1; }

}  // namespace

bool Network::passes(std::size_t from, std::size_t to) const {
  return std::ranges::none_of(cuts_, [&](const auto& entry) {
    const Cut& barrier = entry.second;
    const bool leaves = barrier.sites.contains(from);
    return leaves != barrier.sites.contains(to) && (leaves || !barrier.one_way);
  });
}

bool Network::may_connect(std::size_t one, std::size_t other) const {
  const auto [low, high] = std::minmax(one, other);
  // A newcomer has no place in a ring or a line, and may reach anyone.
  if (topology_ == Topology::open || topology_ == Topology::star || high >= sites_) return true;
  return high - low == 1 || (topology_ == Topology::ring && high - low == sites_ - 1);
}

void Network::dial(Endpoint& from, const PublicKey& key, const std::string& address) {
  // A round trip for TCP and one for TLS.
  scheduler_.after(4 * model_.latency + dice_.up_to(Instant{model_.jitter}),
                   [this, &from, key, address, boot = boots_[&from]] {
                     if (boots_[&from] == boot) connect(from, key, address);
                   });
}

void Network::connect(Endpoint& from, const PublicKey& key, const std::string& address) {
  const auto fail = [&](Duration delay, const char* reason) {
    scheduler_.after(delay, [this, &from, key, reason, boot = boots_[&from]] {
      if (boots_[&from] == boot) from.notify([&](WireEvents& events) { events.on_dial_failed(key, reason); });
    });
  };
  const auto listener = listeners_.find(address);
  if (listener == listeners_.end()) return fail(0s, "no such host");
  Endpoint& to = *listener->second;
  if (!passes(from.site(), to.site()) || !passes(to.site(), from.site()))
    return fail(dial_timeout, "timed out");
  if (!to.is_up() || !may_connect(from.site(), to.site())) return fail(0s, "connection refused");
  if (to.key() != key) return fail(0s, "it has another key");

  const LinkId link = std::exchange(next_link_, next_link_ + 2);
  ends_[link].owner = &from;
  ends_[far_end(link)].owner = &to;
  from.notify([&](WireEvents& events) { events.on_open(link, key, true); });
  if (!ends_.contains(link)) return;
  to.notify([&](WireEvents& events) { events.on_open(far_end(link), from.key(), false); });
}

void Network::send(LinkId link, Frame frame) {
  const auto end = ends_.find(link);
  if (end == ends_.end() || !end->second.open) return;
  if (frame->size() > max_frame_bytes || end->second.queued_bytes + frame->size() > max_queued_bytes) {
    scheduler_.after(0s, [this, link] { sever(link); });
    return;
  }
  transmit(link, std::move(frame));
}

void Network::transmit(LinkId link, Frame frame) {
  End& end = ends_.at(link);
  const std::size_t size = frame ? frame->size() : 0;
  const std::size_t packets = (size + frame_overhead + packet_payload - 1) / packet_payload;
  const std::size_t wire_bytes = size + frame_overhead + packets * packet_overhead;
  end.owner->bytes_sent += wire_bytes;
  end.queued_bytes += size;

  const Instant starts = std::max(scheduler_.now(), end.line_free_at);
  end.line_free_at =
      starts +
      Instant{static_cast<Instant::rep>(1e6 * static_cast<double>(wire_bytes) / model_.bytes_per_second)};
  Instant worst_repair{};
  for (std::size_t packet = 0; packet < packets && model_.loss > 0; ++packet) {
    Instant repair{};
    while (repair < 60s && dice_.chance(model_.loss))
      repair = 2 * repair + retransmission_timeout + 2 * model_.latency;
    worst_repair = std::max(worst_repair, repair);
  }
  Instant arrives = end.line_free_at + model_.latency + dice_.up_to(Instant{model_.jitter}) + worst_repair;
  if (!end.outbound.empty()) arrives = std::max(arrives, end.outbound.back().arrives);
  end.outbound.push_back({arrives, std::move(frame)});
  scheduler_.at(arrives, [this, link] { deliver(link); });

  for (Instant part = starts + model_.latency + 500ms; part < end.line_free_at + model_.latency;
       part += 500ms) {
    scheduler_.at(part, [this, link] {
      const auto sender = ends_.find(link);
      if (sender == ends_.end()) return;
      const End& receiver = ends_.at(far_end(link));
      if (!receiver.open || scheduler_.now() < sender->second.frozen_until ||
          !passes(sender->second.owner->site(), receiver.owner->site())) {
        return;
      }
      receiver.owner->notify([&](WireEvents& events) { events.on_progress(far_end(link)); });
    });
  }
}

void Network::deliver(LinkId link) {
  for (auto found = ends_.find(link); found != ends_.end(); found = ends_.find(link)) {
    End& sender = found->second;
    const End& receiver = ends_.at(far_end(link));
    const Instant now = scheduler_.now();
    if (sender.outbound.empty() || sender.outbound.front().arrives > now || now < sender.frozen_until ||
        !passes(sender.owner->site(), receiver.owner->site())) {
      return;
    }
    const Frame frame = std::move(sender.outbound.front().frame);
    sender.outbound.pop_front();
    if (!frame) return sever(far_end(link));
    sender.queued_bytes -= frame->size();
    if (!receiver.open) continue;
    receiver.owner->bytes_received +=
        frame->size() + frame_overhead + (frame->size() / packet_payload + 1) * packet_overhead;
    receiver.owner->receive(far_end(link), frame);
  }
}

void Network::close(LinkId link) {
  const auto end = ends_.find(link);
  if (end == ends_.end() || !std::exchange(end->second.open, false)) return;
  transmit(link, nullptr);
  forget_if_closed(link);
}

void Network::sever(LinkId link) {
  const auto end = ends_.find(link);
  if (end == ends_.end() || !end->second.open) return;
  Endpoint& owner = *end->second.owner;
  close(link);
  owner.notify([&](WireEvents& events) { events.on_close(link); });
}

void Network::forget_if_closed(LinkId link) {
  if (ends_.at(link).open || ends_.at(far_end(link)).open) return;
  ends_.erase(link);
  ends_.erase(far_end(link));
}

std::vector<LinkId> Network::links_of(const Endpoint& endpoint) const {
  std::vector<LinkId> links;
  for (const auto& [link, end] : ends_) {
    if (end.owner == &endpoint && end.open) links.push_back(link);
  }
  return links;
}

void Network::unplug(const Endpoint& endpoint, bool tell_peers) {
  ++boots_[&endpoint];
  for (const LinkId link : links_of(endpoint)) {
    End& end = ends_.at(link);
    // What was sent last may still have been in the machine's buffers.
    end.outbound.resize(dice_.below(end.outbound.size() + 1));
    if (tell_peers) {
      close(link);
    } else {
      end.open = false;
      forget_if_closed(link);
    }
  }
}

void Network::reset_links_of(const Endpoint& endpoint) {
  for (const LinkId link : links_of(endpoint)) {
    if (!ends_.contains(link)) continue;
    ends_.at(link).outbound.clear();
    sever(link);
  }
}

void Network::stall_links_of(const Endpoint& endpoint, Duration longest) {
  for (const LinkId link : links_of(endpoint)) {
    const Instant thaw = scheduler_.now() + dice_.up_to(longest);
    for (const LinkId end : {link, far_end(link)}) {
      ends_.at(end).frozen_until = thaw;
      scheduler_.at(thaw, [this, end] { deliver(end); });
    }
  }
}

Network::CutId Network::cut(std::set<std::size_t> sites, bool one_way) {
  cuts_[next_cut_] = {std::move(sites), one_way};
  return next_cut_++;
}

void Network::mend(CutId cut) {
  if (cuts_.erase(cut) > 0) deliver_all_soon();
}

void Network::mend_all() {
  cuts_.clear();
  for (auto& [link, end] : ends_) end.frozen_until = {};
  deliver_all_soon();
}

void Network::deliver_all_soon() {
  // Each connection retransmits when its own timer says, so they come back in no fixed order.
  for (const auto& [link, end] : ends_) {
    if (!end.outbound.empty()) scheduler_.after(dice_.up_to(500ms), [this, id = link] { deliver(id); });
  }
}

}  // namespace soden::sim
