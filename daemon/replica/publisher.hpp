#pragma once

#include <functional>
#include <optional>

#include "daemon/replica/editor.hpp"
#include "daemon/replica/own_feed.hpp"
#include "net/gossip/context.hpp"

namespace soden {

/// Writes this lender's feed: its changes, its checkpoints and the purging of what has expired. Every update
/// is committed before `on_published` sees it. Calls throw Error if the store or a limit refuses.
class Publisher {
 public:
  /// A part of a checkpoint has up to `rows_per_part` listings, or as many as fit an update.
  Publisher(Replica& replica, OwnFeed& own_feed, const Context& context, std::size_t rows_per_part,
            std::function<void(const Update&)> on_published)
      : replica_{replica},
        own_feed_{own_feed},
        context_{context},
        rows_per_part_{rows_per_part},
        on_published_{std::move(on_published)} {}

  /// Publishes a draft in as many updates as its size takes, listings before removals.
  void publish(Draft draft);

  /// Whether the feed cannot go on from its head, but only by a checkpoint that members jump to: after a fork
  /// is merged, or under a new key.
  [[nodiscard]] bool owes_checkpoint() const;
  /// Whether the next update must open a checkpoint far above the head, since the numbers that follow may
  /// have been given out before. A demanded clock would otherwise take one update for another.
  [[nodiscard]] bool must_skip() const;
  /// Whether the feed is twice the list, or has held a removed mark for nearly as long as it may.
  [[nodiscard]] bool wants_checkpoint() const;
  [[nodiscard]] bool is_checkpointing() const { return own().feed.checkpoint.has_value(); }
  /// Each writes one part. A checkpoint that a restart interrupts can be continued.
  void begin_checkpoint();
  void continue_checkpoint();

  /// Drops the expired listings in the next slice of the list, which is gone through once a day. Returns true
  /// if there are more slices today.
  bool purge_some();

 private:
  [[nodiscard]] const LenderState& own() const { return replica_.lender_state(context_.self); }
  [[nodiscard]] std::uint32_t term() const {
    return context_.roster().find(context_.self)->terms.back().since;
  }
  [[nodiscard]] bool is_light(const Change& change) const;
  void publish_in_pieces(Change change, const Withdrawals& withdrawals);
  [[nodiscard]] Withdrawals withdrawals_from(Mark first, std::optional<Mark>& first_left_out) const;
  void write_part(UpdateHeader header, Mark first);
  void write(UpdateHeader header, const Change& change, ByteView plain, const Withdrawals& withdrawals);

  Replica& replica_;
  OwnFeed& own_feed_;
  const Context& context_;
  std::size_t rows_per_part_;
  std::function<void(const Update&)> on_published_;
  std::optional<Day> purged_on_;
  Mark purge_from_ = 0;
};

}  // namespace soden
