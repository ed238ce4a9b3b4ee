#pragma once

#include <map>
#include <set>

#include "daemon/core/recorder.hpp"
#include "daemon/risk/letters.hpp"

namespace soden {

class Core;
struct Context;

/// Carries disputes from one lender to another, and keeps this lender's listings marked `disputed` for as
/// long as one is open against them. Only the writer's thread calls it. Failures throw Error.
///
/// All of it follows from the stored disputes and the members' notes, so `tend` makes good whatever a crash,
/// a full disk or a restore has left undone.
class DisputeExchange {
 public:
  /// A member's new disputes wait once it has sent this many in a day.
  static constexpr std::size_t max_received_a_day = 1000;

  DisputeExchange(Core& core, Recorder& recorder) : core_{core}, recorder_{recorder} {}

  /// Reads new letters, marks listings and posts what has changed. Cheap when there is nothing to do.
  void tend();

  /// One dispute with each other lender that lists the person, or with `lender` alone. One that is open
  /// already is returned as it is. Listings that were lately upheld are passed over.
  std::vector<risk::Dispute> open(const Person& person, const std::string& lender, const std::string& reason,
                                  const risk::Actor& actor);
  /// `outcome` is `upheld` or `withdrawn` for a dispute against this lender, and `cancelled` for its own.
  /// `id` may be cut short. Withdrawing several listings of one kind must be `confirmed`.
  risk::Dispute close(const std::string& id, risk::Dispute::State outcome, const std::string& reply,
                      bool confirmed, const risk::Actor& actor);

  /// Closes the disputes about any of these marks, and forgets whom they were about and what was said.
  void erase(std::span<const Mark> marks, const risk::Actor& actor);

  /// Oldest first.
  [[nodiscard]] std::vector<risk::Dispute> all();

  /// How many are open against this lender.
  [[nodiscard]] std::size_t awaiting_review();

 private:
  risk::Disputes& disputes();
  [[nodiscard]] const Context& context() const;
  [[nodiscard]] bool can_act() const;
  void require_ready() const;
  [[nodiscard]] risk::Subjects listed_by(MemberId lender, const Person& person) const;
  [[nodiscard]] std::size_t count_listed(MemberId lender, const risk::Subjects& subjects) const;
  /// Until when a live listing cannot be disputed, since its lender has upheld it. A time long past if it
  /// can.
  [[nodiscard]] WallTime settled_until(MemberId lender, Mark mark);
  /// The earliest of those, among the live listings of `subjects`.
  [[nodiscard]] WallTime settled_until(MemberId lender, const risk::Subjects& subjects);
  [[nodiscard]] risk::Dispute named(const std::string& id);

  /// Stores and records a dispute's new state, with what that means for this lender's listings.
  void settle(risk::Dispute dispute, const risk::Actor& actor);
  void read_letter(const Member& author, const risk::Letter& letter);
  void review_listings();
  void sweep_some();
  void set_disputed(const std::set<Mark>& marks, bool disputed);
  void post_letters();

  Core& core_;
  Recorder& recorder_;
  std::optional<risk::Disputes> disputes_;
  /// The version of each member's note that was last read, and the requests in it.
  struct Read {
    std::uint64_t version = 0;
    std::vector<std::uint64_t> requests;
  };
  std::map<MemberId, Read> read_;
  /// What the last review was of: this lender's head, the roster's size and the day.
  std::tuple<Head, std::uint32_t, Day> reviewed_;
  /// Reopening a dispute overwrites it, so those are counted apart.
  std::map<MemberId, std::size_t> reopened_today_;
  std::optional<Mark> sweep_from_;
  bool must_post_ = true;
  /// What this node's note says, to whose key, since it cannot read its own letters.
  std::optional<std::map<PublicKey, risk::Letter>> posted_;
};

}  // namespace soden
