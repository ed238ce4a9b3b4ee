#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "daemon/replica/batch.hpp"
#include "daemon/replica/mark_cache.hpp"
#include "daemon/replica/match.hpp"
#include "daemon/replica/sharded_filter.hpp"
#include "daemon/store/store.hpp"
#include "keys/roster.hpp"

namespace soden {

struct Found {
  std::vector<Matches> matches;
  /// Some listings are of an epoch whose marks this node cannot compute.
  bool unknown_marking = false;
  /// Some list may for now lack an identifier: it is between two epochs, or a follower is taking it afresh.
  bool incomplete = false;
  /// How many marks were probed for people who have no match, and how many of those people got past the
  /// merged filter.
  std::uint64_t unlisted = 0;
  std::uint64_t false_positives = 0;
  /// People, each with a guarded list in which some mark of theirs could not be sought. Ascending.
  std::vector<std::pair<std::size_t, MemberId>> unasked;
};

/// The open marks that a guarded list must be asked about.
struct Want {
  MemberId lender = 0;
  std::vector<Mark> marks;
};

/// The reading side of the replica. Any number of threads may call `find` while one writes, and none waits.
///
/// The filters are not a snapshot. A listing can pass from one lender, or epoch, to another between two
/// probes, and both would miss. So the writer calls `interrupt` before it commits a removal and again before
/// it counts it out, and a search that sees that happen is made again from one snapshot of the tables, with
/// no filter.
class Finder {
 public:
  /// All else that a search needs. The writer replaces it before a commit that would outgrow it.
  struct View {
    struct Lender {
      MemberId id = 0;
      std::shared_ptr<const ShardedFilter::Shards> filter;
    };

    /// See `Guarding`.
    struct GuardedList {
      MemberId lender = 0;
      std::vector<ListKeyId> keys;
      std::vector<std::uint8_t> epochs;
      bool has_lost_key = false;
    };

    std::shared_ptr<const Roster> roster;
    Markers markers;
    /// The open ones in which some lender has listings, newest first.
    std::vector<std::uint8_t> epochs;
    std::shared_ptr<const ShardedFilter::Shards> merged;
    /// Those that have listings and are not muted.
    std::vector<Lender> lenders;
    bool incomplete = false;
    /// Some tables have yet to be read, so their filters pass everything and their blocks are unverified.
    bool is_loading = false;
    /// Those of `lenders` that have guarded listings.
    std::vector<GuardedList> guarded;
  };

  explicit Finder(const Store& store) : store_{store} {}

  /// The live listings of each person's identifiers, every one confirmed against its full mark.
  [[nodiscard]] Found find(std::span<const Person> people, Day today) const;
  /// What `cache` lacks for that, in the people's order and with no repeats.
  [[nodiscard]] std::vector<Want> wants(std::span<const Person> people) const;
  /// An identifier's marks in a lender's guarded list, as far as `cache` has them.
  [[nodiscard]] std::vector<Mark> guarded_marks(MemberId lender, const Identifier& identifier) const;
  [[nodiscard]] MarkCache& cache() const { return cache_; }
  /// Whether `wants` may have any. Cheaper than a view.
  [[nodiscard]] bool has_guarded_lists() const { return has_guarded_lists_; }
  [[nodiscard]] std::shared_ptr<const View> view() const { return std::atomic_load(&view_); }

  /// The sums over every `find`.
  [[nodiscard]] std::uint64_t unlisted() const { return unlisted_; }
  [[nodiscard]] std::uint64_t false_positives() const { return false_positives_; }

  void publish(View view) {
    has_guarded_lists_ = !view.guarded.empty();
    std::atomic_store(&view_, std::make_shared<const View>(std::move(view)));
  }
  void interrupt() { ++generation_; }

 private:
  const Store& store_;
  std::shared_ptr<const View> view_ = std::make_shared<const View>();
  std::atomic<std::uint64_t> generation_ = 0;
  std::atomic<bool> has_guarded_lists_ = false;
  mutable MarkCache cache_;
  /// On a cache line of their own, since every reader writes them.
  alignas(filter::cache_line_bytes) mutable std::atomic<std::uint64_t> unlisted_ = 0;
  mutable std::atomic<std::uint64_t> false_positives_ = 0;
};

}  // namespace soden
