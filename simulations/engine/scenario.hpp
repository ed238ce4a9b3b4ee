#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/replica/limits.hpp"
#include "daemon/services/check.hpp"
#include "net/gossip/context.hpp"

namespace soden::sim {

inline constexpr std::size_t max_nodes = 1000;

/// Which pairs of nodes the network lets connect. Within that, nodes choose their links as the daemon does.
enum class Topology {
  open,  ///< Any pair.
  ring,  ///< Each node and the next, and the last and the first.
  line,  ///< Each node and the next.
  star,  ///< Only the first node can be dialled.
};

/// How small updates spread. All but `soden` are there to be compared with it.
enum class Protocol {
  soden,
  no_labels,    ///< The tree, without trace labels.
  labels_only,  ///< Flooding, with trace labels.
  flooding,
  timed,  ///< No pushing: every 200 ms each node tells three random neighbours what it holds.
};

struct Fault {
  enum class Kind {
    // These last for `lasts`.
    partition,   ///< Nothing passes between `nodes` and the rest.
    one_way,     ///< Nothing that `nodes` send reaches the rest.
    stall,       ///< Each of their links freezes, and thaws at a random time within `lasts`.
    crash,       ///< They die on a random side of one of their next commits, or a second later at most.
    full_disk,   ///< Their commits fail.
    skew,        ///< Their clocks are off by `offset`.
    clone,       ///< A copy of each one's folder runs too, and takes some of its writes. Then it is deleted.
    forge,       ///< They alter what they relay, and sign updates in others' names.
    replay,      ///< They send old messages again.
    equivocate,  ///< They give different neighbours different updates under one number, and in the end
                 ///< checkpoint.
    miskey,      ///< They answer asks about their guarded lists under another key.
    withhold,    ///< They announce others' updates and notes, and do not deliver them.
    // These happen once.
    reset,       ///< Their links are reset.
    backup,      ///< Each takes the backup that a later `restore` uses. One is also taken at time zero.
    restore,     ///< Each loses its disk, and starts from its last backup.
    lose_store,  ///< Each loses its disk, and starts from its key alone.
    rollback,    ///< Each one's machine is put back to the time of its last backup, and is not told.
    reboot,      ///< Each one's machine restarts, which it cannot tell from that.
    checkpoint,
    nightly,  ///< Each runs its replacing import.
    import,   ///< Each imports `count` new listings.
    erase,    ///< Each erases one of the workload's people.
    guard_on,
    guard_off,
    rotate_list_key,
    signals_on,
    signals_off,
    sweep,  ///< Each checks `count` people at once, going on from where the last sweep stopped.
    leap,   ///< Every clock moves on by `offset`, as in a long quiet spell. Takes no `nodes`.
    // Operators keep voting for these until they pass.
    join,  ///< `count` new nodes ask to be admitted, and are numbered after the rest. Takes no `nodes`.
    remove,
    replace_key,  ///< Each loses its disk and its key, and comes back with a new key.
    rotate_data_key,
    rotate_mark_key,
    // Operators vote these members out, or refound if there is no majority left to.
    die,      ///< Each stops for good, and its disk is lost.
    no_show,  ///< A new node is admitted, and never starts. Takes no `nodes`.
  };
  /// In the order of `Kind`.
  static constexpr std::array<std::string_view, 36> names{
      "partition",       "one_way",     "stall",           "crash",           "full_disk", "skew",
      "clone",           "forge",       "replay",          "equivocate",      "miskey",    "withhold",
      "reset",           "backup",      "restore",         "lose_store",      "rollback",  "reboot",
      "checkpoint",      "nightly",     "import",          "erase",           "guard_on",  "guard_off",
      "rotate_list_key", "signals_on",  "signals_off",     "sweep",           "leap",      "join",
      "remove",          "replace_key", "rotate_data_key", "rotate_mark_key", "die",       "no_show"};

  Duration at{};
  Kind kind = Kind::partition;
  /// Indexes from 0. Node 0 is named lender1. One that does not exist yet is passed over.
  std::vector<std::size_t> nodes;
  /// Cut short by the end of the run, when everything heals.
  Duration lasts = 10s;
  Duration offset{};
  std::size_t count = 1;

  [[nodiscard]] std::string_view name() const { return names.at(static_cast<std::size_t>(kind)); }
  [[nodiscard]] bool is_lasting() const { return kind <= Kind::withhold; }
};

/// The same for every link, each way. Links are TCP, so loss shows as delay and holds up what follows.
struct LinkModel {
  Duration latency = 50ms;
  /// Up to this much is added to each frame's latency.
  Duration jitter = 5ms;
  double bytes_per_second = 12'500'000;
  /// For each packet.
  double loss = 0;
};

struct Workload {
  /// Single additions and withdrawals, in the whole consortium, at random times.
  double writes_per_second = 2;
  /// The share of them that withdraw.
  double withdrawals = 0.3;
  /// The share that are replacing imports instead, of a file that people enter and leave.
  double nightly = 0;
  /// Share of those that are followed by a wrong import, which is then undone. With any, the nightly job is a
  /// saved source.
  double mistakes = 0;
  /// The share of listings that expire at the end of the day.
  double short_lived = 0;
  /// How many phone numbers they choose from. Fewer make lenders list the same people.
  std::size_t people = 1000;
  /// Only the first so many nodes write. 0 means all.
  std::size_t writers = 0;
  /// Each asks a random node about a few people, and compares its answers with the model.
  double checks_per_second = 10;
  std::size_t people_per_check = 8;
  /// The share of checks whose first person has a reference, and so is recorded.
  double references = 0;
  /// Each is at a random node: a count of signals, some with `applied`, or a loan that opens or closes.
  double signals_per_second = 0;
  /// Each founder imports so many before time zero.
  std::size_t listings = 0;
};

/// A run has three parts: a warm-up before time zero, in which links form; `duration` of workload and faults;
/// and then, with every fault healed, up to `patience` for all members to agree.
struct Scenario {
  std::string name = "default";
  /// For reports.
  std::string description;
  std::uint64_t seed = 1;

  std::size_t nodes = 5;
  /// The last so many nodes cannot be dialled. Less than `nodes`.
  std::size_t outbound_only = 0;
  /// The first so many nodes guard their lists from the start. Only those that can be dialled do.
  std::size_t guarded = 0;
  /// The first so many nodes take part in signals from the start. Only those that can be dialled do.
  std::size_t signals = 0;
  /// With more than three, the members first vote the others in, and allow facts.
  std::size_t categories = 3;
  /// What every founder lets each member ask in a day, if not the usual.
  std::optional<std::uint64_t> quota;
  Topology topology = Topology::open;
  LinkModel link;
  Protocol protocol = Protocol::soden;
  /// Of these, a scenario sets `chords`, `graft_delay` and `max_push_bytes`.
  GossipOptions tuning;
  Freshness freshness;
  /// Fuzzing makes it small, so that short lists have checkpoints of many parts.
  std::size_t rows_per_part = usual_rows_per_part;

  Workload workload;
  std::vector<Fault> faults;
  Duration warm_up = 10s;
  Duration duration = 60s;
  Duration patience = 120s;
};

}  // namespace soden::sim
