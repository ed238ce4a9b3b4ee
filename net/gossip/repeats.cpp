#include "net/gossip/repeats.hpp"

#include "keys/error.hpp"

namespace soden {
namespace {

/// A neighbour honours an `Overdue` for so many heartbeat intervals. It is sent again after half as many.
constexpr int intervals_wanted = 10;

}  // namespace

void Repeats::on_ready(LinkId link) {
  peers_[link] = {};
  for (auto& [id, author] : authors_) {
    if (author.is_overdue) author.overdue_at = context_.now();
  }
}

void Repeats::on_heartbeat(const Note& note, bool repeats, std::optional<LinkId> from) {
  const MemberId author = note.key.author;
  const Duration now = context_.now();
  // Heartbeats are sent at most one interval apart.
  authors_[author] = {note.version, now + context_.heartbeat_interval() * 9 / 8};
  if (!repeats) return;
  const Frame frame = Context::frame_of(message::Repeat{author, note.version, note.signature()});
  for (const auto& [link, peer] : peers_) {
    const auto wanted = peer.wants_until.find(author);
    if (link != from && (tree_.carries(link) || (wanted != peer.wants_until.end() && now < wanted->second)))
      context_.wire.send(link, frame);
  }
}

void Repeats::receive(LinkId link, const message::Overdue& overdue) {
  const auto peer = peers_.find(link);
  if (peer == peers_.end()) return;
  message::NoteOffer newer;
  for (const auto& [key, version] : overdue.stamps) {
    if (context_.roster().find(key.author) == nullptr) continue;
    peer->second.wants_until[key.author] = context_.now() + intervals_wanted * context_.heartbeat_interval();
    const auto held = authors_.find(key.author);
    if (held != authors_.end() && held->second.version != version)
      newer.stamps.push_back({{key.author, Topic::heartbeat}, held->second.version});
  }
  if (!newer.stamps.empty()) context_.send(link, newer);
}

void Repeats::tick() {
  message::Overdue overdue;
  for (const auto& [id, member] : context_.roster().members()) {
    if (id == context_.self) continue;
    Author& author = authors_[id];
    if (context_.now() < author.overdue_at) continue;
    overdue.stamps.push_back({{id, Topic::heartbeat}, author.version});
    author.overdue_at = context_.now() + intervals_wanted / 2 * context_.heartbeat_interval();
    author.is_overdue = true;
  }
  if (overdue.stamps.empty()) return;
  const Frame frame = Context::frame_of(overdue);
  for (const auto& [link, peer] : peers_) context_.wire.send(link, frame);
}

void Repeats::send_summary(LinkId link, const message::Summary& summary) {
  if (const auto peer = peers_.find(link); peer != peers_.end()) {
    message::Summary lasting = summary;
    std::erase_if(lasting.notes, [](const NoteStamp& stamp) { return stamp.key.topic == Topic::heartbeat; });
    Bytes encoded = encode_message(lasting);
    if (encoded == peer->second.summary_sent) return context_.send(link, message::SameSummary{});
    peer->second.summary_sent = std::move(encoded);
  }
  context_.send(link, summary);
}

void Repeats::remember(LinkId link, const message::Summary& summary) {
  if (const auto peer = peers_.find(link); peer != peers_.end()) peer->second.summary_received = summary;
}

message::Summary Repeats::last_summary(LinkId link) const {
  const auto peer = peers_.find(link);
  if (peer == peers_.end() || !peer->second.summary_received)
    throw Malformed{"it repeated a summary that it never sent"};
  return *peer->second.summary_received;
}

}  // namespace soden
