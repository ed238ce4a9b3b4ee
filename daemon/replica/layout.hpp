#pragma once

// Where a node keeps what in its store. docs/formats.md describes the rows.

#include <algorithm>
#include <map>
#include <set>

#include "daemon/replica/shares.hpp"
#include "daemon/store/store.hpp"
#include "keys/error.hpp"
#include "keys/keyring.hpp"
#include "keys/time.hpp"
#include "net/gossip/ledger.hpp"

namespace soden {

inline constexpr std::uint32_t store_format = 2;

namespace table {

/// Mark to listing.
constexpr Table listings(MemberId lender) { return {0, lender}; }
/// Sequence number to encoded update.
constexpr Table feed(MemberId lender) { return {1, lender}; }
/// Another branch of this lender's own feed is gathered under this id, which no member has.
inline constexpr MemberId branch = 0;

inline constexpr Table meta{2};
/// Number to certified version.
inline constexpr Table roster{3};
/// Lender to the summary of its feed and list.
inline constexpr Table lender_states{4};
/// Author and topic to encoded note.
inline constexpr Table notes{5};
/// Mark to this lender's withdrawal of it.
inline constexpr Table withdrawals{6};
/// For this lender or `branch`.
constexpr Table withdrawals_of(MemberId lender) { return lender == branch ? Table{15} : withdrawals; }
/// This lender's changes that some member has yet to confirm.
inline constexpr Table journal{7};
/// Mark to the saved sources that list it. For this lender or `branch`.
inline constexpr Table shares{16};
constexpr Table shares_of(MemberId lender) { return lender == branch ? Table{17} : shares; }
/// Mark to what the latest import found there, and runs of the marks where it found nothing.
inline constexpr Table undo{18};
inline constexpr Table undo_additions{19};
/// Open mark to its guarded marks under this lender's list keys.
inline constexpr Table private_index{25};

// These are for the layers above the replica, which never reads them.

/// Mark to allowance.
inline constexpr Table allowed{8};
/// Mark to the borrowers who have it.
inline constexpr Table watched{9};
/// Cursor to event.
inline constexpr Table events{10};
/// Number to audit record.
inline constexpr Table audit{11};
/// Id to dispute.
inline constexpr Table disputes{12};
/// Number to token.
inline constexpr Table tokens{13};
/// The start of a key to its follower.
inline constexpr Table followers{14};
/// Id to saved source.
inline constexpr Table sources{20};
/// Number to the summary of an import.
inline constexpr Table imports{21};
/// Lender to how its list has grown in a day.
inline constexpr Table growth{22};
/// Lender and time to the marks that it then added.
inline constexpr Table arrivals{23};
/// Mark to the lenders that listed it in a surge which has not been accepted.
inline constexpr Table unaccepted{24};
/// Id to a list key that this lender has had, which its audit chain may name marks of.
inline constexpr Table list_keys{26};
/// Member to what it has asked of this lender's guarded list.
inline constexpr Table accounts{27};
/// Watched mark to its guarded marks in other lenders' lists, and each of those back to the watched mark.
inline constexpr Table covers{28};
inline constexpr Table covered{29};
/// Id to check record, a hash of each reference to those ids, and a hash of a policy's id to its text.
inline constexpr Table checks{30};
inline constexpr Table check_references{31};
inline constexpr Table policies{32};
/// Id to webhook.
inline constexpr Table webhooks{33};
/// A hash of what an alert was about, to the occasion on which it was last raised.
inline constexpr Table alerts{34};
/// Open mark to this lender's signal about it.
inline constexpr Table own_signals{35};
/// Lender to the state of this node's copy of its signals, and 0 to that of this lender's own.
inline constexpr Table signal_states{36};
/// Member to what it has asked of this lender's signals.
inline constexpr Table signal_accounts{37};
/// Guarded mark to signal, under one key of one lender. Those states say which.
constexpr Table signals(std::uint32_t number) { return {Table::kinds - 1, number}; }

/// The keys of `meta`.
enum MetaKey : std::uint64_t {
  format_key = 0,
  local_state_key = 1,
  journal_state_key = 2,
  watch_state_key = 3,
  audit_head_key = 4,
  model_key = 5,
  granted_key = 6,
  briefing_key = 7,
  pending_events_key = 8,
  earlier_model_key = 9,
};

}  // namespace table

inline constexpr std::uint64_t last_key = ~std::uint64_t{0};

/// Whether a table has a key up to `last`.
[[nodiscard]] bool has_rows(Snapshot& store, Table table, std::uint64_t last = last_key);

/// Visits a whole table, on a fresh snapshot every few megabytes, so that the store can reuse its pages
/// meanwhile.
void scan_in_slices(const Store& store, Table table,
                    const std::function<void(std::uint64_t, ByteView)>& visit);

/// Empties the tables of a lender, or of `table::branch`.
void clear_lender(Transaction& store, MemberId lender);

/// What a node remembers of itself.
struct LocalState {
  Progress progress;
  std::vector<MemberId> muted;
  /// The key may have cast ballots that this store has no record of.
  bool forgetful = true;
  /// The key may have given out sequence numbers that this store has no record of.
  bool must_skip = true;
  /// This lender's list came back without all of its withdrawals, so a replacing import may undo some.
  bool withdrawals_lost = false;
  /// Meanwhile, the sources whose files have been confirmed.
  std::set<SourceId> vetted;
  /// By source, the update that ended its last replacing import, if that is known to be later than every
  /// other branch.
  std::map<SourceId, Coverage> replaced;
  /// See `Replica::Options`.
  std::string continuity;
  /// What a disaster cost, for the operator, until dismissed.
  std::vector<std::string> notices;
  /// Members may have spent quota that this store has no record of.
  bool asks_forgotten = true;
  /// The same for signals, of which this lender may also have lost some.
  bool signals_forgotten = false;

