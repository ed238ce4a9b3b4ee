#include "net/gossip/note_board.hpp"

#include <algorithm>
#include <utility>

#include "keys/error.hpp"

namespace soden {
namespace {

constexpr Duration want_patience = 2s;
/// A member's budget of notes. A long note counts as one for each 4 kB.
constexpr double notes_per_second = 100;
constexpr Duration note_burst = 20s;
constexpr std::size_t note_bytes_per_frame = 1 << 20;

bool is_known(Topic topic) { return topic >= Topic::heartbeat && topic <= Topic::post; }

}  // namespace

NoteBoard::NoteBoard(Context& context, Repeats& repeats) : context_{context}, repeats_{repeats} {
  for (Note& note : context_.ledger.saved_notes()) pin(std::move(note));
}

std::set<LinkId> NoteBoard::pass_to_repeats(const Note& note, std::optional<LinkId> from) {
  std::set<LinkId> served;
  if (from) served.insert(*from);
  if (note.key.topic != Topic::heartbeat) return served;
  const Note* held = find(note.key);
  const bool repeats = held != nullptr && held->content == note.content;
  repeats_.on_heartbeat(note, repeats, from);
  for (const LinkId link : links_) {
    if (repeats && repeats_.serves(link)) served.insert(link);
  }
  return served;
}

void NoteBoard::pin(Note note) {
  const NoteKey key = note.key;
  notes_.insert_or_assign(key, Pinned{std::move(note), context_.roster().find(key.author)->key()});
}

const Note* NoteBoard::find(NoteKey key) const {
  const auto found = notes_.find(key);
  return found == notes_.end() ? nullptr : &found->second.note;
}

std::vector<NoteStamp> NoteBoard::stamps() const {
  std::vector<NoteStamp> all;
  all.reserve(notes_.size());
  for (const auto& [key, pinned] : notes_) all.push_back({key, pinned.note.version});
  return all;
}

bool NoteBoard::awaits_any(Topic topic) const {
  return std::ranges::any_of(wants_, [&](const auto& want) { return want.first.topic == topic; });
}

bool NoteBoard::is_future(const NoteStamp& stamp) const {
  return stamp.key.topic == Topic::heartbeat &&
         std::cmp_greater(stamp.version, milliseconds_of(context_.time.wall() + clock_tolerance));
}

bool NoteBoard::is_news(const NoteStamp& stamp) const {
  const Note* held = find(stamp.key);
  // The one held is in the future if this node's own clock has since been set back.
  return is_known(stamp.key.topic) && !is_future(stamp) &&
         context_.roster().find(stamp.key.author) != nullptr &&
         (held == nullptr || stamp.version > held->version || is_future({stamp.key, held->version}));
}

void NoteBoard::publish(Topic topic, Bytes content) {
  const NoteKey key{context_.self, topic};
  std::uint64_t version = milliseconds_of(context_.time.wall());
  const Note* held = find(key);
  const std::uint64_t above_held = held == nullptr || is_future({key, held->version}) ? 0 : held->version + 1;
  if (topic == Topic::heartbeat) {
    version = std::max(version, above_held);
  } else {
    // The time puts a restored node's notes above those that it has forgotten. The random part keeps two
    // copies of a node from giving different notes one version, which would never be reconciled.
    version = std::max(version << 16, above_held) + context_.random.below(1 << 16);
  }
  Note note = Note::sign(key, version, std::move(content), context_.roster().consortium(), context_.identity);
  if (topic != Topic::heartbeat) context_.ledger.save(note);
  const Frame frame = Context::frame_of(message::Notes{{note.encoded}});
  const std::set<LinkId> served = pass_to_repeats(note, std::nullopt);
  for (const LinkId link : links_) {
    if (!served.contains(link)) context_.wire.send(link, frame);
  }
  pin(std::move(note));
}

void NoteBoard::on_gone(LinkId link) {
  links_.erase(link);
  for (auto& [key, want] : wants_) {
    if (want.offerers.front() == link) want.deadline = context_.now();
  }
}

void NoteBoard::on_new_roster() {
  const Roster& roster = context_.roster();
  std::erase_if(notes_, [&](const auto& entry) { return roster.find(entry.second.signer) == nullptr; });
}

void NoteBoard::receive_offer(LinkId link, const std::vector<NoteStamp>& stamps) {
  message::NoteRequest request;
  for (const NoteStamp& stamp : stamps) {
    if (!is_news(stamp)) {
      const auto unoffered = unoffered_.find(stamp.key);
      const Note* held = find(stamp.key);
      if (unoffered != unoffered_.end() && held != nullptr && stamp.version >= held->version) {
        unoffered->second.insert(link);
      }
      continue;
    }
    Want& want = wants_[stamp.key];
    want.version = std::max(want.version, stamp.version);
    if (want.offerers.empty()) {
      request.stamps.push_back(stamp);
      want.deadline = context_.now() + want_patience;
    }
    // Twice at most: the link that was asked may since have got a newer one.
    if (std::ranges::count(want.offerers, link) < 2) want.offerers.push_back(link);
  }
  if (!request.stamps.empty()) context_.send(link, request);
}

void NoteBoard::receive_request(LinkId link, const std::vector<NoteStamp>& stamps) {
  message::Notes reply;
  std::size_t bytes = 0;
  for (const NoteStamp& stamp : stamps) {
    const Note* note = find(stamp.key);
    if (note == nullptr) continue;
    reply.notes.push_back(note->encoded);
    bytes += note->encoded.size();
    // The rest are asked for again after the next summary.
    if (bytes >= note_bytes_per_frame) break;
  }
  if (!reply.notes.empty()) context_.send(link, reply);
}

const Note* NoteBoard::receive_note(LinkId link, ByteView encoded) {
  auto note = Note::verify(encoded, context_.roster());
  if (!note || !is_news({note->key, note->version})) return nullptr;
  const NoteKey key = note->key;
  const Duration now = context_.now();
  TokenBucket& budget = budgets_[key.author];
  if (budget.is_empty(now, note_burst)) return nullptr;
  budget.spend(1 + static_cast<double>(encoded.size()) / 4096, notes_per_second, now);

  try {
    if (key.topic != Topic::heartbeat) context_.ledger.save(*note);
  } catch (const Error&) {
    // On a full disk it still serves from memory, and peers offer it again after a restart.
  }
  if (const auto want = wants_.find(key); want != wants_.end()) {
    if (want->second.version <= note->version) {
      wants_.erase(want);
    } else {
      want->second.deadline = now;  // A newer one was offered meanwhile.
    }
  }
  unoffered_[key] = pass_to_repeats(*note, link);
  flush_at_ =
      std::min(flush_at_, now + (key.topic == Topic::heartbeat ? context_.heartbeat_interval() / 50 : 5ms));
  pin(std::move(*note));
  return find(key);
}

const Note* NoteBoard::receive_repeat(LinkId link, const message::Repeat& repeat) {
  const NoteStamp stamp{{repeat.author, Topic::heartbeat}, repeat.version};
  const Note* held = is_news(stamp) ? find(stamp.key) : nullptr;
  const Note* note =
      held != nullptr ? receive_note(link, held->reissued(repeat.version, repeat.signature)) : nullptr;
  if (note == nullptr) receive_offer(link, {stamp});
  return note;
}

void NoteBoard::tick() {
  if (context_.now() >= flush_at_) flush();
  retry_wants();
}

void NoteBoard::flush() {
  for (const LinkId link : links_) {
    message::NoteOffer offer;
    for (const auto& [key, holders] : unoffered_) {
      const Note* note = find(key);
      if (note != nullptr && !holders.contains(link)) offer.stamps.push_back({key, note->version});
    }
    if (!offer.stamps.empty()) context_.send(link, offer);
  }
  unoffered_.clear();
  flush_at_ = never;
}

void NoteBoard::retry_wants() {
  std::map<LinkId, message::NoteRequest> requests;
  for (auto entry = wants_.begin(); entry != wants_.end();) {
    auto& [key, want] = *entry;
    if (context_.now() >= want.deadline) {
      want.offerers.pop_front();
      std::erase_if(want.offerers, [&](LinkId link) { return !links_.contains(link); });
      if (want.offerers.empty() || !is_news({key, want.version})) {
        entry = wants_.erase(entry);
        continue;
      }
      want.deadline = context_.now() + want_patience;
      requests[want.offerers.front()].stamps.push_back({key, want.version});
    }
    ++entry;
  }
  for (const auto& [link, request] : requests) context_.send(link, request);
}

}  // namespace soden
