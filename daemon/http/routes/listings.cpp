#include "daemon/services/listings.hpp"

#include "daemon/http/routes.hpp"

namespace soden {
namespace {

/// `tally` numbers the person's identifiers from 1.
Json summary_of_edit(Intent intent, const Tally& tally, const Person& person) {
  if (intent == Intent::add) {
    Json summary{{"added", tally.added}, {"changed", tally.changed}, {"unchanged", tally.unchanged}};
    if (tally.shared > 0) summary["shared"] = tally.shared;
    return summary;
  }
  Json summary{{"removed", tally.removed}, {"not_listed", tally.not_listed}};
  for (const std::uint32_t number : tally.not_listed_lines) {
    const Identifier& identifier = person.at(number - 1);
    summary["not_listed_identifiers"][name_of(identifier.kind)].push_back(identifier.value);
  }
  return summary;
}

void submit_edit(const Call& call, Intent intent, Fields fields, std::optional<Duration> wait) {
  Node& node = call->node();
  node.require_writable();
  const bool counts_paired = intent == Intent::remove && fields.flag("count_paired");
  Terms terms;
  if (intent == Intent::add) {
    terms =
        service::checked_terms(node, fields.text("category"), fields.day("listed"), fields.day("expires"));
    const auto amount = fields.count("amount");
    const auto days = fields.count("days_past_due");
    if (const auto settled = fields.day("settled"); amount || days || settled)
      service::require_allowed(
          node, terms.facts.emplace(static_cast<double>(amount.value_or(0)), days.value_or(0), settled));
  }
  const Person person = fields.person(node.canonicalizer());
  // A withdrawal says of each identifier whether it was listed.
  std::vector<Person> people{person};
  if (intent == Intent::remove) {
    people.clear();
    for (const Identifier& identifier : person) people.push_back({identifier});
  }
  service::edit(node, intent, people, terms, call->actor(),
                [=](const std::exception_ptr& failure, const Tally& tally) {
                  if (failure) return call->fail(failure);
                  const auto reply = [=] {
                    Json summary = summary_of_edit(intent, tally, person);
                    if (counts_paired)
                      summary["paired"] = service::listings_paired_with(call->node(), person);
                    acknowledge(call, std::move(summary), wait);
                  };
                  counts_paired ? call->on(Lane::long_calls, reply) : call->on_serving_thread(reply);
                });
}

Route::Handler edit_person(Intent intent) {
  return [intent](const Call& call) {
    Fields fields{call->body()};
    const auto wait = take_wait(fields);
    call->after(service::until_writable(), [=] { submit_edit(call, intent, fields, wait); });
  };
}

const Routes listings_routes{
    {"POST", "/v1/listings", Scope::listings, "List a person", edit_person(Intent::add)},
    {"POST", "/v1/listings/remove", Scope::listings, "Withdraw this lender's listings of a person",
     edit_person(Intent::remove)},
};

}  // namespace
}  // namespace soden
