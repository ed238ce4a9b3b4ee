#include "keys/roster.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "keys/error.hpp"

namespace soden {
namespace {

void require_distinct(const std::vector<Applicant>& founders) {
  std::set<std::string> names;
  std::set<PublicKey> keys;
  for (const Applicant& founder : founders) {
    if (!names.insert(boost::to_lower_copy(founder.name)).second || !keys.insert(founder.key).second) {
      throw Malformed{"a charter repeats a name or a key"};
    }
  }
}

std::size_t votes_that_count(const Motion& motion, const std::vector<Vote>& votes) {
  return std::ranges::count_if(votes, [&](const Vote& vote) { return !motion.leaves_out(vote.member); });
}

}  // namespace

const Term* Member::term(std::uint32_t since) const {
  const auto found = std::ranges::find(terms, since, &Term::since);
  return found == terms.end() ? nullptr : &*found;
}

const Member* Roster::find(MemberId id) const {
  const auto found = members_.find(id);
  return found == members_.end() ? nullptr : &found->second;
}

const Member* Roster::find(const PublicKey& key) const {
  const KeyHistory* history = history_of(key);
  return history != nullptr && !history->retired_in ? find(history->member) : nullptr;
}

const Member* Roster::find_named(std::string_view name) const {
  for (const auto& [id, member] : members_) {
    if (boost::iequals(member.name, name)) return &member;
  }
  return nullptr;
}

const KeyHistory* Roster::history_of(const PublicKey& key) const {
  const auto found = keys_.find(key);
  return found == keys_.end() ? nullptr : &found->second;
}

std::uint32_t Roster::last_refounding_without(const PublicKey& key) const {
  std::uint32_t last = 0;
  for (const auto& [number, signers] : refounders_) {
    if (!signers.contains(key)) last = number;
  }
  return last;
}

std::optional<std::uint8_t> Roster::guard_epoch() const {
  for (const Marking& marking : markings_) {
    if (marking.scheme == Marking::guarded && marking.epoch > 0) return marking.epoch;
  }
  return std::nullopt;
}

const Marking& Roster::open_marking() const {
  return markings_[markings_.size() - (markings_.back().epoch == guard_epoch() ? 2 : 1)];
}

Motion Roster::motion_for_epoch(std::uint16_t scheme, std::uint32_t canonical_version) const {
  return {.kind = Motion::Kind::rotate_mark_key,
          .marking = {static_cast<std::uint8_t>(markings_.size()), scheme, open_marking().region,
                      canonical_version}};
}

std::vector<Category> Roster::ranked_categories() const {
  std::vector<Category> ranked = categories_;
  std::ranges::sort(ranked, {}, [](const Category& one) { return std::pair{!one.is_protective, one.rank}; });
  return ranked;
}

Precedence Roster::precedence() const {
  Precedence precedence;
  for (std::size_t number = 0; number < categories_.size(); ++number)
    precedence.set(number, categories_[number]);
  return precedence;
}

std::optional<std::string> Roster::objection_to(const Category& category) const {
  if (!is_member_name(category.name) || category.name != boost::to_lower_copy(category.name))
    return "a category's name is up to 40 small letters, digits, `.`, `_` or `-`";
  if (std::ranges::count(categories_, category.name, &Category::name) > 0) return "that category exists";
  if (categories_.size() == max_categories) return fmt::format("there can be {} categories", max_categories);
  if (category.rank < 1 || category.rank > categories_.size() + 1)
    return fmt::format("its rank is not from 1 to {}", categories_.size() + 1);
  if (category.name == "victim" && !category.is_protective) return "`victim` is always protective";
  const auto is_fit = [](const auto& name) {
    return name.first.size() == 2 && is_member_name(name.first) && is_consortium_name(name.second);
  };
  if (category.names.size() > Category::max_languages || !std::ranges::all_of(category.names, is_fit))
    return "its name in a language is one line of up to 80 bytes, under a code of two letters";
  return std::nullopt;
}

std::optional<std::string> Roster::objection_to(const Motion& motion) const {
  using enum Motion::Kind;
  const Member* subject = find(motion.subject);
  if ((motion.kind == remove || motion.kind == replace_key) != (subject != nullptr)) {
    return "it names no current member";
  }
  if (motion.kind == add || motion.kind == replace_key) {
    // One key is one vote, and a retired key may have leaked.
    if (const Member* holder = find(motion.applicant.key)) {
      return fmt::format("that key already belongs to {}", holder->name);
    }
    if (history_of(motion.applicant.key) != nullptr)
      return "that key was retired, and a key is never used twice";
    if (!motion.applicant.key.is_valid()) return "that key is not a valid Ed25519 key";
  }
  switch (motion.kind) {
    case add:
      if (const Member* namesake = find_named(motion.applicant.name)) {
        return fmt::format("a member is already named {}", namesake->name);
      }
      if (members_.size() >= max_members || next_id_ > max_member_id) return "the roster is full";
      break;
    case remove:
      if (members_.size() == 1) return "the last member cannot leave";
      break;
    case replace_key:
      if (motion.applicant.name != subject->name)
        return fmt::format("the card is not named {}", subject->name);
      if (motion.rotations != subject->terms.size() - 1)
        return "the key to be replaced is not the current one";
      break;
    case rotate_data_key:
      if (motion.rotations != data_key_rotations_) return "that rotation is done";
      if (motion.allows_facts && allows_facts_) return "facts are allowed already";
      if (motion.category) return objection_to(*motion.category);
      break;
    case rotate_mark_key:
      if (motion.marking.epoch != markings_.size()) return "that marking epoch is not the next";
      break;
    case refound:
      if (motion.rotations != size()) return "the roster has changed since";
      if (!std::ranges::all_of(motion.absent, [&](MemberId id) { return members_.contains(id); }))
        return "it names no current member";
      if (motion.absent.size() == members_.size()) return "it leaves no member";
      if (quorum_for(motion) >= majority())
        return "the others are a majority, which can remove members by vote";
      break;
  }
  return std::nullopt;
}

bool Roster::carries(const Motion& motion, const std::vector<Vote>& approvals) const {
  const bool leaves = motion.kind == Motion::Kind::remove &&
                      std::ranges::find(approvals, motion.subject, &Vote::member) != approvals.end();
  return leaves || votes_that_count(motion, approvals) >= quorum_for(motion);
}

std::size_t Roster::quorum_for(const Motion& motion) const {
  return motion.kind == Motion::Kind::refound ? members_.size() - motion.absent.size() : majority();
}

std::map<MemberId, PublicKey> Roster::keys_after(const Motion& motion) const {
  std::map<MemberId, PublicKey> keys;
  for (const auto& [id, member] : members_) {
    if (!motion.leaves_out(id)) keys[id] = member.key();
  }
  if (motion.kind == Motion::Kind::add) keys[next_id_] = motion.applicant.key;
  if (motion.kind == Motion::Kind::remove) keys.erase(motion.subject);
  if (motion.kind == Motion::Kind::replace_key) keys[motion.subject] = motion.applicant.key;
  return keys;
}

void Roster::require_signed(const std::vector<Vote>& votes, Purpose purpose, ByteView message) const {
  std::set<MemberId> voters;
  for (const Vote& vote : votes) {
    const Member* voter = find(vote.member);
    if (voter == nullptr || !voters.insert(vote.member).second ||
        !voter->key().verify(purpose, consortium(), message, vote.signature)) {
      throw Malformed{"a vote is forged, repeated or not a member's"};
    }
  }
}

Version Roster::validate(ByteView body) const {
  Version next = Version::decode(body);
  if (next.number != size() || next.charter.has_value() != empty() ||
      (!empty() && next.previous != hash(size() - 1))) {
    throw Malformed{"a roster version does not follow this chain"};
  }
  if (next.charter) {
    require_distinct(next.charter->founders);
    return next;
  }
  const Motion motion = Motion::decode(next.motion);
  if (const auto objection = objection_to(motion)) throw Malformed{"a roster version is void: " + *objection};
  require_signed(next.approvals, Purpose::approval, hash_of(next.motion));
  if (!carries(motion, next.approvals)) throw Malformed{"a roster version lacks a majority's approval"};
  const auto same_member = [](const auto& seal, const auto& key) { return seal.first == key.first; };
  if (!std::ranges::equal(next.seals, keys_after(motion), same_member)) {
    throw Malformed{"a roster version does not seal its key to exactly its members"};
  }
  return next;
}

void Roster::extend(CertifiedVersion certified) {
  Version next = validate(certified.body);
  if (next.charter) {
    certified.acceptances.clear();
    for (const Applicant& founder : next.charter->founders) admit(founder);
    markings_.push_back(next.charter->marking);
    for (const std::string& category : next.charter->categories)
      add_category({category, static_cast<std::uint8_t>(categories_.size() + 1)});
  } else {
    require_signed(certified.acceptances, Purpose::acceptance,
                   acceptance_message(certified.ballot, certified.body));
    const Motion motion = Motion::decode(next.motion);
    std::erase_if(certified.acceptances, [&](const Vote& vote) { return motion.leaves_out(vote.member); });
    if (certified.acceptances.size() < quorum_for(motion))
      throw Malformed{"no majority accepted a roster version"};
    certified.acceptances.resize(quorum_for(motion));
    enact(motion, next.pin);
  }
  chain_.push_back(
      std::make_shared<Link>(Link{std::move(next), hash_of(certified.body), certified.encode()}));
}

void Roster::admit(const Applicant& applicant) {
  const MemberId id = next_id_++;
  members_[id] = {id, applicant.name, applicant.address, {Term{size(), applicant.key}}};
  keys_[applicant.key] = {id};
}

void Roster::add_category(const Category& category) {
  for (Category& other : categories_) {
    if (other.rank >= category.rank) ++other.rank;
  }
  categories_.push_back(category);
}

void Roster::dismiss(MemberId id, bool left_out) {
  const Member& member = members_.at(id);
  keys_.at(member.key()).retired_in = size();
  former_.push_back({{member.name, member.key(), member.address}, left_out});
  members_.erase(id);
}

void Roster::enact(const Motion& motion, const Head& pin) {
  switch (motion.kind) {
    case Motion::Kind::add:
      admit(motion.applicant);
      break;
    case Motion::Kind::remove:
      dismiss(motion.subject, false);
      break;
    case Motion::Kind::replace_key: {
      Member& member = members_.at(motion.subject);
      keys_.at(member.key()).retired_in = size();
      keys_[motion.applicant.key] = {member.id};
      member.terms.back().pin = pin;
      member.terms.push_back({size(), motion.applicant.key});
      member.address = motion.applicant.address;
      break;
    }
    case Motion::Kind::rotate_data_key:
      ++data_key_rotations_;
      allows_facts_ |= motion.allows_facts;
      if (motion.category) add_category(*motion.category);
      break;
    case Motion::Kind::rotate_mark_key:
      markings_.push_back(motion.marking);
      break;
    case Motion::Kind::refound:
      for (const MemberId id : motion.absent) dismiss(id, true);
      for (const auto& [id, member] : members_) refounders_[size()].insert(member.key());
      break;
  }
}

}  // namespace soden
