#pragma once

#include <deque>
#include <string>
#include <vector>

#include <boost/range/iterator_range_core.hpp>

#include "daemon/risk/subject.hpp"

namespace soden::risk {

/// Borrowers on their way into the watchlist, held as marks: the identifiers are not kept. An identifier
/// takes 24 bytes in each epoch, or 32 beside a national ID, and a borrower its reference. It grows by small
/// pieces, and never copies itself.
class Borrowers {
 public:
  /// One borrower's identifier, in one epoch.
  struct Entry {
    Mark mark = 0;
    std::uint32_t reference_at = 0;
    std::uint32_t first_newer = 0;
    std::uint32_t first_partner = 0;
    std::uint8_t partner_count = 0;
    std::uint8_t reference_size = 0;
    /// How many marks the identifier has in later epochs. Marks of older epochs are watched too, but are not
    /// counted.
    std::uint8_t newer_count = 0;
    Kind kind = Kind::phone;
  };
  using Entries = boost::iterator_range<std::deque<Entry>::const_iterator>;

  explicit Borrowers(Markers markers) : markers_{std::move(markers)} {}

  /// `reference` has at most `max_reference_bytes`.
  void add(const Person& person, std::string_view reference);
  /// Puts the entries in the order of their marks, and drops repeats. Call it once, after the last `add`.
  void sort();

  [[nodiscard]] Entries entries() const { return entries_; }
  /// Pairs of a borrower and an identifier.
  [[nodiscard]] std::uint64_t identifiers() const;
  [[nodiscard]] std::string_view reference(const Entry& entry) const;
  [[nodiscard]] std::vector<Mark> newer_marks(const Entry& entry) const;
  /// See `Watchers::partners`.
  [[nodiscard]] std::vector<Mark> partners(const Entry& entry) const;
  [[nodiscard]] std::uint8_t epoch() const { return static_cast<std::uint8_t>(markers_.size() - 1); }

 private:
  /// Gives the entries from `first` on, which are one borrower's, their partners.
  void pair_up(std::size_t first);

  Markers markers_;
  std::deque<Entry> entries_;
  /// In blocks, none of which a reference straddles.
  std::vector<std::string> references_;
  std::deque<Mark> newer_marks_;
  std::deque<Mark> partners_;
};

}  // namespace soden::risk
