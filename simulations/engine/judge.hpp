#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "simulations/engine/host.hpp"
#include "simulations/engine/model.hpp"

namespace soden::sim {

[[nodiscard]] Person person_of(PersonId id);
[[nodiscard]] std::vector<Person> people_of(std::span<const PersonId> ids);
/// Those that the host can compute, for a person of `person_of`.
[[nodiscard]] std::vector<Mark> open_marks_of(const Host& host, const Person& person);
/// Each category has its own in a simulation, so that the model need not know them.
[[nodiscard]] Facts facts_of(std::size_t category, const Roster& roster);
[[nodiscard]] bool holds_phone_number(ByteView bytes);

/// Holds what nodes do against soden's promises, with a plain model of each lender's list.
class Judge {
 public:
  using Hosts = std::span<Host* const>;

  /// `accuse` is given each broken promise.
  Judge(const Scheduler& scheduler, std::function<void(const std::string&)> accuse)
      : scheduler_{scheduler}, accuse_{std::move(accuse)} {}

  LenderModel& model(const std::string& lender) { return models_[lender]; }
  /// Whether the newest request about the person lists it, for some lender that is not dismissed.
  [[nodiscard]] bool is_wanted(PersonId person) const;

  /// Asks a node about people, and checks each lender's part in each answer against what the node's clock
  /// includes. Also checks that no clock has fallen, that a lender called fresh is, that a demanded clock
  /// passes only with its change, and that a node which must catch up does not say `clear` too soon. It waits
  /// for no lister: a guarded list that neither `inquiry` nor the cache covers must be named as unasked.
  Answers examine(const Host& host, std::span<const PersonId> people, std::shared_ptr<Inquiry> inquiry = {});
  /// For the moment between a commit and the node's knowing of it: what the tables hold must be found.
  void examine_mid_commit(const Host& host, std::span<const PersonId> people);
  /// Checks that all rosters are of one chain, and that equal heads under one roster mean equal lists.
  void compare(Hosts hosts);
  /// Checks that no phone number is on the host's disk, and no source's share without its listing.
  void search_disk(const Host& host);
  /// Names an acknowledged request that the host lacks, and that its lender was not told is void.
  [[nodiscard]] std::optional<std::string> missing_write(const Host& host) const;

  /// Call when a disk has been replaced or a member has gone for good. `holders` are the disks that remain.
  /// Returns whether a version of the roster went with it.
  bool note_loss(Hosts holders);
  /// Call with `note_loss`. Notes whether, of `all`, only hosts that the other members cannot ask remember a
  /// version.
  void note_forgetting(Hosts members, Hosts all);
  /// Call when `host` is given another disk: it may go back, and vouch to others for less.
  void note_new_disk(const Host& host);
  /// `host` must hold what all of `others` now do before it says `clear`.
  void demand_catch_up(const Host& host, Hosts others);
  /// Reads what the host's operators would in `status`.
  void read_notices(const Host& host);

  /// The roster has split where the product says that it can, after which nothing is promised.
  bool has_split = false;
  /// Set once the members agree, when even requests that published nothing must hold.
  bool converged = false;
  /// Freshness is judged only while clocks are true, and catching up only while members are honest.
  bool clocks_are_true = true;
  bool members_are_honest = true;
  /// The furthest that any node's calendar has been.
  Day latest_day = day_of(dawn);

 private:
  struct Dossier {
    /// By lender: the feed when last seen, and when last seen whole.
    std::map<std::string, Head> last_seen;
    std::map<std::string, Feed> last_whole;
    std::map<std::string, std::vector<const Request*>> must_hold;
    bool told_of_lost_list_key = false;
    /// How many merges its process had made when it last told of another marking.
    std::optional<std::uint64_t> told_of_other_marking;
  };

  void examine_lender(const Host& host, const Member& lender, std::span<const PersonId> people,
                      const Answers& answers);
  void examine_marking(const Host& host, const Member& lender, std::span<const PersonId> people);
  void examine_progress(const Host& host, const Member& lender, const Answers& answers);

  void examine_catch_up(const Host& host, const Answers& answers);
  void examine_demanded_clocks(const Host& host, const SyncState& sync_state);

  const Scheduler& scheduler_;
  std::function<void(const std::string&)> accuse_;
  std::map<std::string, LenderModel> models_;
  std::map<const Host*, Dossier> dossiers_;
  std::vector<Hash> chain_;
  /// The versions that no member which could have voted on them remembers.
  std::set<std::uint32_t> forgotten_;
};

}  // namespace soden::sim
