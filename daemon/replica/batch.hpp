#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "daemon/identifiers/identifier.hpp"
#include "daemon/replica/private_index.hpp"
#include "daemon/replica/shares.hpp"
#include "daemon/store/spill.hpp"
#include "keys/marker.hpp"
#include "keys/time.hpp"

namespace soden {

/// A marker for each epoch up to the newest open one. Null for the guard epoch, and where this node cannot
/// compute the epoch's marks.
using Markers = std::vector<std::shared_ptr<const Marker>>;

/// The fields of a listing that a request gives. The rest are kept, or take their defaults.
struct Terms {
  std::optional<std::uint8_t> category;
  std::optional<Day> listed;
  std::optional<Day> expires;
  /// All three or none, so that a debt is settled only while the latest word on its facts says so.
  std::optional<Facts> facts;
};

/// What one row or request says of one identifier, packed for lists of many millions.
struct Claim {
  static constexpr std::uint8_t no_category = 0x7f;
  static constexpr std::uint32_t no_facts = (1 << Facts::packed_bits) - 1;

  Mark mark = 0;
  Tag tag = 0;
  std::uint32_t line = 0;
  std::uint16_t listed = 0;  ///< Days since 1970, or 0 if not given.
  std::uint16_t expires = 0;
  std::uint32_t facts : Facts::packed_bits = no_facts;
  std::uint32_t category : 7 = no_category;
  bool has_tag : 1 = false;
};

/// The saved source that an import is of.
struct ImportSource {
  SourceId id = no_source;
  /// Every one that is saved.
  std::vector<SourceId> all;
};

/// People to list or withdraw, held as marks: the identifiers are not kept. 24 bytes an identifier, which
/// spill to the disk.
class Batch {
 public:
  /// The newest of `markers` must not be null. Only a batch that `may_be_guarded` can be, since it keeps what
  /// its tags were made of.
  explicit Batch(Markers markers, bool may_be_guarded = false)
      : markers_{std::move(markers)}, may_be_guarded_{may_be_guarded} {}

  /// `line` is only for reports.
  void add(const Person& person, const Terms& terms, std::uint32_t line);

  /// Notes an identifier that a row which cannot be read may stand for, so that a replacing import withdraws
  /// neither it nor what is listed together with it.
  void spare(const Identifier& identifier);

  /// Puts the claims in the order of their marks. Call it once, after the last `add`, and before the rest.
  void sort();

  /// Forgets the claims on these identifiers, and that others were listed with them. Call it after the last
  /// `add`, and before `sort`.
  void take_back(const Person& identifiers);

  /// The open marks, of a sorted batch, whose guarded ones `guard` needs. Ascending.
  [[nodiscard]] SpillVector<OpenMark> open_marks(const ListKeys& keys) const;
  /// Puts a sorted batch under the marks that this lender's list keys give. The identifiers' other marks
  /// become aliases, but for the open ones that `is_in_use` says nothing is kept under.
  void guard(const OwnMarks& marks, const std::function<bool(Mark)>& is_in_use);

