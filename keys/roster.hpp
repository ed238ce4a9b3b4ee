#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "keys/roster_version.hpp"

namespace soden {

/// The time during which one key speaks for a lender.
struct Term {
  std::uint32_t since = 0;  ///< The roster version that opened it.
  PublicKey key;
  /// Set once the key is replaced: its last update that counts.
  std::optional<Head> pin;
};

struct Member {
  MemberId id = 0;
  std::string name;
  std::string address;
  std::vector<Term> terms;  ///< Oldest first, never empty.

  [[nodiscard]] const PublicKey& key() const { return terms.back().key; }
  [[nodiscard]] const Term* term(std::uint32_t since) const;
};

/// What became of a key that the roster has named.
struct KeyHistory {
  MemberId member = 0;
  /// The version that removed the member or replaced the key.
  std::optional<std::uint32_t> retired_in;
};

/// A lender that was removed, left, or was left out of a refounding.
struct FormerMember {
  /// With the last key that it had, and the address on that key's card.
  Applicant holder;
  /// It had no say, and may still be running with the roster as it was.
  bool left_out = false;
};

/// The chain of membership versions, and the consortium that it describes. Every version in it has been
/// checked against the one before. It holds no secrets, and starts empty.
class Roster {
 public:
  /// Appends a version, or throws Malformed and changes nothing. Any charter may start a chain, so check
  /// `consortium()` against a card.
  void extend(CertifiedVersion certified);
  /// The checks of `extend` that need no certificate. Throws Malformed.
  [[nodiscard]] Version validate(ByteView body) const;

  /// Why `motion` cannot be enacted now, if it cannot.
  [[nodiscard]] std::optional<std::string> objection_to(const Motion& motion) const;
  /// Whether these members' approval is enough: a majority, a member's own wish to leave, or that of every
  /// survivor to refound.
  [[nodiscard]] bool carries(const Motion& motion, const std::vector<Vote>& approvals) const;
  [[nodiscard]] std::size_t majority() const { return members_.size() / 2 + 1; }
  /// How many members must approve `motion`, and accept the version that enacts it.
  [[nodiscard]] std::size_t quorum_for(const Motion& motion) const;
  /// The keys to which the next data key must be sealed if `motion` is enacted.
  [[nodiscard]] std::map<MemberId, PublicKey> keys_after(const Motion& motion) const;

  [[nodiscard]] bool empty() const { return chain_.empty(); }
  /// The number of versions, which is also the next version's number.
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(chain_.size()); }
  [[nodiscard]] const Hash& hash(std::uint32_t number) const { return chain_.at(number)->hash; }
  [[nodiscard]] const Version& version(std::uint32_t number) const { return chain_.at(number)->version; }
  /// An encoded CertifiedVersion.
  [[nodiscard]] const Bytes& encoded(std::uint32_t number) const { return chain_.at(number)->encoded; }

  // These two need a chain that is not empty.
  [[nodiscard]] const Hash& consortium() const { return hash(0); }
  [[nodiscard]] const std::string& name() const { return version(0).charter->name; }

  /// By number.
  [[nodiscard]] const std::vector<Category>& categories() const { return categories_; }
  /// Protective ones first, and then from the mildest.
  [[nodiscard]] std::vector<Category> ranked_categories() const;
  [[nodiscard]] Precedence precedence() const;
  /// Whether the members have voted to let listings carry facts.
  [[nodiscard]] bool allows_facts() const { return allows_facts_; }

  /// By epoch.
  [[nodiscard]] const std::vector<Marking>& markings() const { return markings_; }
  /// The epoch of guarded listings, once the members have voted to allow them.
  [[nodiscard]] std::optional<std::uint8_t> guard_epoch() const;
  /// The newest of the others, which new listings use. It needs a chain that is not empty.
  [[nodiscard]] const Marking& open_marking() const;
  /// The motion that opens the next epoch, in `scheme`.
  [[nodiscard]] Motion motion_for_epoch(std::uint16_t scheme, std::uint32_t canonical_version) const;
  [[nodiscard]] std::uint32_t data_key_rotations() const { return data_key_rotations_; }

  [[nodiscard]] const std::map<MemberId, Member>& members() const { return members_; }
  // Each lookup gives null for what is not a current member.
  [[nodiscard]] const Member* find(MemberId id) const;
  [[nodiscard]] const Member* find(const PublicKey& key) const;
  /// Ignores case.
  [[nodiscard]] const Member* find_named(std::string_view name) const;
  /// Null for a key that no version has named.
  [[nodiscard]] const KeyHistory* history_of(const PublicKey& key) const;
  /// In the order in which they went. A name may since have been given to another member.
  [[nodiscard]] const std::vector<FormerMember>& former_members() const { return former_; }
  /// The last version that refounded the consortium without `key`'s signature, or 0 if none did. A minority
  /// can make such a version, so its being valid is no reason to follow it.
  [[nodiscard]] std::uint32_t last_refounding_without(const PublicKey& key) const;

 private:
  struct Link {
    Version version;
    Hash hash{};
    Bytes encoded;
  };

  [[nodiscard]] std::optional<std::string> objection_to(const Category& category) const;
  void require_signed(const std::vector<Vote>& votes, Purpose purpose, ByteView message) const;
  void admit(const Applicant& applicant);
  void add_category(const Category& category);
  void dismiss(MemberId id, bool left_out);
  void enact(const Motion& motion, const Head& pin);

  std::vector<std::shared_ptr<const Link>> chain_;
  std::map<MemberId, Member> members_;
  std::map<PublicKey, KeyHistory> keys_;
  std::vector<FormerMember> former_;
  /// For each version that refounded, the keys that signed it.
  std::map<std::uint32_t, std::set<PublicKey>> refounders_;
  std::vector<Marking> markings_;
  std::vector<Category> categories_;
  bool allows_facts_ = false;
  MemberId next_id_ = 1;
  std::uint32_t data_key_rotations_ = 0;
};

}  // namespace soden
