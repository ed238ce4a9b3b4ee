#include "daemon/http/routes.hpp"
#include "daemon/identifiers/composed.hpp"
#include "daemon/identifiers/printable.hpp"
#include "daemon/json/records.hpp"
#include "daemon/services/votes.hpp"

namespace soden {
namespace {

Json list_members(const Call& call) {
  const Status status = call->node().status();
  Json members = Json::array();
  for (const LenderStatus& lender : status.lenders)
    members.push_back({{"name", lender.name},
                       {"fingerprint", lender.fingerprint},
                       {"address", lender.address},
                       {"self", lender.self}});
  const auto roster = call->node().sync_state()->roster;
  return {{"name", status.name},
          {"categories", json_of(roster ? roster->ranked_categories() : std::vector<Category>{})},
          {"facts_allowed", roster && roster->allows_facts()},
          {"consortium", status.consortium},
          {"roster_version", status.roster_version},
          {"members", std::move(members)},
          {"proposals", json_of(status.proposals)}};
}

Category read_category(Fields& fields) {
  Category category{fields.required_text("name")};
  if (category.name == "victim") {
    category.is_protective = true;
    category.names = {{"en", "a stolen identity"}, {"vi", "bị mạo danh"}};
  }
  category.is_protective |= fields.flag("protective");
  for (const char* language : {"vi", "en"}) {
    if (const auto name = fields.text(language)) category.names[language] = composed(*name);
  }
  const auto rank = fields.count("rank");
  if (category.names.size() < 2 || (!rank && !category.is_protective)) {
    refuse_request("a category needs its `rank`, and its name in `vi` and `en`",
                   "see `soden member list` for the present ranks");
  }
  if (!std::ranges::all_of(category.names, [](const auto& name) { return is_printable_text(name.second); }))
    refuse_request("a category's name is not plain text", "leave out control characters");
  category.rank = static_cast<std::uint8_t>(std::min<std::uint64_t>(rank.value_or(1), UINT8_MAX));
  return category;
}

Proposal read_proposal(Fields& fields, const Node& node) {
  using Action = Motion::Kind;
  const std::string action = fields.required_text("action");
  if (action == "leave") return service::proposal_to_leave(node);
  if (action == "remove") return {Action::remove, fields.required_text("name")};
  if (action == "add") return {Action::add, "", Card::read(fields.required_text("card"))};
  if (action == "replace_key") return {Action::replace_key, "", Card::read(fields.required_text("card"))};
  if (action == "rotate_data_key") return {Action::rotate_data_key};
  if (action == "rotate_mark_key") return {Action::rotate_mark_key};
  if (action == "add_category") return {.kind = Action::rotate_data_key, .category = read_category(fields)};
  if (action == "allow_facts") return {.kind = Action::rotate_data_key, .allows_facts = true};
  if (action != "refound") {
    refuse_request("there is no such action",
                   "use add, remove, leave, replace_key, rotate_data_key, rotate_mark_key, add_category, "
                   "allow_facts or refound");
  }
  Proposal refounding{.kind = Action::refound, .absent = fields.texts("without")};
  if (refounding.absent.empty())
    refuse_request("`without` is not a list of names", "name the members that are gone for good");
  return refounding;
}

void reply_with_vote(const Call& call, const ProposalStatus& proposal, bool accepted) {
  Json vote = json_of(proposal);
  vote["accepted"] = accepted;
  call->reply(reply_of(vote));
}

void await_decision(const Call& call, const ProposalStatus& proposal) {
  const Wait enacted = service::until_enacted(proposal);
  call->after(enacted, [=] { reply_with_vote(call, proposal, enacted.is_over(*call->node().sync_state())); });
}

void propose(const Call& call) {
  Fields fields{call->body()};
  const bool dry_run = fields.flag("dry_run");
  const Proposal proposal = read_proposal(fields, call->node());
  fields.finish(
      "action, with card for add and replace_key, name for remove, without for refound, and name, rank, "
      "protective, vi and en for add_category");
  const auto vote = [=] {
    if (dry_run) return reply_with_vote(call, service::preview(call->node(), proposal), false);
    await_decision(call, service::propose(call->node(), proposal, call->actor()));
  };
  call->on(Lane::short_calls, [=] {
    call->after(service::wait_before_proposing(call->node(), proposal),
                [=] { call->on(Lane::short_calls, vote); });
  });
}

void approve(const Call& call) {
  call->on(Lane::short_calls, [call, id = Fields{call->body()}.only_text("proposal")] {
    await_decision(call, service::approve(call->node(), id, call->actor()));
  });
}

Json cancel_vote(const Call& call) {
  const std::string id = Fields{call->body()}.only_text("proposal");
  service::cancel(call->node(), id, call->actor());
  return {{"proposal", id}, {"cancelled", true}};
}

const Routes members_routes{
    {"GET", "/v1/members", Scope::status, "The members and open proposals",
     on(Lane::short_calls, list_members)},
    {"POST", "/v1/members/propose", Scope::operate, "Propose a change of members or keys, and vote for it",
     propose},
    {"POST", "/v1/members/approve", Scope::operate, "Vote for a proposal", approve},
    {"POST", "/v1/members/cancel", Scope::operate, "Take back a proposal or vote",
     on(Lane::short_calls, cancel_vote)},
};

}  // namespace
}  // namespace soden
