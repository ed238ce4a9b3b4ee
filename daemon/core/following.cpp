#include "daemon/core/following.hpp"

#include "daemon/core/token_codec.hpp"
#include "daemon/replica/guarding.hpp"
#include "daemon/replica/listing.hpp"
#include "daemon/risk/records.hpp"
#include "net/gossip/messages.hpp"

namespace soden::following {
namespace {

void write_feed(schema::FeedState::Builder out, const FeedState& feed) {
  out.setLender(feed.lender);
  codec::write(out.initHead(), feed.head);
  if (feed.age) out.setAge(feed.age->count());
  out.setMuted(feed.muted);
  out.setRestart(feed.restart);
  out.setLacking(feed.lacking);
  codec::write_blobs(out.initUpdates(codec::count(feed.updates)), feed.updates);
}

/// Bounded, so that no time that is reckoned from it overflows.
Duration read_span(std::int64_t milliseconds) {
  return std::clamp<Duration>(Duration{milliseconds}, Duration{0}, std::chrono::years{100});
}

FeedState read_feed(schema::FeedState::Reader in) {
  return {in.getLender(),
          codec::read(in.getHead()),
          in.getAge() < 0 ? std::nullopt : std::optional{read_span(in.getAge())},
          in.getMuted(),
          in.getRestart(),
          codec::read_each(in.getUpdates(), max_updates_per_reply, codec::bytes),
          in.getLacking()};
}

void write_request(schema::Request::Builder out, const Request& request) {
  out.setId(request.id);
  out.setBackground(request.is_background);
  codec::write_each(out.initWants(codec::count(request.wants)), request.wants,
                    [](auto one, const Want& want) {
                      one.setLender(want.lender);
                      one.setMarks({want.marks.data(), want.marks.size()});
                    });
}

Request read_request(schema::Request::Reader in) {
  std::size_t room = Request::max_marks;
  return {
      in.getId(), in.getBackground(), codec::read_each(in.getWants(), max_members, [&](auto one) {
        Want want{one.getLender(), codec::read_each(one.getMarks(), room, [](Mark mark) { return mark; })};
        room -= want.marks.size();
        return want;
      })};
}

void write_reply(schema::Reply::Builder out, const Reply& reply) {
  out.setId(reply.id);
  codec::write_each(out.initMarks(codec::count(reply.marks)), reply.marks,
                    [](auto one, const Reply::Obtained& mark) {
                      one.setKey(mark.key);
                      one.setOpen(mark.open);
                      one.setGuarded(mark.guarded);
                    });
  codec::write_each(out.initOutcomes(codec::count(reply.outcomes)), reply.outcomes,
                    [](auto one, const Reply::Outcome& outcome) {
                      one.setLender(outcome.lender);
                      one.setSpent(outcome.spent);
                      if (outcome.failure) one.setFailure(static_cast<std::uint8_t>(*outcome.failure));
                    });
}

Reply read_reply(schema::Reply::Reader in) {
  return {in.getId(),
          codec::read_each(in.getMarks(), Request::max_marks * Guarding::max_keys,
                           [](auto one) {
                             codec::require(one.getKey() != 0, "a guarded mark is under no key");
                             return Reply::Obtained{one.getKey(), one.getOpen(), one.getGuarded()};
                           }),
          codec::read_each(in.getOutcomes(), max_members, [](auto one) {
            return Reply::Outcome{
                one.getLender(), one.getSpent(),
                one.getFailure() == 0 ? std::nullopt : std::optional{why_numbered(one.getFailure())}};
          })};
}

}  // namespace

Bytes Poll::encode() const {
  return codec::encode<schema::Poll>([&](auto out) {
    out.setFormat(format);
    if (request) return write_request(out.initRequest(), *request);
    if (signal_request) return out.setSignalRequest(codec::blob(signal_request->encode()));
    out.setRosterSize(roster_size);
    codec::write_each(out.initFeeds(codec::count(feeds)), feeds, write_feed);
    out.setBriefing(codec::blob(briefing));
  });
}

Poll Poll::decode(ByteView frame) {
  return codec::decode<schema::Poll>(frame, [](auto in) {
    codec::require_format(in.getFormat(), format, "a follower's poll");
    if (in.hasRequest()) return Poll{.request = read_request(in.getRequest())};
    if (in.hasSignalRequest())
      return Poll{.signal_request = signals::Request::decode(codec::view(in.getSignalRequest()))};
    return Poll{in.getRosterSize(), codec::read_each(in.getFeeds(), max_members, read_feed),
                codec::fixed<Hash>(in.getBriefing())};
  });
}

Bytes Supply::encode() const {
  return codec::encode<schema::Supply>([&](auto out) {
    out.setFormat(format);
    if (reply) return write_reply(out.initReply(), *reply);
    if (signal_reply) return out.setSignalReply(codec::blob(signal_reply->encode()));
    out.setRelays(relays);
    out.setRevoked(revoked);
    out.setInformed(informed);
    out.setCaughtUp(informed && std::ranges::none_of(feeds, [](const FeedState& feed) {
                      return feed.lacking && !feed.muted;
                    }));
    out.setSilence(silence.count());
    codec::write_blobs(out.initVersions(codec::count(versions)), versions);
    out.setKeyVersion(key_version);
    out.setSealedKey(codec::blob(sealed_key));
    out.setBriefing(codec::blob(briefing));
    codec::write_each(out.initFeeds(codec::count(feeds)), feeds, write_feed);
  });
}

Supply Supply::decode(ByteView frame) {
  return codec::decode<schema::Supply>(frame, [&](auto in) {
    codec::require_format(in.getFormat(), format, "a follower's supply");
    if (in.hasReply()) return Supply{.reply = read_reply(in.getReply())};
    if (in.hasSignalReply())
      return Supply{.signal_reply = signals::Reply::decode(codec::view(in.getSignalReply()))};
    return Supply{in.getRevoked(),
                  in.getCaughtUp() || in.getInformed(),
                  read_span(in.getSilence()),
                  codec::read_each(in.getVersions(), frame.size(), codec::bytes),
                  in.getKeyVersion(),
                  codec::bytes(in.getSealedKey()),
                  codec::bytes(in.getBriefing()),
                  codec::read_each(in.getFeeds(), max_members, read_feed),
                  in.getRelays()};
  });
}

Bytes Briefing::encode() const {
  return codec::encode<schema::Briefing>([&](auto out) {
    out.setPolicy(policy);
    out.setModel(codec::blob(model));
    std::vector<Token> plain;
    std::vector<Token> finer;
    for (const auto& [hash, token] : tokens)
      (plain_scope_of(token) != Scope::none ? plain : finer).push_back(token);
    codec::write_each(out.initTokens(codec::count(plain)), plain, write_token);
    codec::write_each(out.initFinerTokens(codec::count(finer)), finer, write_token);
    codec::write_each(out.initAllowances(codec::count(allowances)), allowances,
                      [](auto one, const risk::Allowance& allowance) {
                        one.setMark(allowance.subject.mark);
                        one.setKind(static_cast<std::uint8_t>(allowance.subject.kind));
                        one.setExpires(number_of(allowance.expires));
                      });
    codec::write_each(out.initSurges(codec::count(surges)), surges, [](auto one, const risk::Surge& surge) {
      one.setLender(surge.lender);
      one.setSince(milliseconds_of(surge.since));
      one.setBefore(surge.before);
    });
  });
}

Briefing Briefing::decode(ByteView bytes) {
  return codec::decode<schema::Briefing>(bytes, [&](auto in) {
    Briefing briefing{codec::text(in.getPolicy()), codec::bytes(in.getModel())};
    for (const auto some : {in.getTokens(), in.getFinerTokens()}) {
      for (const Token& token : codec::read_each(some, bytes.size(), read_token))
        briefing.tokens[token.hash] = token;
    }
    briefing.allowances = codec::read_each(in.getAllowances(), bytes.size(), [](auto one) {
      return risk::Allowance{.subject = {one.getMark(), risk::kind_numbered(one.getKind())},
                             .expires = day_numbered(one.getExpires())};
    });
    briefing.surges = codec::read_each(in.getSurges(), max_members, [](auto one) {
      codec::require(one.getLender() <= max_member_id, "a surge is of no lender");
      return risk::Surge{one.getLender(), WallTime{read_span(one.getSince())}, one.getBefore()};
    });
    return briefing;
  });
}

}  // namespace soden::following
