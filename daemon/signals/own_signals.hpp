#pragma once

#include <functional>
#include <memory>
#include <span>

#include "daemon/replica/private_index.hpp"
#include "daemon/replica/replica.hpp"
#include "daemon/signals/change_log.hpp"
#include "net/gossip/context.hpp"

namespace soden::signals {

/// What this lender knows of one open mark. It never leaves the node, but for backups.
struct OwnSignal {
  std::uint32_t minute = 0;
  /// The two ways to be borrowing.
  bool by_hand = false;
  bool by_book = false;
  /// The mark is of this epoch, or if only the book knows it, perhaps of a later one.
  std::uint8_t epoch = 0;

  [[nodiscard]] Signal signal() const { return {minute, by_hand || by_book}; }
  /// Throws Error `store_damaged`.
  [[nodiscard]] static OwnSignal from_row(ByteView row);
  [[nodiscard]] static OwnSignal of(Snapshot& store, Mark open);

  bool operator==(const OwnSignal&) const = default;
};

/// Whether the watched book's record of a mark makes it a borrower's. Of an identifier's marks only the
/// newest does.
[[nodiscard]] bool is_borrower(ByteView watchers);

/// This lender's signals: by open mark, which is the truth, and as editions, which members copy. Both change
/// in one commit. Only the writer's thread calls it, and whatever writes throws Error if the store refuses.
class OwnSignals {
 public:
  /// A key is replaced after the first, and never answered under after the second.
  static constexpr std::chrono::days key_due{28};
  static constexpr std::chrono::days key_life{30};
  /// How long members have to copy a new edition while the old one still serves.
  static constexpr std::chrono::minutes handover{10};

  enum class Act : std::uint8_t {
    apply,
    borrow,
    repay,
    erase,
    review,   ///< Forgets an old application, and follows the book.
    restate,  ///< Changes nothing, and puts the signal into the next edition.
  };
  struct Edit {
    OpenMark open;
    Act act = Act::apply;
  };
  /// For each edit, its guarded mark under some keys.
  using Evaluated = std::map<ListKeyId, std::vector<Mark>>;

  struct Keyed {
    Edition edition;
    /// Null if the seed is sealed to an identity that has been replaced.
    std::shared_ptr<const ListKey> key;
    Bytes sealed_seed;
    WallTime made;
  };

  OwnSignals(Replica& replica, const Context& context);

  [[nodiscard]] const SignalChoice& choice() const {
    return replica_.lender_state(context_.self).guarding.signals;
  }
  [[nodiscard]] bool has_begun() const { return state_.current.has_value(); }
  /// Starts with no signals and a new key.
  void begin();
  /// Begins, if the lender takes part and so has lost them with its store.
  void recover();
  /// Notes that some may be missing for as long as they would have counted.
  void note_loss();
  void forget_all();

  /// Makes up to `Delivery::usual_rows / 2` edits durable. A mark that is needed and not given is evaluated
  /// here.
  void commit(std::span<const Edit> edits, const Evaluated& evaluated = {});
  /// Those that a change must be evaluated under.
  [[nodiscard]] std::vector<std::shared_ptr<const ListKey>> keys() const;

  // Moving to a new key.
  [[nodiscard]] bool key_is_due() const;
  [[nodiscard]] bool is_handing_over() const { return state_.previous.has_value(); }
  /// Begins an empty edition, which takes every change but is not offered, and returns its key.
  std::shared_ptr<const ListKey> begin_edition();
  /// Call it once that has every signal.
  void offer_edition();
  /// Ends a handover that is over, and frees its table.
  void tidy();
  /// Says that no signal is of an epoch before this, but for those edited since `watch_epochs`.
  void raise_oldest_epoch(std::uint8_t epoch);
  void watch_epochs() { oldest_edited_ = UINT8_MAX; }

  /// The editions that members may copy and ask under, oldest first.
  [[nodiscard]] std::vector<const Keyed*> offered() const;
  [[nodiscard]] Position position() const { return state_.position; }
  [[nodiscard]] const ChangeLog& log() const { return log_; }
  [[nodiscard]] std::uint8_t oldest_epoch() const { return state_.oldest_epoch; }
  [[nodiscard]] std::optional<WallTime> incomplete_until() const;

  /// Called after each commit that members should hear of.
  std::function<void()> on_change = [] {};

 private:
  struct State {
    std::optional<Keyed> current;
    Position position = 0;
    std::uint8_t oldest_epoch = 0;
    WallTime incomplete_until;
    /// At most one of these is set, and neither outlasts the process.
    std::optional<Keyed> previous;
    std::optional<Keyed> next;
  };

  [[nodiscard]] WallTime now() const { return context_.time.wall(); }
  [[nodiscard]] Keyed new_edition(std::uint32_t number) const;
  [[nodiscard]] bool may_serve(const std::optional<Keyed>& keyed) const;
  [[nodiscard]] OwnSignal edited(Snapshot& store, OwnSignal before, const Edit& edit) const;
  /// Commits what `change` does to the store and to a copy of the state, and then takes that.
  void revise(const std::function<void(Transaction&, State&)>& change);

  Replica& replica_;
  const Context& context_;
  State state_;
  ChangeLog log_;
  WallTime offered_at_;
  bool may_have_spare_rows_ = true;
  std::uint8_t oldest_edited_ = UINT8_MAX;
};

}  // namespace soden::signals
