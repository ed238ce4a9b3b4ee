#pragma once

#include <deque>
#include <initializer_list>

#include "keys/keyring.hpp"

namespace soden::test {

/// A consortium whose every key the test holds, so that it can pass or forge any vote. Member n is
/// `(*this)[n]`.
class Assembly {
 public:
  explicit Assembly(std::size_t size, std::uint64_t seed = 1) : random{seed} {
    Charter charter{"test", {"late", "default", "fraud"}, {}, {0, Marking::siphash, "VN", 1}};
    while (charter.founders.size() < size) charter.founders.push_back(applicant());
    roster = found_consortium(charter, random);
  }

  const Identity& operator[](MemberId id) const { return identities_.at(id - 1); }

  /// Makes the next identity, named after its number.
  Applicant applicant() {
    identities_.emplace_back(random);
    return {"lender" + std::to_string(identities_.size()), identities_.back().public_key()};
  }

  [[nodiscard]] Keyring keyring_of(MemberId id) const {
    Keyring keyring;
    keyring.learn(roster, (*this)[id]);
    return keyring;
  }

  [[nodiscard]] std::vector<Vote> votes(std::initializer_list<MemberId> voters, Purpose purpose,
                                        ByteView message) const {
    std::vector<Vote> cast;
    for (const MemberId id : voters)
      cast.push_back({id, (*this)[id].sign(purpose, roster.consortium(), message)});
    return cast;
  }

  /// The next version, made by member 1, with these members' approval and acceptance.
  CertifiedVersion certify(const Motion& motion, std::initializer_list<MemberId> approvers,
                           std::initializer_list<MemberId> acceptors, const Head& pin = {}) {
    const Bytes encoded = motion.encode();
    const Ballot ballot{1, 1};
    const Bytes body = draft_version(roster, *keyring_of(1).data_key(roster.size() - 1), encoded,
                                     votes(approvers, Purpose::approval, hash_of(encoded)), pin, random);
    return {body, ballot, votes(acceptors, Purpose::acceptance, acceptance_message(ballot, body))};
  }

  void pass(const Motion& motion, std::initializer_list<MemberId> voters, const Head& pin = {}) {
    roster.extend(certify(motion, voters, voters, pin));
  }

  SeededRandom random;
  Roster roster;

 private:
  std::deque<Identity> identities_;
};

}  // namespace soden::test
