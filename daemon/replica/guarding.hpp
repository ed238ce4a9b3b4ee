#pragma once

#include <algorithm>
#include <vector>

#include "keys/identity.hpp"
#include "keys/list_key.hpp"

namespace soden {

/// What a lender has said in its feed of its part in signals. The signals themselves are not in the feed.
struct SignalChoice {
  /// Counts the changes.
  std::uint64_t version = 0;
  bool is_on = false;
  /// Whoever is in its watched book is borrowing.
  bool follows_book = false;
  Bytes sealed_quotas;

  bool operator==(const SignalChoice&) const = default;
};

/// What a lender has said in its feed of how its list is marked. Its guarded listings are under one of
/// `keys`, and are made from open marks of one of `epochs`. A row does not say which, so an asker tries all.
struct Guarding {
  /// The values are stored and sent.
  enum class Mode : std::uint8_t { undecided = 0, open = 1, guarded = 2 };

  struct Key {
    voprf::Element public_key{};
    /// The version that brought it in.
    std::uint64_t generation = 0;
    /// To the lender's own identity, so that a lost store loses no key.
    Bytes sealed_seed;

    [[nodiscard]] ListKeyId id() const { return id_of(public_key); }
    /// The identity that could open it has been replaced, so nobody can find its listings.
    [[nodiscard]] bool is_lost() const { return sealed_seed.empty(); }
    bool operator==(const Key&) const = default;
  };
  static constexpr std::size_t max_keys = 32;

  /// Counts the changes. 0 if the lender has said nothing.
  std::uint64_t version = 0;
  Mode mode = Mode::undecided;
  /// Listings are being copied to new marks, so the list's growth means nothing.
  bool moving = false;
  /// Oldest first. A guarded list has none until the members have voted.
  std::vector<Key> keys;
  /// Ascending.
  std::vector<std::uint8_t> epochs;
  /// What each member may ask in a day, which only the lender can read.
  Bytes sealed_quotas;
  SignalChoice signals;

  /// Whether new listings are guarded, which they then are under the last key.
  [[nodiscard]] bool guards() const { return mode == Mode::guarded && !keys.empty(); }
  /// Those that are not lost.
  [[nodiscard]] std::vector<ListKeyId> key_ids() const;
  [[nodiscard]] bool has_lost_key() const { return std::ranges::any_of(keys, &Key::is_lost); }
  /// Whether both mark identifiers in the same ways.
  [[nodiscard]] bool marks_like(const Guarding& other) const;
  /// Takes in the keys and epochs of `other`, so that the listings of both can be found.
  void include(const Guarding& other);
  bool operator==(const Guarding&) const = default;

  [[nodiscard]] Bytes encode() const;
  /// Throws Malformed.
  static Guarding decode(ByteView bytes);
};

/// Settles two branches of a fork. A list stays guarded if it is on either.
[[nodiscard]] Guarding merge_guardings(const Guarding& ours, const Guarding& theirs);

/// The secret side of a lender's own `Guarding`, at one moment.
struct ListKeys {
  /// Those that are not lost, oldest first.
  std::vector<ListKey> held;
  std::vector<std::uint8_t> epochs;
  /// The roster's `guard_epoch`, if new listings are guarded. They are then under the last of `held`.
  std::optional<std::uint8_t> guard_epoch;

  /// The key of new listings, or 0 if they are open.
  [[nodiscard]] ListKeyId target() const { return guard_epoch ? held.back().id() : 0; }
  /// Whether marks that were computed under `earlier` are all that is needed under these.
  [[nodiscard]] bool are_within(const ListKeys& earlier) const;
};

}  // namespace soden