  /// The claims in runs, which ascend by mark within and between. A mark's claims are in one run.
  [[nodiscard]] const std::vector<SpillVector<Claim>>& runs() const { return runs_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// One of the claims on an identifier that has more than `most`, or null.
  [[nodiscard]] const Claim* find_claimed_over(std::size_t most) const;
  /// The one that its listings name.
  [[nodiscard]] std::uint8_t epoch() const { return guard_epoch_.value_or(open_epoch()); }
  [[nodiscard]] bool is_guarded() const { return guard_epoch_.has_value(); }
  [[nodiscard]] std::uint8_t open_epoch() const { return static_cast<std::uint8_t>(markers_.size() - 1); }

  struct Alias {
    Mark mark = 0;
    Mark older = 0;
    /// Of `older`, until the batch is guarded.
    std::uint8_t epoch = 0;

    auto operator<=>(const Alias&) const = default;
  };
  /// The marks that the same identifier had in older epochs, or under other list keys.
  [[nodiscard]] std::span<const Alias> aliases_of(Mark mark) const;
  [[nodiscard]] const SpillVector<Alias>& aliases() const { return aliases_; }
  /// In every epoch, ascending.
  [[nodiscard]] const SpillVector<Mark>& spared() const { return spared_; }
  [[nodiscard]] const Markers& markers() const { return markers_; }

  ImportSource source;
  bool is_from_file = false;

 private:
  /// The national ID behind a claim's tag.
  struct Partner {
    Mark mark = 0;
    Tag tag = 0;
    Mark national_id = 0;

    auto operator<=>(const Partner&) const = default;
  };

  void append(const Claim& claim);

  Markers markers_;
  bool may_be_guarded_;
  std::optional<std::uint8_t> guard_epoch_;
  SpillVector<Partner> partners_;
  SpillVector<OpenMark> spared_open_;
  /// One run while small, then one for each top byte, so that growing and sorting stay within the cache.
  std::vector<SpillVector<Claim>> runs_{1};
  SpillVector<Alias> aliases_;
  SpillVector<Mark> spared_;
  std::size_t size_ = 0;
  std::vector<MarkInput> inputs_;
  std::vector<Mark> marks_;
  std::vector<Mark> older_marks_;
};

/// For a job whose marks were made before this lender's list key changed.
[[nodiscard]] Error list_key_changed_error();

/// What to do with a batch.
enum class Intent {
  add,      ///< List by hand.
  remove,   ///< Withdraw, and hold back from later replacing imports.
  import,   ///< List, leaving the rest of the list alone.
  replace,  ///< Make the imported listings equal to the batch.
};

[[nodiscard]] std::string_view name_of(Intent intent);

/// What a batch did, or would do. All but `repeats` count distinct identifiers.
struct Tally {
  /// How many lines each list below keeps: the first, in ascending order.
  static constexpr std::size_t max_lines = 1000;

  std::uint64_t added = 0;
  std::uint64_t changed = 0;
  std::uint64_t removed = 0;
  std::uint64_t unchanged = 0;
  /// Further rows of an identifier already counted.
  std::uint64_t repeats = 0;
  /// Not listed, since the expiry given has passed.
  std::uint64_t expired = 0;
  /// Listed with too many national IDs to say `same_person` of any.
  std::uint64_t shared = 0;
  /// `remove`: this lender had not listed it.
  std::uint64_t not_listed = 0;
  /// `replace`: left off, since `remove` withdrew it.
  std::uint64_t held_back = 0;
  /// `import`: among `added`, those that `remove` had withdrawn.
  std::uint64_t relisted = 0;
  /// Among `changed`, those that were under an older mark key.
  std::uint64_t moved = 0;
  /// Among `changed`, those made by hand that a source has taken over.
  std::uint64_t taken_over = 0;
  /// `replace`: those that the file lacks, and that stay since a row which cannot be read stands for them.
  std::uint64_t spared = 0;
  /// Undoing: those that have been changed since the import, and so stay as they are.
  std::uint64_t left_alone = 0;
  /// `replace`: holds that are over, since the file no longer has the identifier. It counts marks.
  std::uint64_t holds_ended = 0;
  /// `replace`: listings made by hand that stay under an older mark key, and some of them.
  std::uint64_t unmoved = 0;
  std::vector<Listing> unmoved_listings;

  std::vector<std::uint32_t> added_lines;
  std::vector<std::uint32_t> not_listed_lines;
  std::vector<std::uint32_t> held_back_lines;
  std::vector<std::uint32_t> moved_lines;
  std::vector<std::uint32_t> shared_lines;

  void count_unmoved(const Listing& listing) {
    if (unmoved++ < max_lines) unmoved_listings.push_back(listing);
  }
};

}  // namespace soden
