#include "daemon/services/watch.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/remarks.hpp"
#include "daemon/risk/enrolment.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {
namespace {

using risk::watchlist::Enrolment;

/// The step's record goes into the audit chain with it.
void commit_step(Node& node, Enrolment& enrolment, const Enrolment::Step& step, risk::AuditEntry entry) {
  entry.details["identifiers"] = entry.marks["watched"].size();
  node.run([&](Role& role) {
    role.recorder().record(std::move(entry), [&](Transaction& store) { enrolment.write(store, step); });
    role.book_has_changed();
  });
}

}  // namespace

std::uint64_t watch(Node& node, const Person& person, const std::string& reference,
                    const risk::Actor& actor) {
  if (const std::string_view refusal = refusal_of_reference(reference, person); !refusal.empty()) {
    throw Error{"bad_request", fmt::format("the reference {}", refusal),
                "give the loan's or the customer's number in your own system"};
  }
  const auto config = node.decision_config();
  const risk::Vault& vault = config->vault();
  risk::Borrowers borrowers{node.markers()};
  borrowers.add(person, reference);
  borrowers.sort();
  Enrolment enrolment{borrowers, vault, false};
  while (!enrolment.is_done()) {
    const Enrolment::Step step = enrolment.next_step(*node.store().read());
    commit_step(node, enrolment, step, {actor, "watch", {}, {{"watched", step.gaining}}});
  }
  return enrolment.added();
}

BookChange watch_file(Node& node, FileIntake& file, bool replace, bool confirmed, const risk::Actor& actor) {
  node.require_writable();
  const auto config = node.decision_config();
  risk::Borrowers borrowers{node.markers()};
  std::uint64_t identifiers = 0;
  file.read([&](const Row& row) {
    require_at_most(identifiers += row.person.size(), max_file_borrowers, "identifiers");
    borrowers.add(row.person, row.reference);
  });
  borrowers.sort();
  Enrolment enrolment{borrowers, config->vault(), replace};
  const std::lock_guard turn{node.book_turn};
  if (const std::uint64_t before = identifiers_watched(node);
      replace && !confirmed && identifiers * 5 < before * 4) {
    throw Error{
        "confirmation_required",
        phrase("book_shrinks", "this would leave {} of {} identifiers watched, so nothing was changed",
               identifiers, before),
        "if the file is whole, run it again with --yes"};
  }

  const std::string action = replace ? "watch_replace" : "watch";
  while (!enrolment.is_done()) {
    const Enrolment::Step step = enrolment.next_step(*node.store().read());
    if (step.differences.empty()) continue;
    commit_step(node, enrolment, step,
                {actor, action, {}, {{"watched", step.gaining}, {"removed", step.losing}}});
  }
  if (const auto correction = enrolment.correction(*node.store().read())) {
    node.run([&](Role& role) {
      role.core().replica().committer.commit(
          [&](Transaction& store) { enrolment.write(store, *correction); });
    });
  }
  return {replace ? borrowers.identifiers() : enrolment.added(), enrolment.added(), enrolment.dropped()};
}

std::uint64_t unwatch(Node& node, const Person& person, const risk::Actor& actor) {
  std::uint64_t removed = 0;
  node.run([&](Role& role) {
    const Markers markers = node.markers();
    role.recorder().record(
        {actor, "unwatch", {}, {{"removed", marks_of(risk::subjects_of(person, markers))}}},
        [&](Transaction& store) {
          for (const Identifier& identifier : person)
            removed += risk::watchlist::remove(store, risk::subjects_of(identifier, markers));
        });
    role.book_has_changed();
  });
  return removed;
}

std::uint64_t unwatch_reference(Node& node, const std::string& reference, const Person& person,
                                const risk::Actor& actor) {
  node.require_writable();
  const auto config = node.decision_config();
  const risk::Vault& vault = config->vault();
  const std::vector<Mark> marks = person.empty()
                                      ? risk::watchlist::marks_of_reference(node.store(), vault, reference)
                                      : marks_of(risk::subjects_of(person, node.markers()));
  std::uint64_t removed = 0;
  if (marks.empty()) return removed;
  node.run([&](Role& role) {
    role.recorder().record({actor, "unwatch", {}, {{"removed", marks}}}, [&](Transaction& store) {
      removed = risk::watchlist::remove_reference(store, vault, reference, marks);
    });
    role.book_has_changed();
  });
  return removed;
}

std::uint64_t identifiers_watched(const Node& node) {
  return risk::watchlist::state(*node.store().read()).identifiers;
}

std::vector<risk::Event> events_after(const Node& node, std::uint64_t cursor, risk::EventTypes types,
                                      std::size_t most) {
  std::vector<risk::Event> events;
  risk::events::read(*node.store().read(), node.decision_config()->vault(), cursor, [&](risk::Event event) {
    if (types.has(event.type)) events.push_back(std::move(event));
    return events.size() < most;
  });
  return events;
}

}  // namespace soden::service
