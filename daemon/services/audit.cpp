#include "daemon/services/audit.hpp"

#include "daemon/services/asking.hpp"
#include "daemon/services/limits.hpp"
#include "daemon/services/person_search.hpp"

namespace soden::service {
namespace {

std::unique_ptr<Snapshot> flushed_store(Node& node) {
  try {
    node.run([](Role& role) { role.recorder().flush(); });
  } catch (const Error& error) {
    if (error.code() != "store_unwritable") throw;  // What is on a full disk can still be read.
  }
  return node.store().read();
}

std::vector<Dossier::Record> records_about(Snapshot& store, const risk::Vault& vault,
                                           const risk::Subjects& subjects) {
  std::vector<Dossier::Record> records;
  risk::audit::read(store, vault, 0, [&](const risk::audit::Record& record) {
    std::map<std::string, std::set<std::string_view>> about;
    for (const auto& [group, marks] : record.marks) {
      for (const auto& [mark, kind] : subjects) {
        if (std::ranges::binary_search(marks, mark)) about[group].insert(name_of(kind));
      }
    }
    if (!about.empty()) records.push_back({record.statement, std::move(about)});
    return true;
  });
  return records;
}

Dossier gather(Snapshot& store, const risk::Vault& vault, const Roster& roster,
               const risk::Subjects& subjects) {
  const auto is_theirs = [&](const risk::Subject& subject) {
    return std::ranges::find(subjects, subject.mark, &risk::Subject::mark) != subjects.end();
  };
  Dossier found{.listings = stored_listings(store, roster, subjects),
                .records = records_about(store, vault, subjects)};
  for (const risk::Subject& subject : subjects) {
    if (const auto allowance = risk::allowlist::find(store, vault, subject.mark))
      found.allowances.push_back(*allowance);
    for (std::string& reference : risk::watchlist::references(store, vault, subject.mark))
      found.references.insert(std::move(reference));
  }
  risk::events::read(store, vault, 0, [&](const risk::Event& event) {
    if (!event.is_alert() && is_theirs(event.subject)) found.events.push_back(event);
    return true;
  });
  for (const auto& [id, dispute] : risk::load_disputes(store, vault)) {
    if (std::ranges::any_of(dispute.subjects, is_theirs)) found.disputes.push_back(dispute);
  }
  return found;
}

}  // namespace

std::string audit_page(Node& node, std::uint64_t after) {
  std::string page;
  risk::audit::read(*flushed_store(node), node.decision_config()->vault(), after,
                    [&](const risk::audit::Record& record) {
                      (page += record.exported()) += '\n';
                      return page.size() < audit_page_bytes;
                    });
  return page;
}

std::vector<std::string> latest_statements(Node& node, std::uint64_t before, std::uint64_t most) {
  const auto store = flushed_store(node);
  const std::uint64_t last =
      std::min(std::max<std::uint64_t>(before, 1) - 1, risk::audit::head(*store).records);
  std::vector<std::string> statements;
  risk::audit::read(*store, node.decision_config()->vault(), last - std::min(last, most),
                    [&](const risk::audit::Record& record) {
                      if (record.seq <= last) statements.push_back(record.statement);
                      return record.seq < last;
                    });
  std::ranges::reverse(statements);
  return statements;
}

risk::audit::Verified verify_audit(Node& node, const std::optional<std::string>& noted) {
  return risk::audit::verify(*flushed_store(node), node.decision_config()->vault(), noted);
}

Dossier dossier(Node& node, const Person& person, const risk::Actor& actor) {
  const auto config = node.decision_config();
  const risk::Vault& vault = config->vault();
  const auto view = node.finder().view();
  const risk::Subjects subjects = risk::subjects_of(person, view->markers);
  const auto inquiry = answered(node, begin_inquiry(node, {&person, 1}));
  Dossier found =
      gather(*flushed_store(node), vault, *view->roster, with_guarded_marks(node, person, subjects));
  found.checks = checks_about(node.store(), vault, marks_of(subjects));
  found.signals = published_of(node, person);
  found.unasked = unasked_in(node.finder().find({&person, 1}, node.today()), node, inquiry.get());
  node.run([&](Role& role) {
    role.recorder().record({actor, "access_request", {}, {{"shown", marks_of(subjects)}}});
  });
  return found;
}

void record_console_link(Node& node, const risk::Actor& actor) {
  node.run([&](Role& role) { role.recorder().record({actor, "console"}); });
}

}  // namespace soden::service
