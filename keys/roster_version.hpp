#pragma once

// The links of the roster's chain, as data. `Roster` says which are valid.

#include <algorithm>
#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "keys/category.hpp"
#include "keys/head.hpp"
#include "keys/identity.hpp"
#include "keys/marker.hpp"

namespace soden {

inline constexpr std::uint16_t roster_format = 1;
inline constexpr std::size_t max_members = 1024;
/// Ids are never reused, so this bounds admissions over a consortium's life.
inline constexpr MemberId max_member_id = 4095;

/// 1 to 40 ASCII letters, digits, `.`, `_` or `-`, starting with a letter or digit: safe in any log or cell.
[[nodiscard]] bool is_member_name(std::string_view name);
/// Empty, or short and free of all that a HOST:PORT never holds.
[[nodiscard]] bool is_address_text(std::string_view address);
/// 1 to 80 bytes with no control characters.
[[nodiscard]] bool is_consortium_name(std::string_view name);

struct Applicant {
  std::string name;
  PublicKey key;
  /// Where to dial until the member publishes an address itself. Empty if it only dials out.
  std::string address;
};

/// A change that members vote on. Its id depends on its content alone, so two members who propose the same
/// thing have voted for one motion.
struct Motion {
  enum class Kind : std::uint16_t { add = 1, remove, replace_key, rotate_data_key, rotate_mark_key, refound };

  Kind kind = Kind::add;
  MemberId subject = 0;  ///< For `remove` and `replace_key`.
  Applicant applicant;   ///< For `add` and `replace_key`.
  Marking marking;       ///< For `rotate_mark_key`.
  /// For `rotate_data_key` and `replace_key`: how often that key has been changed by such a motion. So no
  /// vote counts twice, and none for an abandoned key can later unseat the key that was chosen instead.
  /// For `refound`: the number of the version that it is to be, so that it lapses if the roster moves on.
  std::uint32_t rotations = 0;
  /// For `refound`: the members to go on without, ascending.
  std::vector<MemberId> absent;
  // Either of these makes a `rotate_data_key` extend what listings can say. An older release takes it for a
  // plain rotation, and so goes on following the roster.
  std::optional<Category> category;
  bool allows_facts = false;
  /// Gives a motion that is proposed again, after it was cancelled, an id that no earlier approval names. An
  /// older release does not read it, and goes by the id of the bytes.
  std::uint32_t attempt = 0;

  [[nodiscard]] bool extends_listings() const { return category || allows_facts; }
  [[nodiscard]] bool leaves_out(MemberId member) const { return std::ranges::binary_search(absent, member); }

  [[nodiscard]] Bytes encode() const;
  /// Throws Malformed, as do the other decoders here.
  static Motion decode(ByteView bytes);
};

struct Vote {
  MemberId member = 0;
  Signature signature{};
};

/// A Paxos ballot.
struct Ballot {
  std::uint64_t round = 0;
  MemberId leader = 0;

  auto operator<=>(const Ballot&) const = default;
};

/// What a consortium starts with.
struct Charter {
  std::string name;
  std::vector<std::string> categories;  ///< Mildest first.
  std::vector<Applicant> founders;
  Marking marking;
};

/// One link of the chain: the charter in version 0, and one approved motion in each later one.
struct Version {
  std::uint32_t number = 0;
  Hash previous{};

  std::optional<Charter> charter;
  Bytes motion;
  std::vector<Vote> approvals;
  /// For `replace_key`: the last update of the old key that counts.
  Head pin;

  Hash key_commitment{};
  /// This version's data key, sealed to each of its members.
  std::map<MemberId, Bytes> seals;
  /// Under this version's data key: the previous one, and the key of the marking epoch that it opens.
  Bytes wrapped_previous_key;
  Bytes wrapped_mark_key;

  [[nodiscard]] Bytes encode() const;
  static Version decode(ByteView bytes);
};

/// An encoded version, with the proof that a majority accepted it in one ballot, or for a refounding that
/// every survivor did. Version 0 needs no proof: its hash is the consortium's id.
struct CertifiedVersion {
  Bytes body;
  Ballot ballot;
  std::vector<Vote> acceptances;

  [[nodiscard]] Bytes encode() const;
  static CertifiedVersion decode(ByteView bytes);
};

/// What an acceptor signs.
[[nodiscard]] Bytes acceptance_message(const Ballot& ballot, ByteView body);

}  // namespace soden
