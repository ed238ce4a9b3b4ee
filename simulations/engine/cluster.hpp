#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "simulations/engine/judge.hpp"
#include "simulations/engine/meter.hpp"
#include "simulations/engine/records_judge.hpp"
#include "simulations/engine/signals_judge.hpp"
#include "simulations/engine/wiretap.hpp"

namespace soden::sim {

/// Imports list people from here on, clear of the workload's.
inline constexpr PersonId first_imported = 10'000'000;
/// Applications are by the first so many of the workload's people, so that they meet.
inline constexpr std::size_t signal_people = 8;
/// The work of looking in on every commit is spent only on consortia up to this size.
inline constexpr std::size_t closely_watched = 12;

/// A consortium on a virtual network, with a judge looking on. `run` drives one from a scenario's workload
/// and timeline; a test drives one by hand. Nodes are indexed from 0.
class Cluster {
 public:
  /// Founds the consortium, starts every node and runs the warm-up. Ignores the scenario's faults and rates.
  explicit Cluster(Scenario scenario, Observer observer = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  Host& operator[](std::size_t node) { return *nodes_.at(node).host; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  /// Time since the warm-up ended.
  [[nodiscard]] Duration now() const;
  void advance(Duration time) { scheduler_.run_until(scheduler_.now() + time); }
  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }

  // Each returns whether the request was acknowledged.
  bool add(std::size_t node, PersonId person, std::uint8_t category = 1, std::optional<Day> expires = {});
  bool remove(std::size_t node, PersonId person);
  bool erase(std::size_t node, PersonId person);
  /// Lists `count` people whom nobody has listed, and returns the first.
  PersonId import(std::size_t node, std::size_t count);
  /// Runs a replacing import, and confirms it if asked to.
  bool replace(std::size_t node, std::map<PersonId, Row> file);
  /// The same with the lender's export, which people have usually entered and left since the last time.
  bool run_nightly(std::size_t node);
  [[nodiscard]] const std::map<PersonId, Row>& export_of(std::size_t node) const {
    return nodes_.at(node).nightly_file;
  }

  /// Asks a node that is up, and has the judge hear the answer. `then` is given that at once, or when the
  /// listers have answered, or never if the node stops first.
  void check(std::size_t node, std::vector<PersonId> people, std::function<void(const Answers&)> then = {});
  /// The same, advancing time until it is answered. The node must stay up.
  Answers ask(std::size_t node, std::span<const PersonId> people);
  Verdict verdict(std::size_t node, PersonId person) { return ask(node, {&person, 1}).verdict(0); }
  // These three do nothing, or throw, unless the node is up and takes part in signals.
  /// Like `check`, for signals alone.
  void count_signals(std::size_t node, PersonId person, bool applied,
                     std::function<void(const PersonSignals&)> then = {});
  PersonSignals signals_of(std::size_t node, PersonId person, bool applied = false);
  void set_borrowing(std::size_t node, PersonId person, bool is_borrowing);
  /// People worth asking about: mostly those in the workload, and some from imports.
  [[nodiscard]] std::vector<PersonId> sample(std::size_t count);
  /// Runs the checks that compare nodes with each other.
  void compare_nodes() { judge_.compare(all_hosts()); }

  /// Starts a fault now, whatever its `at`.
  void inflict(const Fault& fault);
  /// Ends every fault that lasts.
  void heal();
  /// Why the members do not yet agree on everything, if they do not.
  [[nodiscard]] std::optional<std::string> disagreement();
  /// Heals, and waits for agreement, then examines every member. Not agreeing in time is a violation.
  bool converge();

  /// While it is off, nobody votes or runs a remedy unless a test does.
  bool operators_act = true;

  void report_progress() const;
  /// Call at the end of the workload: byte counts stop here.
  void stop_counting_bytes();
  [[nodiscard]] const std::vector<Result::Violation>& violations() const { return result_.violations; }
  [[nodiscard]] Result result();

 private:
  struct Node {
    Host* host = nullptr;
    Host* clone = nullptr;
    std::unique_ptr<MemoryStore> backup;
    /// Operators mean it to be a member.
    bool belongs = true;
    bool is_dead = false;
    bool has_equivocated = false;
    bool was_skewed = false;
    /// See `Request::disk`.
    std::uint64_t disk = 0;
    std::map<PersonId, Row> nightly_file;
    /// While converging: why it has yet to ask every guarded list, if it has.
    std::optional<std::string> unasked;
    std::optional<Result::Node> bytes_at_end;
  };
  /// A change of roster that operators vote for until it has passed.
  struct Business {
    Proposal proposal;
    /// Nodes at different versions of the roster may make different motions of one proposal.
    std::set<std::string> ids;
  };

  // cluster.cpp
  void found();
  /// Extends listings, sets the quotas, turns signals on and imports the first listings, and stretches the
  /// warm-up until all members have them.
  void prepare();
  Host& add_host(Host::Setup setup, std::unique_ptr<MemoryStore> disk);
  [[nodiscard]] Host::Setup setup_for(std::size_t site);
  [[nodiscard]] std::vector<Host*> all_hosts() const;
  /// The hosts whose disks will still count at the end.
  [[nodiscard]] std::vector<Host*> member_hosts() const;
  void on_start(Host& host);
  void watch_ballots(const Host& host);
  void reach(std::string situation) { result_.situations.insert(std::move(situation)); }
  void gossip_on_a_timer(Host& host);
  void accuse(const std::string& what);
  void trace(const std::string& who, const std::string& line) const;

  // checks.cpp
  /// `check`, but for the counts.
  void ask_listers(Host& host, std::vector<PersonId> people, std::function<void(const Answers&)> then);
  /// Has the answer about the first person recorded.
  void record(Host& host, const Answers& answers, std::span<const PersonId> people);
  void count_verdicts(const Answers& answers, std::span<const PersonId> people);
  /// Whom every member is asked about in the end.
  [[nodiscard]] std::vector<PersonId> closing_sample();
  /// Has each member ask the guarded lists about them, and says if one has yet to succeed.
  [[nodiscard]] std::optional<std::string> unasked_list(const std::vector<PersonId>& people);

  // signals.cpp
  void switch_signals(Host& host, bool on);
  /// Once the members agree: has each ask about every applicant, until no lender is named that need not be.
  void examine_signals();

  // requests.cpp
  bool submit(std::size_t node, Request request);

  // faults.cpp
  void inflict_on(std::size_t site, const Fault& fault);
  /// Has `undo` run after `time`, or at `heal` if that is sooner.
  void undo_after(Duration time, std::function<void()> undo);
  void crash(Host& host, Duration downtime);
  void lie(Host& host, const Fault& fault);
  void make_clone(std::size_t site, Duration lifetime);
  void swap_disk(Host& host, std::unique_ptr<MemoryStore> disk, bool must_catch_up = true);
  void step_clock(Host& host, Duration step);
  /// The lender's node can no longer vouch for the order of its requests so far.
  void forget_requests(const Host& host);
  void dismiss(Node& node);
  void admit_newcomer(bool starts);
  void change_guard(Host& host, Fault::Kind kind);
  void replace_key(std::size_t site);

  // operators.cpp
  void give_up_on_new_key(const Host& host);
  void hold_votes();
  void vote_out_the_dead();
  /// Opens the firewalls if a fork lasts, since a branch is passed along by one node at most.
  void let_forks_meet();
  /// Runs `restore --alone` where that is the truth.
  void declare_solitude();
  /// Takes off a list what is still under a lost list key.
  void drop_lost_listings();
  void checkpoint(Host& host);
  /// Does what `status` advises a lender whose disk was lost in the middle of a repair, so that no peer has
  /// its branch whole. Its list is not judged afterwards.
  void overrule_lost_repairs();
  [[nodiscard]] static Card card_of(const Host& host);

  Scenario scenario_;
  Observer observer_;
  Scheduler scheduler_;
  Dice dice_;
  SeededRandom random_;
  Network network_;
  Judge judge_;
  Meter meter_;
  RecordsJudge records_judge_{[this](const std::string& what) { accuse(what); }};
  SignalsJudge signals_judge_{scheduler_, [this](const std::string& what) { accuse(what); }};
  Wiretap wiretap_{signals_judge_, [this](const std::string& what) { accuse(what); }};
  std::deque<Host> hosts_;
  std::deque<Node> nodes_;
  std::vector<Card> ways_in_;
  std::vector<Business> agenda_;
  /// Lenders that have equivocated, and have yet to put it right with a checkpoint.
  std::set<std::size_t> penitents_;
  std::map<std::uint64_t, std::function<void()>> undos_;
  std::uint64_t undos_made_ = 0;
  /// The ballot in which each version was first accepted, and the last council note read from each host.
  std::map<Hash, Ballot> first_ballots_;
  std::map<const Host*, std::uint64_t> notes_read_;
  Duration troubled_at_{};
  Duration calendar_offset_{};
  PersonId next_imported_ = first_imported;
  PersonId next_swept_ = 0;
  Result result_;
};

}  // namespace soden::sim
