#include "simulations/engine/records_judge.hpp"

#include <fmt/format.h>

#include "daemon/services/person_search.hpp"

namespace soden::sim {

void RecordsJudge::note_check(const Host& host, PersonId person, std::uint64_t id, std::string reference,
                              std::string answer) {
  checks_[&host][id] = {person, std::move(reference), std::move(answer)};
}

void RecordsJudge::note_erasure(const Host& host, PersonId person, bool acknowledged) {
  std::erase_if(checks_[&host], [&](const auto& entry) { return entry.second.person == person; });
  if (!acknowledged) return;
  const auto config = host.node().decision_config();
  const std::vector<Mark> marks = open_marks_of(host, person_of(person));
  bool remains = !service::checks_about(host.disk(), config->vault(), marks).empty();
  risk::audit::read(*host.disk().read(), config->vault(), 0,
                    [&](const risk::audit::Record& record) { return !(remains |= record.has_any(marks)); });
  if (remains)
    accuse_(fmt::format("{} has erased person {}, and still has a record of them", host.name(), person));
}

void RecordsJudge::examine(const Host& host) {
  const auto config = host.node().decision_config();
  const auto disk = host.disk().read();
  if (!config->keys || risk::audit::head(*disk).records == 0) return;
  for (const auto& [id, check] : checks_[&host]) {
    const auto by_id = risk::checks::find(*disk, *config->keys, id);
    const auto by_reference = risk::checks::under_reference(*disk, *config->keys, check.reference, SIZE_MAX);
    if (!by_id || by_id->answer != check.answer ||
        std::ranges::count(by_reference, id, &risk::CheckRecord::id) != 1)
      accuse_(
          fmt::format("{} cannot explain a check of person {} that it answered", host.name(), check.person));
  }
  try {
    (void)risk::audit::verify(*disk, *config->keys, std::nullopt);
  } catch (const Error& problem) {
    accuse_(fmt::format("at {}, {}", host.name(), problem.what()));
  }
}

}  // namespace soden::sim
