#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "daemon/guard/asks.hpp"
#include "daemon/replica/replica.hpp"

namespace soden {

/// How many identifiers each member may ask this lender about in a UTC day. They are sealed in the lender's
/// feed, so that no disaster gives a member more than it was meant to have.
struct DailyQuotas {
  /// At this rate a sweep of Vietnam's mobile numbers takes twenty years.
  static constexpr std::uint64_t usual = 50'000;
  /// Of a quota, and of a member's grants together.
  static constexpr std::uint64_t most = 1'000'000'000;
  /// Stands for every member that has no quota of its own.
  static constexpr MemberId others = 0;

  std::map<MemberId, std::uint64_t> stated;

  [[nodiscard]] std::uint64_t of(MemberId member) const;
  [[nodiscard]] Bytes seal(const Identity& identity, Random& random) const;
  /// Empty if another identity sealed them.
  static std::optional<DailyQuotas> open(ByteView sealed, const Identity& identity);
};

/// What one member has asked of this lender's list.
struct Account {
  Day day;
  /// Of the day's quota, which is spent before grants.
  std::uint64_t used = 0;
  /// What remains of grants.
  std::uint64_t granted = 0;
  /// The identifiers that were evaluated that day, and those that were refused for lack of quota.
  std::uint64_t asked = 0;
  std::uint64_t refused = 0;

  [[nodiscard]] std::uint64_t left(std::uint64_t daily) const {
    return daily - std::min(used, daily) + granted;
  }
  /// Takes up to `units`, and returns how many.
  std::uint64_t take(std::uint64_t units, std::uint64_t daily);

  bool operator==(const Account&) const = default;
};

/// Holds members to their quotas. The store always has an account as spent further than it is, by up to a
/// hundredth of the quota, so a crash refills nothing and few asks wait for the disk. Whatever writes
/// throws Error if the store refuses.
class Quota {
 public:
  Quota(Replica& replica, const Identity& identity, const TimeSource& time, Matter matter = Matter::list)
      : replica_{replica}, identity_{identity}, time_{time}, matter_{matter} {}

  [[nodiscard]] Matter matter() const { return matter_; }
  /// Whether this node knows its quotas and what has been spent of them, as after a disaster it may not.
  [[nodiscard]] bool is_ready() const;

  [[nodiscard]] const DailyQuotas& daily();
  /// What the feed should say for `member`, which may be `DailyQuotas::others`, to have that quota.
  [[nodiscard]] Bytes sealed_with(MemberId member, std::uint64_t quota, Random& random);
  [[nodiscard]] Account account(MemberId member) { return books_of(member).live; }
  [[nodiscard]] Standing standing(MemberId member);

  /// Returns how many of `units` the member may have, which are then spent.
  [[nodiscard]] std::uint64_t charge(MemberId member, std::uint64_t units);
  void grant(MemberId member, std::uint64_t units);
  /// If the store may have been put back or lost: voids the grants, and leaves each member at most the share
  /// of its quota for the hours left today. Call it before any charge, once the lender's own feed is back.
  void allow_for_forgotten_asks();
  /// Stores the accounts as they are, for a clean stop.
  void write_back();

 private:
  struct Books {
    Account live;
    Account stored;
  };

  /// With `live` brought up to today.
  Books& books_of(MemberId member);
  void store(MemberId member, const Account& account);
  [[nodiscard]] Table accounts() const {
    return matter_ == Matter::list ? table::accounts : table::signal_accounts;
  }
  [[nodiscard]] bool LocalState::*forgotten() const {
    return matter_ == Matter::list ? &LocalState::asks_forgotten : &LocalState::signals_forgotten;
  }

  Replica& replica_;
  const Identity& identity_;
  const TimeSource& time_;
  Matter matter_;
  Bytes opened_;
  DailyQuotas daily_;
  std::map<MemberId, Books> books_;
};

}  // namespace soden
