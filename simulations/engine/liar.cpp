#include "simulations/engine/liar.hpp"

#include "daemon/guard/asks.hpp"

namespace soden::sim {

Frame Liar::operator()(LinkId link, const Frame& frame) {
  Message message = decode_message(*frame);
  if (kind_ == Fault::Kind::withhold) return withhold(std::move(message));
  if (kind_ == Fault::Kind::miskey) return miskey(std::move(message));

  auto* push = std::get_if<message::Push>(&message);
  auto* reply = std::get_if<message::Updates>(&message);
  if (kind_ == Fault::Kind::replay) {
    if (push != nullptr || reply != nullptr || std::holds_alternative<message::Notes>(message) ||
        std::holds_alternative<message::Repeat>(message))
      replay(link, frame);
    return frame;
  }
  if (push == nullptr && (reply == nullptr || reply->updates.empty())) return frame;
  Holding& holding = push != nullptr ? push->holding : reply->holding;
  Bytes& update = push != nullptr ? push->update : reply->updates.back();
  const bool own = holding.lender == host_.core().gossip().context().self;
  if (kind_ == Fault::Kind::forge && !own) {
    forge(holding.lender, update);
  } else if (kind_ == Fault::Kind::equivocate && own && dice_.chance(0.5)) {
    const Update rival = rival_of(holding.lender, update);
    if (rival.header().seq == holding.head.seq) holding.head = rival.head();
    update = rival.encoded();
  }
  return Context::frame_of(message);
}

Frame Liar::withhold(Message message) {
  const MemberId self = host_.core().gossip().context().self;
  if (auto* push = std::get_if<message::Push>(&message); push != nullptr && push->holding.lender != self) {
    return Context::frame_of(message::Announce{push->holding, false});
  }
  if (auto* reply = std::get_if<message::Updates>(&message);
      reply != nullptr && reply->holding.lender != self) {
    if (dice_.chance(0.5)) return nullptr;
    reply->updates.clear();
  }
  if (auto* repeat = std::get_if<message::Repeat>(&message); repeat != nullptr && repeat->author != self)
    return nullptr;
  if (auto* notes = std::get_if<message::Notes>(&message)) {
    std::erase_if(notes->notes, [&](const Bytes& encoded) {
      const auto note = Note::verify(encoded, host_.core().replica().roster());
      return !note || note->key.author != self;
    });
  }
  return Context::frame_of(message);
}

Frame Liar::miskey(Message message) {
  auto* direct = std::get_if<message::Direct>(&message);
  std::optional<Word> word = direct != nullptr ? decode_word(direct->content) : std::nullopt;
  if (auto* answer = word ? std::get_if<Answer>(&*word) : nullptr) {
    const voprf::ServerKey other{host_.setup.identity.seed(), bytes_of("another key")};
    for (voprf::Evaluation& evaluation : answer->evaluations)
      evaluation = other.blind_evaluate(evaluation.elements, voprf::random_scalar(random_)).value();
    direct->content = encode_word(*answer);
  }
  return Context::frame_of(message);
}

void Liar::replay(LinkId link, const Frame& frame) {
  remembered_.push_back(frame);
  if (dice_.chance(0.5)) host_.inject(link, dice_.pick(remembered_));
}

void Liar::forge(MemberId lender, Bytes& update) {
  if (dice_.chance(0.5)) {
    update[dice_.below(update.size())] ^= static_cast<std::uint8_t>(1 << dice_.below(8));
  } else {
    update = rival_of(lender, update).encoded();
  }
}

Update Liar::rival_of(MemberId lender, const Bytes& update) {
  const Replica& replica = host_.core().replica();
  const Roster& roster = replica.roster();
  const UpdateHeader header = Update::verify(update, *roster.find(lender), roster).header();
  Change change;
  replica.store().read()->scan(table::listings(lender), 0, last_mark, [&](Mark mark, ByteView) {
    change.withdrawn.push_back(mark);
    return change.withdrawn.size() < 100;
  });
  return Update::seal(header, change.encode(), roster.consortium(),
                      *replica.keyring().data_key(header.key_version), host_.setup.identity, random_);
}

}  // namespace soden::sim
