#include "daemon/services/allowlist.hpp"

#include <fmt/format.h>

#include "daemon/identifiers/dates.hpp"
#include "daemon/identifiers/remarks.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {

Day allow(Node& node, const Person& person, std::string_view reason, std::optional<Day> expires,
          const risk::Actor& actor) {
  constexpr std::chrono::days usual_allowance{90};
  const Day until = expires.value_or(node.today() + usual_allowance);
  if (until < node.today())
    throw Error{"invalid_date", phrase("expiry_passed", "the expiry, {}, has passed", format_day(until)),
                "give a later day"};
  const std::string why = checked_reason(reason, person);
  const auto config = node.decision_config();
  const auto write = [&](Transaction& store) {
    for (const Identifier& identifier : person) {
      // Checks try every epoch's mark, so one entry is enough, and stays good when the mark key changes.
      const risk::Subjects subjects = risk::subjects_of(identifier, node.markers());
      for (const risk::Subject& subject : subjects) store.erase(table::allowed, subject.mark);
      risk::allowlist::put(store, config->vault(), {subjects.back(), node.now(), until, actor, why});
    }
    if (risk::allowlist::make_room(store, max_allowances, node.today())) return;
    throw Error{"limit_exceeded",
                fmt::format("the allowlist would pass its limit of {} identifiers", max_allowances),
                "take some off with `soden allow remove`"};
  };
  node.run([&](Role& role) {
    role.recorder().record({actor,
                            "allow",
                            {{"reason", why}, {"expires", format_day(until)}},
                            {{"allowed", marks_of(risk::subjects_of(person, node.markers()))}}},
                           write);
    role.config().revise();
  });
  return until;
}

std::size_t disallow(Node& node, std::vector<Mark> marks, const risk::Actor& actor) {
  node.require_own_node();
  node.run([&](Role& role) {
    std::erase_if(marks, [snapshot = std::shared_ptr{node.store().read()}](Mark mark) {
      return !snapshot->get(table::allowed, mark);
    });
    if (marks.empty()) return;
    role.recorder().record({actor, "allow_remove", {}, {{"removed", marks}}}, [&](Transaction& store) {
      for (const Mark mark : marks) store.erase(table::allowed, mark);
    });
    role.config().revise();
  });
  return marks.size();
}

std::vector<risk::Allowance> allowances(const Node& node) {
  return risk::allowlist::all(*node.store().read(), node.decision_config()->vault());
}

}  // namespace soden::service
