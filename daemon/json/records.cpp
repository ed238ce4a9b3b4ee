#include "daemon/json/records.hpp"

#include <set>

#include <fmt/format.h>

#include "daemon/core/known_sentences.hpp"
#include "daemon/identifiers/dates.hpp"

namespace soden {

namespace {

std::set<std::string_view> kinds_among(const risk::Subjects& subjects) {
  std::set<std::string_view> kinds;
  for (const risk::Subject& subject : subjects) kinds.insert(name_of(subject.kind));
  return kinds;
}

}  // namespace

Json json_of(const risk::Allowance& allowance) {
  return {{"id", fmt::format("{:016x}", allowance.subject.mark)},
          {"kind", name_of(allowance.subject.kind)},
          {"reason", allowance.reason},
          {"since", allowance.since == WallTime{} ? Json{} : Json(format_time(allowance.since))},
          {"expires", format_day(allowance.expires)},
          {"expired", allowance.expires < day_of(SystemTime{}.wall())},
          {"by", allowance.actor}};
}

Json json_of(const risk::audit::Verified& chain) {
  Json shown{{"records", chain.head.records}, {"hash", hex_of(chain.head.hash)}};
  if (chain.trimmed > 0) shown["trimmed"] = chain.trimmed;
  if (chain.erased > 0) shown["erased"] = chain.erased;
  return shown;
}

Json json_of(const risk::CheckRecord& check) {
  Json shown = Json::parse(check.answer);
  shown.update({{"check_id", risk::check_id_text(check.id)},
                {"reference", check.reference},
                {"time", format_time(check.time)},
                {"by", check.actor},
                {"kinds", kinds_among(check.subjects)},
                {"policy", {{"id", check.policy}}},
                {"audit_record", check.audit_record}});
  if (check.model_trained) shown["policy"]["trained"] = format_time(*check.model_trained);
  return shown;
}

Json json_of(const risk::Dispute& dispute) {
  const WallTime until = dispute.is_open() ? SystemTime{}.wall() : dispute.closed;
  Json shown{{"id", dispute.name()},
             {"direction", dispute.incoming ? "received" : "sent"},
             {"lender", dispute.peer_name},
             {"state", name_of(dispute.state)},
             {"kinds", kinds_among(dispute.subjects)},
             {"listings", dispute.listings},
             {"reason", dispute.reason},
             {"reply", dispute.reply},
             {"opened", format_time(dispute.opened)},
             {"closed", dispute.is_open() ? Json{} : Json(format_time(dispute.closed))},
             {"age_seconds", std::max(until - dispute.opened, Duration{0}) / std::chrono::seconds{1}}};
  if (const Phrase reply = recognised(dispute.reply);
      reply.code == "upheld_before" || reply.code == "marks_moved")
    shown["coded_reply"] = coded(reply);
  return shown;
}

Json json_of(const risk::Event& event) {
  if (event.is_alert()) {
    Json alert{{"cursor", event.cursor},      {"time", format_time(event.time)},
               {"type", name_of(event.type)}, {"lender", event.lender},
               {"disputed", false},           {"same_person", false}};
    // A program may read these of every event.
    for (const char* field : {"reference", "kind", "category", "listed", "expires"}) alert[field] = "";
    for (const auto& detail : event.details)
      std::visit([&](const auto& value) { alert[detail.first] = value; }, detail.second);
    return alert;
  }
  Json shown{{"cursor", event.cursor},
             {"time", format_time(event.time)},
             {"type", name_of(event.type)},
             {"reference", event.reference},
             {"kind", name_of(event.subject.kind)},
             {"lender", event.lender},
             {"category", event.category},
             {"listed", format_day(event.listed)},
             {"expires", format_day(event.expires)},
             {"disputed", event.disputed},
             {"same_person", event.same_person}};
  shown.update(json_of(event.facts));
  if (event.protective) shown["protective"] = true;
  return shown;
}

Json json_of(const ProposalStatus& proposal) {
  Json json{{"proposal", proposal.id},         {"action", proposal.action},
            {"name", proposal.name},           {"fingerprint", proposal.fingerprint},
            {"address", proposal.address},     {"proposers", proposal.proposers},
            {"approvers", proposal.approvers}, {"needed", proposal.needed}};
  if (proposal.category) json["category"] = json_of(*proposal.category);
  if (!proposal.warnings.empty()) put_phrases(json, "warnings", proposal.warnings);
  return json;
}

Json json_of(const Category& category) {
  return {{"name", category.name},
          {"rank", category.rank},
          {"protective", category.is_protective},
          {"names", category.names}};
}

Json json_of(Facts facts) {
  Json shown = Json::object();
  const auto show = [&](const char* key, const std::optional<Band>& band) {
    if (band) shown[key] = {{"from", band->from}, {"to", band->to ? Json(*band->to) : Json{}}};
  };
  show("amount", facts.amount());
  show("days_past_due", facts.days_past_due());
  if (const auto day = facts.settled()) shown["settled"] = format_day(*day);
  return shown;
}

Json json_of(const FollowerStatus& follower) {
  return {{"name", follower.name},
          {"fingerprint", follower.fingerprint},
          {"connected", follower.connected},
          {"current", follower.current}};
}

Json json_of(const std::optional<SignalStatus>& status) {
  if (!status) return {{"on", false}};
  const auto time_or_null = [](std::optional<WallTime> time) {
    return time ? Json(format_time(*time)) : Json{};
  };
  Json shown{{"on", true},
             {"follows_book", status->follows_book},
             {"applied", status->applied},
             {"borrowing", status->borrowing},
             {"key", status->key.empty() ? Json{} : Json(status->key)},
             {"key_since", time_or_null(status->key_since)},
             {"incomplete_until", time_or_null(status->incomplete_until)},
             {"default_quota", status->default_quota},
             {"lenders", Json::array()}};
  put_phrases(shown, "warnings", status->warnings);
  for (const SignalPartner& partner : status->partners) {
    shown["lenders"].push_back({{"name", partner.name},
                                {"gives",
                                 {{"applied", partner.applied},
                                  {"borrowing", partner.borrowing},
                                  {"quota", partner.standing ? Json(partner.standing->daily) : Json{}},
                                  {"left", partner.standing ? Json(partner.standing->left) : Json{}}}},
                                {"takes",
                                 {{"asked", partner.takes.asked},
                                  {"refused", partner.takes.refused},
                                  {"quota", partner.takes.daily},
                                  {"left", partner.takes.left}}},
                                {"trouble", partner.trouble ? Json(name_of(*partner.trouble)) : Json{}}});
  }
  return shown;
}

Json json_of(const GuardStatus& guard) {
  const auto text_or_null = [](const std::string& text) { return text.empty() ? Json{} : Json(text); };
  Json shown{{"state", guard.state},
             {"allowed", guard.allowed},
             {"key", text_or_null(guard.key)},
             {"progress", nullptr},
             {"failure", text_or_null(guard.failure)},
             {"lacking", guard.lacking},
             {"default_quota", guard.default_quota},
             {"askers", Json::array()},
             {"lists", Json::array()}};
  put_phrases(shown, "warnings", guard.warnings);
  if (guard.progress)
    shown["progress"] = {
        {"phase", guard.progress->phase}, {"done", guard.progress->done}, {"total", guard.progress->total}};
  for (const AskerStatus& asker : guard.askers) {
    shown["askers"].push_back({{"name", asker.name},
                               {"quota", asker.daily},
                               {"asked", asker.asked},
                               {"refused", asker.refused},
                               {"granted", asker.granted},
                               {"left", asker.left}});
  }
  for (const ListerStatus& list : guard.lists) {
    shown["lists"].push_back({{"name", list.name},
                              {"reachable", list.reachable},
                              {"quota", list.standing ? Json(list.standing->daily) : Json{}},
                              {"left", list.standing ? Json(list.standing->left) : Json{}},
                              {"spent", list.spent},
                              {"trouble", list.trouble ? Json(name_of(*list.trouble)) : Json{}},
                              {"watched", list.watched},
                              {"covered", list.covered}});
  }
  return shown;
}

}  // namespace soden
