#include "daemon/core/sync_state.hpp"

#include <algorithm>

#include "net/gossip/context.hpp"

namespace soden {
namespace {

struct Wording {
  std::string_view name;
  std::string_view sentence;
};

Wording wording_of(Doubt doubt) {
  switch (doubt) {
    case Doubt::not_admitted:
      return {"not_admitted",
              "this node has not been admitted; send the line that `soden card` prints to a member, who runs "
              "`soden member add`"};
    case Doubt::removed:
      return {"removed",
              "this node was removed from the consortium, or its key was replaced, so it gets no more "
              "updates; to "
              "take part again, run `soden init` in a new folder and be admitted by vote"};
    case Doubt::catching_up:
      return {"catching_up", "this node is catching up with the other members; wait, and see `soden status`"};
    case Doubt::cut_off:
      return {"cut_off", "this node has heard from no other member for a day; check its network"};
    case Doubt::stale_lenders:
      return {"stale_lenders",
              "some lenders are stale, and the mode is `sync`; wait, or check in `async` mode"};
    case Doubt::clock_not_reached:
      return {"clock_not_reached", "this node has not reached the clock that the check demands; try again"};
    case Doubt::unknown_marking:
      return {"unknown_marking", "some listings use a marking that this node cannot compute; upgrade soden"};
    case Doubt::not_authorised:
      return {"not_authorised",
              "this follower has not been authorised, or has been revoked; give the line that `soden card` "
              "prints to `soden follower add` at its lender's node"};
    case Doubt::invalid_identifier:
      return {"invalid_identifier",
              "one of the identifiers cannot be read, and may be a listed one; correct it, and check again"};
    case Doubt::unasked_lenders:
      return {"unasked_lenders",
              "some lenders' guarded lists could not be asked; see `soden guard status`, and check again"};
  }
  return {};
}

}  // namespace

std::string_view name_of(Doubt doubt) { return wording_of(doubt).name; }
std::string_view explain(Doubt doubt) { return wording_of(doubt).sentence; }

std::optional<Doubt> doubt_named(std::string_view name) {
  for (int number = 0; !name_of(Doubt{number}).empty(); ++number) {
    if (name_of(Doubt{number}) == name) return Doubt{number};
  }
  return std::nullopt;
}

std::vector<std::string> SyncState::ranked_categories() const {
  std::vector<std::string> names;
  if (!roster) return names;
  for (const Category& category : roster->ranked_categories()) names.push_back(category.name);
  return names;
}

VectorClock SyncState::clock() const {
  VectorClock::Entries entries;
  for (const LenderSyncState& lender : lenders) entries[lender.name] = lender.seq;
  return VectorClock{std::move(entries)};
}

std::optional<Doubt> SyncState::doubt_at(WallTime now) const {
  if (!doubt && (lenders.size() > 1 || self == 0) && now - last_heard >= longest_silence)
    return Doubt::cut_off;
  return doubt;
}

bool SyncState::is_stale(const LenderSyncState& lender, WallTime now, Duration epsilon) const {
  if (lender.id == self) return false;
  return lender.partial || !lender.fresh_at || lender.fresh_at <= lender.known_behind_at ||
         now - *lender.fresh_at > epsilon || *lender.fresh_at - now > clock_tolerance;
}

bool SyncState::has_reached(const VectorClock& demanded) const {
  return std::ranges::all_of(demanded.entries(), [&](const auto& entry) {
    const std::uint64_t seq = entry.second;
    if (seq == 0) return true;
    const auto lender = std::ranges::find(lenders, entry.first, &LenderSyncState::name);
    if (lender == lenders.end()) {
      const auto is_named = [&](const FormerMember& former) { return former.holder.name == entry.first; };
      return roster && std::ranges::any_of(roster->former_members(), is_named);
    }
    const auto has_seq = [&](const Range& range) { return range.first <= seq && seq <= range.last; };
    return lender->muted || (lender->seq >= seq && std::ranges::none_of(lender->skipped, has_seq) &&
                             (!lender->partial || lender->id == self));
  });
}

std::vector<std::string> SyncState::lacking(std::uint64_t seq) const {
  std::vector<std::string> names;
  for (const LenderSyncState& lender : lenders) {
    if (lender.id != self && lender.holds_ours < seq) names.push_back(lender.name);
  }
  return names;
}

LenderSyncState SyncState::own() const {
  const auto own = std::ranges::find(lenders, self, &LenderSyncState::id);
  return own == lenders.end() ? LenderSyncState{} : *own;
}

}  // namespace soden
