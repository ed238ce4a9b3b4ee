#include <iterator>

#include <fmt/format.h>

#include "daemon/api/answer_json.hpp"
#include "daemon/api/handlers.hpp"
#include "daemon/replica/overlap.hpp"
#include "daemon/replica/replica.hpp"

namespace soden {
namespace {

Json json_of(const LenderStatus& lender) {
  return {{"name", lender.name},
          {"fingerprint", lender.fingerprint},
          {"address", lender.address},
          {"self", lender.self},
          {"listings", lender.listings},
          {"seq", lender.seq},
          {"feed_bytes", lender.feed_bytes},
          {"feed_updates", lender.feed_updates},
          {"connected", lender.connected},
          {"stale", lender.stale},
          {"partial", lender.partial},
          {"muted", lender.muted},
          {"holds_latest", lender.holds_latest},
          {"age_seconds", lender.age ? Json(std::chrono::duration<double>{*lender.age}.count()) : Json{}}};
}

Json proposals_of(const Status& status) {
  Json proposals = Json::array();
  for (const ProposalStatus& proposal : status.proposals) proposals.push_back(soden::json_of(proposal));
  return proposals;
}

Json json_of(const Status& status, const Standing& standing) {
  Json report{{"name", status.name},
              {"fingerprint", status.fingerprint},
              {"consortium", status.consortium},
              {"region", standing.region},
              {"categories", standing.categories},
              {"roster_version", status.roster_version},
              {"marking_epoch", status.marking_epoch},
              {"ready", !status.doubt},
              {"listings", status.listings},
              {"content_hash", status.content_hash},
              {"clock", soden::json_of(status.clock)},
              {"lenders", Json::array()},
              {"proposals", proposals_of(status)},
              {"open_disputes", status.open_disputes},
              {"links", status.links},
              {"filter_bytes", status.filter_bytes},
              {"bytes_sent", status.bytes_sent},
              {"bytes_received", status.bytes_received},
              {"warnings", status.warnings}};
  for (const LenderStatus& lender : status.lenders) report["lenders"].push_back(json_of(lender));
  if (status.doubt)
    report.update({{"reason", name_of(*status.doubt)}, {"explanation", explain(*status.doubt)}});
  return report;
}

/// The Prometheus text format. Labels are members' names and verdicts, which need no escaping.
class MetricsPage {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(text_), "# HELP soden_{0} {1}\n# TYPE soden_{0} {2}\n", name, help,
                   name.ends_with("_total") ? "counter" : "gauge");
  }
  void sample(std::string_view label, std::string_view which, std::uint64_t value) {
    fmt::format_to(std::back_inserter(text_), "soden_{}{{{}=\"{}\"}} {}\n", name_, label, which, value);
  }
  void single(std::string_view name, std::string_view help, std::uint64_t value) {
    begin(name, help);
    fmt::format_to(std::back_inserter(text_), "soden_{} {}\n", name, value);
  }
  template <class Value>
  void per_lender(std::string_view name, std::string_view help, const Status& status,
                  Value LenderStatus::*field) {
    begin(name, help);
    for (const LenderStatus& lender : status.lenders) sample("lender", lender.name, lender.*field);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string text_;
};

std::string metrics_of(const Status& status) {
  MetricsPage page;
  page.single("ready", "Whether the node is a member and has caught up.", status.doubt ? 0 : 1);
  page.single("warnings", "Warnings in `soden status`.", status.warnings.size());
  page.single("links", "Open links to other members.", status.links);
  page.single("open_proposals", "Proposals that await votes.", status.proposals.size());
  page.single("filter_bytes", "Memory taken by the filters.", status.filter_bytes);
  page.single("sent_bytes_total", "Bytes sent to other members.", status.bytes_sent);
  page.single("received_bytes_total", "Bytes received from other members.", status.bytes_received);
  page.begin("checks_total", "People checked.");
  for (const Verdict verdict : {Verdict::clear, Verdict::listed, Verdict::unknown}) {
    page.sample("verdict", name_of(verdict), answers_given().at(static_cast<std::size_t>(verdict)));
  }
  page.per_lender("listings", "Listings stored.", status, &LenderStatus::listings);
  page.per_lender("clock", "The last update applied.", status, &LenderStatus::seq);
  page.per_lender("feed_bytes", "The size of the stored feed.", status, &LenderStatus::feed_bytes);
  page.per_lender("stale", "Whether the lender is stale.", status, &LenderStatus::stale);
  return page.text();
}

}  // namespace

Json json_of(const ProposalStatus& proposal) {
  return {{"proposal", proposal.id},         {"action", proposal.action},
          {"name", proposal.name},           {"fingerprint", proposal.fingerprint},
          {"address", proposal.address},     {"proposers", proposal.proposers},
          {"approvers", proposal.approvers}, {"needed", proposal.needed}};
}

void tell_status(Node& node, const Call& call) {
  call->on(Lane::short_calls, [&node, call] {
    const Status status = node.status();
    call->reply(reply_of(json_of(status, *node.standing())));
  });
}

void tell_metrics(Node& node, const Call& call) {
  call->on(Lane::short_calls, [&node, call] {
    call->reply({.body = metrics_of(node.status()), .content_type = "text/plain; version=0.0.4"});
  });
}

void tell_overlap(Node& node, const Call& call) {
  call->on(Lane::long_calls, [&node, call] {
    const auto standing = node.standing();
    std::vector<MemberId> ids;
    for (const LenderStanding& lender : standing->lenders) ids.push_back(lender.id);
    const Overlap overlap = measure_overlap(*node.replica().store().read(), ids, day_of(SystemTime{}.wall()));
    Json report{{"identifiers", overlap.distinct},
                {"lenders", Json::array()},
                {"pairs", Json::array()},
                {"clock", json_of(standing->clock())},
                {"warnings", Json::array()}};
    for (std::size_t one = 0; one < ids.size(); ++one) {
      const std::string& name = standing->lenders[one].name;
      const std::uint64_t listings = overlap.shared[one][one];
      report["lenders"].push_back({{"name", name},
                                   {"listings", listings},
                                   {"unique", overlap.unique[one]},
                                   {"gained", overlap.distinct - listings}});
      for (std::size_t other = one + 1; other < ids.size(); ++other) {
        report["pairs"].push_back({{"lenders", Json::array({name, standing->lenders[other].name})},
                                   {"shared", overlap.shared[one][other]}});
      }
    }
    if (standing->doubt) report["warnings"].push_back(explain(*standing->doubt));
    if (overlap.mixed_epochs) {
      report["warnings"].push_back(
          "the lists are under different mark keys, so they share more than this shows; measure again when "
          "every lender has imported its list anew");
    }
    call->reply(reply_of(report));
  });
}

void tell_members(Node& node, const Call& call) {
  call->on(Lane::short_calls, [&node, call] {
    const Status status = node.status();
    Json members = Json::array();
    for (const LenderStatus& lender : status.lenders) {
      members.push_back({{"name", lender.name},
                         {"fingerprint", lender.fingerprint},
                         {"address", lender.address},
                         {"self", lender.self}});
    }
    call->reply(reply_of({{"name", status.name},
                          {"consortium", status.consortium},
                          {"roster_version", status.roster_version},
                          {"members", std::move(members)},
                          {"proposals", proposals_of(status)}}));
  });
}

}  // namespace soden
