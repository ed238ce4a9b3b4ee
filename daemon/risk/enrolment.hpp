#pragma once

#include "daemon/risk/borrowers.hpp"
#include "daemon/risk/watchers.hpp"

namespace soden::risk::watchlist {

/// Each borrower of an identifier is in one record, and gets an event in the commit that lists it.
inline constexpr std::size_t max_borrowers_of_identifier = 50'000;

/// Brings borrowers into the watchlist a stretch of marks at a time, and writes only what differs. Any thread
/// may find a step, so the writer's time goes on changes alone.
///
/// A mark's borrowers change in one step. So whoever is in both the old book and the new is watched
/// throughout, and after a crash the same borrowers complete it.
class Enrolment {
 public:
  /// With `replace`, all other borrowers go. The arguments must outlive it, and `borrowers` be sorted. Throws
  /// Error `limit_exceeded` if an identifier has too many borrowers, as may finding or writing a step.
  Enrolment(const Borrowers& borrowers, const Vault& vault, bool replace);

  /// Marks that differ, few enough for one commit. It may be empty though more follow.
  struct Step {
    struct Difference {
      Mark mark = 0;
      Borrowers::Entries wanted;
    };
    std::vector<Difference> differences;
    /// For the audit chain: the newest marks of those that gain a borrower, and that lose one.
    std::vector<Mark> gaining;
    std::vector<Mark> losing;
  };
  [[nodiscard]] bool is_done() const { return !from_; }
  /// Reads a bounded part of the book, so that no snapshot need last long.
  [[nodiscard]] Step next_step(Snapshot& store);
  /// The book may have changed since the step was found.
  void write(Transaction& store, const Step& step);

  /// What the last step of a replacement leaves to put right in the book's `State`.
  struct Correction {
    std::int64_t identifiers = 0;
  };
  /// Empty if the state is right.
  [[nodiscard]] std::optional<Correction> correction(Snapshot& store) const;
  void write(Transaction& store, const Correction& correction) const;

  /// The pairs of a borrower and an identifier that have been written, and erased.
  [[nodiscard]] std::uint64_t added() const { return added_; }
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  struct Revision {
    Watchers watchers;
    std::size_t gained = 0;
    std::size_t lost = 0;
    bool differs = false;
  };
  /// What a mark's record should become. New references are empty unless it `seals` them.
  [[nodiscard]] Revision revise(Watchers stored, const Borrowers::Entries& wanted, bool seals) const;

  const Borrowers& borrowers_;
  const Vault& vault_;
  bool replace_;
  /// The least mark that no step has covered, and the entries from there on.
  std::optional<Mark> from_ = 0;
  Borrowers::Entries rest_;
  std::uint64_t added_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace soden::risk::watchlist
