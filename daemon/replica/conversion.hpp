#pragma once

#include <atomic>

#include "daemon/replica/editor.hpp"
#include "daemon/replica/private_index.hpp"

namespace soden {

/// Moves this lender's listings to the marks that new ones get: to guard the list, to open it, or to change
/// its key. It needs no identifiers.
///
/// Every listing is copied before any is dropped, so none is ever without a mark. The copies go in the order
/// of the new marks and the drops in that of the old, so no update pairs the two. Each step is worked out
/// against the list as it then is, so requests may fall between steps, and after a crash it can start afresh.
class Conversion {
 public:
  /// `marks` are those of a survey's `known`, all evaluated. It must outlive this.
  Conversion(const OwnMarks& marks, Markers markers, Snapshot& store, MemberId self, Day today);

  [[nodiscard]] std::size_t copies() const { return copies_.size(); }
  [[nodiscard]] std::size_t drops() const { return drops_.size(); }

  // Call each of these for all of its range before the next.
  /// Makes the new tags of some copies. Threads may do so at once, for ranges that do not overlap.
  void pair(std::size_t first, std::size_t count);
  void copy(Editor& editor, std::size_t first, std::size_t count) const;
  void drop(Editor& editor, std::size_t first, std::size_t count) const;

  /// How many listings lost a tag, since its national ID was among too many to try.
  [[nodiscard]] std::uint64_t unpaired() const { return unpaired_; }

 private:
  struct Move {
    Mark from = 0;
    Mark to = 0;
    /// In `OwnMarks::open`.
    std::uint32_t place = 0;
    /// Where its tags are in `tags_`.
    std::uint32_t first_tag = 0;
    std::uint8_t tags = 0;
    /// Its days listed and last, which one person's listings mostly share.
    std::uint32_t days = 0;
  };
  /// An open listing with no tags, which a national ID's is.
  struct Candidate {
    std::uint32_t days = 0;
    std::uint32_t place = 0;
    Mark mark = 0;
  };

  /// The place of the national ID behind a tag. Sets `gave_up` if there were too many to try.
  [[nodiscard]] std::optional<std::size_t> partner_of(const Move& move, Tag tag, bool& gave_up) const;

  const OwnMarks& marks_;
  Markers markers_;
  std::vector<Move> copies_;
  std::vector<Move> drops_;
  std::vector<Tag> tags_;
  std::vector<Candidate> candidates_;
  std::atomic<std::uint64_t> unpaired_ = 0;
};

}  // namespace soden