  /// Allows for this being an older copy of the store than the one that last ran.
  void suspect_rollback();
  void add_notice(std::string text);
  [[nodiscard]] bool is_muted(MemberId lender) const { return std::ranges::count(muted, lender) > 0; }

  static LocalState load(Snapshot& store);
  void save(Transaction& store) const;
  bool operator==(const LocalState&) const = default;
};

/// Stamps an empty store with its format. Throws Error `store_format`, and writes nothing, for a newer one.
void prepare_store(Store& store);
/// Brings a store of an older format up to this one. `self` is its lender, or 0.
void upgrade_store(Store& store, const Roster& roster, const Keyring& keyring, MemberId self, Day today);
/// The same check for a store that is only read.
void require_store_format(const Store& store);

/// Makes an empty store that of a founding member, who has nothing to catch up on.
void found_store(Store& store, const Roster& roster, WallTime now);
/// Makes an empty store that of a key which has just been made, and so has cast no ballot.
void start_store(Store& store);
/// Notes, in a store copied from a backup, that it must catch up before it says `clear` or casts a ballot.
void mark_restored(Store& store);
/// Takes the operator's word that the only member in a restored store's roster has admitted nobody since.
/// Throws Error `not_alone` if the roster has others.
void mark_alone(Store& store);

/// Checks the whole chain. Empty if the node has not yet been given one. Throws Error `store_damaged`.
[[nodiscard]] Roster load_roster(const Store& store);

/// Opens all that `identity` can: what the roster seals to a member, or what a follower has been granted.
/// Returns whether there is such a grant.
bool learn_keys(Keyring& keyring, Snapshot& store, const Roster& roster, const Identity& identity);
/// Keeps a data key that a member has sealed to its follower. An empty one takes the grant away.
void save_granted_key(Transaction& store, std::uint32_t version, ByteView sealed);

/// Returns what `decode` makes of stored bytes. What would be a peer's fault on the wire is damage here.
template <class Decode>
auto read_stored(const Decode& decode) {
  try {
    return decode();
  } catch (const Malformed& problem) {
    throw_damaged(problem.what());
  }
}

}  // namespace soden
