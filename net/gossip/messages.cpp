#include "net/gossip/messages.hpp"

#include <algorithm>
#include <functional>

#include "keys/capnp.hpp"
#include "net/gossip/messages.capnp.h"

namespace soden {
namespace {

using Out = schema::Message::Builder;

/// Room for a few more topics than this release knows.
constexpr std::size_t max_stamps = 16 * max_members;

WallTime read_time(std::int64_t milliseconds) {
  codec::require(milliseconds >= 0 && milliseconds < std::int64_t{1} << 48, "a time is out of range");
  return WallTime{Duration{milliseconds}};
}

void write_holding(schema::Holding::Builder out, const Holding& holding) {
  out.setLender(holding.lender);
  codec::write(out.initHead(), holding.head);
  out.setBase(holding.base);
  out.setPartial(holding.partial);
  out.setRelayed(holding.relayed);
}

Holding read_holding(schema::Holding::Reader in) {
  return {in.getLender(), codec::read(in.getHead()), in.getBase(), in.getPartial(), in.getRelayed()};
}

void write_stamp(schema::NoteStamp::Builder out, const NoteStamp& stamp) {
  out.setAuthor(stamp.key.author);
  out.setTopic(static_cast<std::uint16_t>(stamp.key.topic));
  out.setVersion(stamp.version);
}

std::vector<NoteStamp> read_stamps(capnp::List<schema::NoteStamp>::Reader list) {
  return codec::read_each(list, max_stamps, [](schema::NoteStamp::Reader in) {
    return NoteStamp{{in.getAuthor(), Topic{in.getTopic()}}, in.getVersion()};
  });
}

void put(Out out, const message::Hello& hello) {
  auto body = out.initHello();
  body.setProtocol(hello.protocol);
  body.setConsortium(codec::blob(hello.consortium));
  body.setRosterSize(hello.roster_size);
  body.setRosterHash(codec::blob(hello.roster_hash));
  body.setIncarnation(hello.incarnation);
  body.setTime(milliseconds_of(hello.time));
  body.setTakesRepeats(hello.takes_repeats);
}

void put(Out out, message::Refusal refusal) { out.setRefusal(static_cast<std::uint16_t>(refusal)); }

void put(Out out, const message::Versions& versions) {
  auto body = out.initVersions();
  codec::write_blobs(body.initVersions(codec::count(versions.versions)), versions.versions);
  body.setFirst(versions.first);
  body.setRosterSize(versions.roster_size);
}

void put(Out out, message::MoreVersions) { out.setMoreVersions(); }
void put(Out out, message::Ping ping) { out.setPing(milliseconds_of(ping.time)); }

void put(Out out, const message::Summary& summary) {
  auto body = out.initSummary();
  codec::write_each(body.initHoldings(codec::count(summary.holdings)), summary.holdings, write_holding);
  codec::write_each(body.initNotes(codec::count(summary.notes)), summary.notes, write_stamp);
  body.setCaughtUp(summary.informed && summary.lacking.empty());
  body.setInformed(summary.informed);
  body.setLacking({summary.lacking.data(), summary.lacking.size()});
}

void put(Out out, const message::Announce& announce) {
  auto body = out.initAnnounce();
  write_holding(body.initHolding(), announce.holding);
  body.setOnTree(announce.on_tree);
}

void put(Out out, const message::Push& push) {
  auto body = out.initPush();
  write_holding(body.initHolding(), push.holding);
  body.setUpdate(codec::blob(push.update));
  body.setLabel(codec::blob(push.label.bits));
}

void put(Out out, const message::TreePlace& place) {
  auto body = out.initTreePlace();
  body.setRoot(place.root);
  body.setDepth(place.depth);
  body.setUnderYou(place.under_you);
}

void put(Out out, const message::Fetch& fetch) {
  auto body = out.initFetch();
  body.setLender(fetch.lender);
  body.setFrom(fetch.from);
  body.setGraft(fetch.graft);
  body.setRelayed(fetch.relayed);
}

void put(Out out, const message::Updates& updates) {
  auto body = out.initUpdates();
  write_holding(body.initHolding(), updates.holding);
  codec::write_blobs(body.initUpdates(codec::count(updates.updates)), updates.updates);
}

void put(Out out, const message::NoteOffer& offer) {
  codec::write_each(out.initNoteOffer(codec::count(offer.stamps)), offer.stamps, write_stamp);
}

void put(Out out, const message::NoteRequest& request) {
  codec::write_each(out.initNoteRequest(codec::count(request.stamps)), request.stamps, write_stamp);
}

void put(Out out, const message::Notes& notes) {
  codec::write_blobs(out.initNotes(codec::count(notes.notes)), notes.notes);
}

void put(Out out, const message::Direct& direct) { out.setDirect(codec::blob(direct.content)); }

void put(Out out, const message::Repeat& repeat) {
  auto body = out.initRepeat();
  body.setAuthor(repeat.author);
  body.setVersion(repeat.version);
  body.setSignature(codec::blob(repeat.signature));
}

void put(Out out, const message::Overdue& overdue) {
  codec::write_each(out.initOverdue(codec::count(overdue.stamps)), overdue.stamps, write_stamp);
}

void put(Out out, message::SameSummary) { out.setSameSummary(); }

void put(Out, message::Unknown) { throw std::logic_error{"an unknown message cannot be sent"}; }

Message read_message(schema::Message::Reader in) {
  switch (in.which()) {
    case schema::Message::HELLO: {
      const auto body = in.getHello();
      return message::Hello{body.getProtocol(),    codec::fixed<Hash>(body.getConsortium()),
                            body.getRosterSize(),  codec::fixed<Hash>(body.getRosterHash()),
                            body.getIncarnation(), read_time(body.getTime()),
                            body.getTakesRepeats()};
    }
    case schema::Message::REFUSAL:
      return message::Refusal{in.getRefusal()};
    case schema::Message::VERSIONS: {
      const auto body = in.getVersions();
      return message::Versions{codec::read_each(body.getVersions(), 4096, codec::bytes), body.getFirst(),
                               body.getRosterSize()};
    }
    case schema::Message::MORE_VERSIONS:
      return message::MoreVersions{};
    case schema::Message::PING:
      return message::Ping{read_time(in.getPing())};
    case schema::Message::SUMMARY: {
      const auto body = in.getSummary();
      return message::Summary{codec::read_each(body.getHoldings(), max_members, read_holding),
                              read_stamps(body.getNotes()), body.getCaughtUp() || body.getInformed(),
                              codec::read_each(body.getLacking(), max_members, std::identity{})};
    }
    case schema::Message::ANNOUNCE:
      return message::Announce{read_holding(in.getAnnounce().getHolding()), in.getAnnounce().getOnTree()};
    case schema::Message::PUSH: {
      const auto body = in.getPush();
      return message::Push{read_holding(body.getHolding()),
                           codec::bytes(body.getUpdate()),
                           {codec::fixed<decltype(TraceLabel::bits)>(body.getLabel())}};
    }
    case schema::Message::TREE_PLACE: {
      const auto body = in.getTreePlace();
      return message::TreePlace{body.getRoot(), body.getDepth(), body.getUnderYou()};
    }
    case schema::Message::FETCH: {
      const auto body = in.getFetch();
      return message::Fetch{body.getLender(), body.getFrom(), body.getGraft(), body.getRelayed()};
    }
    case schema::Message::UPDATES: {
      const auto body = in.getUpdates();
      return message::Updates{read_holding(body.getHolding()),
                              codec::read_each(body.getUpdates(), max_updates_per_reply, codec::bytes)};
    }
    case schema::Message::NOTE_OFFER:
      return message::NoteOffer{read_stamps(in.getNoteOffer())};
    case schema::Message::NOTE_REQUEST:
      return message::NoteRequest{read_stamps(in.getNoteRequest())};
    case schema::Message::NOTES:
      return message::Notes{codec::read_each(in.getNotes(), max_stamps, codec::bytes)};
    case schema::Message::DIRECT:
      return message::Direct{codec::bytes(in.getDirect())};
    case schema::Message::REPEAT: {
      const auto body = in.getRepeat();
      return message::Repeat{body.getAuthor(), body.getVersion(),
                             codec::fixed<Signature>(body.getSignature())};
    }
    case schema::Message::OVERDUE:
      return message::Overdue{read_stamps(in.getOverdue())};
    case schema::Message::SAME_SUMMARY:
      return message::SameSummary{};
  }
  return message::Unknown{};
}

bool extends_listings(const Bytes& motion) {
  try {
    return Motion::decode(motion).extends_listings();
  } catch (const Malformed&) {
    return false;
  }
}

std::pair<std::vector<Bytes>, std::vector<Bytes>> extensions_apart(const std::vector<Bytes>& motions) {
  std::pair<std::vector<Bytes>, std::vector<Bytes>> parts;
  for (const Bytes& motion : motions)
    (extends_listings(motion) ? parts.second : parts.first).push_back(motion);
  return parts;
}

}  // namespace

Bytes encode_message(const Message& message) {
  return codec::encode<schema::Message>(
      [&](Out out) { std::visit([&](const auto& one) { put(out, one); }, message); });
}

Message decode_message(ByteView frame) { return codec::decode<schema::Message>(frame, read_message); }

Bytes Heartbeat::encode() const {
  return codec::encode<schema::Heartbeat>([&](auto out) {
    out.setIncarnation(incarnation);
    codec::write(out.initHead(), head);
    out.setCaughtUp(caught_up);
    out.setWantsReceipts(wants_receipts);
    codec::write_each(out.initReceipts(codec::count(receipts)), receipts, [](auto one, const auto& receipt) {
      one.setLender(receipt.first);
      one.setTerm(receipt.second.term);
      one.setSeq(receipt.second.seq);
      one.setIncarnation(receipt.second.incarnation);
    });
  });
}

Heartbeat Heartbeat::decode(ByteView content) {
  return codec::decode<schema::Heartbeat>(content, [](auto in) {
    return Heartbeat{
        in.getIncarnation(), codec::read(in.getHead()), in.getCaughtUp(), in.getWantsReceipts(),
        codec::read_each(in.getReceipts(), max_members, [](auto one) {
          return std::pair{one.getLender(), Head{one.getTerm(), one.getSeq(), one.getIncarnation()}};
        })};
  });
}

Bytes Stance::encode() const {
  return codec::encode<schema::Stance>([&](auto out) {
    const auto [plain, extensions] = extensions_apart(proposed);
    codec::write_blobs(out.initProposed(codec::count(plain)), plain);
    if (!extensions.empty())
      codec::write_blobs(out.initProposedExtensions(codec::count(extensions)), extensions);
    codec::write_each(out.initApprovals(codec::count(approvals)), approvals,
                      [](auto one, const auto& approval) {
                        one.setMotion(codec::blob(approval.first));
                        one.setSignature(codec::blob(approval.second));
                      });
    out.setNumber(number);
    codec::write(out.initPromised(), promised);
    codec::write(out.initAccepted(), accepted);
    out.setAcceptedBody(codec::blob(accepted_body));
    out.setAcceptance(codec::blob(acceptance));
    out.setChallenge(challenge);
    codec::write_each(out.initEchoes(codec::count(echoes)), echoes, [](auto one, const auto& echo) {
      one.setMember(echo.first);
      one.setChallenge(echo.second);
    });
    if (refounding_body.empty()) return;
    out.setRefoundingBody(codec::blob(refounding_body));
    out.setRefoundingAcceptance(codec::blob(refounding_acceptance));
  });
}

Stance Stance::decode(ByteView content) {
  return codec::decode<schema::Stance>(content, [](auto in) {
    const auto signed_motions = codec::read_each(in.getApprovals(), max_approvals, [](auto one) {
      return std::pair{codec::fixed<Hash>(one.getMotion()), codec::fixed<Signature>(one.getSignature())};
    });
    const auto echoed = codec::read_each(in.getEchoes(), max_members, [](auto one) {
      return std::pair{one.getMember(), one.getChallenge()};
    });
    auto motions = codec::read_each(in.getProposed(), max_proposed, codec::bytes);
    std::ranges::move(
        codec::read_each(in.getProposedExtensions(), max_proposed - motions.size(), codec::bytes),
        std::back_inserter(motions));
    std::stable_partition(motions.begin(), motions.end(), std::not_fn(extends_listings));
    return Stance{.proposed = std::move(motions),
                  .approvals = {signed_motions.begin(), signed_motions.end()},
                  .number = in.getNumber(),
                  .promised = codec::read(in.getPromised()),
                  .accepted = codec::read(in.getAccepted()),
                  .accepted_body = codec::bytes(in.getAcceptedBody()),
                  .acceptance = codec::fixed<Signature>(in.getAcceptance()),
                  .challenge = in.getChallenge(),
                  .echoes = {echoed.begin(), echoed.end()},
                  .refounding_body = codec::bytes(in.getRefoundingBody()),
                  .refounding_acceptance = in.hasRefoundingAcceptance()
                                               ? codec::fixed<Signature>(in.getRefoundingAcceptance())
                                               : Signature{}};
  });
}

}  // namespace soden
