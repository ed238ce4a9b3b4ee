#include "daemon/core/follower_server.hpp"

#include "daemon/core/ask_relay.hpp"
#include "daemon/core/following.capnp.h"
#include "daemon/risk/records.hpp"

namespace soden {
namespace {

/// With one more update or version of the largest size, a supply still fits a frame.
constexpr std::size_t supply_bytes = 512 << 10;

}  // namespace

FollowerServer::FollowerServer(Core& core, Recorder& recorder, const ConfigPublisher& config,
                               GuardedLists& guard, SignalExchange& exchange)
    : core_{core}, recorder_{recorder}, config_{config}, guard_{guard}, signals_{exchange} {
  core_.replica().store().read()->scan(table::followers, 0, last_key, [&](std::uint64_t, ByteView record) {
    entries_.insert(risk::read_record<schema::Follower>(record, [](auto in) {
      return std::pair{PublicKey{codec::fixed<Hash>(in.getKey())},
                       Entry{codec::text(in.getName()), in.getRevoked()}};
    }));
    return true;
  });
}

void FollowerServer::save(const PublicKey& key, const Entry& entry, const risk::Actor& actor) {
  recorder_.record({actor,
                    entry.revoked ? "follower_remove" : "follower_add",
                    {{"name", entry.name}, {"fingerprint", key.fingerprint()}}},
                   [&](Transaction& store) {
                     store.put(table::followers, boost::endian::load_little_u64(key.bytes.data()),
                               codec::encode<schema::Follower>([&](auto out) {
                                 out.setName(entry.name);
                                 out.setKey(codec::blob(key.bytes));
                                 out.setRevoked(entry.revoked);
                               }));
                   });
  entries_[key] = entry;
}

void FollowerServer::authorise(const Applicant& follower, const risk::Actor& actor) {
  if (auto refusal = core_.write_refusal()) throw std::move(*refusal);
  if (context().roster().history_of(follower.key) != nullptr || !follower.key.is_valid()) {
    throw Error{"invalid_card", phrase("card_of_member", "that is the card of a member"),
                "use the card of a node made with `soden init --follow`"};
  }
  std::size_t others = 0;
  for (const auto& [key, entry] : entries_) {
    if (entry.revoked || key == follower.key) continue;
    if (entry.name == follower.name) {
      throw Error{"already_exists", fmt::format("another follower is named {}", entry.name),
                  "remove that one first, or give this one another name"};
    }
    if (++others == max_followers)
      throw Error{"limit_exceeded", fmt::format("a node can have {} followers", max_followers), "remove one"};
  }
  save(follower.key, {follower.name}, actor);
}

void FollowerServer::revoke(const std::string& name, const risk::Actor& actor) {
  const auto found = std::ranges::find_if(
      entries_, [&](const auto& entry) { return entry.second.name == name && !entry.second.revoked; });
  if (found == entries_.end())
    throw Error{"unknown_follower", "no follower has that name", "see `soden follower list`"};
  save(found->first, {name, true}, actor);
}

std::vector<FollowerStatus> FollowerServer::status() const {
  std::vector<FollowerStatus> all;
  for (const auto& [key, entry] : entries_) {
    if (entry.revoked) continue;
    FollowerStatus& follower = all.emplace_back(FollowerStatus{entry.name, key.fingerprint()});
    for (const auto& [link, session] : links_) {
      follower.connected |= session.key == key;
      follower.current |= session.key == key && session.is_current;
    }
  }
  std::ranges::sort(all, {}, &FollowerStatus::name);
  return all;
}

bool FollowerServer::claim(LinkId link, const PublicKey& key) {
  if (!entries_.contains(key) || context().roster().find(key) != nullptr) return false;
  const auto earlier =
      std::ranges::find_if(links_, [&](const auto& entry) { return entry.second.key == key; });
  if (earlier != links_.end()) close(earlier->first);
  links_[link] = {key, context().now()};
  if (!entries_.at(key).revoked) context().wire.trust(link);
  return true;
}

void FollowerServer::close(LinkId link) {
  context().wire.close(link);
  links_.erase(link);
}

void FollowerServer::on_frame(LinkId link, ByteView frame) {
  Session& session = links_.at(link);
  session.heard_at = context().now();
  try {
    auto poll = following::Poll::decode(frame);
    if (poll.request) return relay(session, std::move(*poll.request));
    if (poll.signal_request) return relay(session, std::move(*poll.signal_request));
    session.poll = std::move(poll);
  } catch (const Malformed& problem) {
    context().log(
        fmt::format("closed the link to the follower {}: {}", entries_.at(session.key).name, problem.what()));
    close(link);
  }
}

void FollowerServer::relay(Session& session, following::Request request) {
  if (entries_.at(session.key).revoked) return;
  codec::require(session.inquiries.size() < following::Request::max_outstanding,
                 "it has too many requests outstanding");
  std::erase_if(request.wants,
                [&](const Want& want) { return context().roster().find(want.lender) == nullptr; });
  guard_.inquire(session.inquiries[request.id] =
                     std::make_shared<Inquiry>(std::move(request.wants), request.is_background));
}

void FollowerServer::relay(Session& session, signals::Request request) {
  if (entries_.at(session.key).revoked) return;
  codec::require(session.signal_inquiries.size() < signals::Request::max_outstanding,
                 "it has too many requests outstanding");
  signals_.inquire(session.signal_inquiries[request.id] = std::make_shared<signals::SignalInquiry>(
                       std::move(request.people), signals_.partners()));
}

void FollowerServer::send_replies(LinkId link, Session& session) const {
  std::erase_if(session.signal_inquiries, [&](const auto& entry) {
    if (!entry.second->is_done()) return false;
    const following::Supply supply{.signal_reply = signals::Reply{entry.first, entry.second->outcomes()}};
    context().wire.send(link, std::make_shared<const Bytes>(supply.encode()));
    return true;
  });
  std::erase_if(session.inquiries, [&](const auto& entry) {
    if (!entry.second->is_done()) return false;
    const following::Supply supply{.reply = reply_to(entry.first, *entry.second, core_.replica())};
    context().wire.send(link, std::make_shared<const Bytes>(supply.encode()));
    return true;
  });
}

void FollowerServer::update_briefing() {
  if (briefed_ == config_.current()) return;
  const auto config = config_.current();
  const auto store = core_.replica().store().read();
  following::Briefing briefing{config->policy.text,
                               copy_of(store->get(table::meta, table::model_key).value_or(ByteView{})),
                               config->tokens};
  if (config->keys) briefing.allowances = risk::allowlist::all(*store, *config->keys);
  briefing.surges = config->surges;
  briefing_ = briefing.encode();
  briefing_hash_ = hash_of(briefing_);
  briefed_ = config;
}

bool FollowerServer::add_roster(Session& session, following::Supply& supply) const {
  const Roster& roster = context().roster();
  std::uint32_t size = std::min(session.poll->roster_size, roster.size());
  for (std::size_t bytes = 0; size < roster.size() && bytes < supply_bytes; ++size) {
    bytes += supply.versions.emplace_back(roster.encoded(size)).size();
  }
  // Each data key opens those before it, so the newest is enough.
  while (size > 0 && core_.replica().keyring().data_key(size - 1) == nullptr) --size;
  if (size > 0 && session.key_sent != size - 1) {
    session.key_sent = supply.key_version = size - 1;
    supply.sealed_key = session.key.seal(*core_.replica().keyring().data_key(size - 1), context().random);
  }
  return !supply.versions.empty() || !supply.sealed_key.empty();
}

bool FollowerServer::add_feeds(const following::Poll& poll, following::Supply& supply) const {
  const Replica& replica = core_.replica();
  const WallTime now = context().time.wall();
  std::vector<std::pair<std::size_t, Head>> behind;
  for (const auto& [id, member] : replica.roster().members()) {
    const Feed& feed = replica.feed(id);
    following::FeedState& state = supply.feeds.emplace_back(following::FeedState{id, feed.head});
    const auto fresh_at = id == context().self && !replica.progress().catching_up
                              ? now
                              : core_.gossip().presence().fresh_at(id);
    if (fresh_at) state.age = std::max<Duration>(now - *fresh_at, 0s);
    state.muted = replica.local().is_muted(id);
    state.lacking = replica.progress().lacks(id);

    const auto held = std::ranges::find(poll.feeds, id, &following::FeedState::lender);
    const Head theirs = held != poll.feeds.end() ? held->head : Head{};
    // While this node is catching up, the follower may well hold more than it does.
    state.restart = !feed.covers(theirs) && supply.informed && !state.lacking;
    const bool is_wanted = held == poll.feeds.end() || !held->muted;
    if (state.restart || (is_wanted && feed.covers(theirs) && theirs != feed.head))
      behind.emplace_back(supply.feeds.size() - 1, state.restart ? Head{} : theirs);
  }
  if (behind.empty()) return false;

  // A different lender goes first each time, so that one's import holds up no other's listings.
  std::rotate(behind.begin(),
              behind.begin() + static_cast<std::ptrdiff_t>(context().random.below(behind.size())),
              behind.end());
  std::size_t bytes = 0;
  bool has_news = false;
  for (const auto& [index, theirs] : behind) {
    following::FeedState& state = supply.feeds[index];
    if (bytes < supply_bytes)
      state.updates = replica.updates(state.lender, state.head.term > theirs.term ? 0 : theirs.seq + 1,
                                      supply_bytes - bytes);
    for (const Bytes& update : state.updates) bytes += update.size();
    has_news |= state.restart || !state.updates.empty();
  }
  return has_news;
}

void FollowerServer::tend() {
  for (auto next = links_.begin(); next != links_.end();) {
    auto& [link, session] = *next++;
    following::Supply supply{.revoked = entries_.at(session.key).revoked,
                             .informed = core_.gossip().is_informed(),
                             .relays = true};
    if (supply.revoked) context().wire.send(link, std::make_shared<const Bytes>(supply.encode()));
    if (supply.revoked || context().now() - session.heard_at > following::silence_limit) {
      close(link);
      continue;
    }
    send_replies(link, session);
    if (!session.poll) continue;
    update_briefing();

    // Each of the three may fill most of a frame, and needs those before it.
    bool has_news = add_roster(session, supply);
    if (!has_news && session.poll->briefing != briefing_hash_) {
      supply.briefing = briefing_;
      has_news = true;
    }
    has_news = has_news || add_feeds(*session.poll, supply);
    const bool has_just_caught_up = !has_news && !session.is_current;
    session.is_current = !has_news;
    if (!has_news && !has_just_caught_up && context().now() - session.heard_at < following::longest_poll)
      continue;
    supply.silence = context().time.wall() - core_.gossip().last_heard();
    context().wire.send(link, std::make_shared<const Bytes>(supply.encode()));
    session.poll.reset();
  }
}

}  // namespace soden
