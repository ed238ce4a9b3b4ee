#include "daemon/services/disputes.hpp"

#include "daemon/http/upload.hpp"
#include "daemon/json/records.hpp"

namespace soden {
namespace {

Json list_disputes(const Call& call) {
  Fields fields{call->query()};
  const bool closed_too = fields.flag("all");
  fields.finish("all");
  return {{"disputes", json_of(service::disputes(call->node(), closed_too))}};
}

Json open_dispute(const Call& call) {
  Fields fields{call->body()};
  const std::string lender = fields.text("lender").value_or("");
  const std::string reason = fields.text("reason").value_or("");
  const Person person = markable_person(call->node(), fields);
  return {{"disputes", json_of(service::open_dispute(call->node(), person, lender, reason, call->actor()))}};
}

Route::Handler close_dispute(risk::Dispute::State outcome) {
  return on(Lane::short_calls, [outcome](const Call& call) {
    Fields fields{call->body()};
    const std::string id = fields.required_text("id");
    const std::string reply = fields.text("reply").value_or("");
    const bool confirmed = fields.flag("yes");
    fields.finish("id, reply or yes");
    Json closed = json_of(service::close_dispute(call->node(), id, outcome, reply, confirmed, call->actor()));
    closed["clock"] = json_of(call->node().sync_state()->clock());
    return closed;
  });
}

void find_disputed(const Call& call) {
  Upload upload{call, Content::contracts};
  upload.options.skip_invalid = true;
  upload.run([call](service::FileIntake& file) {
    Json found = Json::array();
    for (const auto& [dispute, lines, references] : service::find_disputed(call->node(), file))
      found.emplace_back(json_of(dispute)).update({{"lines", lines}, {"references", references}});
    call->reply(reply_of(with_report(file, {{"disputes", std::move(found)}})));
  });
}

const Routes disputes_routes{
    {"GET", "/v1/disputes", Scope::disputes, "The open disputes", on(Lane::short_calls, list_disputes),
     takes_query},
    {"POST", "/v1/disputes", Scope::disputes, "Ask the lenders that list a person to review it",
     on(Lane::short_calls, open_dispute)},
    {"POST", "/v1/disputes/uphold", Scope::listings, "Keep the disputed listings",
     close_dispute(risk::Dispute::State::upheld)},
    {"POST", "/v1/disputes/withdraw", Scope::listings, "Withdraw the disputed listings",
     close_dispute(risk::Dispute::State::withdrawn)},
    {"POST", "/v1/disputes/cancel", Scope::disputes, "Take back this lender's dispute",
     close_dispute(risk::Dispute::State::cancelled)},
    {"POST", "/v1/disputes/find", Scope::disputes, "Which lines of a file each open dispute is about",
     find_disputed, takes_file},
};

}  // namespace
}  // namespace soden
