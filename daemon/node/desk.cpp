#include "daemon/node/desk.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/risk/allowlist.hpp"

namespace soden {
namespace {

risk::Deed deed_of_policy(const Settings& settings, const risk::Actor& actor) {
  return {actor,
          "policy",
          {{"policy", settings.policy.id()},
           {"text", settings.policy.text},
           {"audit_checks", settings.audit_checks ? "on" : "off"}}};
}

}  // namespace

Desk::Desk(Replica& replica, Recorder& recorder, const TimeSource& time, const Settings& settings)
    : replica_{replica},
      recorder_{recorder},
      time_{time},
      guidance_{std::make_shared<const Guidance>(Guidance{.policy = settings.policy,
                                                          .model = risk::Model::load(*replica.store().read()),
                                                          .audit_checks = settings.audit_checks,
                                                          .own_lender = settings.name})} {
  // A node starts even on a full disk.
  recorder_.record_later(deed_of_policy(settings, "node"));
  notice_admission();
}

void Desk::revise(const std::function<void(Guidance&)>& change) {
  Guidance next = *guidance_;
  if (change) change(next);
  next.has_allowances = has_rows(*replica_.store().read(), table::allowed);
  next.keys = recorder_.vault();
  std::atomic_store(&guidance_, std::make_shared<const Guidance>(std::move(next)));
}

void Desk::notice_admission() {
  if (!guidance_->keys && recorder_.vault()) revise();
}

void Desk::warn(std::vector<std::string>& warnings) const {
  const Roster& roster = replica_.roster();
  if (roster.empty()) return;
  const risk::Policy& policy = guidance_->policy;
  for (const auto& [lender, weight] : policy.weights) {
    const Member* member = roster.find_named(lender);
    if (member != nullptr && member->name == lender) continue;
    warnings.push_back(
        fmt::format("the policy gives a weight to {}, who is no member; correct the name in soden.toml, and "
                    "run `soden policy reload`",
                    lender));
  }
  for (const risk::Rule& rule : policy.rules) {
    if (rule.sort != risk::Rule::Sort::risk || guidance_->model) continue;
    warnings.push_back(fmt::format(
        "the rule {} never holds, since no score has been learned; run `soden policy train`", rule.name));
  }
  const auto watched = risk::watchlist::state(*replica_.store().read());
  if (watched.identifiers > 0 && watched.oldest_epoch < roster.markings().back().epoch) {
    warnings.emplace_back(
        "borrowers are watched under an older mark key, so new listings of them are missed; run `soden watch "
        "--replace` again");
  }
  if (const std::uint64_t dropped = recorder_.deeds_dropped(); dropped > 0) {
    warnings.push_back(fmt::format(
        "{} checks are missing from the audit chain, since the disk is full or too slow", dropped));
  }
}

void Desk::reload(const Settings& settings, const risk::Actor& actor) {
  if (guidance_->keys) {
    recorder_.flush();  // The checks that the old policy decided come first.
    recorder_.record(deed_of_policy(settings, actor));
  } else {
    recorder_.record_later(deed_of_policy(settings, actor));
  }
  revise([&](Guidance& next) {
    next.policy = settings.policy;
    next.audit_checks = settings.audit_checks;
  });
}

void Desk::adopt(risk::Model model, const risk::Actor& actor) {
  recorder_.record({actor, "train", {{"applications", model.counts().at("all").all()}}},
                   [&](Transaction& store) { model.save(store); });
  revise([&](Guidance& next) { next.model = std::move(model); });
}

risk::Subjects Desk::subjects_of(const Person& person) const {
  return risk::subjects_of(person, replica_.finder().view()->markers);
}

void Desk::allow(const Person& person, const std::string& reason, Day expires, const risk::Actor& actor) {
  const risk::Vault& vault = guidance_->vault();
  const auto write = [&](Transaction& store) {
    for (const Identifier& identifier : person) {
      // Checks try every epoch's mark, so one entry is enough, and stays good when the mark key changes.
      const risk::Subjects subjects = subjects_of({identifier});
      for (const risk::Subject& subject : subjects) store.erase(table::allowed, subject.mark);
      risk::allowlist::put(store, vault, {subjects.back(), time_.wall(), expires, actor, reason});
    }
    if (risk::allowlist::make_room(store, max_allowances, day_of(time_.wall()))) return;
    throw Error{"limit_exceeded",
                fmt::format("the allowlist would pass its limit of {} identifiers", max_allowances),
                "take some off with `soden allow remove`"};
  };
  recorder_.record({actor,
                    "allow",
                    {{"reason", reason}, {"expires", format_day(expires)}},
                    {{"allowed", marks_of(subjects_of(person))}}},
                   write);
  revise();
}

std::size_t Desk::disallow(std::vector<Mark> marks, const risk::Actor& actor) {
  std::erase_if(marks, [snapshot = std::shared_ptr{replica_.store().read()}](Mark mark) {
    return !snapshot->get(table::allowed, mark);
  });
  if (marks.empty()) return 0;
  recorder_.record({actor, "allow_remove", {}, {{"removed", marks}}}, [&](Transaction& store) {
    for (const Mark mark : marks) store.erase(table::allowed, mark);
  });
  revise();
  return marks.size();
}

std::uint64_t Desk::watch(const risk::Borrowers& borrowers, bool replace, const risk::Actor& actor) {
  risk::Deed deed{actor, replace ? "watch_replace" : "watch"};
  std::vector<Mark>& marks = deed.marks["watched"];
  for (const auto& entry : borrowers.entries()) {
    if (entry.is_newest) marks.push_back(entry.subject.mark);
  }
  deed.details["identifiers"] = marks.size();
  std::uint64_t added = 0;
  recorder_.record(std::move(deed),
                   [&](Transaction& store) { added = risk::watchlist::add(store, borrowers, replace); });
  return added;
}

std::uint64_t Desk::unwatch(const Person& person, const risk::Actor& actor) {
  std::uint64_t removed = 0;
  recorder_.record({actor, "unwatch", {}, {{"removed", marks_of(subjects_of(person))}}},
                   [&](Transaction& store) {
                     for (const Identifier& identifier : person)
                       removed += risk::watchlist::remove(store, subjects_of({identifier}));
                   });
  return removed;
}

}  // namespace soden
