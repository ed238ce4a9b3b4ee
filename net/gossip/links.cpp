#include "net/gossip/links.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "keys/error.hpp"

namespace soden {
namespace {

using message::Refusal;

constexpr Duration ping_interval = 2s;
constexpr Duration silence_limit = 8s;
/// A link that is not ready by then is closed. Versions received meanwhile are kept, so the next gets
/// further.
constexpr Duration greeting_limit = 60s;
/// Two links opened within this time were dialled at once.
constexpr Duration crossing_time = 3s;
/// The alarm over a member that was left out stays up for this long after the last sign of it.
constexpr Duration return_alarm_time = 5min;
constexpr std::size_t version_bytes_per_frame = 64 << 10;

template <class Map>
std::vector<LinkId> ids_of(const Map& links) {
  std::vector<LinkId> ids;
  ids.reserve(links.size());
  for (const auto& [id, link] : links) ids.push_back(id);
  return ids;
}

}  // namespace

Hash Links::consortium() const {
  if (!context_.roster().empty()) return context_.roster().consortium();
  for (const Card& card : context_.options.cards) {
    if (card.pin) return card.pin->consortium;
  }
  return {};
}

void Links::on_open(LinkId id, const PublicKey& key, bool dialled) {
  if (key == context_.identity.public_key()) return context_.wire.close(id);
  Link& link = links_[id] = {id, key, dialled, context_.now(), context_.now()};
  if (!dialled && context_.roster().find(key) == nullptr) return;
  // A member can open only so many connections that never become ready.
  const auto same_key = [&](const auto& other) {
    return other.second.key == key && !other.second.is_ready();
  };
  if (std::ranges::count_if(links_, same_key) > 4) close(std::ranges::find_if(links_, same_key)->first);
  context_.wire.trust(id);
  greet(link);
}

Link* Links::heard(LinkId id) {
  const auto found = links_.find(id);
  if (found == links_.end()) return nullptr;
  found->second.heard_at = context_.now();
  return &found->second;
}

void Links::greet(Link& link) {
  if (std::exchange(link.hello_sent, true)) return;
  const Roster& roster = context_.roster();
  context_.send(link.id,
                message::Hello{.consortium = consortium(),
                               .roster_size = roster.size(),
                               .roster_hash = roster.empty() ? Hash{} : roster.hash(roster.size() - 1),
                               .incarnation = context_.incarnation,
                               .time = context_.time.wall(),
                               .takes_repeats = context_.options.repeats});
}

void Links::receive(Link& link, const message::Hello& hello) {
  if (std::exchange(link.hello_received, true)) throw Malformed{"it said hello twice"};
  if (hello.consortium != consortium()) return refuse(link, Refusal::not_member);
  // Each end names the newest protocol that it speaks, and the older is used.
  if (hello.protocol < wire_format) return refuse(link, Refusal::protocol);
  if (refuse_if_left_out(link)) return;
  link.incarnation = hello.incarnation;
  link.takes_repeats = hello.takes_repeats && context_.options.repeats;
  link.roster_size = hello.roster_size;
  link.skew = hello.time - context_.time.wall();

  const Roster& roster = context_.roster();
  if (hello.roster_size > 0 && hello.roster_size <= roster.size() &&
      hello.roster_hash != roster.hash(hello.roster_size - 1)) {
    // An unknown key may be a member of the other history, so it is told. Its word raises no alarm here.
    if (roster.history_of(link.key) != nullptr) refusals_[link.key] = Refusal::conflicting_roster;
    return refuse(link, Refusal::conflicting_roster);
  }
  review(link);
}

bool Links::refuse_if_left_out(const Link& link) {
  for (const FormerMember& former : context_.roster().former_members()) {
    if (!former.left_out || former.holder.key != link.key) continue;
    if (returned_at_.insert_or_assign(former.holder.name, context_.now()).second)
      context_.log(fmt::format("ALARM: {}, which the refounding left out, is running", former.holder.name));
    refuse(link, Refusal::conflicting_roster);
    return true;
  }
  return false;
}

void Links::receive(Link& link, Refusal refusal) {
  if (refuse_if_left_out(link)) return;
  if (link.dialled || context_.roster().find(link.key) != nullptr) {
    refusals_[link.key] = refusal;
    retirement_is_known_ |= refusal == Refusal::retired_key && context_.self == 0;
  }
  close(link.id);
}

void Links::receive(Link& link, const message::Versions& versions) {
  if (!link.hello_received || !link.hello_sent) throw Malformed{"it sent a roster before hello"};
  link.roster_size = std::max(link.roster_size, versions.roster_size);
  const bool first_roster = context_.roster().empty();
  Roster longer = first_roster ? std::exchange(link.draft, {}) : Roster{context_.roster()};
  std::uint32_t number = versions.first;
  for (const Bytes& encoded : versions.versions) {
    if (number++ >= longer.size()) longer.extend(CertifiedVersion::decode(encoded));
    if (longer.empty() || longer.consortium() != consortium())
      throw Malformed{"its roster is another consortium's"};
  }
  if (!versions.versions.empty() && number < versions.roster_size)
    context_.send(link.id, message::MoreVersions{});

  if (first_roster && !passes_pins(longer)) {
    link.draft = std::move(longer);
  } else if (!may_follow(longer)) {
    refusals_[link.key] = Refusal::conflicting_roster;
    refuse(link, Refusal::conflicting_roster);
  } else if (longer.size() > context_.roster().size()) {
    adopt(std::move(longer));
  }
}

bool Links::may_follow(const Roster& longer) const {
  const std::uint32_t refounding = longer.last_refounding_without(context_.identity.public_key());
  if (refounding == 0 || refounding < context_.roster().size()) return true;
  return std::ranges::any_of(context_.options.cards, [&](const Card& card) {
    return card.pin && card.pin->number >= refounding && card.pin->number < longer.size() &&
           card.pin->hash == longer.hash(card.pin->number);
  });
}

bool Links::passes_pins(const Roster& draft) const {
  bool reaches_all = !draft.empty();
  for (const Card& card : context_.options.cards) {
    if (!card.pin) continue;
    if (card.pin->number >= draft.size()) {
      reaches_all = false;
    } else if (draft.hash(card.pin->number) != card.pin->hash) {
      throw Malformed{fmt::format("its roster is not the one on the card of {}", card.holder.name)};
    }
  }
  return reaches_all;
}

void Links::receive(Link& link, message::MoreVersions) {
  if (link.hello_received) review(link);
}

void Links::receive(Link& link, message::Ping ping) { link.skew = ping.time - context_.time.wall(); }

void Links::send_versions(Link& link) {
  const Roster& roster = context_.roster();
  const std::uint32_t owed = roster.history_of(link.key)->retired_in.value_or(roster.size() - 1) + 1;
  if (link.roster_size >= owed) return;
  message::Versions batch{.first = link.roster_size, .roster_size = owed};
  for (std::size_t bytes = 0; link.roster_size < owed; ++link.roster_size) {
    bytes += roster.encoded(link.roster_size).size();
    if (bytes > version_bytes_per_frame && !batch.versions.empty()) break;
    batch.versions.push_back(roster.encoded(link.roster_size));
  }
  context_.send(link.id, batch);
}

void Links::review(Link& link) {
  if (refuse_if_left_out(link)) return;
  const Roster& roster = context_.roster();
  const KeyHistory* history = roster.history_of(link.key);
  if (history == nullptr) {
    if (link.roster_size <= roster.size()) return refuse(link, Refusal::not_member);
    return greet(link);
  }
  greet(link);
  do {
    send_versions(link);
  } while (link.is_ready() && !history->retired_in && link.roster_size < roster.size());

  if (history->retired_in) {
    if (link.roster_size > *history->retired_in) refuse(link, Refusal::retired_key);
    return;
  }
  if (link.is_ready() || link.roster_size != roster.size() || context_.self == 0) return;
  if (!displace_twins(link, history->member)) return close(link.id);
  if (!link.dialled && !admits_all && ready_count() >= limit_) return refuse(link, Refusal::busy);
  link.member = history->member;
  refusals_.erase(link.key);
  context_.wire.trust(link.id);
  observer_.on_ready(link);
}

bool Links::displace_twins(const Link& link, MemberId member) {
  std::vector<LinkId> other_incarnations;
  for (const LinkId id : ids_of(links_)) {
    const Link& twin = links_.at(id);
    if (twin.member != member) continue;
    if (twin.incarnation != link.incarnation) {
      other_incarnations.push_back(id);
      continue;
    }
    // Of two that crossed, the one dialled by the lower id stays. Otherwise the old one is likely dead.
    const bool crossed = twin.dialled != link.dialled && context_.now() - twin.opened_at < crossing_time;
    if (crossed && twin.dialled == (context_.self < member)) return false;
    close(id);
  }
  if (other_incarnations.size() > 1) {
    close(std::ranges::min(other_incarnations, {}, [&](LinkId id) { return links_.at(id).heard_at; }));
  }
  return true;
}

void Links::adopt(Roster longer) {
  context_.ledger.adopt(std::move(longer));
  const Member* self = context_.roster().find(context_.identity.public_key());
  context_.self = self != nullptr ? self->id : 0;
  std::erase_if(returned_at_,
                [&](const auto& entry) { return context_.roster().find_named(entry.first) != nullptr; });
  for (const LinkId id : ids_of(links_)) {
    const auto link = links_.find(id);
    if (link != links_.end() && link->second.is_ready()) review(link->second);
    // A link does not stay ready while either end is no member.
    const auto kept = links_.find(id);
    if (kept != links_.end() && kept->second.is_ready() &&
        (self == nullptr || context_.roster().find(kept->second.key) == nullptr)) {
      close(id);
    }
  }
  observer_.on_new_roster();
  for (const LinkId id : ids_of(links_)) {
    const auto link = links_.find(id);
    if (link != links_.end() && link->second.hello_received && !link->second.is_ready()) review(link->second);
  }
}

void Links::refuse(const Link& link, Refusal refusal) {
  context_.send(link.id, refusal);
  close(link.id);
}

void Links::close(LinkId id) {
  const auto gone = links_.extract(id);
  if (gone.empty()) return;
  context_.wire.close(id);
  observer_.on_gone(gone.mapped());
}

void Links::tick() {
  const Duration now = context_.now();
  for (const LinkId id : ids_of(links_)) {
    const Link& link = links_.at(id);
    if (now - link.heard_at > silence_limit || (!link.is_ready() && now - link.opened_at > greeting_limit))
      close(id);
  }
  if (now < next_ping_) return;
  next_ping_ = now + ping_interval;
  const Frame ping = Context::frame_of(message::Ping{context_.time.wall()});
  for (const auto& [id, link] : links_) {
    if (link.is_ready()) context_.wire.send(id, ping);
  }
}

std::size_t Links::ready_count() const {
  return std::ranges::count_if(links_, [](const auto& entry) { return entry.second.is_ready(); });
}

bool Links::reaches(MemberId member) const {
  return std::ranges::any_of(links_, [&](const auto& entry) { return entry.second.member == member; });
}

const Link* Links::link_to(MemberId member) const {
  const Link* best = nullptr;
  for (const auto& [id, link] : links_) {
    if (link.member == member && (best == nullptr || link.heard_at >= best->heard_at)) best = &link;
  }
  return best;
}

bool Links::time_agrees() const {
  const std::size_t agreeing = std::ranges::count_if(links_, [](const auto& entry) {
    return entry.second.is_ready() && std::chrono::abs(entry.second.skew) <= clock_tolerance;
  });
  return context_.roster().members().size() == 1 || (agreeing > 0 && 2 * agreeing >= ready_count());
}

std::optional<std::string> Links::refusal_by(const PublicKey& key) const {
  const auto found = refusals_.find(key);
  if (found == refusals_.end()) return std::nullopt;
  switch (found->second) {
    case Refusal::protocol:
      return "it no longer speaks this release's protocol";
    case Refusal::not_member:
      return "it does not know this node as a member";
    case Refusal::retired_key:
      return "it says that this node's key is retired";
    case Refusal::conflicting_roster:
      return "it has a conflicting roster";
    case Refusal::busy:
      return "it has all the links that it wants";
  }
  return "it refused the link";
}

bool Links::has_conflict() const {
  return std::ranges::any_of(refusals_, [&](const auto& entry) {
    return entry.second == Refusal::conflicting_roster && context_.roster().find(entry.first) != nullptr;
  });
}

void Links::warn(std::vector<std::string>& warnings) const {
  for (const auto& [key, refusal] : refusals_) {
    if (refusal != Refusal::conflicting_roster) continue;
    if (const Member* member = context_.roster().find(key)) {
      warnings.push_back(
          fmt::format("ALARM: {} has a roster that conflicts with this node's, or has refounded the "
                      "consortium without it, so "
                      "nothing is exchanged with it; compare `soden member list` by phone, and have one side "
                      "rejoin the other",
                      member->name));
    }
    for (const Card& card : context_.options.cards) {
      if (card.holder.key != key || context_.self != 0) continue;
      warnings.push_back(
          fmt::format("ALARM: the consortium of {} was refounded after this node's card for it was made; ask "
                      "by phone why, and "
                      "`soden join` a new card",
                      card.holder.name));
      break;
    }
  }
  for (const auto& [name, seen_at] : returned_at_) {
    if (context_.now() - seen_at > return_alarm_time) continue;
    warnings.push_back(
        fmt::format("ALARM: {} was left out when the consortium was refounded, and is running with the "
                    "roster from before, so "
                    "nothing is exchanged with it; it must stop that node, and rejoin with a new key",
                    name));
  }
  for (const auto& [id, link] : links_) {
    if (!link.is_ready() || std::chrono::abs(link.skew) <= clock_tolerance) continue;
    warnings.push_back(fmt::format("the clock of {} is {} s {} this node's; run NTP on both",
                                   context_.name_of(link.member), std::chrono::abs(link.skew) / 1s,
                                   link.skew > 0s ? "ahead of" : "behind"));
  }
}

}  // namespace soden
