#include "daemon/services/evidence.hpp"

#include <future>

#include <fmt/format.h>

#include "daemon/identifiers/composed.hpp"
#include "daemon/identifiers/forms.hpp"
#include "daemon/identifiers/remarks.hpp"
#include "daemon/identifiers/text.hpp"
#include "daemon/services/limits.hpp"

namespace soden::service {
namespace {

risk::CheckRecord record_of(const Answers& answers, std::size_t person, const Person& identifiers,
                            const Markers& markers) {
  const DecisionConfig& config = *answers.config;
  const risk::Ruling& ruling = answers.rulings.at(person);
  risk::Evidence evidence = answers.evidence_on(person);
  evidence.risk = ruling.risk;
  risk::CheckRecord record{.time = answers.time,
                           .verdict = std::string{name_of(answers.verdict(person))},
                           .decision = ruling.decision,
                           .grounds = risk::grounds_of(config.policy, evidence),
                           .signals = evidence.signals};
  if (config.model) record.model_trained = config.model->trained();
  for (const Identifier& identifier : identifiers) {
    if (const risk::Subjects subjects = risk::subjects_of(identifier, markers); !subjects.empty())
      record.subjects.push_back(subjects.back());
  }
  return record;
}

std::vector<risk::CheckRecord> find_checks(const Node& node, Snapshot& store, const CheckQuery& query,
                                           std::size_t most) {
  if (query.check_id.has_value() == query.reference.has_value())
    throw Error{"bad_request", "the check is not named in one way", "give its check_id, or its reference"};
  const auto config = node.decision_config();
  std::vector<risk::CheckRecord> found;
  if (query.reference) {
    found = risk::checks::under_reference(store, config->vault(), composed(trimmed(*query.reference)), most);
  } else if (const auto id = risk::mark_from_hex(trimmed(*query.check_id))) {
    if (auto record = risk::checks::find(store, config->vault(), *id)) found.push_back(std::move(*record));
  }
  if (!found.empty()) return found;
  throw Error{
      "unknown_check",
      fmt::format("this node has no check with that {}", query.reference ? "reference" : "id"),
      "ask the node or follower that answered it; it may also be erased, past its retention, or newer than a "
      "backup that was restored"};
}

}  // namespace

std::string checked_reference(std::string_view reference, const Person& person) {
  std::string plain = composed(trimmed(reference));
  if (const std::string_view refusal = refusal_of_reference(plain, person); !refusal.empty())
    throw Error{"bad_request", fmt::format("the reference {}", refusal),
                "give the application's number in your own system"};
  return plain;
}

void record_checks(
    Node& node, Answers answers, std::span<const Person> people, const References& references,
    const RenderAnswer& render, const risk::Actor& actor,
    const std::function<void(const std::exception_ptr&, std::shared_ptr<const Answers>)>& done) {
  (void)answers.config->vault();
  const Markers markers = node.markers();
  std::vector<risk::CheckRecord> records;
  std::vector<std::size_t> places;
  for (const auto& [person, reference] : references) {
    risk::CheckRecord& record = records.emplace_back(record_of(answers, person, people[person], markers));
    record.actor = actor;
    record.reference = reference;
    record.answer = render(answers, person);
    places.push_back(person);
  }
  const auto kept = std::make_shared<Answers>(std::move(answers));
  kept->check_ids.resize(people.size());
  node.check_records.push(
      std::move(records), kept->config,
      [kept, places, done](const std::exception_ptr& failure, const std::vector<risk::CheckRecord>& stored) {
        for (std::size_t index = 0; index < stored.size(); ++index)
          kept->check_ids[places[index]] = stored[index].id;
        done(failure, kept);
      });
}

Answers recorded(Node& node, Answers answers, std::span<const Person> people, const References& references,
                 const RenderAnswer& render, const risk::Actor& actor) {
  const auto result = std::make_shared<std::promise<Answers>>();
  record_checks(node, std::move(answers), people, references, render, actor,
                [result](const std::exception_ptr& failure, const std::shared_ptr<const Answers>& with_ids) {
                  failure ? result->set_exception(failure) : result->set_value(*with_ids);
                });
  return result->get_future().get();
}

std::vector<Explanation> explain_checks(const Node& node, const CheckQuery& query, const risk::Actor& actor) {
  const auto config = node.decision_config();
  const auto store = node.store().read();
  std::vector<Explanation> all;
  risk::AuditEntry entry{actor, "explain"};
  for (risk::CheckRecord& check : find_checks(node, *store, query, max_checks_explained)) {
    std::ranges::copy(marks_of(check.subjects), std::back_inserter(entry.marks["shown"]));
    std::string policy = risk::checks::policy_text(*store, config->vault(), check.policy);
    all.push_back({std::move(check), std::move(policy)});
  }
  entry.details["check_id"] = risk::check_id_text(all.back().check.id);
  node.record_later(std::move(entry));
  return all;
}

Notice notice(const Node& node, const CheckQuery& query, const std::optional<std::string>& language,
              bool names_lenders, const risk::Actor& actor) {
  const auto config = node.decision_config();
  if (language && !config->notice.contains(*language))
    throw Error{"bad_request", "there is no such language", "use vi or en"};
  const risk::CheckRecord check = find_checks(node, *node.store().read(), query, 1).front();
  if (check.decision == risk::Decision::allow) {
    throw Error{"not_refused", "the decision of that check was `allow`, so there are no grounds to give",
                "see `soden explain`, and name an earlier check by its id"};
  }
  const auto state = node.sync_state();
  Notice written{check.id};
  for (const auto& [code, phrases] : config->notice) {
    if (language.value_or(code) != code) continue;
    risk::NoticeOptions options{config->own_lender, names_lenders, forms::utc_offset_of(state->region)};
    for (const Category& category : state->roster->categories()) {
      if (category.names.contains(code)) options.category_names[category.name] = category.names.at(code);
    }
    written.texts[code] = risk::write_notice(phrases, check, options);
  }
  node.record_later(
      {actor,
       "notice",
       {{"check_id", risk::check_id_text(check.id)}, {"names_lenders", names_lenders ? "yes" : "no"}},
       {{"checked", marks_of(check.subjects)}}});
  return written;
}

}  // namespace soden::service
