#include "daemon/services/erasure.hpp"

#include <future>

#include <fmt/format.h>

#include "daemon/core/dispute_exchange.hpp"
#include "daemon/core/follower_server.hpp"
#include "daemon/core/guarded_lists.hpp"
#include "daemon/identifiers/dates.hpp"
#include "daemon/risk/watchlist.hpp"
#include "daemon/services/asking.hpp"
#include "daemon/services/listings.hpp"
#include "daemon/services/person_search.hpp"
#include "daemon/services/signals.hpp"

namespace soden::service {
namespace {

using Keys = std::vector<std::uint64_t>;

class Eraser {
 public:
  Eraser(Node& node, const Person& person, const risk::Actor& actor)
      : node_{node},
        person_{person},
        actor_{actor},
        subjects_{with_guarded_marks(node, person, risk::subjects_of(person, node.markers()))} {}

  /// Finds what there is to erase.
  std::map<std::string, std::uint64_t> survey() {
    std::map<std::string, std::uint64_t> found{
        {"listings", 0}, {"allowances", 0}, {"watched", 0}, {"disputes", 0}, {"signals", 0}};
    if (is_member_) count_own_records(found);
    for (const risk::CheckRecord& check : checks_about(node_.store(), vault_, marks_))
      checks_.push_back(check.id);
    scan_in_slices(node_.store(), table::events, [&](std::uint64_t cursor, ByteView record) {
      const risk::Event event = risk::events::open(vault_, cursor, record);
      if (!event.is_alert() && risk::has_any({event.subject}, marks_)) events_.push_back(cursor);
    });
    find_audit_records();
    found.insert(
        {{"checks", checks_.size()}, {"events", events_.size()}, {"audit_records", audit_records_.size()}});
    return found;
  }

  /// Returns how many audit records it rewrote, among them those that the withdrawal itself made.
  std::uint64_t erase(const std::map<std::string, std::uint64_t>& found) {
    risk::AuditEntry entry{actor_, "erase"};
    entry.details.insert(found.begin(), found.end());
    node_.run([&](Role& role) { role.recorder().record(entry); });
    if (is_member_) erase_own_records();
    in_steps(checks_, 1000, [&](Transaction& store, std::span<const std::uint64_t> ids) {
      for (const std::uint64_t id : ids) risk::checks::erase(store, vault_, id);
    });
    in_steps(events_, 1000, [&](Transaction& store, std::span<const std::uint64_t> cursors) {
      for (const std::uint64_t cursor : cursors) store.erase(table::events, cursor);
    });
    find_audit_records();
    in_steps(audit_records_, 32, [&](Transaction& store, std::span<const std::uint64_t> records) {
      risk::audit::redact(store, vault_, records, marks_, actor_, node_.now());
    });
    return audit_records_.size();
  }

  /// `withdraws` if this lender's listings are, or would be, withdrawn.
  std::vector<Erasure::Remainder> remains(const Inquiry* inquiry, bool withdraws) {
    note_listings(inquiry);
    if (is_member_) note_own_list(withdraws);
    if (node_.has_signals()) note_signals();
    note_copies();
    return std::move(remains_);
  }

 private:
  [[nodiscard]] Matches listings() const {
    return stored_listings(*node_.store().read(), *state_->roster, subjects_);
  }

  void count_own_records(std::map<std::string, std::uint64_t>& found) {
    found["listings"] = std::ranges::count(listings(), config_->own_lender, &Match::lender);
    const auto store = node_.store().read();
    std::set<std::pair<Kind, std::string>> watched;
    for (const auto& [mark, kind] : subjects_) {
      if (store->get(table::allowed, mark)) ++found["allowances"];
      for (std::string& reference : risk::watchlist::references(*store, vault_, mark))
        watched.emplace(kind, std::move(reference));
    }
    found["watched"] = watched.size();
    found["signals"] = published_of(node_, person_).count;
    for (const auto& [id, dispute] : risk::load_disputes(*store, vault_)) {
      if (!has_any(dispute.subjects, marks_)) continue;
      ++found["disputes"];
      dispute_peers_.insert(dispute.peer_name);
    }
  }

  /// Adds those that have come since it last looked.
  void find_audit_records() {
    node_.run([](Role& role) { role.recorder().flush(); });
    const auto look = [&](const risk::audit::Record& record) {
      if (record.has_any(marks_)) audit_records_.push_back(record.seq);
      audit_read_ = record.seq;
      return true;
    };
    if (audit_read_ != 0) return risk::audit::read(*node_.store().read(), vault_, audit_read_, look);
    scan_in_slices(node_.store(), table::audit, [&](std::uint64_t seq, ByteView sealed) {
      look(risk::audit::Record::open(vault_, seq, sealed));
    });
  }

  void erase_own_records() {
    const auto withdrawn = std::make_shared<std::promise<void>>();
    edit(node_, Intent::remove, {&person_, 1}, {}, actor_,
         [withdrawn](const std::exception_ptr& failure, const Tally&) {
           failure ? withdrawn->set_exception(failure) : withdrawn->set_value();
         });
    withdrawn->get_future().get();
    node_.run([&](Role& role) {
      role.disputes().erase(marks_, actor_);
      role.recorder().commit([&](Transaction& store) {
        for (const Mark mark : marks_) store.erase(table::allowed, mark);
        for (const Identifier& identifier : person_)
          risk::watchlist::remove(store, risk::subjects_of(identifier, node_.markers()));
      });
      role.config().revise();
      role.book_has_changed();
    });
    erase_signals(node_, person_);
  }

