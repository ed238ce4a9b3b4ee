// The part of Core that puts an operator's proposals and votes to the council.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "daemon/core/core.hpp"
#include "daemon/identifiers/canonical.hpp"

namespace soden {
namespace {

/// A member that is running dials again within this time.
constexpr Duration longest_redial = 4s;

/// 80 bits, so that nobody can make a second motion with the id that a person is about to approve.
std::string short_id(const Hash& id) { return hex_of(std::span{id}.first(10)); }

std::set<Hash> approvals_in(const Note* note) {
  std::set<Hash> ids;
  if (note == nullptr) return ids;
  try {
    for (const auto& [id, signature] : Stance::decode(note->content).approvals) ids.insert(id);
  } catch (const Malformed&) {
    // A member that signs nonsense has abstained.
  }
  return ids;
}

std::string action_of(const Motion& motion) {
  switch (motion.kind) {
    case Motion::Kind::add:
      return "add";
    case Motion::Kind::remove:
      return "remove";
    case Motion::Kind::replace_key:
      return "replace_key";
    case Motion::Kind::rotate_data_key:
      return motion.category ? "add_category" : motion.allows_facts ? "allow_facts" : "rotate_data_key";
    case Motion::Kind::refound:
      return "refound";
    case Motion::Kind::rotate_mark_key:
      break;
  }
  return motion.marking.scheme == Marking::guarded ? "allow_guarding" : "rotate_mark_key";
}

}  // namespace

Error follower_card_error() {
  return {"invalid_proposal",
          phrase("card_of_follower", "that is the card of a follower, which cannot vote or publish"),
          "authorise it with `soden follower add`; a member's node is made with `soden init` and without "
          "`--follow`"};
}

Duration Core::time_to_hear_members() const {
  const Duration enough = longest_redial + gossip_.context().heartbeat_interval();
  return std::max<Duration>(started_at_ + enough - time_.steady(), 0s);
}

void Core::cancel_needless_refounding() {
  for (const auto& [id, open] : gossip_.council().open()) {
    const auto back = std::ranges::find_if(open.motion.absent,
                                           [&](MemberId member) { return gossip_.is_in_touch(member); });
    if (back == open.motion.absent.end() || std::ranges::count(open.approvals, self(), &Vote::member) == 0)
      continue;
    notify(fmt::format(
        "{} is back, so this lender's vote to refound without it was taken back; see who is still absent",
        gossip_.context().name_of(*back)));
    return gossip_.withdraw(Hash{id});
  }
}

Motion Core::motion_for(const Proposal& proposal) const {
  const Roster& roster = replica_.roster();
  Motion motion{proposal.kind};
  switch (proposal.kind) {
    case Motion::Kind::replace_key:
      motion.subject = member_named(proposal.card.value().holder.name).id;
      motion.rotations = static_cast<std::uint32_t>(roster.find(motion.subject)->terms.size() - 1);
      [[fallthrough]];
    case Motion::Kind::add:
      motion.applicant = proposal.card.value().holder;
      if (proposal.card->pin && proposal.card->pin->consortium != roster.consortium()) {
        throw Error{"invalid_proposal",
                    phrase("card_of_stranger", "that card is of a node in another consortium"),
                    "ask for the card of a node made with `soden init` and without `--found`"};
      }
      // Only a follower has the roster without having been named in it. Cards of format 1 may not say more.
      if (proposal.card->follower || (proposal.kind == Motion::Kind::add && proposal.card->pin &&
                                      roster.history_of(motion.applicant.key) == nullptr))
        throw follower_card_error();
      break;
    case Motion::Kind::remove:
      motion.subject = member_named(proposal.name).id;
      break;
    case Motion::Kind::rotate_data_key:
      motion.rotations = roster.data_key_rotations();
      motion.category = proposal.category;
      motion.allows_facts = proposal.allows_facts;
      break;
    case Motion::Kind::rotate_mark_key:
      motion = roster.motion_for_epoch(proposal.allows_guarding ? Marking::guarded : Marking::siphash,
                                       canonical_version);
      break;
    case Motion::Kind::refound: {
      if (time_to_hear_members() > 0s)
        throw Error{
            "not_ready",
            phrase("just_started", "this node has only just started, and cannot yet tell who is absent"),
            "try again in a moment"};
      std::set<MemberId> absent;
      for (const std::string& name : proposal.absent) {
        const Member& member = member_named(name);
        if (gossip_.is_in_touch(member.id)) {
          throw Error{"invalid_proposal",
                      fmt::format("{} is {}, so it is not absent", member.name,
                                  member.id == self() ? "this node" : "in touch"),
                      "name only the members that are gone for good"};
        }
        absent.insert(member.id);
      }
      motion.absent.assign(absent.begin(), absent.end());
      motion.rotations = roster.size();
      if (const auto objection = roster.objection_to(motion))
        throw Error{"invalid_proposal", "that cannot be proposed: " + *objection,
                    "use `soden member remove`"};
      break;
    }
  }
  // Each survivor proposes a refounding itself, so no approval outlives that.
  return motion.kind == Motion::Kind::refound ? motion : open_or_fresh(motion);
}

Motion Core::open_or_fresh(Motion motion) const {
  for (const auto& [id, open] : gossip_.council().open()) {
    motion.attempt = open.motion.attempt;
    if (hash_of(motion.encode()) == id) return motion;
  }
  // A member that has been away since a motion was cancelled still has its approval in its note.
  std::set<Hash> used = cancelled_;
  for (const auto& [id, member] : replica_.roster().members())
    used.merge(approvals_in(gossip_.board().find({id, Topic::council})));
  motion.attempt = 0;
  while (used.contains(hash_of(motion.encode()))) ++motion.attempt;
  return motion;
}

std::vector<Phrase> Core::risks_of(const Motion& motion) const {
  const Roster& roster = replica_.roster();
  const auto keys = roster.keys_after(motion);
  std::vector<std::string> silent;
  for (const auto& [id, key] : keys) {
    const Member* member = roster.find(key);
    if (member == nullptr || !gossip_.is_in_touch(id))
      silent.push_back(member != nullptr ? member->name : motion.applicant.name);
  }
  std::vector<Phrase> risks;
  if (2 * silent.size() >= keys.size()) {
    risks.push_back(phrase(
        "risk_of_no_majority",
        "after this, only {} of {} members would be in touch, which is no majority: no vote "
        "could pass unless {} "
        "{}",
        keys.size() - silent.size(), keys.size(), fmt::to_string(fmt::join(silent, " or ")), "came online"));
  }
  if (motion.kind == Motion::Kind::replace_key) {
    std::erase(silent, motion.applicant.name);
    if (!silent.empty()) {
      risks.push_back(
          phrase("risk_of_void_changes",
                 "changes by {} that have only reached {}, now out of touch, will be void; wait if you can",
                 motion.applicant.name, fmt::to_string(fmt::join(silent, ", "))));
    }
  }
  if (motion.kind == Motion::Kind::rotate_mark_key && motion.marking.scheme == Marking::guarded) {
    risks.push_back(
        phrase("risk_of_guarding",
               "after this, a node of a release without guarded lists can no longer change its own list, and "
               "answers `unknown` once any list is guarded; have every member upgrade first"));
  }
  if (motion.extends_listings()) {
    risks.push_back(phrase(
        "risk_of_extending",
        "once a lender uses this, a node or follower of a release without it takes no more of that lender's "
        "changes, withdrawals included, and calls it stale; have every member upgrade first"));
  }
  return risks;
}

ProposalStatus Core::describe(const Hash& id, const OpenMotion& open) const {
  const Roster& roster = replica_.roster();
  const Motion& motion = open.motion;
  ProposalStatus status{.id = short_id(id),
                        .action = action_of(motion),
                        .needed = roster.quorum_for(motion),
                        .warnings = risks_of(motion)};
  for (const MemberId absent : motion.absent)
    status.name += (status.name.empty() ? "" : ", ") + roster.find(absent)->name;
  if (motion.kind == Motion::Kind::remove) {
    status.name = roster.find(motion.subject)->name;
    status.fingerprint = roster.find(motion.subject)->key().fingerprint();
  } else if (motion.category) {
    status.name = motion.category->name;
    status.category = motion.category;
  } else if (!motion.applicant.name.empty()) {
    status.name = motion.applicant.name;
    status.fingerprint = motion.applicant.key.fingerprint();
    status.address = motion.applicant.address;
  }
  if (roster.carries(motion, open.approvals)) status.needed = std::min(status.needed, open.approvals.size());
  for (const MemberId proposer : open.proposers) status.proposers.push_back(roster.find(proposer)->name);
  for (const Vote& vote : open.approvals) status.approvers.push_back(roster.find(vote.member)->name);
  return status;
}

ProposalStatus Core::with_own_vote(const Hash& id, OpenMotion open, bool proposes) const {
  if (proposes && std::ranges::find(open.proposers, self()) == open.proposers.end())
    open.proposers.push_back(self());
  if (std::ranges::find(open.approvals, self(), &Vote::member) == open.approvals.end()) {
    open.approvals.push_back({self()});
  }
  return describe(id, open);
}

Hash Core::open_motion(const std::string& id) const {
  require_member();
  for (const auto& [hash, open] : gossip_.council().open()) {
    if (short_id(hash) == id) return hash;
  }
  if (version_enacting(replica_.roster(), id) != nullptr)
    throw Error{"proposal_closed", phrase("proposal_passed", "that proposal has been accepted"),
                "see `soden member list`"};
  throw Error{"unknown_proposal", "no open proposal has that id",
              "see `soden member list`; a new one takes a moment to arrive"};
}

ProposalStatus Core::preview(const Proposal& proposal) const {
  require_member();
  const Motion motion = motion_for(proposal);
  const Hash id = hash_of(motion.encode());
  const auto& open = gossip_.council().open();
  return with_own_vote(id, open.contains(id) ? open.at(id) : OpenMotion{.motion = motion}, true);
}

ProposalStatus Core::propose(const Proposal& proposal) {
  ProposalStatus status = preview(proposal);
  gossip_.propose(motion_for(proposal));
  return status;
}

ProposalStatus Core::approve(const std::string& id) {
  // Whoever votes last for what has already passed has done nothing wrong.
  if (const Version* version = version_enacting(replica_.roster(), id)) {
    const Motion motion = Motion::decode(version->motion);
    return {.id = id,
            .action = action_of(motion),
            .name = motion.category ? motion.category->name : motion.applicant.name};
  }
  const Hash hash = open_motion(id);
  const OpenMotion& open = gossip_.council().open().at(hash);
  if (open.motion.kind == Motion::Kind::refound) {
    throw Error{"invalid_proposal", phrase("refounding_by_id", "a refounding is not approved by its id"),
                "run `soden member refound` here too, and name who is absent"};
  }
  ProposalStatus status = with_own_vote(hash, open, false);
  gossip_.approve(hash);
  return status;
}

void Core::cancel(const std::string& id) {
  const Hash hash = open_motion(id);
  const OpenMotion& open = gossip_.council().open().at(hash);
  if (std::ranges::find(open.approvals, self(), &Vote::member) == open.approvals.end()) {
    throw Error{"not_proposer", "this lender has neither made nor approved that proposal",
                "ask the member that made it to cancel it, or leave it unapproved"};
  }
  gossip_.withdraw(hash);
  if (!gossip_.council().open().contains(hash)) cancelled_.insert(hash);
}

const Version* version_enacting(const Roster& roster, const std::string& id) {
  for (std::uint32_t number = roster.size(); number-- > 1;) {
    if (short_id(hash_of(roster.version(number).motion)) == id) return &roster.version(number);
  }
  return nullptr;
}

}  // namespace soden
