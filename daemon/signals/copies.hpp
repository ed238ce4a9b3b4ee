#pragma once

#include "daemon/replica/replica.hpp"
#include "daemon/signals/sync.hpp"
#include "net/gossip/links.hpp"

namespace soden::signals {

/// This node's copy of the signals of each other lender that takes part. Changes gather in memory for a
/// second, since a crash only makes them be fetched again. Only the writer's thread calls it.
class Copies {
 public:
  /// A copy counts only if it is known to have been whole and up to date this recently.
  static constexpr Duration freshness = std::chrono::seconds{5};
  /// It goes when its lender has delivered nothing for this long.
  static constexpr std::chrono::days life{1};

  Copies(Replica& replica, const Context& context, const Links& links);

  /// Keeps copies for these lenders and no others. Call it a few times a second. Throws Error if the store
  /// refuses.
  void tend(const std::vector<MemberId>& lenders);
  void take(const Link& link, const Delivery& delivery);

  /// Why the lender's signals cannot be counted now, if they cannot.
  [[nodiscard]] std::optional<Why> obstacle(MemberId lender) const;
  /// How long that has been so.
  [[nodiscard]] Duration time_obstructed(MemberId lender) const;
  /// Whether the lender gives its signals to this one.
  [[nodiscard]] bool gives(MemberId lender) const;
  /// Null until the copy is whole. Its counts may be a second old.
  [[nodiscard]] const Edition* edition(MemberId lender) const;
  // These two need that.
  [[nodiscard]] const Offer& offer(MemberId lender) const { return copies_.at(lender).offer; }
  [[nodiscard]] Signal find(Snapshot& store, MemberId lender, Mark guarded) const;

 private:
  /// As the store has it, once what is unwritten is.
  struct Held {
    std::optional<Edition> whole;
    /// Under a newer key. It has the rows below `from`.
    std::optional<Edition> loading;
    Mark from = 0;
    Position position = 0;
    WallTime heard;
  };
  struct Copy {
    Held held;
    std::map<ListKeyId, Rows> unwritten;
    /// The tables of editions that have been dropped since the last commit.
    std::vector<Table> dropped;
    Duration written_at{};
    WallTime heard_as_written;

    std::optional<LinkId> link;
    /// The fetch that is outstanding, or 0.
    std::uint64_t fetch = 0;
    Duration fetched_at{};
    Pace pace;
    Offer offer;
    /// When the latest fetch that brought it up to date was sent.
    std::optional<Duration> current_at;
    Duration usable_at{};
  };

  [[nodiscard]] Copy load(MemberId lender) const;
  [[nodiscard]] Edition new_edition(const voprf::Element& public_key) const;
  static void drop(Copy& copy, std::optional<Edition>& edition);
  /// Returns whether an edition has come or gone.
  bool absorb(Copy& copy, const Delivery& delivery) const;
  /// If the store refuses, it puts the copy back to what that has, and throws.
  void write(MemberId lender, Copy& copy);
  void fetch(Copy& copy);

  Replica& replica_;
  const Context& context_;
  const Links& links_;
  std::map<MemberId, Copy> copies_;
  std::uint64_t next_fetch_ = 1;
};

}  // namespace soden::signals