  void in_steps(std::span<const std::uint64_t> keys, std::size_t per_step,
                const std::function<void(Transaction&, std::span<const std::uint64_t>)>& write) {
    while (!keys.empty()) {
      const auto some = keys.first(std::min(per_step, keys.size()));
      node_.run([&](Role& role) { role.recorder().commit([&](Transaction& store) { write(store, some); }); });
      keys = keys.subspan(some.size());
    }
  }

  void note_listings(const Inquiry* inquiry) {
    for (const Match& listing : listings()) {
      if (is_member_ && listing.lender == config_->own_lender) continue;
      remains_.push_back(
          {"listing", listing.lender, listing.expires,
           fmt::format("{} lists the {} ({}) at every member, until {}; only it can withdraw that",
                       listing.lender, name_of(listing.kind), listing.category,
                       format_day(listing.expires))});
    }
    for (const Unasked& unasked :
         unasked_in(node_.finder().find({&person_, 1}, node_.today()), node_, inquiry)) {
      if (is_member_ && unasked.lender == config_->own_lender && unasked.why != Why::key_lost) continue;
      remains_.push_back({"unasked",
                          unasked.lender,
                          {},
                          fmt::format("{} may list the person: its guarded list could not be asked ({})",
                                      unasked.lender, name_of(unasked.why))});
    }
  }

  void note_own_list(bool withdraws) {
    const std::string& own = config_->own_lender;
    const auto is_held = [&](Mark mark) {
      return node_.store().read()->get(table::withdrawals, mark).has_value();
    };
    if (withdraws || std::ranges::any_of(marks_, is_held)) {
      remains_.push_back({"hold_back",
                          own,
                          {},
                          "a hold-back keeps the marks at this node, so that the nightly import does not "
                          "list them again, until 90 days after they have left your files"});
    }
    if (withdraws) {
      const Day until = node_.today() + std::chrono::days{7};
      remains_.push_back({"feed", "every member", until,
                          fmt::format("the withdrawn marks stay in this lender's feed at every member until "
                                      "{}, or `soden checkpoint`; "
                                      "and in the events of members that watch the person",
                                      format_day(until))});
    }
  }

  void note_signals() {
    remains_.push_back({"signals",
                        "members that take part",
                        {},
                        "other lenders' signals of the person stay until 30 days after an application, or "
                        "until a loan is closed; "
                        "a member that is offline keeps its copy of this lender's until it is back"});
  }

  void note_copies() {
    for (const std::string& peer : dispute_peers_)
      remains_.push_back(
          {"dispute",
           peer,
           {},
           fmt::format("{} has its own copy of a dispute, until it erases the person too", peer)});
    if (!is_member_) {
      remains_.push_back({"node",
                          config_->own_lender,
                          {},
                          fmt::format("the node of {} has its own records, until `soden erase` is run there",
                                      config_->own_lender)});
    }
    const auto followers = [](Role& role) { return role.followers().status(); };
    for (const FollowerStatus& follower : is_member_ ? node_.run(followers) : std::vector<FollowerStatus>{}) {
      remains_.push_back(
          {"follower",
           follower.name,
           {},
           fmt::format("the follower {} has the checks that it recorded, until `soden erase` is run there",
                       follower.name)});
    }
    if (!events_.empty())
      remains_.push_back(
          {"events",
           "your systems",
           {},
           "whatever read the events, or got them by webhook, has them until you delete them"});
    remains_.push_back({"backups",
                        "your backups",
                        {},
                        "backups and audit exports made before now have all of it, until you delete them; "
                        "after restoring one, erase again"});
    remains_.push_back({"free_pages",
                        "this node",
                        {},
                        "the store's file has the erased rows in its free pages, until those are reused"});
  }

  Node& node_;
  const Person& person_;
  const risk::Actor& actor_;
  const bool is_member_ = !node_.settings().follow;
  const std::shared_ptr<const SyncState> state_ = node_.sync_state();
  const std::shared_ptr<const DecisionConfig> config_ = node_.decision_config();
  const risk::Vault& vault_ = config_->vault();
  const risk::Subjects subjects_;
  const std::vector<Mark> marks_ = marks_of(subjects_);
  Keys checks_;
  Keys events_;
  Keys audit_records_;
  std::uint64_t audit_read_ = 0;
  std::set<std::string> dispute_peers_;
  std::vector<Erasure::Remainder> remains_;
};

}  // namespace

Erasure erase(Node& node, const Person& person, const Inquiry* inquiry, bool dry_run,
              const risk::Actor& actor) {
  const bool is_member = !node.settings().follow;
  // Before anything changes: a node that is catching up may not have the listings and disputes yet.
  if (is_member) node.run([](Role& role) { role.core().require_settled(); });
  Eraser eraser{node, person, actor};
  Erasure erasure{eraser.survey()};
  if (!dry_run) erasure.erased["audit_records"] = eraser.erase(erasure.erased);
  erasure.remains = eraser.remains(inquiry, erasure.erased.at("listings") > 0);
  if (const std::uint64_t paired = is_member && !dry_run ? listings_paired_with(node, person) : 0;
      paired > 0) {
    erasure.remains.insert(
        erasure.remains.begin(),
        {"paired_listings",
         node.decision_config()->own_lender,
         {},
         fmt::format(
             "{} of this lender's listings were made with that national ID and stand, until you erase their "
             "identifiers too",
             paired)});
  }
  return erasure;
}

}  // namespace soden::service
